"""Parts a table from the text that stands beside it, which is none of its columns."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from operator import itemgetter
from statistics import median
from typing import NamedTuple

from .fragments import Fragment, Row, rows_of
from .tables import bottom_of, table_at, with_whole_cells

WORDS_IN_PROSE = 4

_MOST_GUTTERS = 12
_MOST_DEPTH = 8
_PAUSE = re.compile(r"\w[.,;:] \w")

_Order = dict[int, int]
"""The place of each fragment in the order of drawing, by identity."""


class _Split(NamedTuple):
    weight: tuple[float, int, int]
    gutter: float
    first: int
    last: int


def regions(drawn: list[Fragment], depth: int = _MOST_DEPTH) -> list[list[Fragment]]:
    """The fragments in groups, to be read one after the other. Each keeps the order of drawing."""
    rows = rows_of(drawn)
    order = {id(fragment): at for at, fragment in enumerate(drawn)}
    splits = (
        [s for gutter in _gutters(rows) for s in _splits(rows, gutter, order, depth)]
        if depth
        else []
    )
    if not splits:
        return [drawn]
    _, gutter, first, last = max(splits)
    groups = (
        _drawn(rows[:first], order),
        *_sides(rows[first : last + 1], gutter, order),
        _drawn(rows[last + 1 :], order),
    )
    return [region for group in groups if group for region in regions(group, depth - 1)]


def _gutters(rows: list[Row]) -> list[float]:
    """Where lines start after others have ended, on a page that has rows of several cells."""
    if sum(len(row) > 1 for row in rows) < 2:
        return []
    edges = sorted(edge for row in rows for f in row for edge in ((f.left, True), (f.right, False)))
    runs = (list(run) for is_left, run in groupby(edges, itemgetter(1)) if is_left)
    later = sorted(list(runs)[1:], key=len, reverse=True)[:_MOST_GUTTERS]
    return [run[0][0] - 0.01 for run in later]


def _drawn(rows: Sequence[Row], order: _Order) -> list[Fragment]:
    return sorted((f for row in rows for f in row), key=lambda fragment: order[id(fragment)])


def _sides(rows: Sequence[Row], gutter: float, order: _Order) -> list[list[Fragment]]:
    drawn = _drawn(rows, order)
    return [[f for f in drawn if (f.left < gutter) == left] for left in (True, False)]


def _splits(rows: list[Row], gutter: float, order: _Order, depth: int) -> Iterator[_Split]:
    free = [not any(f.left < gutter < f.right for f in row) for row in rows]
    for is_free, group in groupby(range(len(rows)), free.__getitem__):
        numbers = list(group)
        if not is_free or len(numbers) < 2:
            continue
        sides = _sides(rows[numbers[0] : numbers[-1] + 1], gutter, order)
        for text, other in (sides, sides[::-1]) if all(sides) else ():
            tables = list(_tables(other))
            in_one_go = order[id(text[-1])] - order[id(text[0])] == len(text) - 1 > 1
            if in_one_go and depth > 1 and not tables:  # There may be text on its far side too.
                tables = [table for region in regions(other, 1) for table in _tables(region)]
            for table in tables:
                top, bottom = table[0][0].top, bottom_of(table[-1])
                beside = sorted((f for f in text if top < f.middle < bottom), key=lambda f: f.top)
                if beside and _is_aside(beside, table, order):
                    band = _band(rows, numbers, (top, bottom), gutter, order)
                    words = min(median(len(f.text.split()) for f in beside), WORDS_IN_PROSE)
                    weight = words, sum(map(len, table)), len(numbers)
                    yield _Split(weight, gutter, *band)


def _tables(drawn: list[Fragment]) -> Iterator[list[Row]]:
    rows, number = rows_of(with_whole_cells(drawn)), 0
    while number < len(rows):
        table = table_at(rows, number)
        length = len(table.places) if table else 1
        if length > 1:
            yield rows[number : number + length]
        number += length


def _band(
    rows: list[Row], numbers: list[int], table: tuple[float, float], gutter: float, order: _Order
) -> tuple[int, int]:
    """The two sides go on above and below the table, up to a row of another table."""
    ends = [n for n in numbers if _is_across(rows[n], gutter, order)]
    first = max((n + 1 for n in ends if rows[n][0].middle < table[0]), default=numbers[0])
    last = min((n - 1 for n in ends if rows[n][0].middle > table[1]), default=numbers[-1])
    return first, last


def _is_across(row: Row, gutter: float, order: _Order) -> bool:
    return any(
        a.left < gutter < b.left and order[id(b)] - order[id(a)] == 1 for a, b in pairwise(row)
    ) and all(len(cell.text.split()) < WORDS_IN_PROSE for cell in row)


def _is_aside(beside: list[Fragment], table: list[Row], order: _Order) -> bool:
    """A column of the table is drawn with its rows, starts with a short header, and is level."""
    cells = [line for row in table for cell in row for line in cell.lines or [cell]]
    first, last = min(order[id(cell)] for cell in cells), max(order[id(cell)] for cell in cells)
    apart = not any(first < order[id(line)] < last for line in beside)
    wordy = len(beside[0].text.split()) >= WORDS_IN_PROSE
    if not (apart or wordy):
        return False
    level = sum(
        any(abs(line.middle - row[0].middle) < line.height / 5 for line in beside) for row in table
    )
    ragged = level < 0.75 * min(len(table), len(beside)) or level < 0.6 * len(beside)
    steps = [b.top - a.top for a, b in pairwise(beside)]
    even = len(steps) > 1 and max(steps) - min(steps) < beside[0].height / 8 < min(steps)
    if apart:
        return wordy or ragged or (even and _runs_on(beside))
    return even and (level < 0.75 * len(table) or _runs_on(beside))


def _runs_on(lines: list[Fragment]) -> bool:
    """Whether they are the lines of a paragraph, with sentences that go from one to the next."""
    width = max(line.right for line in lines) - min(line.left for line in lines)
    return (
        all(line.right - line.left > width * 0.7 for line in lines[1:-1])
        and sum(line.text[:1].islower() for line in lines[1:]) * 2 >= len(lines) - 1
        and any(_PAUSE.search(line.text) for line in lines)
    )
