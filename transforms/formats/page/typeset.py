"""Text from a page, which is searched both as it is printed and as it was written.

Wrapping cuts values in two, and a table loses its shape. Undoing that is guesswork, so whatever
either reading finds is replaced.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ....schemas.spans import Edit, apply_edits
from ..base import Editor
from ..common.runs import merged
from .fragments import Fragment
from .tables import lines_up


class Edge(NamedTuple):
    """A table at the top or the foot of a page, which a page break may have cut."""

    header: tuple[Fragment, ...]
    at_top: bool
    at_foot: bool


class Gap(NamedTuple):
    """The white space between two bits of text on a page."""

    text: str
    meant: str  # What the author may have written there.
    sure: bool = False  # Whether even the printed reading takes `meant`.
    opens: Edge | None = None  # The table that starts here.


class Typeset(NamedTuple):
    text: str = ""
    gaps: tuple[tuple[int, Gap], ...] = ()
    """The gaps that may mean something other than their text, by offset."""
    starts: tuple[int, ...] = ()
    """The offset of each fragment, in the order in which the fragments were given."""
    lines: tuple[tuple[int, Fragment], ...] = ()
    """Those that run in the page's main direction, in reading order and with their offsets."""
    inherited: tuple[int, Gap] | None = None
    """The index of a gap, and a version of it that holds a table's header from an earlier page."""

    @property
    def edges(self) -> list[Edge]:
        return [gap.opens for _, gap in self.gaps if gap.opens]

    def after(self, before: "Typeset") -> "Typeset":
        """If a table goes on from the page before, it gets that table's header."""
        headers = [edge.header for edge in before.edges if edge.at_foot]
        for index, (at, gap) in enumerate(self.gaps):
            if not (gap.opens and gap.opens.at_top):
                continue
            own = gap.opens.header
            header = next((header for header in headers if lines_up(own, header)), own)
            if (names := [cell.text for cell in header]) != [cell.text for cell in own]:
                meant = f"| {' | '.join(names)} |\n{rule(len(names))}{gap.meant}"
                handed_on = at, gap._replace(opens=gap.opens._replace(header=header))
                gaps = (*self.gaps[:index], handed_on, *self.gaps[index + 1 :])
                return self._replace(gaps=gaps, inherited=(index, gap._replace(meant=meant)))
        return self

    def edits(self, editor: Editor) -> list[Edit]:
        sure = [(at, gap) for at, gap in self.gaps if gap.sure]
        readings = [sure, list(self.gaps)] if len(sure) < len(self.gaps) else [sure]
        if self.inherited:
            index, gap = self.inherited
            readings.append(list(self.gaps))
            readings[-1][index] = self.gaps[index][0], gap
        # A value counts once, however many readings find it.
        printed, *others = (list(self.found(r, editor, int(r is sure))) for r in readings)
        # On a tie the printed reading wins, unless a wrap in a cell put a space into the value.
        spans = ((edit, self.text[edit.start : edit.end]) for edit in printed)
        whole = (edit for edit, text in spans if "\n" in text or " " not in text)
        return merged(whole, *others, printed)

    def found(
        self, gaps: Sequence[tuple[int, Gap]], editor: Editor, count: int = 0
    ) -> Iterator[Edit]:
        """The edits of the printed text, when it is read with these gaps as they are meant."""
        changes = [Edit(at, at + len(gap.text), gap.meant) for at, gap in gaps]
        # Where each gap ends in the changed text.
        ends, shift = [], 0
        for start, end, meant in changes:
            shift += len(meant) - (end - start)
            ends.append(end + shift)

        def printed(at: int) -> int:
            passed = bisect_right(ends, at)
            at += changes[passed - 1].end - ends[passed - 1] if passed else 0
            return min(at, changes[passed].start) if passed < len(changes) else at

        def inside(edit: Edit) -> bool:
            n = bisect_right(ends, edit.start)
            return (
                n < len(ends) and ends[n] - len(changes[n].text) <= edit.start < edit.end <= ends[n]
            )

        field = editor.field((), blurred=True)
        for edit in editor.edit(field, apply_edits(self.text, changes), count):
            start, end = printed(edit.start), printed(edit.end - 1) + 1
            # A value that lies wholly in a gap, such as an inherited header, is not on this page.
            if self.text[start:end].strip() and not inside(edit):
                yield Edit(start, min(end, len(self.text)), edit.text)


def rule(columns: int) -> str:
    """The line under a header, in Markdown."""
    return "|" + " --- |" * columns + "\n"
