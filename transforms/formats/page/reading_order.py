"""Puts the bits of text on a page in the order in which a person reads them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby, islice, pairwise
from statistics import median

from .asides import WORDS_IN_PROSE, regions
from .fragments import Fragment, Row, rows_of
from .tables import EDGE_ROWS, Table, bottom_of, is_justified, table_at, with_whole_cells
from .typeset import Edge, Gap, Typeset, rule
from .wraps import WRAP_MARK, Margins, in_cell, in_text

_MOST_COLUMNS = 6
_LINES_IN_COLUMN = 3
_NEARBY_LINES = 20


def typeset(*groups: Iterable[Fragment]) -> Typeset:
    """The text of each group of fragments in reading order, with an empty line between groups."""
    given = [fragments for group in groups if (fragments := list(group))]
    parts = [part for group in given for part in (Gap("\n", "\n"), *_in_order(group))][1:]
    placed = list(zip(accumulate((len(p.text) for p in parts), initial=0), parts, strict=False))
    gaps = ((at, part) for at, part in placed if isinstance(part, Gap) and part.meant != part.text)
    # By identity, since text that is printed twice in one place gives equal fragments.
    offsets = {id(part): at for at, part in placed}
    starts = (offsets[id(fragment)] for group in given for fragment in group)
    body = max(given, key=lambda group: sum(len(line.text) for line in group), default=[])
    lines = sorted((offsets[id(line)], line) for line in body if line.text)
    return Typeset("".join(part.text for part in parts), tuple(gaps), tuple(starts), tuple(lines))


def _in_order(fragments: list[Fragment]) -> Iterator[Fragment | Gap]:
    """The fragments, given in the order in which they are drawn, and the gaps between them.

    Prose is read column by column. A table is read row by row, with tabs between its cells.
    """
    rows = [
        row
        for region in regions(fragments)
        for row in _in_columns(rows_of(with_whole_cells(region)), _MOST_COLUMNS)
    ]
    ends = _line_ends(rows)
    number = 0
    while number < len(rows):
        if number and _is_apart(rows[number - 1], rows[number]):
            yield Gap("\n", "\n")
        if table := table_at(rows, number):
            end = number + len(table.places)
            # Text beside a table comes before or after it in reading order, but not on the page.
            top, bottom = rows[number][0].top, bottom_of(rows[end - 1])
            above = (row for row in rows[:number] if row[0].top < top)
            below = (row for row in rows[end:] if row[0].top > bottom - row[0].height)
            edge = Edge(
                tuple(table.columns), *(_is_near_edge(r, table.columns) for r in (above, below))
            )
            yield from _table(rows[number:end], table, edge)
            number = end
            continue
        yield from _cell(rows[number][0], rows[number][0].right)
        justified = is_justified(rows[number])
        for a, b in pairwise(rows[number]):
            gap = _gap(a, b)
            yield from (Gap(gap, gap.replace("\t", " ") if justified else gap), *_cell(b, b.right))
        yield Gap("\n", ends[number])
        number += 1


def _is_near_edge(beyond: Iterable[Row], columns: list[Fragment]) -> bool:
    """Lines within one column do not count, since they may be the rest of a row that was cut."""
    wide = (
        row
        for row in beyond
        if any(sum(f.overlap(c) > 0 for c in columns) > 1 for f in row) or len(row) >= len(columns)
    )
    return len(list(islice(wide, EDGE_ROWS))) < EDGE_ROWS


def _is_apart(above: Row, row: Row) -> bool:
    return not -above[0].height < row[0].top - bottom_of(above) < above[0].height


def _line_ends(rows: list[Row]) -> list[str]:
    """What the end of each row stands for, outside a table."""
    lines = [
        row[0]._replace(right=row[-1].right, text=" ".join(part.text for part in row))
        for row in rows
    ]
    margins, ends = Margins(lines), ["\n"] * len(rows)
    # Near a line that LaTeX marked as wrapped, an unmarked line end is a real line break.
    wrapped = [n for n, line in enumerate(lines) if WRAP_MARK.match(line.text)]
    marked = {n + step for n in wrapped for step in range(-3, 3)}
    runs = [
        (len(row) == 1 or is_justified(row))
        and line.is_line_after(above)
        and not _is_apart(before, row)
        for (above, line), (before, row) in zip(pairwise(lines), pairwise(rows), strict=True)
    ]
    for runs_on, group in groupby(range(len(runs)), runs.__getitem__):
        numbers = list(group) if runs_on else []
        for n in (n for n in numbers if n not in marked):
            near = lines[
                max(n - _NEARBY_LINES, numbers[0]) : min(n + _NEARBY_LINES, numbers[-1]) + 2
            ]
            # Code is set in another font than the text around it, and has a margin of its own.
            alike = (line for line in near if abs(line.height - lines[n].height) < line.height / 8)
            widest = max((line.right for line in alike), default=lines[n].right)
            ends[n] = in_text(lines[n], lines[n + 1], margins.right_of(lines[n]), widest)
    return ends


def _table(rows: list[Row], table: Table, edge: Edge) -> Iterator[Fragment | Gap]:
    """The gaps spell a Markdown table, so that the rules take a header as its column's label."""
    for number, (row, places) in enumerate(zip(rows, table.places, strict=True)):
        yield Gap("", "| " * (places[0] + 1), opens=None if number else edge)
        for cell, (before, place) in zip(row, pairwise([places[0], *places]), strict=True):
            if place > before:
                # A row of two cells may be a label and its value, so only a wider one is a header.
                sure = number == 0 and len(row) > 2 and len(rows) > 1
                plain = len(rows) == 1 and (len(row) == 2 or is_justified(row))
                between = _gap(row[before], cell) if plain else "\t"
                yield Gap(between, " |" * (place - before) + " ", sure)
            yield from _cell(cell, table.columns[place].right)
        yield Gap("\n", " |\n" + rule(len(row)) * (number == 0))


def _cell(cell: Fragment, widest: float) -> Iterator[Fragment | Gap]:
    yield (cell.lines or [cell])[0]
    for line, following in pairwise(cell.lines):
        meant = in_cell(line, following, widest)
        yield from (Gap(meant if line.text.endswith("-") else " ", meant), following)


def _gap(a: Fragment, b: Fragment) -> str:
    heights = (b.left - a.right) / max(a.height, b.height, 0.01)
    return "" if abs(heights) < 0.1 else " " if heights < 1 else "\t"


def _in_columns(rows: list[Row], depth: int) -> list[Row]:
    for gutter in _gutters(rows) if depth else ():
        parts: list[list[Row]] = []
        divided = False
        for crossed, band in _bands(rows, gutter):
            left = [fragment for row in band for fragment in row if fragment.left < gutter]
            right = [fragment for row in band for fragment in row if fragment.left >= gutter]
            if not crossed and _is_prose(left) and _is_prose(right):
                parts += [rows_of(left), rows_of(right)]
                divided = True
            else:
                parts.append(band)
        if divided:
            return [row for part in parts for row in _in_columns(part, depth - 1)]
    return rows


def _gutters(rows: list[Row]) -> list[float]:
    """The places where columns may part: just left of where many lines start."""
    if not rows:
        return []
    step = max(median(row[0].height for row in rows) / 2, 0.01)
    starts = Counter(round(fragment.left / step) for row in rows for fragment in row)
    return sorted((start - 1) * step for start, _ in starts.most_common(_MOST_COLUMNS))


def _bands(rows: list[Row], gutter: float) -> Iterator[tuple[bool, list[Row]]]:
    """Runs of rows that cross the gutter, as a title does, and of rows that leave it free."""
    for crossed, band in groupby(rows, lambda row: any(f.left < gutter < f.right for f in row)):
        yield crossed, list(band)


def _is_prose(side: Sequence[Fragment]) -> bool:
    return (
        len(side) >= _LINES_IN_COLUMN
        and median(len(fragment.text.split()) for fragment in side) >= WORDS_IN_PROSE
    )
