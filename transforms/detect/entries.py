"""Cuts a log into entries: a line with a time, and the lines that continue it."""

import re
from collections.abc import Callable, Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise

from .encoded.dumps import DUMP_ROW
from .shapes import digits_masked

_FEWEST = 4
_HEAD = 160
_EARLY = 40
_HARD_WRAP = 80
_LINES_ABOVE, _LINES_BELOW = 60, 3
_TIME = re.compile(r"0:00?:0|00[.\-/]00 00:00|(?<![0.])0{10}(?:000)?(?!0)|0{6} 0{6}")
_CONTINUES = re.compile(r"""[\s(|]|\[["']""")
_ARMOUR = re.compile(r"----[- ](BEGIN|END) ")


class _Line(IntEnum):
    NO_TIME = 0
    TIME_LATE = 1
    TIME_EARLY = 2
    GOES_ON = -1
    """A row of a dump, or one that was wrapped."""


@lru_cache(maxsize=1 << 15)
def _kind_of(head: str) -> _Line:
    if DUMP_ROW.search(head) or head[_HARD_WRAP:].rstrip("\r\n") == "!":
        return _Line.GOES_ON
    if _CONTINUES.match(head) or not (time := _TIME.search(head)):
        return _Line.NO_TIME
    return _Line.TIME_EARLY if time.start() < _EARLY else _Line.TIME_LATE


def entries_of(text: str, reaches: Callable[[str, str], bool]) -> tuple[list[str], list[str]]:
    """The entries, also with their digits masked. There are none in a text that is no log.

    `reaches` tells whether some lines give the lines below them a meaning, as a table's header
    does. Those stay with them then.
    """
    masked = digits_masked(text).splitlines(keepends=True)
    if len(masked) < _FEWEST:
        return [], []
    kind_of = {line: _kind_of(line[:_HEAD]) for line in set(masked)}
    if min(kind_of.values()) > 0 and not any("BEGIN " in line for line in kind_of):
        return text.splitlines(keepends=True), masked
    kinds = [*map(kind_of.__getitem__, masked)]
    timed = sum(kind > 0 for kind in kinds)
    if timed < _FEWEST or 3 * timed < sum(not line[0].isspace() for line in masked):
        return [], []
    bounds = list(pairwise([*_first_lines(masked, kinds, reaches), len(masked)]))
    real, alike = (
        ["".join(lines[first:last]) for first, last in bounds]
        for lines in (text.splitlines(keepends=True), masked)
    )
    return real, alike


def _first_lines(
    lines: list[str], kinds: list[_Line], reaches: Callable[[str, str], bool]
) -> Iterator[int]:
    yield (first := 0)
    armoured = in_table = False
    for n in range(1, len(lines)):
        if "----" in lines[n - 1] and (marks := _ARMOUR.findall(lines[n - 1])):
            armoured = marks[-1] == "BEGIN"
        if kinds[n] <= 0 or armoured or kinds[n - 1] == _Line.GOES_ON:
            continue
        if kinds[n - 1] == _Line.NO_TIME:
            above = "".join(lines[max(first, n - _LINES_ABOVE) : n])
            below = "".join(lines[n : n + _LINES_BELOW])
            in_table = reaches(above, below)
            if kinds[n] == _Line.TIME_LATE and lines[n - 1].strip():
                continue  # It may be a sentence that goes on.
        if not in_table:
            yield (first := n)
