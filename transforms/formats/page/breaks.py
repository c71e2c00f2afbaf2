"""Searches pages, and the text around each page break as if there were no break.

What is found at a break depends only on the pages around it, so two units of work that meet there
agree on it.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import reduce
from itertools import chain, pairwise, product
from typing import NamedTuple

from ....schemas.spans import Edit
from ..base import Editor
from ..common.runs import by_line, merged, spread
from .fragments import Fragment, rows_of
from .furniture import Margin, margins
from .typeset import Gap, Typeset
from .wraps import Margins, in_text, is_cut

_MOST_PAGES = 10  # How far a table's header or the end of a key is looked for.
_CONTEXT = 2  # Lines on each side of a break.
_ARMOUR = 5  # Lines before or after a key's digits, such as PEM's boundaries and headers.
_ROW_LINES = 6
_KEY_LINE = re.compile(r"[\w+/=-]{24}|(?:[0-9A-Fa-f]{2}[: ]){8}|-----")

ReadPage = Callable[[int], Typeset]
"""Gives a page by its number, and an empty one for a number that the file does not have."""


class _Line(NamedTuple):
    page: int
    start: int
    box: Fragment

    @property
    def end(self) -> int:
        return self.start + len(self.box.text)


class _Meeting(NamedTuple):
    """The lines that may meet at a break, each side read away from it."""

    tail: list[_Line]
    head: list[_Line]
    margin: float
    telling: bool
    """Whether they look like the halves of a value."""


_Value = list[tuple[int, Edit]]
"""Its parts, with their pages."""


def edits_by_page(read: ReadPage, numbers: range, editor: Editor) -> Iterator[list[Edit]]:
    """A value that a break cuts is replaced where it starts, and its rest is removed."""
    content = _before(read, numbers.start)
    above = _at_break(read, numbers.start, editor)
    for number in numbers:
        content = read(number).after(content)
        below = _at_break(read, number + 1, editor)
        yield merged(above[number], below[number], content.edits(editor))
        above = below


def _before(read: ReadPage, number: int) -> Typeset:
    """The page before, with the header of a table that has gone on for pages."""
    earlier: list[Typeset] = []
    goes_on = any(edge.at_top for edge in read(number).edges)
    while goes_on and len(earlier) < _MOST_PAGES:
        earlier.append(read(number - len(earlier) - 1))
        goes_on = any(edge.at_top and edge.at_foot for edge in earlier[-1].edges)
    return reduce(lambda before, later: later.after(before), reversed(earlier), Typeset())


def _at_break(read: ReadPage, number: int, editor: Editor) -> dict[int, list[Edit]]:
    """The edits that the break before this page gives rise to, by page."""
    found: dict[bool, list[_Value]] = {True: [], False: []}
    for tail, head, margin, telling in _sides(read, number):
        near = _near(read, tail, -1), _near(read, head, 1)
        found[telling] += _search(read, *near, margin, editor)
    taken = list(chain(*found[True]))
    # A guess that shows the halves of a value wins, and then the one that finds the longer value.
    others = (value for value in found[False] if not any(map(_overlap, product(value, taken))))
    by_page = defaultdict(list)
    for value in sorted((*found[True], *others), key=lambda v: sum(e.start - e.end for _, e in v)):
        for page, edit in value:
            by_page[page].append(edit)
    return by_page


def _overlap(parts: tuple[tuple[int, Edit], tuple[int, Edit]]) -> bool:
    (page, a), (other, b) = parts
    return page == other and a.start < b.end and b.start < a.end


def _bodies(read: ReadPage, number: int, step: int) -> list[tuple[list[_Line], Margin]]:
    """The guesses at a page's body, read from the break: upwards if `step` is -1."""
    lines, other = read(number).lines, read(number - step).lines
    guesses = margins((box for _, box in lines), (box for _, box in other), foot=step < 0)
    return [
        ([_Line(number, at, box) for at, box in lines[::step] if box not in guess.lines], guess)
        for guess in guesses
    ]


def _sides(read: ReadPage, number: int) -> Iterator[_Meeting]:
    if not (read(number - 1).lines and read(number).lines):
        return
    tails, heads = _bodies(read, number - 1, -1), _bodies(read, number, 1)
    reach = Margins(line.box for line in tails[0][0])
    for (tail, foot), (head, top) in product(tails, heads):
        telling = (_starts_in_key(tail) and _starts_in_key(head)) or is_cut(
            tail[0].box, head[0].box
        )
        if telling or (foot.likely and top.likely):
            yield _Meeting(tail, head, reach.right_of(tail[0].box), telling)
    for tail, head in _cut_cells(tails[0][0], heads[0][0]):
        yield _Meeting(tail, head, tail[0].box.right, True)


def _cut_cells(tail: list[_Line], head: list[_Line]) -> Iterator[tuple[list[_Line], list[_Line]]]:
    """The halves of each cell, if the break goes through a table's row."""
    ends: list[Fragment] = []
    for box in chain(*rows_of(line.box for line in tail)[: -_ROW_LINES - 1 : -1]):
        if all(box.overlap(end) <= 0 for end in ends):
            ends.append(box)
    if len(ends) < 2:
        return
    # A table's header may be printed again above the rest of the row.
    seen = {line.box.text for line in tail}
    rows = rows_of(line.box for line in head)
    starts = next((row for row in rows if any(box.text not in seen for box in row)), [])
    for end, start in product(ends, starts):
        split = len(starts) < len(ends) or "@" in end.text + start.text
        if split and end.overlap(start) > 0 and is_cut(end, start):
            yield _from(tail, end), _from(head, start)


def _from(lines: list[_Line], box: Fragment) -> list[_Line]:
    return lines[[line.box for line in lines].index(box) :]


def _is_key(lines: list[_Line]) -> bool:
    return any(_KEY_LINE.search(line.box.text) for line in lines)


def _starts_in_key(lines: list[_Line]) -> bool:
    """The last line of a key's digits can be short, but is as close as the others."""
    if len(lines) > 1 and " " not in lines[0].box.text:
        upper, lower = sorted((line.box for line in lines[:2]), key=lambda box: box.top)
        return _is_key(lines[: 1 + lower.is_line_after(upper)])
    return _is_key(lines[:1])


def _near(read: ReadPage, lines: list[_Line], step: int) -> list[_Line]:
    """A few lines from the break on, or all of a key, even one that fills pages."""
    if not _is_key(lines[:_CONTEXT]):
        return lines[:_CONTEXT][::step]
    for _ in range(_MOST_PAGES):
        for end in range(_ARMOUR, len(lines) + 1):
            if not _is_key(lines[end - _ARMOUR : end]):
                return lines[:end][::step]
        page = lines[-1].page
        if not read(page + step).lines:
            break
        body = _keyed(_bodies(read, page, -step))
        beyond = set(body)
        if not _starts_in_key(body):
            break
        lines = [line for line in lines if line.page != page or line in beyond]
        lines += _keyed(_bodies(read, page + step, step))
    return lines[::step]


def _keyed(bodies: list[tuple[list[_Line], Margin]]) -> list[_Line]:
    return next((body for body, _ in bodies if _starts_in_key(body)), bodies[0][0])


def _search(
    read: ReadPage, tail: list[_Line], head: list[_Line], margin: float, editor: Editor
) -> Iterator[_Value]:
    """The values that touch the lines at the break."""
    last, first, lines = tail[-1], head[0], tail + head
    joint = in_text(last.box, first.box, margin, margin)
    wraps = {page: dict(read(page).gaps) for page in {line.page for line in lines}}
    runs: list[str] = []
    gaps, at, cut = [], 0, 0
    for line, following in pairwise(lines):
        at += len(line.box.text)
        follows = line.page == following.page and 0 <= following.start - line.end <= 2
        space = read(line.page).text[line.end : following.start] if follows else "\n"
        wrap = wraps[line.page].get(line.end) if follows else None
        meant = wrap.meant if wrap and wrap.meant in ("", " ") else space
        if line is last:
            cut, meant = at, "" if is_cut(last.box, first.box) else joint
        if meant != space:
            gaps.append((at, Gap(space, meant)))
        runs += (line.box.text, space)
        at += len(space)
    runs.append(lines[-1].box.text)
    text = "".join(runs)
    readings = (Typeset(text).found(reading, editor) for reading in ([], gaps)[: 1 + bool(gaps)])
    for edit in merged(*readings):
        if edit.end > cut - len(last.box.text) and edit.start <= cut + len(first.box.text):
            yield _placed(edit, text, runs, lines)


def _placed(edit: Edit, text: str, runs: list[str], lines: list[_Line]) -> _Value:
    """`runs` are the lines and the white space between them, in turn."""
    parts: _Value = []
    for index, edits in spread(by_line(text, [edit]), runs).items():
        line, following = lines[index // 2], lines[(index + 1) // 2]
        if line.page != following.page or following.start - line.end > 2:
            continue
        at = line.end if index % 2 else line.start
        for start, end, new in edits:
            if parts and not new and (parts[-1][0], parts[-1][1].end) == (line.page, at + start):
                parts[-1] = line.page, parts[-1][1]._replace(end=at + end)
            else:
                parts.append((line.page, Edit(at + start, at + end, new)))
    return parts
