"""Old Gemini versions (0.36) rewrite one JSON document, which is read again whole when it changes."""

from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Raw

from garrison.base.files import stamp
from garrison.vendors.contract import UnknownFormatError
from garrison.vendors.gemini.transcript import GeminiReader, Header
from garrison.vendors.reading.decoding import MAX_DOCUMENT_BYTES, feed, read_document
from garrison.world.observations import Record


class _Document(Header):
    messages: list[Raw]


class DocumentTranscript:
    def __init__(self, path: Path, new_reader: Callable[[], GeminiReader]) -> None:
        self.bad_lines = 0
        self._path, self._new_reader = path, new_reader
        self._stamp: object = None

    def read(self) -> Iterator[Record]:
        if self._path.stat().st_size > MAX_DOCUMENT_BYTES:
            raise UnknownFormatError("it is a single JSON document of over 32 MB")
        if (current := stamp(self._path)) == self._stamp:
            return
        self._stamp = current
        if (document := read_document(self._path, _Document)) is None:
            self.bad_lines = 1
            return
        reader = self._new_reader()
        reader.begin(document)
        self.bad_lines = sum(not feed(reader.consume, bytes(message)) for message in document.messages)
        reader.settle()
        yield from reader.observer.drain()
