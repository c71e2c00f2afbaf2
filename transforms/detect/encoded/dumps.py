"""Hex dumps: rows of an offset, some bytes, and those bytes again as text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from .blob import Blob, charset_of

_HEX = "[0-9A-Fa-f]"
_ROW = re.compile(
    rf"""(?<![^\s>"'=])
         (?:(?:0x)?(?P<offset>{_HEX}{{2,16}}+(?:`{_HEX}{{8}})?)
            (?:h?:[ \t]{{1,4}}|[ ][-|][ ]|[ ]{{2,4}}|\t|(?<={_HEX}{{4}})[ ]))?
         (?P<bytes>{_HEX}{{2}}(?:(?:[ ]{{1,2}}|-|[ ][-|][ ]){_HEX}{{2}}(?![^\s-]))*+
                 | {_HEX}{{4}}(?:[ ]{{1,2}}(?:{_HEX}{{2}}){{1,2}}(?!\S))*+
                 | {_HEX}{{8}}(?:[ ]{{1,2}}(?:{_HEX}{{2}}){{1,4}}(?!\S))*+)(?!\S)""",
    re.VERBOSE,
)
DUMP_ROW = re.compile(
    rf"(?<!\w)(?:{_HEX}{{2}}(?:[ ]{_HEX}{{2}}){{7}}|{_HEX}{{4}}(?:[ ]{_HEX}{{4}}){{3}}"
    rf"|{_HEX}{{8}}(?:[ ]{_HEX}{{8}}){{3}}"
    # A last row is short, and has padding before its text.
    rf"|(?:0x)?0{_HEX}{{2,6}}0:?[ ]{{1,3}}(?:{_HEX}{{2}}){{1,2}}(?=[ 0-9A-Fa-f]{{0,20}}[ ]{{12}}))"
)
_END = re.compile(rf"(?P<repeats>\r?\n\*(?=\r?\n))?(?:\r?\n(?P<size>{_HEX}{{7,8}})(?![^\r\n]))?")
_LINE = re.compile(r"[^\r\n]*+")
_BREAK = re.compile(r"\r?\n(?:\r?\n)?")
_SHOWN = bytes(byte if 32 <= byte < 127 else ord(".") for byte in range(256))
_LONGEST_LEAD = 200


class _Row(NamedTuple):
    match: re.Match[str]
    data: bytes
    bytes_end: int
    end: int
    gutter: bool
    """Whether the same bytes follow as text."""

    @property
    def offset(self) -> str:
        return (self.match["offset"] or "").replace("`", "")


def dumps(text: str) -> Iterator[Blob]:
    at = 0
    while start := DUMP_ROW.search(text, at):
        lead = max(start.start() - 30, at)
        lead = max(text.rfind("\n", lead, start.start()) + 1, lead)
        first, at = _row(text, lead, start.end()), start.end()
        at = max(at, first.bytes_end) if first else at
        if first is None or not (first.gutter or first.offset):
            continue
        rows, repeats, at_start = [first], False, not first.offset.strip("0")
        while True:
            closing = _END.match(text, rows[-1].end)
            assert closing
            repeats |= bool(closing["repeats"])
            gap = _BREAK.match(text, max(closing.end("repeats"), closing.start()))
            if not (gap and (row := _next_row(text, gap.end(), rows, repeats))):
                break
            rows.append(row)
        if not (first.gutter or len(rows) > 1 or (at_start and closing["size"])):
            continue
        at = closing.end() if first.offset else rows[-1].end
        data = b"".join(row.data for row in rows)
        # With no text beside them, the bytes of a group may stand in either order.
        ordered = first.gutter or first.match["bytes"][2] == " "
        agree = all(row.gutter if first.gutter else row.end == row.bytes_end for row in rows)
        # Where each row is a record of its own, a value may go on in a row that is not here.
        whole = len(rows) > 1 or closing["size"] or (at_start and len(data) % 8)
        data = data if ordered and agree and whole and not repeats else b""
        base = len(rows) > 1 and first.offset and _base(first, rows[1])
        gap_text = text[first.end : rows[1].match.start()] if len(rows) > 1 else "\n"
        spell = partial(_spelt, first, int(base or 16), gap_text, text[rows[-1].end : at])
        yield Blob(first.match.start(), at, data, charset_of(data), spell)


def _next_row(text: str, line: int, rows: list[_Row], repeats: bool) -> _Row | None:
    """A log puts its own prefix before each row, so the row is sought in the first one's column."""
    first, last = rows[0], rows[-1]
    lead = max(first.match.start() - _LONGEST_LEAD, 0)
    column = first.match.start() - max(text.rfind("\n", lead, first.match.start()) + 1, lead)
    for start in dict.fromkeys((line, line + column)):
        if "\n" in text[line:start] or not (row := _row(text, start, start + 12, line)):
            continue
        if row.offset and last.offset:
            if _base(last, row) or (repeats and int(row.offset, 16) > int(last.offset, 16)):
                return row
        elif row.offset == last.offset and row.gutter:
            return row
    return None


def _base(row: _Row, following: _Row) -> int:
    """The base in which the offsets of two rows follow on, or 0. `od` counts in octal."""
    for base in (16, 8, 10):
        with suppress(ValueError):
            if int(following.offset, base) - int(row.offset, base) == len(row.data):
                return base
    return 0


def _row(text: str, start: int, reach: int, line: int | None = None) -> _Row | None:
    """The first row from `start` on whose bytes go as far as `reach`, or that follows a lead."""
    rest = _LINE.match(text, start, start + 600)
    assert rest
    at = start
    while match := _ROW.search(text, at, rest.end()):
        if match.start() > reach or (line is not None and text[start : match.start()].strip()):
            return None
        if line is not None or match.end() >= reach:
            break
        at = match.start() + 1
    else:
        return None
    groups = list(re.compile(f"{_HEX}+").finditer(text, *match.span("bytes")))
    # The text beside the bytes may itself start with hex digits.
    for count in range(len(groups), max(len(groups) - 6, 0), -1):
        data = bytes.fromhex("".join(group[0] for group in groups[:count]))
        end = groups[count - 1].end()
        beside = text[end : rest.end()]
        letters = re.sub(rb"[^0-9A-Za-z]", b"", data).decode()
        fits = 0 < len(beside.strip()) <= len(data) + 3
        if fits and re.sub(r"[^0-9A-Za-z]", "", beside) == letters:
            return _Row(match, data, end, rest.end(), True)
    data = bytes.fromhex("".join(group[0] for group in groups))
    blank = not text[match.end() : rest.end()].strip()
    if blank and not data.strip(b" "):
        return _Row(match, data, match.end(), rest.end(), True)
    return _Row(match, data, match.end(), match.end() if blank else rest.end(), False)


def _spelt(first: _Row, base: int, gap: str, closing: str, data: bytes) -> str:
    """Rows in the layout of the first, which serves as a template."""
    match, width = first.match, len(first.data)
    text = match.string
    area, beside = text[match.start("bytes") : first.bytes_end], text[first.bytes_end : first.end]
    signs = re.split(f"{_HEX}{{2}}", area)
    digits = "X" if re.search("[A-F]", area) else "x"
    numbers = {8: "o", 10: "d"}.get(base, digits)
    framed = re.fullmatch(r"(\s+[|>]).{%d}([|<])\s*" % width, beside)  # noqa: UP031
    opening, close = framed.groups() if framed else (beside[:-width].replace("|", " "), "")
    opening = opening if framed or opening.isspace() else "  "
    rows = []
    for at in range(0, len(data), width):
        chunk, lead = data[at : at + width], ""
        if first.offset:
            offset = f"{int(first.offset, base) + at:0{len(first.offset)}{numbers}}"
            lead = text[match.start() : match.start("offset")] + offset
            lead += text[match.end("offset") : match.start("bytes")]
        pairs = "".join(
            f"{sign}{byte:02{digits}}" for sign, byte in zip(signs, chunk, strict=False)
        )
        if first.gutter:
            pairs = pairs.ljust(len(area)) + opening + chunk.translate(_SHOWN).decode() + close
        rows.append(lead + pairs)
    size = re.sub(f"{_HEX}+", lambda old: f"{len(data):0{len(old[0])}{numbers}}", closing)
    return gap.join(rows) + size
