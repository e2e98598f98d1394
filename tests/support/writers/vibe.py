import json
import shutil

from tests.support.writers.base import SECRET, Writer

TOOLS = {"edit": "file_system.search_replace", "read": "file_system.read_file", "shell": "file_system.bash"}


class Vibe(Writer):
    """As in the real store, the end of a turn starts a new generation and the old journal goes."""

    vendor = "vibe"
    model = "devstral"
    store_format = "mistral.vibe.unified-session-store/v1"

    def begin(self):
        self.folder = self.home / ".vibe/logs/session/unified" / self.id
        self.kind = "subagent" if self.parent else "root"
        self.entries, self.turn, self.generation = {}, None, 0
        parent = self.parent.id if self.parent else None
        self.session = {"createdAt": self.ms(), "parentSessionId": parent, "status": {"type": "idle"}, "title": SECRET}
        self.document("meta.json", {"title": SECRET, "config": {"model_name": self.model}})
        self.snapshot()

    def document(self, name, content):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(json.dumps(content))

    def state(self):
        return {"session": self.session | {"updatedAt": self.ms()}, "latestTurn": self.turn}

    def snapshot(self):
        for old in ("generations", "journal"):
            shutil.rmtree(self.folder / old, ignore_errors=True)
        self.generation += 1
        name = f"{self.generation:016}"
        self.path = self.folder / f"journal/{name}.jsonl"
        self.raw(b"")
        self.document(f"chunks/{name}.json", list(self.entries.values()))
        self.document(f"generations/{name}/projection-state.json", {"snapshot": self.state()})
        settings = {"context": {"compaction": {"token_threshold": 400_000}}}
        runtime = {"session_metadata": {"cwd": self.cwd}, "callbacks": [], "core_settings": settings}
        self.document(f"generations/{name}/runtime-state.json", runtime | {"identity": {"kind": self.kind}})
        manifest = {
            "projection_state": {"path": "projection-state.json", "chunks": [name]},
            "runtime_state": {"path": "runtime-state.json"},
            "recovery_journal_segment": {"path": f"journal/{name}.jsonl"},
        }
        self.document(f"generations/{name}/manifest.json", manifest)
        self.document("CURRENT.new", {"store_format": self.store_format, "generation": name})
        (self.folder / "CURRENT.new").replace(self.folder / "CURRENT")

    def entry(self, entry_id, **fields):
        before = self.entries.get(entry_id) or {"id": entry_id, "createdAt": self.ms()}
        entry = self.entries[entry_id] = before | fields | {"updatedAt": self.ms()}
        delta = [{"op": "append_entry", "entry": entry}, {"op": "set_envelope", "state": self.state()}]
        self.write({"type": "projection_delta", "payload": {"delta": delta}})

    def use(self, tokens):
        if tokens is not None:
            self.session["contextUsage"] = {"inputTokens": tokens, "totalTokens": tokens + 99}

    def prompt(self):
        self.session["status"], self.turn = {"type": "running"}, {"status": "in_progress"}
        self.entry(self.next_id("user"), type="message", source="turn_start", content=[{"text": SECRET}])

    def call(self, kind, argument=SECRET, tokens=20_000):
        call_id = self.next_id("effect")
        self.use(tokens)
        if kind in ("ask", "approval"):
            self.calls[call_id] = kind
            routing = {"createdAt": self.ms(), "title": SECRET}
            callback = {"callback_id": call_id, "kind": "user_input" if kind == "ask" else kind, "routing": routing}
            self.write({"type": "callback_registered", "payload": callback})
        else:
            given = {"file_path" if kind in ("edit", "read") else "command": argument, "content": SECRET}
            detail = {"toolName": TOOLS[kind], "input": given}
            self.entry(call_id, type="effect", detail=detail, state={"status": "running"})
        return call_id

    def result(self, call_id, ok=True):
        if call_id in self.calls:
            self.write({"type": "callback_resolved", "payload": {"callback_id": call_id, "state": "resolved"}})
        else:
            self.entry(call_id, state={"status": "completed" if ok else "failed", "outputText": SECRET})

    def end(self, status, **more):
        self.session["status"], self.turn = {"type": "idle"}, {"status": status, "completedAt": self.ms(), **more}
        self.snapshot()

    def finish(self, tokens=20_000):
        self.use(tokens)
        self.end("completed")

    def interrupt(self):
        self.end("interrupted")

    def fail(self, status):
        self.end("failed", error={"message": f"HTTP {status}: {SECRET}"})

    def compact(self):
        self.use(0)
        self.entry(self.next_id("checkpoint"), type="checkpoint", kind="compaction", generationStatus="completed")
