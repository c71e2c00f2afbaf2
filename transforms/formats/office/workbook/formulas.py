"""The small languages of a workbook: formulas, number formats, and page headers."""

import re

from .....schemas.spans import apply_edits
from ..parts import Find
from ..people import file_name
from .names import Names
from .strings import edited_pieces

_STRING = r'"(?:[^"]|"")*+"'
_WORD = r"[\w.\\?]++"
_TOKEN = re.compile(
    rf"""(?P<strings>{_STRING}(?:\s*&\s*{_STRING})*)
      | (?P<error>\#[A-Z/0]+[!?])
      | '(?P<quoted>(?:[^']|'')*+)'(?P<bang>!?)
      | (?!\$?[A-Z]{{1,3}}\$?\d+:)(?P<sheets>(?:\[\d+])?{_WORD}(?::{_WORD})?)!
      | \[(?P<column>(?:[^\[\]']|'.)*+)]
      | (?P<word>{_WORD})""",
    re.VERBOSE | re.DOTALL,
)
_PLAIN = re.compile(r"[A-Z]{1,3}\d*|\d*\.?\d*(?:E\d*)?")
_LONGEST_STRING = 255
_FORMAT_TOKEN = re.compile(r'(?P<literal>(?:"[^"]*"|\\.)+)|\[[^\]]*]|[^"\\\[]+', re.DOTALL)
_ONLY_CODES = re.compile(r"(?i)(?:general|am/pm|[\W_0ymdhse])*|\[(?:\$[^-\]]{0,4})?[-\w<>=.]{0,9}]")
_PAGE_CODE = re.compile(r'(&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d{1,3}|.))', re.DOTALL)
_STYLE_CODE = re.compile(r'&["K\dBIUESXYOH]')


def edit_formula(formula: str, names: Names, find: Find) -> str:
    """Renames what the formula refers to, and scans its string literals with `find`."""

    def token(match: re.Match[str]) -> str:
        if match["strings"]:
            return _strings(match[0], names, find)
        if match["quoted"] is not None or match["sheets"]:
            old = match["sheets"] or match["quoted"].replace("''", "'")
            book, sheets = re.split(r"(?<=])(?!.*])", old) if "]" in old else ("", old)
            new = book if re.fullmatch(r"\[\d+]|", book) else names.bare(file_name(book))
            new += ":".join(map(names.sheet, sheets.split(":")))
            quoted = "'" + new.replace("'", "''") + "'"
            return match[0] if new == old else quoted + ("!" if match["sheets"] else match["bang"])
        if column := match["column"]:
            old = re.sub(r"'(.)", r"\1", column)
            new = old if column[0] == "#" or column.isdigit() else names.header(old)
            return match[0] if new == old else "[" + re.sub(r"[\[\]#']", r"'\g<0>", new) + "]"
        called = formula.startswith("(", match.end()) and not names.is_defined(match[0])
        if match["word"] and not called and not _PLAIN.fullmatch(match[0]):
            return names.defined(match[0])
        return match[0]

    return _TOKEN.sub(token, formula)


def _strings(source: str, names: Names, find: Find) -> str:
    """Strings that are joined with `&` are one text."""
    pieces = [string[1:-1].replace('""', '"') for string in re.findall(_STRING, source)]
    text = "".join(pieces)
    sheet = re.fullmatch(r"(#?)'?(.+?)'?!([$A-Z\d:]*)", text)
    if sheet and names.has_sheet(old := sheet[2].replace("''", "'")):
        # HYPERLINK and INDIRECT take their references as text.
        if (new := names.sheet(old)) == old:
            return source
        pieces = [sheet[1] + "'" + new.replace("'", "''") + "'!" + sheet[3]]
    elif edits := find(text):
        pieces = edited_pieces(pieces, edits)
    else:
        return source
    starts = ((p, at) for p in pieces for at in range(0, len(p) or 1, _LONGEST_STRING))
    return "&".join('"' + p[at : at + _LONGEST_STRING].replace('"', '""') + '"' for p, at in starts)


def edit_number_format(code: str, find: Find) -> str:
    def token(match: re.Match[str]) -> str:
        text = match[0]
        if match["literal"]:
            text = re.sub(r'"([^"]*)"|\\(.)', lambda piece: piece[1] or piece[2] or "", text)
        elif _ONLY_CODES.fullmatch(text):
            return text
        edits = find(text)
        return '"' + apply_edits(text, edits).replace('"', '"\\""') + '"' if edits else match[0]

    return _FORMAT_TOKEN.sub(token, code)


def edit_page_header(source: str, find: Find) -> str:
    """A font code can stand inside a value, so only the other codes separate values."""
    parts = _PAGE_CODE.split(source)
    pieces = [
        part if n % 2 == 0 else "&" if part == "&&" else "" if _STYLE_CODE.match(part) else "\n"
        for n, part in enumerate(parts)
    ]
    edited = edited_pieces(pieces, find("".join(pieces)))
    for n, part in enumerate(parts):
        if n % 2 and part.startswith('&"'):
            parts[n] = apply_edits(part, find(part))
        elif n % 2 == 0 or part == "&&":
            parts[n] = part if edited[n] == pieces[n] else edited[n].replace("&", "&&")
    return "".join(parts)
