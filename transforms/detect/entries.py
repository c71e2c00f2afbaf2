"""Cuts a log into entries: a line with a time, and the lines that continue it."""

import re
from collections.abc import Callable, Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import accumulate

from .encoded.dumps import DUMP_ROW

_FEWEST = 4
_HEAD = 160
_EARLY = 40
_HARD_WRAP = 80
_LINES_AROUND = 3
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
    if DUMP_ROW.search(head) or head[_HARD_WRAP:].rstrip("\r") == "!":
        return _Line.GOES_ON
    if _CONTINUES.match(head) or not (time := _TIME.search(head)):
        return _Line.NO_TIME
    return _Line.TIME_EARLY if time.start() < _EARLY else _Line.TIME_LATE


def entry_starts(masked: str, reaches: Callable[[str, str], bool]) -> list[int]:
    """Where each entry starts, or nothing for a text that is no log. It has its digits masked.

    `reaches` tells whether some lines give the lines below them a meaning, as a table's header
    does. Those stay with them then.
    """
    lines = masked.removesuffix("\n").split("\n")
    kinds = [_kind_of(line[:_HEAD]) for line in lines]
    starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    if min(kinds) > 0 and not _ARMOUR.search(masked):
        return starts[:-1] if len(lines) >= _FEWEST else []
    timed = sum(kind > 0 for kind in kinds)
    if timed < _FEWEST or 3 * timed < sum(line[:1].strip() != "" for line in lines):
        return []
    return [starts[n] for n in _first_lines(lines, kinds, reaches)]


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
            above = "\n".join(lines[max(first, n - 20 * _LINES_AROUND) : n]) + "\n"
            below = "\n".join(lines[n : n + _LINES_AROUND]) + "\n"
            in_table = reaches(above, below)
            if kinds[n] == _Line.TIME_LATE and lines[n - 1].strip():
                continue  # It may be a sentence that goes on.
        if not in_table:
            yield (first := n)
