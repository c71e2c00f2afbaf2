"""Reads a workbook: its sheets, their cells, and the header that names each column."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from .....schemas.errors import UnreadableInput
from .....schemas.paths import FieldPath
from ...base import Stream
from ...common.header import find_header
from ...limits import MIB
from ..markup import NUMBER, Element, Reader, local, serialized
from ..package import Package
from .strings import text_of, unescaped

_SAMPLE_ROWS = 200
_LAST_COLUMN = 16_383
_MOST_ROWS = 1 << 20
# Cells refer to shared strings in any order, so those stay in memory.
_STRINGS_BYTES = 1024 * MIB
_STRING_OVERHEAD = 120
_CELL = re.compile(r"\$?([A-Z]{1,3})\$?(\d*)")


@lru_cache(maxsize=1 << 15)
def column_index(letters: str) -> int:
    """The zero-based index for a column's letters, or -1 for any other text."""
    if not re.fullmatch(r"[A-Z]{1,3}", letters):
        return -1
    return sum((ord(letter) - 64) * 26**n for n, letter in enumerate(reversed(letters))) - 1


def corners(reference: str) -> list[tuple[int, int]]:
    """The row and column of each end of a range. Whole columns have no rows, so theirs are 0."""
    return [(int(row or 0), column_index(letters)) for letters, row in _CELL.findall(reference)]


def number_text(raw: str) -> str:
    """The number as it was typed, since Excel stores 4111111111111111 as 4.111111111111111E+15."""
    if raw.isdigit() or not NUMBER.fullmatch(raw):
        return raw
    return str(int(value)) if (value := float(raw)).is_integer() else repr(value)


class Cell(NamedTuple):
    element: Element
    column: int
    kind: str
    text: str
    markup: bytes | None = None
    """The XML of a shared string that has formatting."""


def spread(cells: list[Cell]) -> list[str]:
    """A row's texts, each at its column's place."""
    texts = {cell.column: cell.text for cell in cells if cell.text}
    return [texts.get(column, "") for column in range(max(texts, default=-1) + 1)]


class Header(NamedTuple):
    """Names the columns of a sheet, or of a table on it."""

    row: int
    """0 if the names stand in no row."""
    names: dict[int, str]
    rows: range = range(0)
    """The rows of a table. It is empty for a sheet's own header."""

    def path(self, column: int) -> FieldPath:
        return (self.names.get(column, "").strip() or str(column + 1),)


class Headers(NamedTuple):
    header: Header
    tables: list[Header]

    def header_at(self, row: int, column: int) -> Header:
        for table in self.tables:
            if row in table.rows and column in table.names:
                return table
        return self.header


class Workbook:
    def __init__(self, stream: Stream, header_row: int | None) -> None:
        self.package = package = Package(stream)
        self.main = main = package.main()
        self.root = package.tree(main)
        self._header_row = header_row
        self.headers = cache(self._read_headers)
        self.sheets: dict[str, str] = {}
        """Each sheet's part, by its name."""
        for sheet, part in package.targets(main, "{*}sheets/{*}sheet"):
            if not part:
                raise UnreadableInput("is missing from the file", f"sheet {len(self.sheets) + 1}")
            self.sheets[unescaped(sheet.get("name", ""))] = part

    @cached_property
    def _strings(self) -> list[tuple[str, bytes | None]]:
        strings: list[tuple[str, bytes | None]] = []
        size = 0
        for part in self.package.related(self.main, "sharedStrings"):
            reader = self.package.reader(part)
            for item in map(reader.whole, reader.children(reader.root)):
                if len(item) == 1 and local(item[0]) == "t":
                    strings.append((unescaped(item[0].text or ""), None))
                else:
                    strings.append((text_of(item), serialized(item)))
                size += _STRING_OVERHEAD + len(strings[-1][1] or strings[-1][0])
                if size > _STRINGS_BYTES:
                    limit = _STRINGS_BYTES // MIB
                    problem = f"its distinct texts are over the limit of {limit} MiB"
                    raise UnreadableInput(problem, self.package.place(part))
        return strings

    def rows(self, reader: Reader, data: Element) -> Iterator[tuple[int, Element, list[Cell]]]:
        """Each row of a `sheetData`, with its number."""
        number = 0
        for count, row in enumerate(map(reader.whole, reader.children(data))):
            if count >= _MOST_ROWS:
                raise UnreadableInput("a sheet has more rows than Excel allows")
            given = row.get("r", "")
            number = int(given) if given.isdecimal() else number + 1
            yield number, row, list(self._cells(row, number))

    def _cells(self, row: Element, number: int) -> Iterator[Cell]:
        column = -1
        for cell in row.iterchildren("{*}c"):
            place = cell.get("r")
            column = column_index(place.rstrip("0123456789")) if place else column + 1
            if not 0 <= column <= _LAST_COLUMN:
                raise UnreadableInput("a cell has no valid address", f"row {number}")
            kind, text, markup = cell.get("t", "n"), "", None
            for child in cell:
                if (tag := child.tag[-3:]) == "}is":
                    kind, text = "inlineStr", text_of(child)
                    break
                if tag[-2:] == "}v":
                    text = child.text or ""
            if kind == "s" and text:
                if not text.strip().isdecimal() or int(text) >= len(self._strings):
                    raise UnreadableInput("a cell's text is missing from the file", f"row {number}")
                text, markup = self._strings[int(text)]
            elif kind == "n":
                text = number_text(text.strip())
            elif kind == "str":
                text = unescaped(text)
            yield Cell(cell, column, kind, text, markup)

    def filled_rows(self, part: str) -> Iterator[tuple[int, list[Cell]]]:
        reader = self.package.reader(part)
        for child in reader.children(reader.root):
            if local(child) == "sheetData":
                for number, _, cells in self.rows(reader, child):
                    if filled := [cell for cell in cells if cell.text]:
                        yield number, filled
                return

    def _read_headers(self, part: str) -> Headers:
        tables = (self._table(table) for table in self.package.related(part, "table"))
        return Headers(self._header(part), list(filter(None, tables)))

    def _header(self, part: str) -> Header:
        wanted = self._header_row
        top = [
            (number, {cell.column: cell.text for cell in cells})
            for number, cells in islice(self.filled_rows(part), max(_SAMPLE_ROWS, wanted or 0))
        ]
        if wanted is not None:
            return Header(wanted, dict(top)[wanted]) if wanted in dict(top) else Header(0, {})
        columns = sorted({column for _, texts in top for column in texts})
        rows = [[texts.get(column, "") for column in columns] for _, texts in top]
        # The padding stops `find_header` from taking a lone title for a two-column header.
        found = find_header([[*row, ""] if len(row) == 2 else row for row in rows])
        return Header(*top[found - 1]) if found else Header(0, {})

    def _table(self, part: str) -> Header | None:
        table = self.package.tree(part)
        with suppress(ValueError):
            (top, left), (bottom, _) = corners(table.get("ref", ""))
            columns = table.iterfind("{*}tableColumns/{*}tableColumn")
            names = {left + n: unescaped(c.get("name", "")) for n, c in enumerate(columns)}
            if table.get("headerRowCount") != "0":
                return Header(top, names, range(top, bottom + 1))
        return None
