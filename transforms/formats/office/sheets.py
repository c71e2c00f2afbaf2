"""Edits a sheet's cells, row by row, and gathers the strings that they still use."""

import re
from collections.abc import Iterator, Sequence
from html import escape

from lxml import etree

from ....schemas.paths import FieldPath
from ....schemas.spans import Edit, apply_edits
from ..base import Editor, Field
from .markup import Element, local, parse, serialized, sibling_tag
from .parts import PartEditor
from .runs import edit_runs, escaped, unescaped
from .workbook import NUMBER, Cell, Layout, number_text

_HARMLESS = {
    "b": re.compile(r"[01]|true|false"),
    "e": re.compile(r"#[A-Z/0_]+[!?]?"),
    "d": re.compile(r"(?:\d{4}-\d\d-\d\d)?T?(?:\d\d:[\d:.]+Z?)?"),
}
_KINDS = frozenset(("n", "s", "str", "inlineStr", *_HARMLESS))


class SharedStrings:
    """A new table: one string may be kept in one column and replaced in another."""

    def __init__(self) -> None:
        self._indices: dict[str | bytes, int] = {}

    def index(self, item: str | bytes) -> str:
        """`item` is plain text, or the markup of a rich string."""
        return str(self._indices.setdefault(item, len(self._indices)))

    def chunks(self, old_root: Element) -> Iterator[bytes]:
        namespace = etree.QName(old_root).namespace or ""
        root = etree.Element("sst", xmlns=namespace)
        root.set("uniqueCount", str(len(self._indices)))
        yield serialized(root).removesuffix(b"/>") + b">"
        for item in self._indices:
            if isinstance(item, str):
                text = escape(escaped(item), quote=False)
                item = f'<si><t xml:space="preserve">{text}</t></si>'.encode()
            yield item
        yield b"</sst>"


class SheetEditor:
    def __init__(
        self, layout: Layout, parts: PartEditor, strings: SharedStrings, editor: Editor
    ) -> None:
        self._layout = layout
        self._parts = parts
        self._strings = strings
        self._editor = editor

    def edit_row(self, number: int, row: Element, cells: list[Cell]) -> None:
        self._parts.attributes(row)
        row.text = None
        if len(cells) < len(row):
            for other in (child for child in row if local(child) != "c"):
                self._parts.edit(other)
                other.tail = None
        for cell in cells:
            self._edit_cell(number, cell, cells)
        if number > self._layout.header.row and any(cell.text for cell in cells):
            self._editor.count_records(1)

    def _field(self, number: int, cell: Cell, cells: list[Cell]) -> Field:
        path = self._layout.path(number, cell.column)
        numeric = cell.kind == "n" and NUMBER.fullmatch(cell.text) is not None
        field = self._editor.field(path, number=numeric)
        if not field.needs:
            return field
        named = ((self._layout.path(number, other.column), other.text) for other in cells)
        return self._editor.field(path, _context(named, field), number=numeric)

    def _edit_cell(self, number: int, cell: Cell, cells: list[Cell]) -> None:
        element, text = cell.element, cell.text
        element.text = element.tail = None
        for name, given in element.items():
            if not (name == "r" or given.isdecimal() or given in _KINDS):
                self._parts.attributes(element)
                break
        if not len(element):
            return
        field = self._field(number, cell, cells)
        header = self._layout.header_at(number, cell.column)
        edits: Sequence[Edit] = ()
        # A table is broken without the text of its header.
        if field.dropped and not (number == header.row and header.rows):
            del element[:]
            element.attrib.pop("t", None)
            return
        if number == header.row:
            edits = self._editor.edit_name(text)
        elif not (cell.kind in _HARMLESS and _HARMLESS[cell.kind].fullmatch(text)):
            edits = self._editor.edit(field, text)
        has_value = False
        for child in list(element):
            child.tail, name = None, local(child)
            if name == "f":
                self._edit_formula(child, cell, edits)
            elif name == "is" and not has_value:
                has_value = True
                edit_runs(child, lambda _: edits)
                self._parts.edit(child, in_runs=True)
            elif name == "v" and not has_value and cell.kind != "inlineStr":
                has_value = True
                child.attrib.clear()
                del child[:]
                self._put(child, cell, edits)
            elif name in ("v", "is"):
                element.remove(child)
            else:
                self._parts.edit(child)

    def _edit_formula(self, formula: Element, cell: Cell, edits: Sequence[Edit]) -> None:
        self._parts.attributes(formula)
        source = unescaped(formula.text or "")
        if edits and number_text(source) == cell.text:
            cell.element.remove(formula)
            return
        elsewhere = self._parts.finder(("#formula",))
        # A string that is the cell's value goes as the value does, which its column may decide.
        new = self._parts.formula(source, lambda s: (s == cell.text and edits) or elsewhere(s))
        if new != source:
            formula.text = escaped(new)

    def _put(self, value: Element, cell: Cell, edits: Sequence[Edit]) -> None:
        element = cell.element
        if cell.markup:
            item = parse(cell.markup)
            edit_runs(item, lambda _: edits)
            self._parts.edit(item, in_runs=True)
            etree.cleanup_namespaces(item)
            value.text = self._strings.index(self._parts.namespaces(serialized(item)))
        elif cell.kind == "s":
            value.text = value.text and self._strings.index(apply_edits(cell.text, edits))
        elif edits and element.find("{*}f") is not None:
            element.set("t", "str")
            value.text = escaped(apply_edits(cell.text, edits))
        elif edits:
            element.set("t", "inlineStr")
            value.tag, value.text = sibling_tag(value, "is"), None
            run: Element = etree.SubElement(value, sibling_tag(value, "t"))
            run.text = escaped(cell.text)
            edit_runs(value, lambda _: edits)


def _context(cells: Iterator[tuple[FieldPath, str]], field: Field) -> dict[str, str]:
    return {name: text for path, text in cells if (name := path[0].lower()) in field.needs}
