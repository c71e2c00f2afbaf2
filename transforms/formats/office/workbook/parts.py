"""Edits everything in a workbook but its cells."""

import re
from collections.abc import Callable, Container
from functools import partial

from .....schemas.paths import FieldPath
from .....schemas.spans import apply_edits
from ...base import Editor
from ..markup import Element, local, sibling_tag
from ..parts import PASSWORD, PUBLIC, Find, PartEditor, is_structural, label, without_brackets
from ..people import view_owner
from .formulas import edit_formula, edit_number_format, edit_page_header
from .names import Names
from .reader import NUMBER, Workbook, corners, number_text
from .strings import edit_runs, escaped, runs_of, unescaped

_FORMULA = re.compile(
    r"f|formula[12]?|definedName|calculatedColumnFormula|totalsRowFormula|[Ff]mla\w+"
    r"|refersTo|location|textlink|linkedCell|listFillRange"
)
_PAGE_HEADER = re.compile(r"(?:odd|even|first)(?:Header|Footer)")
_PROSE = re.compile(
    r"tooltip|display|prompt|error|descr|description|comment|altText\w*|\w*(?:[Tt]itle|[Cc]aption)"
    r"|totalsRowLabel|text|url|connection|command|stringValue\d|alt"
)
_NAMES = {
    ("sheet", "name"): Names.sheet,
    ("sheetName", "val"): Names.sheet,
    ("worksheetSource", "sheet"): Names.sheet,
    ("rangeSet", "sheet"): Names.sheet,
    ("worksheetSource", "name"): Names.defined,
    ("definedName", "name"): Names.defined,
    ("table", "name"): Names.defined,
    ("table", "displayName"): Names.defined,
    ("tableColumn", "name"): Names.header,
    ("cacheField", "name"): Names.header,
}
_NUMBERS_ONLY = re.compile(r"contains(?!Blank)\w+|m(?:in|ax)Value")
_LONGEST_LIST = 257
_STRING_HOLDERS = ("si", "is", "text", "p")


class WorkbookPartEditor(PartEditor):
    def __init__(self, book: Workbook, names: Names, editor: Editor) -> None:
        super().__init__(editor)
        self._book = book
        self._names = names
        self._place = self._sheet = ""
        self._pivot_columns: list[str] = []

    def enter(self, part: str, kind: str, owner: str) -> None:
        """Starts on a part. `owner` is the part whose relationship leads to it."""
        self._place = self._book.package.place(part)
        self._sheet = owner if kind == "table" else part
        self._area = "#comment" if re.search("[Cc]omment|person", kind) else "#workbook"
        self._area = "#properties" if "properties" in kind else self._area
        self._text_path = (self._area, "text")
        if kind == "pivotCacheRecords":
            fields = self._book.package.tree(owner).iterfind("{*}cacheFields/{*}cacheField")
            self._pivot_columns = [
                unescaped(f.get("name", "")) for f in fields if f.get("databaseField") != "0"
            ]

    def value(self, text: str, path: FieldPath) -> str:
        field = self._editor.field(path, {}, number=True) if NUMBER.fullmatch(text) else None
        if field and not field.dropped:
            edits = self._editor.edit(field, number := number_text(text))
            return apply_edits(number, edits) if edits else text
        return super().value(text, path)

    def formula(self, text: str, find: Find | None = None) -> str:
        return edit_formula(text, self._names, find or self.finder(("#formula",)))

    def link(self, target: str) -> str:
        if target.startswith("#"):
            return "#" + self.formula(target[1:])
        return apply_edits(target, without_brackets(self.finder(("#link",))(target))) or "#"

    def edit(self, element: Element, done: Container[Element] | None = None) -> None:
        tag = local(element)
        if done is None and tag in _STRING_HOLDERS and len(element):
            self.edit_string(element, self.finder(self._text_path))
        else:
            super().edit(element, done)
            self._reconcile(element, tag)

    def edit_string(self, holder: Element, find: Find) -> None:
        """Edits a rich string, whose runs are one text."""
        edit_runs(holder, find)
        self.edit(holder, {run for run in runs_of(holder) if local(run) == "t"})

    def _content(self, element: Element, tag: str, text: str) -> str:
        return _edit_escaped(text, partial(self._unescaped_content, element, tag))

    def _unescaped_content(self, element: Element, name: str, text: str) -> str:
        parent = element.getparent()
        if name == "v" and parent is not None and local(parent) == "pt":
            new = self._chart_point(parent.getparent(), text)
            numeric = local(parent.getparent()) in ("numCache", "numLit")
            return "0" if numeric and new != text else new
        if parent is not None and local(parent) == "property":
            return self._property(element, text)
        if is_structural(name, text):
            return text
        if name == "lpstr" and self._names.has_sheet(text):
            return self._names.sheet(text)
        is_reference = name == "lpstr" and (self._names.is_defined(text) or "!" in text)
        if is_reference or _FORMULA.fullmatch(name):
            return self.formula(text)
        if _PAGE_HEADER.fullmatch(name):
            return edit_page_header(text, self.finder(("#page header",)))
        if name == "formatCode":
            return edit_number_format(text, self._editor.edit_name)
        if name == "Application":
            return apply_edits(text, self._editor.edit_name(text))
        return self.value(text, (self._area, label(name)))

    def attributes(self, element: Element) -> None:
        super().attributes(element)
        if not PUBLIC.match(element.tag):
            element.tag = sibling_tag(element, self._names.defined(local(element)))

    def _attribute(self, element: Element, tag: str, key: str, text: str) -> str | None:
        name = key.rpartition("}")[2]
        if tag.endswith(("Protection", "Range", "Sharing")) and PASSWORD.fullmatch(name):
            if name.lower().endswith(("password", "hashvalue")):
                self._editor.note(self._place, "the hash of a protection password was removed")
            return None
        if "relationships}" in key or (text.isdecimal() and tag == "row"):
            return text
        return _edit_escaped(text, partial(self._unescaped_attribute, element, tag, name))

    def _unescaped_attribute(self, element: Element, tag: str, name: str, text: str) -> str:
        if rename := _NAMES.get((tag, name)):
            return rename(self._names, text)
        if (tag, name) == ("customWorkbookView", "name"):
            owner, rest = view_owner(element)
            return self.value(owner, (self._area, "author")) + self.value(rest, self._text_path)
        if name == "v" and tag in ("s", "n"):
            return self._typed_value(element, text, self._pivot_path(element), "s")
        if name == "val" and tag in ("filter", "customFilter"):
            return self.value(text, self._filter_path(element))
        if is_structural(tag if name == "val" else name, text):
            return text
        if _FORMULA.fullmatch(name) or (tag, name) == ("cfvo", "val"):
            return self.formula(text)
        if name == "formatCode":
            return edit_number_format(text, self._editor.edit_name)
        if _PROSE.fullmatch(name):
            return self.value(text, self._text_path)
        return apply_edits(text, self._editor.edit_name(text))

    # Filters, charts and pivot caches hold copies of cells, so their column's policy applies.

    def _pivot_path(self, item: Element) -> FieldPath:
        for field in item.iterancestors("{*}cacheField"):
            return (unescaped(field.get("name", "")).strip(),)
        position = item.getparent().index(item)
        if local(item.getparent()) == "r" and position < len(self._pivot_columns):
            return (self._pivot_columns[position].strip(),)
        return self._text_path

    def _filter_path(self, item: Element) -> FieldPath:
        for column in item.iterancestors("{*}filterColumn"):
            ends = corners(column.getparent().get("ref", ""))
            if ends and self._sheet in self._book.sheets.values():
                (row, first), headers = ends[0], self._book.headers(self._sheet)
                return headers.path(row + 1, first + int(column.get("colId")))
        return self._text_path

    def _chart_point(self, cache: Element, text: str) -> str:
        source = next((f for a in cache.iterancestors() for f in a.iterchildren("{*}f")), None)
        sheet, _, area = ("" if source is None else source.text or "").rpartition("!")
        sheet = sheet.strip("('").replace("''", "'")
        # The reference precedes its cache, so it already holds the sheet's new name.
        parts = (p for name, p in self._book.sheets.items() if self._names.sheet(name) == sheet)
        if not ((part := next(parts, None)) and (ends := corners(area))):
            return self.value(text, self._text_path)
        headers, row = self._book.headers(part), ends[-1][0] or 1 << 20
        if headers.header_at(row, ends[0][1]).row == row:
            return self._names.header(text)
        for column in range(ends[0][1], ends[-1][1] + 1):
            if (new := self.value(text, headers.path(row, column))) != text:
                return new
        return text

    def _reconcile(self, element: Element, name: str) -> None:
        """Updates the bounds, ids and offsets that the edits have made wrong."""
        if name == "sharedItems" and element.get("minValue"):
            path = self._pivot_path(element)
            bounds = [element.get("minValue"), element.get("maxValue", "0")]
            mixed = element.find("{*}s") is not None and element.get("containsString") == "0"
            if mixed or [self.value(bound, path) for bound in bounds] != bounds:
                for key in filter(_NUMBERS_ONLY.fullmatch, element.keys()):
                    del element.attrib[key]
                if element.find("{*}n") is not None:
                    element.attrib.update({"containsMixedTypes": "1", "containsNumber": "1"})
                element.getroottree().getroot().set("refreshOnLoad", "1")
        elif name == "person":
            # This is how Excel writes a person who has no account.
            element.attrib.update({"userId": element.get("displayName", ""), "providerId": "None"})
        elif name == "mention":
            length = len(element.getparent().getparent().findtext("{*}text", ""))
            if int(element.get("startIndex", 0)) + int(element.get("length", 0)) > length:
                element.getparent().remove(element)
        elif name == "dataValidation":
            choices = element.find("{*}formula1")
            text = "" if choices is None else choices.text or ""
            if element.get("type") == "list" and text[:1] == '"' and len(text) > _LONGEST_LIST:
                element.remove(choices)
                element.set("type", "none")
                self._editor.note(
                    self._place, "a list of choices grew too long for Excel, and was removed"
                )


def _edit_escaped(raw: str, edit: Callable[[str], str]) -> str:
    """Keeps the spelling of escapes unless the text changes."""
    if raw.lstrip("#").startswith("_x0000_"):
        return edit(raw)
    new = edit(text := unescaped(raw))
    return raw if new == text else escaped(new)
