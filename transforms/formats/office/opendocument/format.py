"""A text document comes out as text or in its own layout, and a spreadsheet as itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat

from .....schemas.errors import UnreadableInput
from .....schemas.settings import Settings
from ...base import Editor, Format, Piece, Record, Stream, keeps_layout
from ...common.streams import stream_of
from ...common.tabular import unique_names
from ...text import Text
from ..appendix import Appendix
from ..markup import attribute
from . import tables
from .package import Package
from .plain import lines_of_document
from .writer import written


def recognize(stream: Stream, settings: Settings) -> Format:
    kind = re.search(r"\.(text|spreadsheet)(?:-template)?\Z", Package(stream).kind)
    if not kind:
        raise UnreadableInput("an OpenDocument file that is no text or spreadsheet. Save it as PDF")
    layout = keeps_layout(settings)
    if kind[1] == "text":
        return Odt(layout, settings.lang)
    return Ods(settings.header_row, settings.lang if layout else None)


@dataclass(frozen=True)
class Odt(Format):
    name = "odt"
    has_fields = False

    keep_layout: bool
    languages: tuple[str, ...]

    def output_name(self, name: str) -> str:
        return name if self.keep_layout else f"{name}.txt"

    def sample(self, stream: Stream, editor: Editor) -> None:
        """Running text has no fields to recognize."""

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        if self.keep_layout:
            yield from written(Package(stream), editor, None, self.languages)
            return
        appendix = Appendix(editor, self.languages)
        yield from Text().edit(_text(stream, appendix), Piece(), editor)
        yield from appendix.chunks()

    def records(self, stream: Stream) -> Iterator[Record]:
        return Text().records(_text(stream, None) if self.keep_layout else stream)


def _text(stream: Stream, appendix: Appendix | None) -> Stream:
    return stream_of(f"{line}\n".encode() for line in lines_of_document(Package(stream), appendix))


@dataclass(frozen=True)
class Ods(Format):
    name = "ods"

    header_row: int | None
    languages: tuple[str, ...] | None
    """For reading its pictures. Without any, they are withheld."""

    def sample(self, stream: Stream, editor: Editor) -> None:
        for name in next(self.records(stream), ()):
            editor.field((name,))

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        return written(Package(stream), editor, self.header_row, self.languages)

    def events(self, stream: Stream, piece: Piece) -> Iterator[Record]:
        return self.records(stream)

    def records(self, stream: Stream) -> Iterator[Record]:
        """Where several sheets have cells, `#sheet` says which one a record is from."""
        found = Package(stream).tree("content.xml").iter(tables.TABLE)
        sheets = [(t, lines) for t in found if (lines := list(tables.lines(t, self.header_row)))]
        for table, lines in sheets:
            sheet = {"#sheet": attribute(table, "name")} if len(sheets) > 1 else {}
            for cells, row, times in (line for line in lines if line.row.is_record):
                names = unique_names(map(row.columns.name, range(cells[-1].column + 1)))
                yield from repeat(sheet | {names[c.column]: c.text for c in cells}, times)
