"""Takes glyphs out of a page's content, and writes their replacements in the same place."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from ....schemas.errors import UnreadableInput
from .glyphs import PageText, Run
from .labels import Typesetter
from .operators import Shown, shown_text
from .plan import Value
from .reader import Point

_SAME_PLACE = 0.3  # Runs within this many points of each other count as the same.
_OVERPRINT = 0.1  # MuPDF merges glyphs within this share of their size, as in a simulated bold.
_GRID = 8


class _GlyphIndex:
    def __init__(self, glyphs: Iterable[Run]) -> None:
        self._cells: dict[Point, list[Run]] = defaultdict(list)
        for glyph in glyphs:
            self._cells[glyph.origin[0] // _GRID, glyph.origin[1] // _GRID].append(glyph)

    def near(self, point: Point) -> Iterator[tuple[float, Run]]:
        column, row = (point[0] - _GRID / 2) // _GRID, (point[1] - _GRID / 2) // _GRID
        for cell in ((column, row), (column + 1, row), (column, row + 1), (column + 1, row + 1)):
            for glyph in self._cells.get(cell, ()):
                yield math.dist(point, glyph.origin), glyph

    def __contains__(self, glyph: Run) -> bool:
        return any(d < _SAME_PLACE and g.text == glyph.text for d, g in self.near(glyph.origin))


def replace(page: Any, text: PageText, values: list[Value], typesetter: Typesetter) -> None:
    """Checks the removal before it writes the labels, since a surrogate can resemble its value."""
    document = page.parent
    cut = {glyph for value in values for glyph in value.glyphs}
    kept = [glyph for glyph in text.glyphs if glyph not in cut]
    gone, staying = _GlyphIndex(cut), _GlyphIndex(kept)
    touched = [
        (shown, removed)
        for shown in shown_text(page)
        if any(removed := [bool(s.code) and _match(s.origin, gone, staying) for s in shown.steps])
    ]
    originals = {shown.stream: document.xref_stream(shown.stream) for shown, _ in touched}

    def rewrite(labels: dict[Point, Run]) -> None:
        parts: dict[int, list[bytes]] = defaultdict(list)
        ends = dict.fromkeys(originals, 0)
        for shown, removed in touched:
            before = originals[shown.stream][ends[shown.stream] : shown.start]
            parts[shown.stream] += (before, _rewritten(shown, removed, labels, typesetter))
            ends[shown.stream] = shown.end
        for stream, content in originals.items():
            document.update_stream(stream, b"".join((*parts[stream], content[ends[stream] :])))

    rewrite({})
    left = PageText(page).glyphs
    # A glyph that has moved fails the check too, since it could be one that had to go.
    if any(glyph not in staying for glyph in left if glyph.text != " "):
        raise UnreadableInput(
            "some text could not be removed from the page. Run the file without --keep-layout",
            f"page {page.number + 1}",
        )
    waiting = {label.origin: label for value in values for label in value.labels if label.text}
    rewrite(waiting)
    present = _GlyphIndex(left)
    lost = (g for g in kept if g.text != " " and g not in present)
    typesetter.append(page, [*waiting.values(), *lost])


def _match(origin: Point, gone: _GlyphIndex, staying: _GlyphIndex) -> Run | None:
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
    shown: Shown, removed: list[Any], labels: dict[Point, Run], typesetter: Typesetter
) -> bytes:
    """Operators that advance as far as the old one, with `labels` popped in place of glyphs."""
    state, parts, owed = shown.state, ["["], 0.0
    unit = state.size * state.percent / 100 / -1000 or 1

    def move() -> None:
        nonlocal owed
        if abs(owed / unit) > 0.01:
            parts.append(f" {owed / unit:.3f} ")
        owed = 0.0

    for step, glyph in zip(shown.steps, removed, strict=True):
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
                label, shown.owner, size, label.advance / math.hypot(a, b)
            )
            parts.append(
                f"]TJ {operators} {state.font_name.decode('latin-1')} {state.size:f} Tf "
                f"{state.spacing:f} Tc {state.word_spacing:f} Tw {state.percent:f} Tz ["
            )
            owed -= width
        owed += step.advance
    move()
    text = "".join((*parts, "]TJ")).replace("><", "").replace("[]TJ", "")
    return b"\n" + text.encode("latin-1") + b"\n"
