"""Decides which glyphs of a page go, and what is written where they stood."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ....schemas.spans import Edit
from ..base import Editor
from ..common.runs import by_line
from ..page.typeset import Typeset
from .glyphs import Glyph, PageText
from .labels import Label

_LONGEST_UNBROKEN = 64


class Change(NamedTuple):
    gone: set[Glyph]
    staying: list[Glyph]
    labels: list[Label]


class _Value(NamedTuple):
    glyphs: list[Glyph]
    replacement: str


def plan(page: PageText, content: Typeset, editor: Editor) -> Change | None:
    edits = content.edits(editor, editor.field((), blurred=True))
    values = list(_values(page, by_line(page.text, edits)))
    gone = {glyph for value in values for glyph in value.glyphs}
    if not gone:
        return None
    labels = [label for value in values for label in _labels(value)]
    return Change(gone, [glyph for glyph in page.glyphs if glyph not in gone], labels)


def _values(page: PageText, edits: Iterable[Edit]) -> Iterator[_Value]:
    for start, end, text in edits:
        if not (glyphs := list(dict.fromkeys(filter(None, page.behind[start:end])))):
            continue
        # A ligature goes as a whole, so its letters outside the value are written again.
        before = page.behind[max(start - 2, 0) : start].count(glyphs[0])
        after = page.behind[end : end + 2].count(glyphs[-1])
        text = page.text[start - before : start] + text + page.text[end : end + after]
        yield _Value(glyphs, " ".join(text.split()))


def _offset(origin: tuple[float, float], glyph: Glyph) -> tuple[float, float]:
    """Along the glyph's line, and across it."""
    x, y = glyph.origin[0] - origin[0], glyph.origin[1] - origin[1]
    dx, dy = glyph.style.direction
    return x * dx + y * dy, y * dx - x * dy


def _room(glyphs: Sequence[Glyph]) -> list[Label]:
    """The stretches of line that the glyphs take up, with the text that they spell."""
    room: list[Label] = []
    for glyph in glyphs:
        if room:
            along, across = _offset(room[-1].origin, glyph)
            size, last = glyph.style.size, room[-1]
            if abs(across) < size / 2 and -size < along - last.width < 2 * size:
                width = max(along + glyph.advance, last.width)
                room[-1] = last._replace(text=last.text + glyph.text, width=width)
                continue
        room.append(Label(glyph.text, glyph.origin, glyph.advance, glyph.style))
    return room


def _labels(value: _Value) -> Iterator[Label]:
    """A wrapped value's replacement stays in one piece, to be found again, unless it is long."""
    room, text = _room(value.glyphs), value.replacement
    if len(text) <= _LONGEST_UNBROKEN:
        yield max(room, key=lambda label: label.width)._replace(text=text)
        return
    total, used, start = sum(len(label.text) for label in room), 0, 0
    for label in room:
        used += len(label.text)
        end = len(text) * used // total
        yield label._replace(text=text[start:end])
        start = end
