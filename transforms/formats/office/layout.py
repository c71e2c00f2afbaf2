"""Word documents and presentations, written back as themselves."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ..base import Editor, Format, Piece, Record, Stream
from ..text import Text
from ..xml.format import Xml
from .docx import Docx
from .layout_markup import MarkupEditor, unlink
from .markup import serialized
from .package import Package
from .parts import edit_namespaces
from .pptx import Pptx

_DRAWINGS = ("{*}custGeom", "{*}contentPart", "{*}curve", "{*}polyline")


@dataclass(frozen=True)
class OfficeLayout(Format):
    kind: Literal["docx", "pptx"]
    languages: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.kind

    @property
    def has_fields(self) -> bool:
        return False

    def sample(self, stream: Stream, editor: Editor) -> None:
        """Running text has no fields to recognize."""

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        from .layout_writer import DocumentWriter  # A workbook need not wait for Pillow.

        package = Package(stream)
        writer = DocumentWriter(package, editor, self.languages)
        markup = MarkupEditor(editor)
        yield from writer.start(markup.link)
        for part, kind in writer.kinds.items():
            if part in writer.binaries:
                yield from writer.write_binary(part)
                continue
            root = package.tree(part)
            if kind == "customXml":
                chunks = Xml().edit(io.BytesIO(serialized(root)), Piece(), editor)
                yield from writer.write(part, chunks)
                continue
            place = package.place(part)
            unlink(root, writer.lost_links(part))
            writer.list_images(part, root)
            if next(root.iter(*_DRAWINGS), None) is not None:
                editor.note(place, "vector drawings stay, and what they depict is not read")
            markup.edit(root, place)
            yield from writer.write(part, [edit_namespaces(serialized(root), editor)])
        editor.count_records(list(writer.kinds.values()).count("slide") or 1)
        yield writer.finish()

    def records(self, stream: Stream) -> Iterator[Record]:
        return Text().records((Docx() if self.kind == "docx" else Pptx()).text(stream))
