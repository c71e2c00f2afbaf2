"""Finds the tables on a page: which lines make a cell, and which cells a column."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise, zip_longest
from typing import NamedTuple

from .fragments import Fragment, Row
from .wraps import WRAP_MARK

EDGE_ROWS = 3  # A table this near the top or foot of a page may be cut by the page break.

_MOST_LINES = 12  # A cell with more lines is taken for a column of text.
_MOST_COLUMNS = 64
PAGE_NUMBER = re.compile(r"(?i)(?:(?:p\w*\.?|seite) )?\d+(?: ?(?:/|[a-z]{2,3}) ?\d+)?")
_BULLET = re.compile(r"\d+[.)]|\W")


def with_whole_cells(drawn: Iterable[Fragment]) -> Iterator[Fragment]:
    """Joins the lines of each cell, which follow each other because tables are drawn by cell."""
    row: list[list[Fragment]] = []
    row_above: float | None = None
    lines = list(drawn)
    for line, following in zip_longest(lines, lines[1:]):
        if (spread := _spread_from(row, line, following)) is not None:
            row[spread:] = [[*chain(*row[spread:]), line]]
        elif row and _continues(row, line):
            row[-1].append(line)
        elif row and _is_beside(row, line):
            row.append([line])
        else:
            yield from _cells(row, row_above)
            row_above = max(cell[-1].bottom for cell in row) if len(row) > 1 else None
            row = [[line]]
    yield from _cells(row, row_above)


def _spread_from(
    row: list[list[Fragment]], line: Fragment, following: Fragment | None
) -> int | None:
    """The cell that this line goes on, if justification has spread its last line's words apart."""
    words = line.text.replace(" ", "").isalpha()
    if len(row) < 2 or not words or (following and following.is_level_with(line)):
        return None
    goes_back_up = following and following.top < line.top and following.left > row[-1][-1].right
    for at in reversed(range(0 if goes_back_up else 1, len(row) - 1)):
        last, word = row[at][-1], row[at + 1]
        if len(word) > 1 or not (word[0].text.isalpha() and last.text.isalpha()):
            break
        if (
            abs(line.left - last.left) < 1
            and line.height / 2 < line.top - last.top < line.height * 1.3
        ):
            return at
    return None


def _continues(row: list[list[Fragment]], line: Fragment) -> bool:
    clear = len(row) == 1 or line.left > row[-2][-1].right
    marked = WRAP_MARK.match(line.text) or WRAP_MARK.match(row[-1][-1].text)
    return clear and not marked and line.is_line_after(row[-1][-1])


def _is_beside(row: list[list[Fragment]], line: Fragment) -> bool:
    last = row[-1][-1]
    apart = line.left - last.right > min(line.height, last.height) / 5
    return apart and len(row) < _MOST_COLUMNS and line.middle < max(c[-1].bottom for c in row)


def _cells(row: list[list[Fragment]], row_above: float | None) -> Iterator[Fragment]:
    if len(row) > 1:
        start = _first_line(row, row_above)
        yield from row[0][:start]
        row = list(filter(None, (row[0][start:], *row[1:])))
    lines = [line for cell in row for line in cell]
    # Cells that all have as many lines, with no row above them, are a table drawn by column.
    by_column = row_above is None and len({len(cell) for cell in row}) == 1 and len(row[0]) > 2
    if by_column or not _is_table_row(row):
        yield from lines
        return
    top, height = min(line.top for line in lines), min(line.height for line in lines)
    for cell in row:
        left, right = min(line.left for line in cell), max(line.right for line in cell)
        text = " ".join(line.text for line in cell)
        yield Fragment(left, top, right, top + height, text, tuple(cell))


def _first_line(row: list[list[Fragment]], row_above: float | None) -> int:
    """Where the first cell starts, since the text above a table looks like more of that cell."""
    first, others = row[0], row[1:]
    top, bottom = min(c[0].top for c in others), max(c[-1].bottom for c in others)
    if first[0].top > bottom:  # These lines stand beside the table, not in it.
        return len(first)
    edge = min(line.left for line in others[0])
    start = max((n + 1 for n, line in enumerate(first[:-1]) if line.right > edge), default=0)
    if row_above is not None and not start and len(first) > 1:
        padding = (first[0].top - row_above) - (first[1].top - first[0].bottom)
        if first[0].height / 8 < padding < first[0].height * 1.5:
            return 0
    # A cell that is centred reaches as far above its neighbours as below.
    above = sum(line.middle < top for line in first)
    below = sum(line.top > bottom - line.height * 0.7 for line in first)
    return min(max(start, above - below), len(first) - 1)


def _is_table_row(row: list[list[Fragment]]) -> bool:
    if (
        len(row) < 2
        or not 1 < max(map(len, row)) <= _MOST_LINES
        or is_list_item([c[0] for c in row])
    ):
        return False
    return all(
        max(line.right for line in a) < min(line.left for line in b) for a, b in pairwise(row)
    )


def is_list_item(row: Row) -> bool:
    return len(row) == 2 and bool(_BULLET.fullmatch(row[0].text))


def is_justified(row: Row) -> bool:
    """Whether it is a line of justified text, whose few words lie far and evenly apart."""
    gaps = [b.left - a.right for a, b in pairwise(row)]
    words = all(" " not in part.text for part in row) and not any(p.text.isdigit() for p in row)
    return len(gaps) > 1 and words and max(gaps) - min(gaps) < row[0].height / 50


class Table(NamedTuple):
    columns: list[Fragment]  # The header's cells, widened to span their columns.
    places: list[list[int]]  # For each row, the column of each cell.


def table_at(rows: Sequence[Row], start: int) -> Table | None:
    """The table that has this row for its header. Next to a page break, one row makes a table."""
    header = rows[start]
    touching = any(b.left - a.right < a.height / 5 for a, b in pairwise(header))
    if not 1 < len(header) <= _MOST_COLUMNS or is_list_item(header) or touching:
        return None
    table = Table(list(header), [list(range(len(header)))])
    for number in range(start + 1, len(rows)):
        row = rows[number]
        space = row[0].top - bottom_of(rows[number - 1])
        if not -row[0].height < space < 2.5 * row[0].height:
            break
        if not (places := _places(row, table.columns)):
            break
        table.places.append(places)
        for cell, place in zip(row, places, strict=True):
            column = table.columns[place]
            table.columns[place] = column._replace(
                left=min(column.left, cell.left), right=max(column.right, cell.right)
            )
    numbered = any(PAGE_NUMBER.fullmatch(cell.text) for cell in (header[0], header[-1]))
    above = rows[start - 1] if start else header
    justified = (
        is_justified(header) and len(above) == 1 and abs(above[0].right - header[-1].right) < 1
    )
    cut_off = not (EDGE_ROWS <= start < len(rows) - EDGE_ROWS or numbered or justified)
    return table if len(table.places) > 1 or cut_off else None


def lines_up(row: Sequence[Fragment], columns: Sequence[Fragment]) -> bool:
    return len(row) == len(columns) and _places(row, columns) is not None


def _places(row: Sequence[Fragment], columns: Sequence[Fragment]) -> list[int] | None:
    if not 1 < len(row) <= len(columns):
        return None
    numbers = range(len(columns))
    places = list(numbers)
    if len(row) < len(columns):
        places = [max(numbers, key=lambda n: cell.overlap(columns[n])) for cell in row]
    fits = all(
        cell.overlap(columns[n]) <= 0
        for cell, place in zip(row, places, strict=True)
        for n in (place - 1, place + 1)
        if n in numbers
    )
    return places if fits and len(set(places)) == len(places) else None


def bottom_of(row: Row) -> float:
    return max(line.bottom for cell in row for line in cell.lines or [cell])
