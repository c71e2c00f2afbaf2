"""Works out a table's delimiter, and which of its first rows is the header."""

import re
from collections import Counter
from collections.abc import Sequence

from ....schemas.errors import UnreadableInput
from ....schemas.labels import KEY_HEADINGS, SECRETS, words_of
from ..charset import readable
from ..common.layout import DATA, TITLE_ROWS, Cells
from .cells import last_row_end, rows_of

_DELIMITERS = ",;\t|"
_SAMPLE_ROWS = 200
_DECLARED = re.compile(rb'"?sep=([^\r\n])"?[\r\n]', re.IGNORECASE)
_NAME = re.compile(r"(?!.*(?:\d:\d|[:.!?] \w+ \w))[^=<>{};|\t\r\n]{0,60}")


def sample(head: bytes, delimiter: str, *, whole: bool) -> list[list[str]]:
    end = len(head) if whole else last_row_end(head, ord(delimiter)) or len(head)
    return rows_of(head[:end], ord(delimiter))[:_SAMPLE_ROWS]


def find_delimiter(head: bytes, usual: str, *, whole: bool) -> str:
    """The delimiter that gives the most rows one width. `usual` goes with the file's extension."""
    if declared := _DECLARED.match(head):
        return declared[1].decode("latin-1")
    scores = {
        delimiter: _score(sample(head, delimiter, whole=whole))
        for delimiter in _DELIMITERS
        if delimiter.encode() in head
    }
    best = max(scores.values(), default=(0.0, 1))
    tied = [delimiter for delimiter, score in scores.items() if score == best]
    if best[1] < 2 or usual in tied:
        return usual
    if len(tied) > 1:
        names = " and ".join(map(repr, tied))
        raise UnreadableInput(f"{names} fit equally well as the delimiter. Give --delimiter")
    return tied[0]


def table_delimiter(head: bytes, given: str | None, *, whole: bool) -> str | None:
    """The delimiter under which a file has a header, which tells a table from a log or prose."""
    if declared := _DECLARED.match(head):
        return given or declared[1].decode("latin-1")
    widths = {
        delimiter: _table_width(sample(head, delimiter, whole=whole))
        for delimiter in given or _DELIMITERS
        if delimiter.encode() in head
    }
    return max(widths, key=widths.__getitem__) if any(widths.values()) else None


def _table_width(rows: Sequence[list[str]]) -> int:
    """0 unless a row of names near the top has rows of its own width below it."""
    number = _first_names(rows)
    if not 0 < number <= TITLE_ROWS + 1:
        return 0
    header, body = rows[number - 1], [row for row in rows[number:] if "".join(row).strip()]
    fitting = sum(len(row) == len(header) for row in body)
    named = all(_NAME.fullmatch(cell) and len(cell.split()) < 7 for cell in header)
    prose = all(cell.startswith(" ") for cell in header[1:]) and (len(header) < 3 or fitting < 3)
    regular = fitting >= max(0.8 * len(body), min(number, 2))
    return len(header) if named and regular and not prose else 0


def _score(rows: Sequence[list[str]]) -> tuple[float, int]:
    width = usual_width(rows)
    if width < 2:
        return 0.0, 1
    # A quote beside another delimiter in the first cell shows that this one is wrong.
    fitting = sum(
        len(row) == width and not any('";' in c or ',"' in c for c in row[:1]) for row in rows
    )
    if len(rows[0]) == 1 and fitting < 2 and fitting * 2 <= len(rows):
        return 0.0, 1
    return round(fitting / len(rows), 1), width


def usual_width(rows: Sequence[list[str]]) -> int:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths, key=lambda width: (widths[width] * width, width), default=1)


def find_header(rows: Sequence[list[str]]) -> int:
    """The header's number among the rows, from 1. It is 0 if the table starts with data."""
    if not (number := _first_names(rows)):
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


def _first_names(rows: Sequence[list[str]]) -> int:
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
