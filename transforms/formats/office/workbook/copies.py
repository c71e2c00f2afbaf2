"""Makes cached copies of cells follow their source: formulas' results, charts and pivot caches.

A copy is often far from the header that gave its source away. So it takes its source's
replacement, and otherwise keeps only words that the source's columns still show.
"""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from ...base import Editor
from ..markup import NUMBER, Element
from .reader import Cell, Workbook, corners, number_text
from .references import Columns, References, Resolver
from .strings import unescaped

_WORD = re.compile(r"\w+(?:\.\d+)?")
_NUMERAL = re.compile(r"[\d.te]+")
_MARKER = "[WITHHELD"
_HOLDS_COPIES = re.compile(rb"[<:](?:f[\s>/]|filterColumn)")


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def has_copies(book: Workbook, kinds: Iterable[str]) -> bool:
    """`kinds` are those of its parts. Most exports have no copies, and need not be remembered."""
    if not {"drawing", "pivotCacheDefinition", "table"}.isdisjoint(kinds):
        return True
    for sheet in book.sheets.values():
        end = b""
        for chunk in book.package.chunks(sheet):
            if _HOLDS_COPIES.search(text := end + chunk.replace(b"\x00", b"")):
                return True
            end = text[-16:]
    return False


class _Column:
    def __init__(self) -> None:
        self.replaced: dict[str, str] = {}
        self.unchanged: set[str] = set()
        self.results: set[str] = set()
        """Of its formulas. They are copies themselves, so they vouch for no word."""
        self.formulas: set[References] = set()

    @cached_property
    def words(self) -> set[str]:
        """Those that the output still shows."""
        literals = (literal for formula in self.formulas for literal in formula.literals)
        whole = _words(" ".join((*self.unchanged, *literals)))
        return whole.union(*(_words(old) & _words(new) for old, new in self.replaced.items()))

    @cached_property
    def lost_a_number(self) -> bool:
        return any(map(NUMBER.fullmatch, self.replaced))


class _Source(NamedTuple):
    """Some columns, with all that their formulas read in turn."""

    columns: list[_Column]
    outside: bool
    cuts_text: bool


class _Spill(NamedTuple):
    """The cells that an array formula fills, which have no formula of their own."""

    ends: list[tuple[int, int]]
    references: References


def covers(ends: Sequence[tuple[int, int]], row: int, column: int) -> bool:
    return bool(ends) and ends[0][0] <= row <= ends[-1][0] and ends[0][1] <= column <= ends[-1][1]


class Copies:
    """Call `learn` on all rows before the first `follow`."""

    def __init__(self, book: Workbook, editor: Editor) -> None:
        self.references = Resolver(book).of
        self._columns: dict[str, dict[int, _Column]] = {}
        self._shared: dict[tuple[str, str], References] = {}
        self._spills: dict[str, list[_Spill]] = {}
        self._source = cache(self._find_source)
        self._marker = cache(lambda place: editor.withhold(place, "a cached value"))

    def formulas(self, sheet: str, row: int, cells: list[Cell]) -> dict[int, References]:
        """What each computed cell of a row reads, by its column."""
        found = {}
        spills = self._spills[sheet] = [
            spill for spill in self._spills.get(sheet, ()) if spill.ends[-1][0] >= row
        ]
        for cell in cells:
            if (formula := cell.element.find("{*}f")) is not None:
                found[cell.column] = self._formula(sheet, formula)
            for spill in spills:
                if covers(spill.ends, row, cell.column):
                    found[cell.column] = spill.references
        return found

    def _formula(self, sheet: str, formula: Element) -> References:
        references = self.references(unescaped(formula.text or ""), sheet)
        ends = corners(formula.get("ref", ""))
        if formula.get("t") == "shared":
            key = sheet, formula.get("si", "")
            if formula.text:
                self._shared[key] = references.widened(ends[-1][1] - ends[0][1] if ends else 0)
            return self._shared.get(key, references)
        if len(ends) > 1:
            self._spills[sheet].append(_Spill(ends, references))
        return references

    def learn(
        self, sheet: str, cells: list[Cell], new: Iterable[str], formulas: dict[int, References]
    ) -> None:
        """Takes a row, with what has become of each cell's text."""
        columns = self._columns.setdefault(sheet, {})
        for cell, text in zip(cells, new, strict=True):
            column = columns.get(cell.column) or columns.setdefault(cell.column, _Column())
            if references := formulas.get(cell.column):
                column.formulas.add(references)
            if text != cell.text:
                column.replaced[cell.text] = text
            else:
                (column.results if references else column.unchanged).add(text)

    def follow(
        self, references: References, old: str, scanned: str, place: str, *, exact: bool = False
    ) -> str:
        """What becomes of a copy, given what a scan made of it.

        An `exact` copy repeats a cell, so if no cell has its text, its source is gone.
        """
        source = self._source(references.columns)
        outside, left = references.outside or source.outside, _words(old) & _words(scanned)
        key = number_text(old)
        left.discard("0")  # Excel shows it for an empty cell.
        for column in source.columns:
            new = column.replaced.get(key)
            if new is not None and (scanned == old or _words(old) & _words(new) < left):
                return new
        if is_withheld(old) or any(key in column.unchanged for column in source.columns):
            return scanned
        is_stale = (exact or references.is_bare) and not any(
            key in column.results for column in source.columns
        )
        changed = [column for column in source.columns if column.replaced]
        if not (outside or changed or is_stale):
            return scanned
        cuts_text = changed and (references.cuts_text or source.cuts_text)
        if not (outside or cuts_text or any(column.lost_a_number for column in changed)):
            left = {word for word in left if not _NUMERAL.fullmatch(word)}
        left -= _words(" ".join(references.literals))
        shown = all(any(word in column.words for column in source.columns) for word in left)
        return scanned if shown else self._marker(place)

    def _find_source(self, start: frozenset[Columns]) -> _Source:
        columns: dict[_Column, None] = {}
        queue, seen, outside, cuts_text = sorted(start), set(start), False, False
        for wanted in queue:
            for column in self._within(wanted):
                for formula in () if column in columns else column.formulas:
                    queue += sorted(formula.columns - seen)
                    seen |= formula.columns
                    outside, cuts_text = outside or formula.outside, cuts_text or formula.cuts_text
                columns[column] = None
        # The order of a set varies between runs, and the first replacement wins.
        further = (c for wanted in sorted(seen - start) for c in self._within(wanted))
        direct = (c for wanted in sorted(start) for c in self._within(wanted))
        return _Source(list(dict.fromkeys((*direct, *further))), outside, cuts_text)

    def _within(self, wanted: Columns) -> Iterator[_Column]:
        columns = self._columns.get(wanted.sheet, {})
        return (column for n, column in columns.items() if wanted.first <= n <= wanted.last)


def is_withheld(text: str) -> bool:
    return text.startswith(_MARKER)


def copies_between(before: bytes, after: bytes, editor: Editor) -> Copies:
    """For copies outside a workbook that is already edited, as in a document's chart."""
    old, new = (Workbook(io.BytesIO(data), None) for data in (before, after))
    copies = Copies(old, editor)
    for sheet, edited in zip(old.sheets.values(), new.sheets.values(), strict=True):
        texts = {(n, c.column): c.text for n, cells in new.filled_rows(edited) for c in cells}
        for number, cells in old.filled_rows(sheet):
            now = (texts.get((number, cell.column), "") for cell in cells)
            copies.learn(sheet, cells, now, copies.formulas(sheet, number, cells))
    return copies
