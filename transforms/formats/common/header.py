"""Works out which of a table's first rows is its header."""

from collections import Counter
from collections.abc import Sequence

from ....schemas.labels import KEY_HEADINGS, SECRETS, words_of
from ..charset import readable
from .layout import DATA, TITLE_ROWS, Cells


def usual_width(rows: Sequence[list[str]]) -> int:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths, key=lambda width: (widths[width] * width, width), default=1)


def find_header(rows: Sequence[list[str]]) -> int:
    """The header's number among the rows, from 1. It is 0 if the table starts with data."""
    if not (number := first_names(rows)):
        return 0
    first, *below = (Cells(list(map(readable, row))) for row in rows[number - 1 :][:TITLE_ROWS])
    filled = [(at, row) for at, row in enumerate(below, number + 1) if row.filled]
    if filled and filled[0][1].all_headings and not first.labels:
        return filled[0][0]  # A title can be as wide as the table.
    return 0 if _is_form(first, [row for _, row in filled]) else number


def _is_form(first: Cells, below: Sequence[Cells]) -> bool:
    """Whether the headings run down the first column, and not along the first row."""
    if not first.filled[1:] or first.mostly_headings:
        return False
    column = first.filled[0]
    if words_of(first.texts[column]) in KEY_HEADINGS:
        return False
    if any(_alternates(row) and row.labels for row in below) and _alternates(first):
        return True
    captions = {row.texts[column] for row in below if column in row.kinds and row.filled[1:]}
    if not any(column in row.labels for row in below):
        alone = not below and first.paired and first.kinds[column] in SECRETS
        return alone or first.texts[column].endswith(":")
    # A host may be called `server`, but hardly `Root password`.
    telling = any(
        (kind := row.kinds.get(column))
        and kind != first.kinds.get(column)
        and (kind in SECRETS or row.texts[column][0].isupper())
        for row in below
    )
    enough = len(captions) > 1 or telling
    if first.paired and first.kinds[column] and first.kinds[column] not in SECRETS:
        # Under the header `user`, accounts such as `user` and `operator` are no captions.
        kinds = {row.kinds[column] for row in below if column in row.labels}
        return telling or (
            len(kinds - {first.kinds[column]}) > 0 and 2 * len(captions) > len(below)
        )
    return enough and (first.paired or (not first.kinds and 2 * len(captions) >= len(below)))


def _alternates(row: Cells) -> bool:
    """Whether it holds several captions, each with its value."""
    return len(row.kinds) > 1 and list(row.kinds) == row.filled[:-1:2]


def first_names(rows: Sequence[list[str]]) -> int:
    """The first row that is wide enough and holds no data."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    # Spreadsheets pad a title with empty cells, so width is measured up to the last filled one.
    widest = max(filled, default=0)
    for number, (row, count) in enumerate(zip(rows, filled, strict=True), 1):
        if count * 2 < widest or (count < 2 <= widest and len(row) != 2) or not count:
            continue
        if len(row) == 1 < widest or row[0].lower().startswith("sep="):
            continue
        if _groups_columns(row, rows[number : number + 2]):
            continue
        data = sum(bool(DATA.fullmatch(cell.strip())) for cell in row)
        # A header may hold a few numbers, such as years.
        return 0 if data * 4 > count or (data and _like_next(rows, number)) else number
    return 0


def _groups_columns(row: list[str], below: Sequence[list[str]]) -> bool:
    """Whether a row holds merged cells that group the real header, which is the next row."""
    filled = [number for number, cell in enumerate(row) if cell.strip()]
    sparse = filled[0] == 0 and filled[-1] >= len(filled) and len(filled) * 2 <= len(row)
    if len(below) < 2 or not sparse:
        return False
    names, data = ([cell.strip() for cell in cells] for cells in below)
    return all(names) and not any(map(DATA.fullmatch, names)) and any(map(DATA.fullmatch, data))


def _like_next(rows: Sequence[list[str]], number: int) -> bool:
    """Whether a row has its numbers and addresses in the same columns as the row below."""
    shapes = [
        [bool(DATA.fullmatch(c.strip())) for c in row] for row in rows[number - 1 : number + 1]
    ]
    return len(shapes) < 2 or sum(a != b for a, b in zip(*shapes, strict=False)) <= 1
