"""The XLSX format."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...base import Editor, Format, Piece, Record, Stream
from .reader import Workbook
from .records import records_of
from .writer import WorkbookWriter


@dataclass(frozen=True)
class Xlsx(Format):
    """A workbook is not split, because its sheets share their strings and names."""

    name = "xlsx"

    header_row: int | None = None
    """The header's row on every sheet: 0 for no header, None to detect it."""

    def sample(self, stream: Stream, editor: Editor) -> None:
        book = Workbook(stream, self.header_row)
        for headers in map(book.headers, book.sheets.values()):
            for header in (headers.header, *headers.tables):
                for column in header.names:
                    editor.field(header.path(column))

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        return WorkbookWriter(Workbook(stream, self.header_row), editor).chunks()

    def events(self, stream: Stream, piece: Piece) -> Iterator[Record]:
        return self.records(stream)

    def records(self, stream: Stream) -> Iterator[Record]:
        return records_of(Workbook(stream, self.header_row))
