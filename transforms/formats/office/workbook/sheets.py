"""Edits a sheet's cells, row by row, and gathers the strings that they still use."""

import re
from collections.abc import Iterator, Sequence
from html import escape

from lxml import etree

from .....schemas.paths import FieldPath
from .....schemas.spans import Edit, apply_edits
from ...base import Editor, Field
from ...common.layout import Layout, Row, captioned
from ..markup import NUMBER, Element, local, parse, serialized, sibling_tag
from .parts import WorkbookPartEditor
from .reader import Cell, Headers, number_text, spread
from .strings import edit_runs, escaped, text_of, unescaped

_HARMLESS = {
    "b": re.compile(r"[01]|true|false"),
    "e": re.compile(r"#[A-Z/0_]+[!?]?"),
    "d": re.compile(r"(?:\d{4}-\d\d-\d\d)?T?(?:\d\d:[\d:.]+Z?)?"),
}
_KINDS = frozenset(("n", "s", "str", "inlineStr", *_HARMLESS))


class SharedStrings:
    """The table is built anew, since a string may stay in one column and go in another."""

    def __init__(self) -> None:
        self._indices: dict[str | bytes, int] = {}
        self._items: list[str | bytes] = []

    def index(self, item: str | bytes) -> str:
        """`item` is plain text, or the markup of a rich string."""
        if (index := self._indices.setdefault(item, len(self._items))) == len(self._items):
            self._items.append(item)
        return str(index)

    def text(self, index: int) -> str:
        item = self._items[index]
        return item if isinstance(item, str) else text_of(parse(item))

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
        self, headers: Headers, parts: WorkbookPartEditor, strings: SharedStrings, editor: Editor
    ) -> None:
        self._headers = headers
        self._parts = parts
        self._strings = strings
        self._editor = editor
        self._layout = Layout.start(has_header=headers.header.row > 0)
        self._row = Row(self._layout.columns)
        self._number = 0

    def edit_row(self, number: int, row: Element, cells: list[Cell]) -> None:
        self._parts.attributes(row)
        row.text = None
        if len(cells) < len(row):
            for other in (child for child in row if local(child) != "c"):
                self._parts.edit(other)
                other.tail = None
        if texts := spread(cells):
            if number > self._number + 1:
                self._layout.skip(gap=True)
            self._row = self._layout.next(texts, header=number == self._headers.header.row)
            self._number = number
            self._editor.count_records(self._row.is_record)
        for cell in cells:
            self._edit_cell(number, cell, cells)

    def _path(self, number: int, column: int) -> FieldPath:
        header = self._headers.header_at(number, column)
        return header.path(column) if header.rows else self._row.columns.path(column)

    def _field(self, number: int, cell: Cell, cells: list[Cell]) -> Field:
        path, row = self._path(number, cell.column), self._row
        numeric = cell.kind == "n" and NUMBER.fullmatch(cell.text) is not None
        field = self._editor.field(path, number=numeric)
        caption = row.captions.get(cell.column) or row.columns.caption(cell.column)
        if not (field.needs or caption) or cell.column in row.names:
            return field
        named = ((self._path(number, other.column), other.text) for other in cells)
        context = {name: text for at, text in named if (name := at[0].lower()) in field.needs}
        return self._editor.field(path, captioned(caption, context), number=numeric)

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
        header = self._headers.header_at(number, cell.column)
        edits: Sequence[Edit] = ()
        # Excel refuses a table with an empty header cell, so a dropped column keeps its header.
        if field.dropped and not (number == header.row and header.rows):
            del element[:]
            element.attrib.pop("t", None)
            return
        if number == header.row or (cell.column in self._row.names and not header.rows):
            edits = self._editor.edit_name(text)
        elif (cell.kind == "d" and field.forced) or not (
            cell.kind in _HARMLESS and _HARMLESS[cell.kind].fullmatch(text)
        ):
            edits = self._editor.edit(field, text)
        has_value = False
        for child in list(element):
            child.tail, name = None, local(child)
            if name == "f":
                self._edit_formula(child, cell, edits)
            elif name == "is" and not has_value:
                has_value = True
                self._parts.edit_string(child, lambda _: edits)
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
        # A literal that equals the cell's value gets the same edits, which its column decided.
        new = self._parts.formula(source, lambda s: (s == cell.text and edits) or elsewhere(s))
        if new != source:
            formula.text = escaped(new)

    def _put(self, value: Element, cell: Cell, edits: Sequence[Edit]) -> None:
        element = cell.element
        if cell.markup:
            item = parse(cell.markup)
            self._parts.edit_string(item, lambda _: edits)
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
