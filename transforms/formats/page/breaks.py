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
    found = [
        value
        for tail, head, margin in _sides(read, number)
        for value in _search(read, _near(read, tail, -1), _near(read, head, 1), margin, editor)
    ]
    by_page = defaultdict(list)
    # Where the guesses differ, the one that finds the longer value wins.
    for value in sorted(found, key=lambda parts: sum(e.start - e.end for _, e in parts)):
        for page, edit in value:
            by_page[page].append(edit)
    return by_page


def _bodies(read: ReadPage, number: int, step: int) -> list[tuple[list[_Line], Margin]]:
    """The guesses at a page's body, read from the break: upwards if `step` is -1."""
    lines, other = read(number).lines, read(number - step).lines
    guesses = margins((box for _, box in lines), (box for _, box in other), foot=step < 0)
    return [
        ([_Line(number, at, box) for at, box in lines[::step] if box not in guess.lines], guess)
        for guess in guesses
    ]


def _sides(read: ReadPage, number: int) -> Iterator[tuple[list[_Line], list[_Line], float]]:
    """The lines that may meet at the break, and how far text reaches before it."""
    if not (read(number - 1).lines and read(number).lines):
        return
    tails, heads = _bodies(read, number - 1, -1), _bodies(read, number, 1)
    reach = Margins(line.box for line in tails[0][0])
    for (tail, foot), (head, top) in product(tails, heads):
        last, first = tail[0].box, head[0].box
        in_key = _is_key(tail[:2]) and _is_key(head[:2])
        if (foot.likely and top.likely) or in_key or is_cut(last, first):
            yield tail, head, reach.right_of(last)
    for tail, head in _cut_cells(tails[0][0], heads[0][0]):
        yield tail, head, tail[0].box.right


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
        if not _is_key(body[:_CONTEXT]):
            break
        lines = [line for line in lines if line.page != page or line in beyond]
        lines += _keyed(_bodies(read, page + step, step))
    return lines[::step]


def _keyed(bodies: list[tuple[list[_Line], Margin]]) -> list[_Line]:
    return next((body for body, _ in bodies if _is_key(body[:1])), bodies[0][0])


def _search(
    read: ReadPage, tail: list[_Line], head: list[_Line], margin: float, editor: Editor
) -> Iterator[list[tuple[int, Edit]]]:
    """Each value that touches the lines at the break, as its parts with their pages."""
    last, first, lines = tail[-1], head[0], tail + head
    joint = in_text(last.box, first.box, margin, margin)
    wraps = {page: dict(read(page).gaps) for page in {line.page for line in lines}}
    runs, gaps, at, cut = [], [], 0, 0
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
    content = Typeset("".join(runs), tuple(gaps))
    printed, *others = content.readings(editor, count=0)
    # Two values that are whole on their own are not made one on their spelling alone.
    whole = any(e.end == cut for e in printed) and any(e.start == cut + 1 for e in printed)
    mail = "@" in last.box.text.rpartition(" ")[2] + first.box.text.partition(" ")[0]
    for edit in merged(printed, *([] if whole and joint and not mail else others)):
        if edit.end > cut - len(last.box.text) and edit.start <= cut + len(first.box.text):
            yield list(_placed(edit, content.text, runs, lines))


def _placed(
    edit: Edit, text: str, runs: list[str], lines: list[_Line]
) -> Iterator[tuple[int, Edit]]:
    """`runs` are the lines and the white space between them, in turn."""
    parts: list[tuple[int, Edit]] = []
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
    return iter(parts)
