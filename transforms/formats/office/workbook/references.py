"""Which columns a formula, a chart or a pivot cache takes its values from."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .reader import Workbook, corners
from .strings import unescaped

_ALL_COLUMNS = (0, 1 << 14)
_CELL, _COLUMN = r"\$?[A-Z]{1,3}\$?\d+", r"\$?[A-Z]{1,3}"
_BRACKETS = r"\[(?:[^\[\]']|'.)*+]"
_TOKEN = re.compile(
    rf"""(?P<string>"(?:[^"]|"")*+")
      | (?P<lost>\#REF!|\|)
      | COUNT(?:A|BLANK|IFS?)?\((?:[^()"]|"[^"]*+")*+\)
      | (?:(?:'(?P<quoted>(?:[^']|'')*+)'|(?P<sheet>(?:{_BRACKETS})?[\w.]*+(?::[\w.]++)?))!)?
        (?: (?P<area>{_CELL}(?::{_CELL})?|{_COLUMN}:{_COLUMN}|\$?\d+:\$?\d+)(?![\w.(\[])
          | (?P<table>[\w.\\]*+)(?P<columns>\[(?:[^\[\]']|'.|{_BRACKETS})*+])
          | (?P<name>[\w.\\]++)(?P<call>\()? )""",
    re.VERBOSE | re.DOTALL,
)
_READS_ANYWHERE = ("INDIRECT", "OFFSET", "GETPIVOTDATA")
_READS_OUTSIDE = re.compile(r"CELL|INFO|RTD|WEBSERVICE|CUBE\w+")
_CUTS_TEXT = re.compile(
    r"(?:LEFT|RIGHT|MID|REPLACE)B?|\w*VALUE|SUBSTITUTE|TEXT\w+|REGEX\w+|\w*CODE"
)


class Columns(NamedTuple):
    sheet: str
    """Its part."""
    first: int
    last: int


class References(NamedTuple):
    columns: frozenset[Columns] = frozenset()
    literals: frozenset[str] = frozenset()
    outside: bool = False
    """It reads something that is not in the file."""
    cuts_text: bool = False
    """It can turn a piece of a text into a number."""

    is_bare: bool = False
    """It is one reference and nothing else, so its result repeats a cell."""

    def widened(self, by: int) -> "References":
        """Those of a formula that is filled to the right over so many more columns."""
        return self._replace(columns=frozenset(c._replace(last=c.last + by) for c in self.columns))


OUTSIDE = References(outside=True)


def joined(several: Iterable[References]) -> References:
    every = list(several)
    return References(
        frozenset(columns for one in every for columns in one.columns),
        frozenset(literal for one in every for literal in one.literals),
        any(one.outside for one in every),
        any(one.cuts_text for one in every),
    )


def _reading(sheets: Iterable[str], first: int, last: int) -> References:
    return References(frozenset(Columns(sheet, first, last) for sheet in sheets))


class Resolver:
    """Follows references through the names of a workbook's sheets, ranges and tables."""

    def __init__(self, book: Workbook) -> None:
        self._sheets = {name.lower(): part for name, part in book.sheets.items()}
        self._formulas: dict[str, list[str]] = {}
        for name in book.root.iter("{*}definedName"):
            formula = unescaped(name.text or "")
            self._formulas.setdefault(name.get("name", "").lower(), []).append(formula)
        self._named: dict[tuple[str, str], References] = {}
        self._tables: dict[str, tuple[str, int, list[str]]] = {}
        for sheet in book.sheets.values():
            for table in map(book.package.tree, book.package.related(sheet, "table")):
                first = next(iter(corners(table.get("ref", ""))), (0, 0))[1]
                names = [unescaped(c.get("name", "")).lower() for c in table.iter("{*}tableColumn")]
                self._tables[table.get("displayName", "").lower()] = sheet, first, names

    def of(self, formula: str, sheet: str = "") -> References:
        """`sheet` is the part that the formula stands in. A count says nothing of its cells."""
        whole = _TOKEN.fullmatch(formula)
        return joined(self._each(formula, sheet))._replace(is_bare=bool(whole and whole["area"]))

    def _each(self, formula: str, own: str) -> Iterator[References]:
        for match in _TOKEN.finditer(formula):
            given = match["quoted"].replace("''", "'") if match["quoted"] else match["sheet"]
            sheets = self._between(given) if given else [own]
            if match["string"]:
                yield References(literals=frozenset([match[0]]))
            elif match["lost"] or not sheets:
                yield OUTSIDE
            elif area := match["area"]:
                ends = [column for _, column in corners(area)] or _ALL_COLUMNS
                yield _reading(sheets, min(ends), max(ends))
            elif match["call"]:
                yield self._call(match["name"].rpartition(".")[2].upper())
                yield self._name(match["name"].lower(), own)
            elif (name := (match["name"] or match["table"] or "").lower()) in self._tables:
                yield self._table(name, match["columns"] or "")
            elif match["columns"]:
                yield OUTSIDE if name else _reading([own], *_ALL_COLUMNS)
            else:
                yield self._name(name, own)

    def _between(self, given: str) -> list[str]:
        """The sheets of `First:Last`, or none if they are not in this workbook."""
        order, ends = list(self._sheets), given.lower().split(":")
        if given == "[0]":
            return list(self._sheets.values())
        if not all(end in self._sheets for end in ends):
            return []
        first, last = sorted((order.index(ends[0]), order.index(ends[-1])))
        return list(self._sheets.values())[first : last + 1]

    def _call(self, function: str) -> References:
        if function in _READS_ANYWHERE:
            return _reading(self._sheets.values(), *_ALL_COLUMNS)
        outside, cuts = _READS_OUTSIDE.fullmatch(function), _CUTS_TEXT.fullmatch(function)
        return References(outside=bool(outside), cuts_text=bool(cuts))

    def _name(self, name: str, sheet: str) -> References:
        if name not in self._formulas:
            return References()
        if (name, sheet) not in self._named:
            self._named[name, sheet] = References()  # A name can be defined by itself.
            self._named[name, sheet] = joined(self.of(f, sheet) for f in self._formulas[name])
        return self._named[name, sheet]

    def _table(self, name: str, columns: str) -> References:
        sheet, first, names = self._tables[name]
        given = (re.sub(r"'(.)", r"\1", c[1:-1]).lower() for c in re.findall(_BRACKETS, columns))
        ends = [names.index(column) for column in given if column in names] or [0, len(names) - 1]
        return _reading([sheet], first + min(ends), first + max(ends))
