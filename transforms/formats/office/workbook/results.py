"""The cells that show copies: formulas' results and pivot tables."""

from typing import NamedTuple

from lxml import etree

from ..markup import NUMBER, Element, local, sibling_tag
from .copies import Copies, covers
from .pivots import pivot_areas
from .reader import Cell, Workbook, number_text
from .references import References
from .sheets import SharedStrings, SheetEditor
from .strings import escaped, text_of, unescaped


class Result(NamedTuple):
    position: int
    """In its row."""
    old: str
    scanned: str
    references: References | None
    """None in a pivot table."""


class RowLearner:
    """Edits a sheet's rows, and tells `copies` what became of them."""

    def __init__(self, book: Workbook, sheet: str, copies: Copies, strings: SharedStrings) -> None:
        self._sheet, self._copies, self._strings = sheet, copies, strings
        self._pivots = pivot_areas(book, sheet)

    def edit(
        self, editor: SheetEditor, number: int, row: Element, cells: list[Cell]
    ) -> list[Result]:
        """Returns the cells that have to wait until all sheets are edited."""
        formulas = self._copies.formulas(self._sheet, number, cells)
        waiting = [
            n
            for n, cell in enumerate(cells)
            if cell.text
            and cell.kind not in ("b", "e")
            and (
                cell.column in formulas or any(covers(p, number, cell.column) for p in self._pivots)
            )
        ]
        for n in waiting:
            # The table of shared strings would keep the text after the cell has lost it.
            if cells[n].kind == "s":
                cells[n] = cells[n]._replace(kind="str", markup=None)
                put(cells[n].element, cells[n].text, as_text=True)
        editor.edit_row(number, row, cells)
        new = [self._text(cell.element) for cell in cells]
        self._copies.learn(self._sheet, cells, new, formulas)
        return [
            Result(
                row.index(cells[n].element), cells[n].text, new[n], formulas.get(cells[n].column)
            )
            for n in waiting
            if new[n]
        ]

    def _text(self, cell: Element) -> str:
        if (inline := cell.find("{*}is")) is not None:
            return text_of(inline)
        text, kind = cell.findtext("{*}v") or "", cell.get("t", "n")
        if kind == "s" and text:
            return self._strings.text(int(text))
        return number_text(text.strip()) if kind == "n" else unescaped(text)


def put(cell: Element, text: str, *, as_text: bool = False) -> None:
    """Sets the value that a cell shows, and leaves its formula."""
    for child in [child for child in cell if local(child) in ("v", "is")]:
        cell.remove(child)
    if as_text or cell.get("t", "n") != "n" or not NUMBER.fullmatch(text):
        cell.set("t", "str")
    value = etree.Element(sibling_tag(cell, "v"))
    value.text = escaped(text)
    cell.insert(len(cell.findall("{*}f")), value)
