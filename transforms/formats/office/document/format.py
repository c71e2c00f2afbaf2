"""Word documents and presentations, as text or in their own layout."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ...base import Editor, Format, Piece, Record, Stream
from ...common.streams import stream_of
from ...text import Text
from ..appendix import Appendix
from ..package import Package
from . import docx, pptx
from .embedded import Embedded
from .writer import DocumentWriter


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
        if self.keep_layout:
            yield from DocumentWriter(Package(stream), editor, self.languages).chunks()
        else:
            appendix = Appendix(editor, self.languages)
            yield from Text().edit(self._text(Package(stream), appendix), Piece(), editor)
            yield from appendix.chunks()

    def records(self, stream: Stream) -> Iterator[Record]:
        text = self._text(Package(stream), None) if self.keep_layout else stream
        return Text().records(text)

    def _text(self, package: Package, appendix: Appendix | None) -> Stream:
        lines = (docx.lines if self.kind == "docx" else pptx.lines)(
            package, Embedded(package, appendix)
        )
        return stream_of(f"{line}\n".encode() for line in lines)
