"""Edits everything in a workbook but its cells."""

import re
from collections.abc import Callable, Container, Sequence
from functools import partial

from .....schemas.paths import FieldPath
from .....schemas.spans import Edit, apply_edits
from ...base import Editor
from ..charts import NUMBER_CACHES, remove_replaced_numbers
from ..markup import NUMBER, Element, local, sibling_tag
from ..parts import PASSWORD, PUBLIC, Find, PartEditor, is_structural, label, without_brackets
from ..people import view_owner
from .copies import Copies, is_withheld
from .formulas import edit_formula, edit_number_format, edit_page_header
from .names import Names
from .pivots import PivotField, pivot_fields
from .reader import Workbook, corners, number_text
from .references import Columns, References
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
_NUMBERS_ONLY = re.compile(r"contains(?!Blank)\w+|m(?:in|ax)(?:Value|Date)")
_BOUNDS = ("minValue", "maxValue", "minDate", "maxDate")
_LONGEST_LIST = 257
_STRING_HOLDERS = ("si", "is", "text", "p")


class WorkbookPartEditor(PartEditor):
    def __init__(self, book: Workbook, names: Names, copies: Copies, editor: Editor) -> None:
        super().__init__(editor)
        self._book = book
        self._names = names
        self._place = self._sheet = ""
        self._copies = copies
        self._source: References | None = None
        """What the text inside the current element is a copy of."""
        self._pivot_fields: list[PivotField] = []
        self._pivot_items: dict[str, str] = {}

    def enter(self, part: str, kind: str, owner: str) -> None:
        """Starts on a part. `owner` is the part whose relationship leads to it."""
        self._place = self._book.package.place(part)
        self._sheet = owner if kind in ("table", "drawing") else part
        self._area = "#comment" if re.search("[Cc]omment|person", kind) else "#workbook"
        self._area = "#properties" if "properties" in kind else self._area
        self._text_path = (self._area, "text")
        self._pivot_fields = []
        if kind in ("pivotCacheDefinition", "pivotCacheRecords"):
            definition = self._book.package.tree(owner if kind == "pivotCacheRecords" else part)
            self._pivot_fields = pivot_fields(definition, self._copies)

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
        tag, outer = local(element), self._source
        if formula := element.get("textlink") or (len(element) and element.findtext("{*}f")):
            self._source = self._copies.references(unescaped(formula), self._sheet)
        if done is None and tag in _STRING_HOLDERS and len(element):
            self.edit_string(
                element, self._find_copy if self._source else self.finder(self._text_path)
            )
        else:
            super().edit(element, done)
            self._reconcile(element, tag)
        self._source = outer

    def edit_string(self, holder: Element, find: Find) -> None:
        """Edits a rich string, whose runs are one text."""
        edit_runs(holder, find)
        self.edit(holder, {run for run in runs_of(holder) if local(run) == "t"})

    def _content(self, element: Element, tag: str, text: str) -> str:
        return _edit_escaped(text, partial(self._unescaped_content, element, tag))

    def _unescaped_content(self, element: Element, name: str, text: str) -> str:
        parent = element.getparent()
        if name in ("v", "pt") and (
            self._source or next(element.iterancestors("{*}pt"), None) is not None
        ):
            return self._copy(text, self._source)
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
        if name == "v" and tag in ("s", "n", "d"):
            if (new := self._pivot_item(element, text)) != text:
                element.tag = sibling_tag(element, "s")
            return new
        if name == "val" and tag in ("filter", "customFilter"):
            return self._copy(text, self._filtered(element), exact=tag == "filter")
        if is_structural(tag if name == "val" else name, text):
            return text
        if _FORMULA.fullmatch(name) or (tag, name) == ("cfvo", "val"):
            return self.formula(text)
        if name == "formatCode":
            return edit_number_format(text, self._editor.edit_name)
        if _PROSE.fullmatch(name):
            return self.value(text, self._text_path)
        return apply_edits(text, self._editor.edit_name(text))

    def result(self, old: str, scanned: str, source: References | None) -> str:
        """What becomes of a formula's result, or without `source` of a pivot table's cell."""
        if source is None:
            return self._pivot_items.get(old, scanned)
        return self._copies.follow(source, old, scanned, self._place)

    def _copy(self, text: str, source: References | None, *, exact: bool = True) -> str:
        scanned = self._pivot_items.get(text) or self.value(text, self._text_path)
        if source is None:
            return scanned
        return self._copies.follow(source, text, scanned, self._place, exact=exact)

    def _find_copy(self, text: str) -> Sequence[Edit]:
        new = self._copy(text, self._source)
        return [] if new == text else [Edit(0, len(text), new)]

    def _pivot_item(self, item: Element, text: str) -> str:
        """A cache is a table of its own, so its fields' names count as headers too."""
        fields, holder = self._pivot_fields, item.getparent()
        if (own := next(item.iterancestors("{*}cacheField"), None)) is not None:
            position = own.getparent().index(own)
        else:
            fields = [field for field in fields if field.stored]
            position = holder.index(item) if local(holder) == "r" else len(fields)
        if position >= len(fields):
            return self.value(text, self._text_path)
        field, is_date = fields[position], local(item) == "d"
        scanned = text if is_date else self.value(text, (field.name,))
        exact = local(holder) != "groupItems"
        new = self._copies.follow(field.references, text, scanned, self._place, exact=exact)
        shown = scanned if is_withheld(new) else new
        if local(holder) == "sharedItems" and shown != text:
            self._pivot_items[text] = shown
        return new

    def _filtered(self, item: Element) -> References | None:
        for column in item.iterancestors("{*}filterColumn"):
            ends = corners(column.getparent().get("ref", ""))
            if ends and self._sheet in self._book.sheets.values():
                index = ends[0][1] + int(column.get("colId"))
                return References(frozenset([Columns(self._sheet, index, index)]))
        return None

    def _reconcile_items(self, items: Element) -> None:
        """Excel refuses a pivot field with repeated items, or with bounds that do not fit them."""
        seen: set[str] = set()
        for number, item in enumerate(items.iterchildren("{*}s"), 1):
            if item.get("v", "").lower() in seen:
                item.set("v", f"{item.get('v', '')} ({number})")
            seen.add(item.get("v", "").lower())
        changed = bool(seen) and items.get("containsString") == "0"
        for bound in filter(None, map(items.get, _BOUNDS)):
            items.append(
                probe := items.makeelement(sibling_tag(items, "d" if "T" in bound else "n"))
            )
            changed |= self._pivot_item(probe, bound) != bound
            items.remove(probe)
        if changed:
            for key in filter(_NUMBERS_ONLY.fullmatch, items.keys()):
                del items.attrib[key]
            if items.find("{*}n") is not None:
                items.attrib.update({"containsMixedTypes": "1", "containsNumber": "1"})
            for group in items.getparent().findall("{*}fieldGroup/{*}rangePr"):
                group.getparent().remove(group)
            items.getroottree().getroot().set("refreshOnLoad", "1")

    def _reconcile(self, element: Element, name: str) -> None:
        """Updates the bounds, ids and offsets that the edits have made wrong."""
        if name in ("sharedItems", "groupItems"):
            self._reconcile_items(element)
        elif name in NUMBER_CACHES:
            remove_replaced_numbers(element)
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
