"""Takes glyphs out of a page's content, and writes their replacements in the same place."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from ....schemas.errors import UnreadableInput
from .glyphs import Glyph, PageText
from .labels import Label, Typesetter
from .operators import Interpreter, Shown
from .plan import Change

Point = tuple[float, float]

_SAME_PLACE = 0.3
"""In points."""
_OVERPRINT = 0.1
"""Of the font's size. MuPDF reports one glyph for two that lie closer, as in a made-up bold."""
_CELL = 8


class _Places:
    def __init__(self, glyphs: Iterable[Glyph]) -> None:
        self._cells: dict[Point, list[Glyph]] = defaultdict(list)
        for glyph in glyphs:
            self._cells[glyph.origin[0] // _CELL, glyph.origin[1] // _CELL].append(glyph)

    def near(self, point: Point) -> Iterator[tuple[float, Glyph]]:
        column, row = (point[0] - _CELL / 2) // _CELL, (point[1] - _CELL / 2) // _CELL
        for cell in ((column, row), (column + 1, row), (column, row + 1), (column + 1, row + 1)):
            for glyph in self._cells.get(cell, ()):
                yield math.dist(point, glyph.origin), glyph

    def __contains__(self, glyph: Glyph) -> bool:
        return any(d < _SAME_PLACE and g.text == glyph.text for d, g in self.near(glyph.origin))


def replace(page: Any, change: Change, typesetter: Typesetter) -> None:
    """The page is read between removing and writing, since a stand-in can look like its value."""
    document = page.parent
    gone, staying = _Places(change.gone), _Places(change.staying)
    touched = [
        (shown, doomed)
        for shown in Interpreter(page).shown()
        if any(doomed := [bool(s.code) and _match(s.origin, gone, staying) for s in shown.steps])
    ]
    originals = {shown.stream: document.xref_stream(shown.stream) for shown, _ in touched}

    def rewrite(labels: dict[Point, Label]) -> None:
        parts: dict[int, list[bytes]] = defaultdict(list)
        ends = dict.fromkeys(originals, 0)
        for shown, doomed in touched:
            before = originals[shown.stream][ends[shown.stream] : shown.start]
            parts[shown.stream] += (before, _rewritten(shown, doomed, labels, typesetter))
            ends[shown.stream] = shown.end
        for stream, content in originals.items():
            document.update_stream(stream, b"".join((*parts[stream], content[ends[stream] :])))

    rewrite({})
    left = PageText(page).glyphs
    # A glyph that has moved counts as well: it could be one that was to go.
    if any(glyph not in staying for glyph in left if glyph.text != " "):
        raise UnreadableInput(
            "some text could not be removed from the page. Run the file without --keep-layout",
            f"page {page.number + 1}",
        )
    rewrite(waiting := {label.origin: label for label in change.labels if label.text})
    present = _Places(left)
    lost = (g for g in change.staying if g.text != " " and g not in present)
    neighbours = (Label(glyph.text, glyph.origin, glyph.advance, glyph.style) for glyph in lost)
    typesetter.append(page, [*waiting.values(), *neighbours])


def _match(origin: Point, gone: _Places, staying: _Places) -> Glyph | None:
    """The glyph that is to go from this place."""
    # The second letter of a ligature has no width, and stands where the next glyph starts.
    found = min(
        gone.near(origin), key=lambda d: (d[0] + 0.01 * (not d[1].advance), d[1]), default=None
    )
    if found is None or found[0] > max(found[1].style.size * _OVERPRINT, _SAME_PLACE):
        return None
    bound = found[0] + (-0.01 if found[1].advance else 0.01)
    return None if any(d < bound and g.advance for d, g in staying.near(origin)) else found[1]


def _rewritten(
    shown: Shown, doomed: list[Any], labels: dict[Point, Label], typesetter: Typesetter
) -> bytes:
    """It takes the labels that it sets out of `labels`, and ends where the old operator did."""
    state, parts, owed = shown.state, ["["], 0.0
    unit = state.size * state.percent / 100 / -1000 or 1

    def move() -> None:
        nonlocal owed
        if abs(owed / unit) > 0.01:
            parts.append(f" {owed / unit:.3f} ")
        owed = 0.0

    for step, glyph in zip(shown.steps, doomed, strict=True):
        if step.code and not glyph:
            move()
            parts.append(f"<{step.code.hex()}>")
            continue
        if glyph and (label := labels.pop(glyph.origin, None)):
            move()
            a, b, c, d, _, _ = shown.to_page
            size = label.style.size / math.hypot(c, d)
            size = state.size if 0.5 < size / abs(state.size) < 2 else size
            operators, width = typesetter.set(
                label, shown.owner, size, label.width / math.hypot(a, b)
            )
            parts.append(
                f"]TJ {operators} {state.font_name.decode('latin-1')} {state.size:f} Tf "
                f"{state.spacing:f} Tc {state.word_spacing:f} Tw {state.percent:f} Tz ["
            )
            owed -= width
        owed += step.advance
    move()
    text = "".join((*parts, "]TJ")).replace("><", "").replace("[]TJ", "")
    return b"\n" + shown.prefix + text.encode("latin-1") + b"\n"
