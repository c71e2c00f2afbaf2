"""Writes an edited workbook, streaming its sheets."""

import pickle
import re
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

from lxml import etree

from ...base import Editor
from ...limits import MIB
from ..markup import Element, local, parse, serialized, sibling_tag, start_and_end_tags
from ..writer import Writer, references
from .copies import Copies, has_copies
from .names import Names, legal_name, numbered
from .parts import WorkbookPartEditor
from .reader import Workbook
from .results import Result, RowLearner, put
from .sheets import SharedStrings, SheetEditor
from .strings import unescaped

# A sheet's name has 31 characters at most, so a hidden name keeps the whole of it for `reveal`.
_FULL_NAME = "_scanveil_sheet"
_BEFORE_DEFINED_NAMES = ("sheets", "functionGroups", "externalReferences")
_DECLARED = re.compile(rb' xmlns(?::[\w.-]+)?="[^"]*"')

# These only display another part, so they are removed with it. The outermost comes first.
_HOLDERS = ("AlternateContent", "pic", "graphicFrame", "blipFill", "shape", "oleObject", "control")
_NEVER_EMPTY = ("oleObjects", "controls", "customProperties", "externalReferences")
_ANCHORS = ("twoCellAnchor", "oneCellAnchor", "absoluteAnchor", "relSizeAnchor")


class _Child(NamedTuple):
    """A row whose results wait for the other sheets, or an element that is yet to be edited."""

    element: Element
    results: list[Result] | None = None


class WorkbookWriter(Writer):
    _parts: WorkbookPartEditor

    def __init__(self, book: Workbook, editor: Editor) -> None:
        super().__init__(package := book.package, editor)
        self._book = book
        self._owners = {link.part: p for p in self._kinds for link in package.relationships(p)}
        tables = (package.tree(part) for part, kind in self._kinds.items() if kind == "table")
        sheets = _take_full_names(book)
        defined = [
            *(name.get("name", "") for name in book.root.iter("{*}definedName")),
            *(table.get("displayName", "") for table in tables),
        ]
        self._renamed = Names(editor, sheets, defined)
        self._copies = Copies(book, editor)
        self._parts = WorkbookPartEditor(book, self._renamed, self._copies, editor)
        self._strings = SharedStrings()
        self._edited: dict[str, Iterator[bytes | _Child]] = {}

    def chunks(self) -> Iterator[bytes]:
        """A copy can come before its source, so then all cells are edited first and set aside."""
        # It has no name on disk, so nothing of it can be left behind.
        with SpooledTemporaryFile(8 * MIB) as spool:

            def replayed(start: int) -> Iterator[bytes | _Child]:
                spool.seek(start)
                while (item := pickle.load(spool)) is not None:
                    yield item if isinstance(item, bytes) else _Child(parse(item[0]), item[1])

            if has_copies(self._book, self._kinds.values()):
                for sheet in dict.fromkeys(self._book.sheets.values()):
                    self._edited[sheet] = replayed(spool.tell())
                    self._parts.enter(sheet, "worksheet", self._book.main)
                    learner = RowLearner(self._book, sheet, self._copies, self._strings)
                    for item in self._children(sheet, learner):
                        plain = item if isinstance(item, bytes) else (serialized(item[0]), item[1])
                        pickle.dump(plain, spool)
                    pickle.dump(None, spool)
            yield from super().chunks()

    def _edited_xml(self, part: str, kind: str) -> Iterator[bytes]:
        self._parts.enter(part, kind, self._owners.get(part, ""))
        if kind == "sharedStrings":
            yield from self._strings.chunks(self._package.reader(part).root)
        elif kind in ("pivotCacheRecords", "calcChain") or part in self._book.sheets.values():
            yield from map(self._parts.namespaces, self._streamed(part))
        else:
            root = self._book.root if part == self._book.main else self._package.tree(part)
            self._remove_whereabouts(part, root)
            self._mark_losses(part, root)
            _remove_references(root, self._lost_links(part))
            if kind == "externalLink" and _remove_cached_cells(root):
                self._editor.withhold(self._package.place(part), "cached cells of a linked file")
            self._parts.edit(root)
            if part == self._book.main:
                _put_full_names(root, self._renamed.full_names)
            yield self._parts.namespaces(serialized(root))

    def _streamed(self, part: str) -> Iterator[bytes]:
        root, lost = self._package.reader(part).root, self._lost_links(part)
        self._parts.attributes(root)
        start, end = start_and_end_tags(root)
        declared = _DECLARED.findall(start)

        def inner(data: bytes) -> bytes:
            """lxml repeats the root's namespaces on each element that it writes alone."""
            head, bracket, rest = data.partition(b">")
            for declaration in declared:
                head = head.replace(declaration, b"", 1)
            return head + bracket + rest

        yield start
        for item in self._edited.get(part) or self._children(part):
            if isinstance(item, bytes):
                yield inner(item)
                continue
            for position, old, scanned, sources in item.results or ():
                if (new := self._parts.result(old, scanned, sources)) != scanned:
                    put(item.element[position], new)
            if item.results is None:
                if not _remove_references(item.element, lost):
                    continue
                self._parts.edit(item.element)
            yield inner(serialized(item.element))
        yield end

    def _children(self, part: str, learner: RowLearner | None = None) -> Iterator[bytes | _Child]:
        reader = self._package.reader(part)
        for child in reader.children(reader.root):
            if local(child) != "sheetData":
                yield _Child(reader.whole(child))
                continue
            headers = self._book.headers(part)
            sheet = SheetEditor(headers, self._parts, self._strings, self._editor)
            child.attrib.clear()
            opening, closing = start_and_end_tags(child)
            yield opening
            for number, row, cells in self._book.rows(reader, child):
                if not learner:
                    sheet.edit_row(number, row, cells)
                results = learner and learner.edit(sheet, number, row, cells)
                yield _Child(row, results) if results else serialized(row)
            yield closing


def _remove_cached_cells(link: Element) -> bool:
    """Excel stores only the cells that formulas read, so their headers are rarely among them."""
    cached = list(link.iter("{*}row", "{*}values"))
    for element in cached:
        element.getparent().remove(element)
    return bool(cached)


def _remove_references(root: Element, lost: set[str]) -> bool:
    """Removes what refers to parts that are gone. Returns False if `root` itself has to go."""
    for element, key in references(root, lost):
        del element.attrib[key]
        if local(element) == "pageSetup":
            continue
        lineage = [element, *element.iterancestors()]
        lineage = lineage[: lineage.index(root) + 1] if root in lineage else []
        gone = next((e for name in _HOLDERS for e in lineage if local(e) == name), element)
        while gone is not root and (parent := gone.getparent()) is not None:
            parent.remove(gone)
            is_bare = local(parent) in _ANCHORS and parent.find("{*}sp") is None
            if not is_bare and (len(parent) or local(parent) not in _NEVER_EMPTY):
                break
            gone = parent
        if gone is root:
            return False
    return True


def _take_full_names(book: Workbook) -> dict[str, str]:
    """Removes the hidden full names, and returns each sheet's name with its full name."""
    sheets = {name: name for name in book.sheets}
    order = {str(index): name for index, name in enumerate(sheets)}
    for entry in book.root.findall(f"{{*}}definedNames/{{*}}definedName[@name='{_FULL_NAME}']"):
        full = unescaped(entry.text or "")[1:-1].replace('""', '"')
        name = order.get(index := entry.get("localSheetId"))
        # Someone may have renamed the sheet since.
        if name and name in (legal_name(full), numbered(legal_name(full), int(index) + 1)):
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
