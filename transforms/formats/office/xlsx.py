"""Excel workbooks, written back as workbooks."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree

from ..base import Editor, Format, Piece, Record, Stream
from ..xml.format import Xml
from .markup import Element, local, serialized, sibling_tag, tags_of
from .names import Names, fitted, numbered
from .parts import PartEditor
from .records import records_of
from .runs import unescaped
from .sheets import SharedStrings, SheetEditor
from .workbook import Workbook
from .writer import Writer, unlink

# A hidden name on each sheet whose stand-in had to be cut holds all of it, for `reveal`.
_FULL_NAME = "_scanveil_sheet"
_BEFORE_DEFINED_NAMES = ("sheets", "functionGroups", "externalReferences")
_DECLARED = re.compile(rb' xmlns(?::[\w.-]+)?="[^"]*"')


@dataclass(frozen=True)
class Xlsx(Format):
    """One unit per file: its sheets share their strings and names."""

    name = "xlsx"

    header_row: int | None = None
    """The row's number on each sheet, if it is given. 0 for no header."""

    def sample(self, stream: Stream, editor: Editor) -> None:
        book = Workbook(stream, self.header_row)
        for layout in map(book.layout, book.sheets.values()):
            for header in (layout.header, *layout.tables):
                for column in header.names:
                    editor.field(header.path(column))

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        return _Rewrite(Workbook(stream, self.header_row), editor).chunks()

    def records(self, stream: Stream) -> Iterator[Record]:
        return records_of(Workbook(stream, self.header_row))


class _Rewrite:
    def __init__(self, book: Workbook, editor: Editor) -> None:
        self._book = book
        self._editor = editor
        self._writer = Writer(book.package, editor)
        tables = (book.package.tree(p) for p, kind in self._writer.kinds.items() if kind == "table")
        sheets = _take_full_names(book)
        defined = [
            *(name.get("name", "") for name in book.root.iter("{*}definedName")),
            *(table.get("displayName", "") for table in tables),
        ]
        self._names = Names(editor, sheets, defined)
        self._parts = PartEditor(book, self._names, editor)
        self._strings = SharedStrings()

    def chunks(self) -> Iterator[bytes]:
        package, writer = self._book.package, self._writer
        owners = {link.part: part for part in writer.kinds for link in package.relationships(part)}
        yield from writer.start(self._parts.link)
        # The strings are known once all sheets are done.
        for part, kind in sorted(writer.kinds.items(), key=lambda item: item[1] == "sharedStrings"):
            self._parts.enter(part, kind, owners.get(part, ""))
            yield from writer.write(part, self._part(part, kind))
        yield writer.finish()

    def _part(self, part: str, kind: str) -> Iterator[bytes]:
        package = self._book.package
        if kind == "sharedStrings":
            yield from self._strings.chunks(package.reader(part).root)
        elif kind == "customXml":
            yield from Xml().edit(io.BytesIO(serialized(package.tree(part))), Piece(), self._editor)
        elif kind in ("pivotCacheRecords", "calcChain") or part in self._book.sheets.values():
            yield from map(self._parts.namespaces, self._streamed(part))
        else:
            root = self._book.root if part == self._book.main else package.tree(part)
            unlink(root, self._writer.lost_links(part))
            self._parts.edit(root)
            if part == self._book.main:
                _put_full_names(root, self._names.full_names)
            yield self._parts.namespaces(serialized(root))

    def _streamed(self, part: str) -> Iterator[bytes]:
        reader, lost = self._book.package.reader(part), self._writer.lost_links(part)
        self._parts.attributes(reader.root)
        start, end = tags_of(reader.root)
        declared = _DECLARED.findall(start)

        def inner(data: bytes) -> bytes:
            """lxml repeats the root's namespaces on each element that it writes alone."""
            head, bracket, rest = data.partition(b">")
            for declaration in declared:
                head = head.replace(declaration, b"", 1)
            return head + bracket + rest

        yield start
        for child in reader.children(reader.root):
            if local(child) == "sheetData":
                layout = self._book.layout(part)
                sheet = SheetEditor(layout, self._parts, self._strings, self._editor)
                child.attrib.clear()
                opening, closing = tags_of(child)
                yield inner(opening)
                for number, row, cells in self._book.rows(reader, child):
                    sheet.edit_row(number, row, cells)
                    yield inner(serialized(row))
                yield closing
            elif unlink(reader.whole(child), lost):
                self._parts.edit(child)
                yield inner(serialized(child))
        yield end


def _take_full_names(book: Workbook) -> dict[str, str]:
    """Each sheet's name, with what it is short for."""
    sheets = {name: name for name in book.sheets}
    order = {str(index): name for index, name in enumerate(sheets)}
    for entry in book.root.findall(f"{{*}}definedNames/{{*}}definedName[@name='{_FULL_NAME}']"):
        full = unescaped(entry.text or "")[1:-1].replace('""', '"')
        name = order.get(index := entry.get("localSheetId"))
        # Someone may have renamed the sheet since.
        if name and name in (fitted(full), numbered(fitted(full), int(index) + 1)):
            sheets[name] = full
        (holder := entry.getparent()).remove(entry)
        if not len(holder):
            book.root.remove(holder)
    return sheets


def _put_full_names(root: Element, full_names: dict[int, str]) -> None:
    for index, name in full_names.items():
        if (holder := root.find("{*}definedNames")) is None:
            holder = etree.Element(sibling_tag(root, "definedNames"))
            [child for child in root if local(child) in _BEFORE_DEFINED_NAMES][-1].addnext(holder)
        entry = etree.SubElement(holder, sibling_tag(root, "definedName"), name=_FULL_NAME)
        entry.attrib.update({"localSheetId": str(index), "hidden": "1"})
        entry.text = '"' + name.replace('"', '""') + '"'
