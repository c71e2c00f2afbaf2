"""Decides which glyphs of a page go, and what is written where they stood."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ....schemas.spans import Edit
from ..common.runs import by_line
from .glyphs import PageText, Run
from .reader import Point

_LONGEST_UNBROKEN = 64


class Value(NamedTuple):
    glyphs: list[Run]
    labels: list[Run]


def plan(page: PageText, edits: Sequence[Edit]) -> Iterator[Value]:
    content = page.content
    for start, end, text in by_line(content.text, edits):
        if glyphs := list(dict.fromkeys(filter(None, page.behind[start:end]))):
            # A ligature goes as a whole, so its letters outside the value are written again.
            before = page.behind[max(start - 2, 0) : start].count(glyphs[0])
            after = page.behind[end : end + 2].count(glyphs[-1])
            text = content.text[start - before : start] + text + content.text[end : end + after]
            yield Value(glyphs, list(_labels(_room(glyphs), " ".join(text.split()))))


def _offset(origin: Point, glyph: Run) -> tuple[float, float]:
    """How far the glyph lies from the origin, along its line and across it."""
    x, y = glyph.origin[0] - origin[0], glyph.origin[1] - origin[1]
    dx, dy = glyph.style.direction
    return x * dx + y * dy, y * dx - x * dy


def _room(glyphs: Sequence[Run]) -> list[Run]:
    """The stretches of line that the glyphs take up, with the text that they spell."""
    room: list[Run] = []
    for glyph in glyphs:
        if room:
            along, across = _offset(room[-1].origin, glyph)
            size, last = glyph.style.size, room[-1]
            if abs(across) < size / 2 and -size < along - last.advance < 2 * size:
                width = max(along + glyph.advance, last.advance)
                room[-1] = last._replace(text=last.text + glyph.text, advance=width)
                continue
        room.append(glyph)
    return room


def _labels(room: list[Run], text: str) -> Iterator[Run]:
    """A wrapped value's replacement stays in one piece, to be found again, unless it is long."""
    if len(text) <= _LONGEST_UNBROKEN:
        yield max(room, key=lambda label: label.advance)._replace(text=text)
        return
    total, used, start = sum(len(label.text) for label in room), 0, 0
    for label in room:
        used += len(label.text)
        end = len(text) * used // total
        yield label._replace(text=text[start:end])
        start = end
