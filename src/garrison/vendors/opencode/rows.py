"""The fields that are read of the JSON in OpenCode's `message` and `part` rows."""

from msgspec import Raw, Struct, field

from garrison.vendors.reading.decoding import NULL, Count, EpochMs, Name


class _Time(Struct):
    created: EpochMs | None = None
    completed: EpochMs | None = None
    start: EpochMs | None = None
    end: EpochMs | None = None


class _Cache(Struct):
    read: Count = 0
    write: Count = 0


class _Tokens(Struct):
    input: Count = 0
    cache: _Cache = field(default_factory=_Cache)

    def prompt(self) -> int:
        return self.input + self.cache.read + self.cache.write


class _ErrorData(Struct, rename="camel"):
    status_code: int | None = None
    message: str = ""


class _Error(Struct):
    name: str = ""
    data: _ErrorData = field(default_factory=_ErrorData)


class Message(Struct):
    role: str
    time: _Time
    model_id: Name | None = field(default=None, name="modelID")
    provider_id: Name | None = field(default=None, name="providerID")
    tokens: _Tokens = field(default_factory=_Tokens)
    finish: str | None = None
    error: _Error | None = None
    # True on a compaction's reply; on a user's message, an object that holds diffs.
    summary: Raw = NULL


class _File(Struct, rename="camel"):
    file: Name | None = None
    file_path: Name | None = None
    move_path: Name | None = None


class Metadata(Struct):
    filediff: _File | None = None
    filepath: Name | None = None
    files: list[_File] = []


class Input(Struct, rename="camel"):
    file_path: Name | None = None
    command: str | None = None
    patch_text: str = ""


class ToolState(Struct):
    status: str
    time: _Time = field(default_factory=_Time)
    input: Raw = NULL
    metadata: Raw = NULL
    error: str = ""


class Part(Struct):
    type: str
    tool: Name = ""
    state: ToolState | None = None
