"""The bits of text on a page or picture."""

from collections.abc import Iterable
from typing import NamedTuple


class Fragment(NamedTuple):
    """A line, or a table cell's part of one."""

    left: float
    top: float
    right: float
    bottom: float
    text: str
    lines: tuple["Fragment", ...] = ()
    """The lines of the cell, if the fragment stands for a whole cell."""

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def pitch(self) -> float:
        """The mean width of a character."""
        return (self.right - self.left) / max(len(self.text), 1)

    def overlap(self, other: "Fragment") -> float:
        """The width that the two share, which is negative if they lie apart."""
        return min(self.right, other.right) - max(self.left, other.left)

    def is_level_with(self, other: "Fragment") -> bool:
        """By their middles, or by their baselines, a quarter up, as with letters of two sizes."""
        tops, bottoms = self.top - other.top, self.bottom - other.bottom
        height = min(self.bottom - self.top, other.bottom - other.top)
        return abs(tops + bottoms) < height or abs(tops + 3 * bottoms) < height

    def is_line_after(self, above: "Fragment") -> bool:
        height = max(self.height, above.height)
        return height / 2 < self.middle - above.middle < height * 1.6 and self.overlap(above) > 0


Row = list[Fragment]


def rows_of(fragments: Iterable[Fragment]) -> list[Row]:
    rows: list[Row] = []
    for fragment in sorted(fragments, key=lambda fragment: fragment.top + fragment.bottom):
        if rows and rows[-1][0].is_level_with(fragment):
            rows[-1].append(fragment)
        else:
            rows.append([fragment])
    return [sorted(row) for row in rows]
