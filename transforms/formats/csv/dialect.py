"""Works out a table's delimiter."""

import re
from collections.abc import Sequence

from ....schemas.errors import UnreadableInput
from ..common.header import first_names, usual_width
from ..common.layout import TITLE_ROWS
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
    number = first_names(rows)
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
