"""Puts the bits of text on a page in the order in which a person reads them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

_MOST_COLUMNS = 6
_WORDS_IN_PROSE = 4
_LINES_IN_COLUMN = 3


class Fragment(NamedTuple):
    """A line, or a table cell's part of one."""

    left: float
    top: float
    right: float
    bottom: float
    text: str

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


Row = list[Fragment]


def as_text(fragments: Iterable[Fragment]) -> str:
    return "".join(part if isinstance(part, str) else part.text for part in in_order(fragments))


def in_order(fragments: Iterable[Fragment]) -> Iterator[Fragment | str]:
    """The fragments, and the white space between them.

    Prose is read column by column. A table is read row by row, with tabs between its cells.
    """
    above: Fragment | None = None
    for row in _in_columns(_rows(fragments), _MOST_COLUMNS):
        if above and not -above.height < row[0].top - above.bottom < above.height:
            yield "\n"
        yield (above := row[0])
        for a, b in pairwise(row):
            yield from (_gap(a, b), b)
        yield "\n"


def _gap(a: Fragment, b: Fragment) -> str:
    heights = (b.left - a.right) / max(a.height, b.height, 0.01)
    return "" if abs(heights) < 0.1 else " " if heights < 1 else "\t"


def _rows(fragments: Iterable[Fragment]) -> list[Row]:
    rows: list[Row] = []
    for fragment in sorted(fragments, key=lambda fragment: fragment.middle):
        first = rows[-1][0] if rows else None
        if first and fragment.middle - first.middle < min(first.height, fragment.height) / 2:
            rows[-1].append(fragment)
        else:
            rows.append([fragment])
    return [sorted(row) for row in rows]


def _in_columns(rows: list[Row], depth: int) -> list[Row]:
    for gutter in _gutters(rows) if depth else ():
        parts: list[list[Row]] = []
        divided = False
        for crossed, band in _bands(rows, gutter):
            left = [fragment for row in band for fragment in row if fragment.left < gutter]
            right = [fragment for row in band for fragment in row if fragment.left >= gutter]
            if not crossed and _is_prose(left) and _is_prose(right):
                parts += [_rows(left), _rows(right)]
                divided = True
            else:
                parts.append(band)
        if divided:
            return [row for part in parts for row in _in_columns(part, depth - 1)]
    return rows


def _gutters(rows: list[Row]) -> list[float]:
    """Just left of where many lines start."""
    if not rows:
        return []
    step = max(median(row[0].height for row in rows) / 2, 0.01)
    starts = Counter(round(fragment.left / step) for row in rows for fragment in row)
    return sorted((start - 1) * step for start, _ in starts.most_common(_MOST_COLUMNS))


def _bands(rows: list[Row], gutter: float) -> Iterator[tuple[bool, list[Row]]]:
    """Runs of rows that cross the gutter, as a title does, and of rows that leave it free."""
    for crossed, band in groupby(rows, lambda row: any(f.left < gutter < f.right for f in row)):
        yield crossed, list(band)


def _is_prose(side: Sequence[Fragment]) -> bool:
    return (
        len(side) >= _LINES_IN_COLUMN
        and median(len(fragment.text.split()) for fragment in side) >= _WORDS_IN_PROSE
    )
