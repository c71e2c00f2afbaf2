"""Edits all of a workbook that is not a cell. What it does not know is scanned all the same."""

import re
from collections.abc import Callable
from functools import partial
from html import escape, unescape

from ....schemas.paths import FieldPath
from ....schemas.spans import Edit, apply_edits
from ..base import Editor
from .formulas import edit_formula, edit_number_format, edit_page_header
from .markup import Element, local, sibling_tag
from .names import Names
from .runs import Find, edit_runs, escaped, unescaped
from .workbook import NUMBER, Workbook, corners, number_text

_GUID = r"\{[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}\}"
_AREA = r"\$?[A-Z]{0,3}\$?\d{0,7}"
# Values that hold the file together, and have no room for an identifier.
_STRUCTURAL = re.compile(
    rf"""(?:tc=)?{_GUID} | -?\d+(?:\.\d+)?(?:[Ee][-+]?\d+)? | rId\d+ | true | false
      | \d{{4}}-\d\d-\d\d(?:T[\d:.]+Z?)? | \#?_x0000_[st]\d+
      | https?://schemas\.(?:openxmlformats\.org|microsoft\.com)/[\w/]+""",
    re.VERBOSE,
)
_AREAS = re.compile(rf"{_AREA}(?:[: ]{_AREA})*+")
_SHAPES = {
    **dict.fromkeys(("r", "ref", "sqref", "spans", "activeCell", "topLeftCell"), _AREAS),
    **dict.fromkeys(("rgb", "panose", "lastClr", "srgbClr"), re.compile(r"[0-9A-Fa-f]{6,20}")),
    **dict.fromkeys(("Anchor", "coordsize", "path"), re.compile(r"[\d\s,mlrxe]*")),
    **dict.fromkeys(
        (
            "t",
            "type",
            "state",
            "style",
            "patternType",
            "horizontal",
            "vertical",
            "operator",
            "pane",
        ),
        re.compile(r"[A-Za-z]{1,24}"),
    ),
    "AppVersion": re.compile(r"[\d.]{1,7}"),
    "rupBuild": re.compile(r"\d+"),
}
_FORMULA = re.compile(
    r"f|formula[12]?|definedName|calculatedColumnFormula|totalsRowFormula|[Ff]mla\w+"
    r"|refersTo|location|textlink|linkedCell|listFillRange"
)
_PAGE_HEADER = re.compile(r"(?:odd|even|first)(?:Header|Footer)")
_PROSE = re.compile(
    r"tooltip|display|prompt|error|descr|description|comment|altText\w*|\w*(?:[Tt]itle|[Cc]aption)"
    r"|totalsRowLabel|text|url|connection|command|stringValue\d|alt"
)
LABELS = {
    **dict.fromkeys(
        (
            "author",
            "creator",
            "lastModifiedBy",
            "Manager",
            "displayName",
            "refreshedBy",
            "userName",
        ),
        "author",
    ),
    "user": "author",
    "Company": "company",
}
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
PASSWORD = re.compile(r"(?i)\w*(?:password|hashValue|saltValue|spinCount|algorithmName)")
_NUMBERS_ONLY = re.compile(r"contains(?!Blank)\w+|m(?:in|ax)Value")
_NAMESPACE = re.compile(rb'( xmlns(?::[\w.-]+)?=")([^"]*)')
PUBLIC = re.compile(
    r"\{?(?:http://(?:schemas\.(?:openxmlformats\.org|microsoft\.com)|purl\.(?:oclc\.)?org|www\.w3\.org)/"
    r"|urn:schemas-microsoft-com:)"
)
_LONGEST_LIST = 257
_STRING_HOLDERS = ("si", "is", "text", "p")


class PartEditor:
    def __init__(self, book: Workbook, names: Names, editor: Editor) -> None:
        self._book = book
        self._names = names
        self._editor = editor
        self._part = self._sheet = ""
        self._area = "#workbook"
        self._pivot_columns: list[str] = []

    def enter(self, part: str, kind: str, owner: str) -> None:
        """`owner` is the part that leads to this one."""
        self._part = part
        self._sheet = owner if kind == "table" else part
        self._area = "#workbook"
        for word, area in (
            ("omment", "#comment"),
            ("person", "#comment"),
            ("properties", "#properties"),
        ):
            self._area = area if word in kind else self._area
        if kind == "pivotCacheRecords":
            fields = self._book.package.tree(owner).iterfind("{*}cacheFields/{*}cacheField")
            self._pivot_columns = [
                unescaped(f.get("name", "")) for f in fields if f.get("databaseField") != "0"
            ]

    def finder(self, path: FieldPath) -> Find:
        """For a dropped field it replaces everything with nothing."""
        field = self._editor.field(path, {})
        if field.dropped:
            return lambda text: [Edit(0, len(text), "")] if text else []
        return partial(self._editor.edit, field)

    def value(self, text: str, path: FieldPath) -> str:
        field = self._editor.field(path, {}, number=True) if NUMBER.fullmatch(text) else None
        if field and not field.dropped:
            edits = self._editor.edit(field, number := number_text(text))
            return apply_edits(number, edits) if edits else text
        return apply_edits(text, self.finder(path)(text))

    def formula(self, text: str, find: Find | None = None) -> str:
        return edit_formula(text, self._names, find or self.finder(("#formula",)))

    def link(self, target: str) -> str:
        if target.startswith("#"):
            return "#" + self.formula(target[1:])
        # Excel refuses a workbook over a link that is no URI, and brackets are illegal in those.
        edits = self.finder(("#link",))(target)
        return apply_edits(target, (e._replace(text=e.text.strip("[]")) for e in edits)) or "#"

    def namespaces(self, data: bytes) -> bytes:
        return edit_namespaces(data, self._editor)

    def edit(self, element: Element, *, in_runs: bool = False) -> None:
        """The element and all inside it. `in_runs` says that the text of its runs is done."""
        name = local(element)
        self.attributes(element)
        if not in_runs and name in _STRING_HOLDERS and len(element):
            edit_runs(element, self.finder((self._area, "text")))
            in_runs = True
        done = in_runs and name == "t" and local(element.getparent()) != "rPh"
        if element.text and not done and element.text.strip():
            element.text = _changed(element.text, partial(self._text, element, name))
        for child in list(element):
            self.edit(child, in_runs=in_runs)
            if child.tail and child.tail.strip():
                child.tail = self.value(child.tail, (self._area, "text"))
        self._mend(element, name)

    def _text(self, element: Element, name: str, text: str) -> str:
        parent = element.getparent()
        if name == "v" and parent is not None and local(parent) == "pt":
            new = self._point(parent.getparent(), text)
            numeric = local(parent.getparent()) in ("numCache", "numLit")
            return "0" if numeric and new != text else new
        if name in ("lpwstr", "i4", "i8", "r8") and parent is not None and parent.get("name"):
            new = self.value(text, (self._area, parent.get("name")))
            element.tag = element.tag if new == text else sibling_tag(element, "lpwstr")
            return new
        if is_structural(name, text):
            return text
        if name == "lpstr" and self._names.has_sheet(text):
            return self._names.sheet(text)
        if name == "lpstr" and (self._names.is_defined(text) or "!" in text):
            return self.formula(text)
        if _FORMULA.fullmatch(name):
            return self.formula(text)
        if _PAGE_HEADER.fullmatch(name):
            return edit_page_header(text, self.finder(("#page header",)))
        if name == "formatCode":
            return edit_number_format(text, self._editor.edit_name)
        if name == "Application":
            return apply_edits(text, self._editor.edit_name(text))
        return self.value(text, (self._area, LABELS.get(name, name)))

    def attributes(self, element: Element) -> None:
        tag = local(element)
        if not PUBLIC.match(element.tag):
            element.tag = sibling_tag(element, self._names.defined(tag))
        for key, old in element.items():
            name = key.rpartition("}")[2]
            if name == "gfxdata":
                # A second copy of the shape, as a ZIP file.
                del element.attrib[key]
            elif tag.endswith(("Protection", "Range", "Sharing")) and PASSWORD.fullmatch(name):
                del element.attrib[key]
                if name.lower().endswith(("password", "hashvalue")):
                    place = self._book.package.place(self._part)
                    self._editor.note(place, "the hash of a protection password was removed")
            elif "relationships}" not in key and not (old.isdecimal() and tag == "row"):
                element.set(key, _changed(old, partial(self._attribute, element, tag, name)))

    def _attribute(self, element: Element, tag: str, name: str, text: str) -> str:
        if rename := _NAMES.get((tag, name)):
            return rename(self._names, text)
        if name == "v" and tag in ("s", "n"):
            new = self.value(text, self._pivot_path(element))
            element.tag = element.tag if new == text else sibling_tag(element, "s")
            return new
        if name == "val" and tag in ("filter", "customFilter"):
            return self.value(text, self._filter_path(element))
        if is_structural(tag if name == "val" else name, text):
            return text
        if _FORMULA.fullmatch(name) or (tag, name) == ("cfvo", "val"):
            return self.formula(text)
        if name == "formatCode":
            return edit_number_format(text, self._editor.edit_name)
        if name in LABELS or _PROSE.fullmatch(name):
            return self.value(text, (self._area, LABELS.get(name, "text")))
        return apply_edits(text, self._editor.edit_name(text))

    # Filters, charts and pivot caches hold copies of cells, which go the way of their column.

    def _pivot_path(self, item: Element) -> FieldPath:
        for field in item.iterancestors("{*}cacheField"):
            return (unescaped(field.get("name", "")).strip(),)
        position = item.getparent().index(item)
        if local(item.getparent()) == "r" and position < len(self._pivot_columns):
            return (self._pivot_columns[position].strip(),)
        return (self._area, "text")

    def _filter_path(self, item: Element) -> FieldPath:
        for column in item.iterancestors("{*}filterColumn"):
            ends = corners(column.getparent().get("ref", ""))
            if ends and self._sheet in self._book.sheets.values():
                row, first = ends[0]
                return self._book.layout(self._sheet).path(
                    row + 1, first + int(column.get("colId"))
                )
        return (self._area, "text")

    def _point(self, cache: Element, text: str) -> str:
        source = next((f for a in cache.iterancestors() for f in a.iterchildren("{*}f")), None)
        sheet, _, area = ("" if source is None else source.text or "").rpartition("!")
        sheet = sheet.strip("('").replace("''", "'")
        # The reference comes first, so it has its new name by now.
        parts = (p for name, p in self._book.sheets.items() if self._names.sheet(name) == sheet)
        if not ((part := next(parts, None)) and (ends := corners(area))):
            return self.value(text, (self._area, "text"))
        layout, row = self._book.layout(part), ends[-1][0] or 1 << 20
        if layout.header_at(row, ends[0][1]).row == row:
            return self._names.header(text)
        for column in range(ends[0][1], ends[-1][1] + 1):
            if (new := self.value(text, layout.path(row, column))) != text:
                return new
        return text

    def _mend(self, element: Element, name: str) -> None:
        """Brings what depends on edited values back in line with them."""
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
        elif name == "person" and element.get("providerId", "None") != "None":
            # An account's id has no shape that a rule could rely on.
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
                place = self._book.package.place(self._part)
                self._editor.note(
                    place, "a list of choices grew too long for Excel, and was removed"
                )


def edit_namespaces(data: bytes, editor: Editor) -> bytes:
    def edited(match: re.Match[bytes]) -> bytes:
        uri = unescape(match[2].decode())
        edits = () if PUBLIC.match(uri) else editor.edit_namespace(uri)
        return match[1] + escape(apply_edits(uri, edits)).encode() if edits else match[0]

    return _NAMESPACE.sub(edited, data) if b" xmlns" in data else data


def is_structural(name: str, text: str) -> bool:
    shape = _SHAPES.get(name)
    return bool(not text or (shape and shape.fullmatch(text)) or _STRUCTURAL.fullmatch(text))


def _changed(raw: str, edit: Callable[[str], str]) -> str:
    """Keeps the spelling of escapes unless the text changes."""
    if raw.lstrip("#").startswith("_x0000_"):
        return edit(raw)
    new = edit(text := unescaped(raw))
    return raw if new == text else escaped(new)
