"""Tells a page's body from its running heads, page numbers and footnotes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from .fragments import Fragment, Row, rows_of
from .tables import PAGE_NUMBER

_MOST_ROWS = 4
_MOST_SMALL_ROWS = 10
_FAR = 1.4  # In line heights. Paragraphs lie closer together.
_NUMBER = re.compile(r"\d{1,9}")


class Margin(NamedTuple):
    """A guess at what stands between a page's body and its top or foot."""

    lines: frozenset[Fragment]
    likely: bool


def margins(page: Iterable[Fragment], other: Iterable[Fragment], *, foot: bool) -> list[Margin]:
    """The best guess first. `other` is the page on the far side of the break."""
    rows = rows_of(page)[:: -1 if foot else 1]
    sure = _known(rows, 0, others := list(other))
    guesses = [(sure, True)]
    for end in range(sure + 1, min(sure + _MOST_SMALL_ROWS, (sure + len(rows)) // 2) + 1):
        last, body = rows[end - 1][0], rows[end][0]
        small = last.height < body.height * 0.92
        if small or (end - sure <= _MOST_ROWS and _space(last, body) > 0.5):
            likely = small or (not sure and _space(last, body) > _FAR)
            guesses.append((_known(rows, end, others), likely))
    return [
        Margin(frozenset(line for row in rows[:end] for line in row), likely)
        for end, likely in guesses
    ]


def _known(rows: Sequence[Row], start: int, other: Sequence[Fragment]) -> int:
    """Where the page numbers, and the rows that the other page repeats, end."""
    end = start
    while end < min(start + _MOST_ROWS, len(rows) - 1):
        apart = _space(rows[end][0], rows[end + 1][0]) > 0.5
        signs = list(_signs(rows[end], other, apart))
        if not (all(signs) or (apart and any(signs) and len(signs) < 4 and not end)):
            break
        end += 1
    return end


def _signs(row: Row, other: Sequence[Fragment], apart: bool) -> Iterator[bool]:
    for line in row:
        number = PAGE_NUMBER.fullmatch(line.text.strip("-–—|[]() "))
        alone = number and apart and (len(row) == 1 or not line.text.isdigit())
        yield bool(alone) or any(_repeats(line, twin) for twin in other)


def _repeats(line: Fragment, twin: Fragment) -> bool:
    """Whether it is the same text in the same place, but for a number that counts pages."""
    if abs(line.top - twin.top) > line.height / 2 or line.overlap(twin) <= 0:
        return False
    numbers = zip(_NUMBER.findall(line.text), _NUMBER.findall(twin.text), strict=True)
    alike = _NUMBER.split(line.text) == _NUMBER.split(twin.text)
    return alike and sum(abs(int(a) - int(b)) for a, b in numbers) <= 1


def _space(a: Fragment, b: Fragment) -> float:
    """The white space between two lines, in line heights."""
    return max(a.top - b.bottom, b.top - a.bottom) / max(a.height, b.height, 0.01)
