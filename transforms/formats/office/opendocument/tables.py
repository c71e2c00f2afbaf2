"""The rows and cells of an OpenDocument table."""

from collections.abc import Iterator
from copy import deepcopy
from typing import NamedTuple

from .....schemas.errors import UnreadableInput
from ...common.header import find_header
from ...common.layout import TITLE_ROWS, Layout, Row
from ..markup import Element, attribute, local
from .text import Run, lines_of, text_of

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
TABLE = f"{_TABLE}table"
_REPEATED = f"{_TABLE}number-columns-repeated"
_MOST_COLUMNS, _MOST_CELLS = 16384, 5_000_000


class Cell(NamedTuple):
    column: int
    element: Element
    runs: list[Run]
    text: str


class Line(NamedTuple):
    """A row that has something in it."""

    cells: list[Cell]
    row: Row
    times: int


def _times(element: Element, name: str) -> int:
    times = attribute(element, name, "1")
    return int(times[:9]) if times.isdecimal() else 1


def _rows(parent: Element) -> Iterator[Element]:
    for child in parent:
        if local(child) == "table-row":
            yield child
        elif local(child) in ("table-header-rows", "table-rows", "table-row-group"):
            yield from _rows(child)


def _cells(row: Element) -> Iterator[Cell]:
    """A filled cell that is repeated is written out, since each column may treat it otherwise."""
    column = 0
    for element in list(row):
        times = _times(element, "number-columns-repeated")
        if len(element) or attribute(element, "value-type"):
            if column + times > _MOST_COLUMNS:
                raise UnreadableInput(f"a table is wider than {_MOST_COLUMNS:,} columns")
            element.attrib.pop(_REPEATED, None)
            for at in range(column, column + times):
                if at > column:
                    element.addnext(element := deepcopy(element))
                runs = lines_of(child for child in element if local(child) in ("p", "h"))
                yield Cell(at, element, runs, text_of(runs))
        column += times


def _texts(cells: list[Cell]) -> list[str]:
    texts = [""] * (cells[-1].column + 1 if cells else 0)
    for cell in cells:
        texts[cell.column] = cell.text
    return texts


def lines(table: Element, header_row: int | None) -> Iterator[Line]:
    """`header_row` counts from 1, and is None if it has to be found."""
    rows: list[tuple[int, int, list[Cell]]] = []
    number = size = 1
    for element in _rows(table):
        times = _times(element, "number-rows-repeated")
        if cells := list(_cells(element)):
            rows.append((number, times, cells))
            if (size := size + cells[-1].column + 1) > _MOST_CELLS:
                raise UnreadableInput(f"a table has more than {_MOST_CELLS:,} cells")
        number += times
    if header_row is None:
        found = find_header([_texts(cells) for *_, cells in rows[: 2 * TITLE_ROWS]])
        header_row = found and rows[found - 1][0]
    layout, last = Layout.start(has_header=header_row > 0), 0
    for number, times, cells in rows:
        if number > last + 1:
            layout.skip(gap=True)
        last = number + times - 1
        yield Line(cells, layout.next(_texts(cells), header=number == header_row), times)
