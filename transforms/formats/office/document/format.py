"""Word documents and presentations, as text or in their own layout."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ...base import Editor, Format, Piece, Record, Stream
from ...common.streams import stream_of
from ...text import Text
from ..package import Package
from . import docx, pptx

_NOT_IN_TEXT = {"image": "images", "chart": "charts", "chartEx": "charts", "media": "recordings"}
_UNREAD = {
    "oleObject": "an embedded file",
    "package": "an embedded file",
    "aFChunk": "an imported file",
}


@dataclass(frozen=True)
class Document(Format):
    has_fields = False

    kind: Literal["docx", "pptx"]
    keep_layout: bool
    languages: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.kind

    def output_name(self, name: str) -> str:
        return name if self.keep_layout else f"{name}.txt"

    def sample(self, stream: Stream, editor: Editor) -> None:
        """Running text has no fields to recognize."""

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        if not self.keep_layout:
            return Text().edit(stream_of(self._text(Package(stream), editor)), Piece(), editor)
        from .writer import DocumentWriter  # It loads Pillow and OCR, which text does not need.

        return DocumentWriter(Package(stream), editor, self.languages).chunks()

    def records(self, stream: Stream) -> Iterator[Record]:
        text = stream_of(self._text(Package(stream), None)) if self.keep_layout else stream
        return Text().records(text)

    def _text(self, package: Package, editor: Editor | None) -> Iterator[bytes]:
        read: list[str] = []
        for line in (docx.lines if self.kind == "docx" else pptx.lines)(package, read):
            yield f"{line}\n".encode()
        if editor:
            _report_unread(package, read, editor)


def _report_unread(package: Package, read: list[str], editor: Editor) -> None:
    kinds = {link.part: link.kind for p in read for link in package.relationships(p) if link.part}
    left_out = Counter(_NOT_IN_TEXT[kind] for kind in kinds.values() if kind in _NOT_IN_TEXT)
    for what, count in left_out.items():
        editor.note("", f"{what} are not in the text ({count})")
    for part, kind in kinds.items():
        if kind in _UNREAD:
            editor.reject(package.place(part), f"{_UNREAD[kind]} is not read. Save it on its own")
