"""The bits of text on a page or picture."""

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

    def is_line_after(self, above: "Fragment") -> bool:
        height = max(self.height, above.height)
        return height / 2 < self.middle - above.middle < height * 1.6 and self.overlap(above) > 0


Row = list[Fragment]
