"""Finds the headings that label a text's words from afar: a table's header, or a parent key.

A label beside its value, as in `key=value`, CEF or JSON, needs no parser: the scorer sees it.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ..lexicon import PUBLIC, lists_of
from .tokens import parts_of

_LONGEST_LINE = 400
_FOREIGN_LINES = 2
_RULER = re.compile(r"[\s|+]*+[-=_─━*]{2}[-=_─━*\s|+:]*+")
_WIDE_CELL = re.compile(r"[^\s|]++(?:[ ][^\s|]++)*+")
_NARROW_CELL = re.compile(r"[^\s|]++")
_DASHES = re.compile(r"[-=_─━]++")
_NO_HEADER = re.compile(r"[=\"@{}\ufffc]|0[.:/-]0|000|\w:\s+\S+\s*$|\w\.{3}|[a-z][.,] |\.\s*$")
_PARENT = re.compile(
    r"""(\s*)(?:[-#*]+ )?["\[<]?([^\W\d][\w .-]{1,60}?)["*]*(?::\s*[\[{]?|\]|>| \{)\s*"""
)
# Under `users:`, the word after `shell:` is no user.
_SETTING = re.compile(r"[\s-]*+(?!name|id\b)\w+: ([a-z]+)\s*")
_DELIMITERS = "\t|;,:"


class Slot(NamedTuple):
    """The words that start in `text[start:end]` stand under a heading."""

    start: int
    end: int
    heading: str
    in_column: bool


class _Line(NamedTuple):
    start: int
    text: str


class _Header(NamedTuple):
    cells: list[tuple[int, int, str]]
    delimiter: str = ""


def slots(text: str) -> Iterator[Slot]:
    """A later slot takes the place of an earlier one over the same words."""
    if text.find("\n") in (-1, len(text) - 1):
        return
    lines, start = [], 0
    for line in text.split("\n"):
        lines.append(_Line(start, line.rstrip() if len(line) < _LONGEST_LINE else "?"))
        start += len(line) + 1
    yield from _under_parents(lines)
    yield from _in_columns(lines)


def _under_parents(lines: list[_Line]) -> Iterator[Slot]:
    """What is indented below a line such as `hosts:`, or follows it up to a blank line."""
    parents: list[tuple[int, str]] = []
    for start, line in lines:
        if not line:
            parents = [parent for parent in parents if parent[0] < 0]
            continue
        if not parents and line[-1] not in ":[{]>*":
            continue
        indent = len(line) - len(line.lstrip())
        parent = _PARENT.fullmatch(line)
        # A list's items may stand as far left as their key, but other keys are its siblings.
        is_item = not (parent or ": " in line) or line[indent : indent + 2] in ("- ", "* ")
        while parents and parents[-1][0] >= indent + is_item:
            parents.pop()
        if parent and line[0] == "[":
            parents = [(-1, parent[2])]
            continue
        setting = _SETTING.fullmatch(line := line.partition(" # ")[0])
        if parents and not (setting and lists_of(setting[1]) & PUBLIC):
            yield Slot(start, start + len(line), parents[-1][1], False)
        if parent:
            parents.append((indent, parent[2]))


def _in_columns(lines: list[_Line]) -> Iterator[Slot]:
    header, misfits = None, 0
    for number, (start, line) in enumerate(lines):
        if not line or _RULER.fullmatch(line):
            misfits += not line
            continue
        below = lines[number + 1].text if number + 1 < len(lines) else ""
        ruler = below if _RULER.fullmatch(below) else ""
        after_row = header and not misfits
        if (not after_row or ruler) and (new := _header(line, ruler)):
            above = lines[number - 1].text if number else ""
            header, misfits = _completed(new, _header(above, "")), 0
        elif header and misfits <= _FOREIGN_LINES:
            cells = list(_row(header, line))
            misfits = 0 if cells else misfits + 1
            yield from (Slot(start + a, start + b, name, True) for a, b, name in cells)


@lru_cache(maxsize=1 << 12)
def _header(line: str, ruler: str) -> _Header | None:
    if not line or _NO_HEADER.search(line) or _RULER.fullmatch(line):
        return None
    parts = parts_of(line)
    if len(parts) < 2 or sum(not PUBLIC.isdisjoint(lists_of(p)) for p in parts) < 0.7 * len(parts):
        return None
    bare = line.lstrip("# ")
    for delimiter in _DELIMITERS:
        names = bare.split(delimiter)
        if len(names) > 2 and "  " not in bare and max(map(len, names)) < 30:
            return _Header([(0, 0, name) for name in names], delimiter)
    line = bare.rjust(len(line))
    dashes = [run.span() for run in _DASHES.finditer(ruler)]
    if len(dashes) > 1 and not any(line[a - 1 : a + 1].isalpha() for a, _ in dashes if a):
        ends = [a for a, _ in dashes[1:]] + [len(line)]
        return _Header([(a, b, line[a:end]) for (a, b), end in zip(dashes, ends, strict=True)])
    wide = len(_WIDE_CELL.findall(line))
    if wide < 2 + (not ruler and line.count("  ") < 2) and not (ruler or line.isupper()):
        return None
    cell = _NARROW_CELL if wide == 1 or (line.isupper() and len(parts) > 2 * wide) else _WIDE_CELL
    cells = [(*found.span(), found[0]) for found in cell.finditer(line)]
    return _Header(cells) if len(cells) > 1 else None


def _completed(header: _Header, upper: _Header | None) -> _Header:
    """In a header of two lines, `System` stands over `Name`."""
    if not upper or upper.delimiter or header.delimiter:
        return header
    return _Header(
        [
            (a, b, " ".join([*(top for c, d, top in upper.cells if c < b and a < d), name]))
            for a, b, name in header.cells
        ]
    )


def _row(header: _Header, line: str) -> Iterator[tuple[int, int, str]]:
    if header.delimiter:
        values, at = line.split(header.delimiter), 0
        if len(values) == len(header.cells):
            for value, (_, _, name) in zip(values, header.cells, strict=True):
                yield at, at + len(value), name
                at += len(value) + 1
        return
    cells = list(_WIDE_CELL.finditer(line))
    if len(cells) == len(header.cells):
        named = zip(cells, header.cells, strict=True)
        yield from ((*cell.span(), name) for cell, (_, _, name) in named)
        return
    words = list(_NARROW_CELL.finditer(line))
    if len(cells) == 1 and len(words) not in (1, len(header.cells)):
        return
    for word in words:
        start, end = word.span()
        # The heading that it overlaps most, or else the nearest.
        cell = max(header.cells, key=lambda cell: min(end, cell[1]) - max(start, cell[0]))
        yield start, end, cell[2]
