"""Edits the XML of a part. Text and attributes that no rule here knows are scanned too."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Sequence
from functools import partial
from html import escape, unescape

from ....schemas.paths import FieldPath
from ....schemas.spans import Edit, apply_edits
from ..base import Editor
from .markup import RELATIONSHIP_KEY, Element, local, sibling_tag
from .people import is_account, is_person, names_person, without_folders

Find = Callable[[str], Sequence[Edit]]

_GUID = r"\{[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}\}"
_AREA = r"\$?[A-Z]{0,3}\$?\d{0,7}"
# Ids, numbers, dates and schema URIs are never edited, since Office needs them intact.
_STRUCTURAL = re.compile(
    rf"""(?:tc=)?{_GUID} | -?\d+(?:\.\d+)?(?:[Ee][-+]?\d+)? | rId\d+ | true | false
      | \d{{4}}-\d\d-\d\d(?:T[\d:.]+Z?)? | \#?_x0000_[st]\d+
      | https?://schemas\.(?:openxmlformats\.org|microsoft\.com)/[\w/]+""",
    re.VERBOSE,
)
_AREAS = re.compile(rf"{_AREA}(?:[: ]{_AREA})*+")
_ENUMERATIONS = "t type state style patternType horizontal vertical operator pane".split()
_SHAPES = {
    **dict.fromkeys(("r", "ref", "sqref", "spans", "activeCell", "topLeftCell"), _AREAS),
    **dict.fromkeys(("rgb", "panose", "lastClr", "srgbClr"), re.compile(r"[0-9A-Fa-f]{6,20}")),
    **dict.fromkeys(("Anchor", "coordsize", "path"), re.compile(r"[\d\s,mlrxe]*")),
    **dict.fromkeys(_ENUMERATIONS, re.compile(r"[A-Za-z]{1,24}")),
    "AppVersion": re.compile(r"[\d.]{1,7}"),
    "rupBuild": re.compile(r"\d+"),
}
PASSWORD = re.compile(r"(?i)\w*(?:password|hashValue|saltValue|spinCount|algorithmName)")
_NAMESPACE = re.compile(rb'( xmlns(?::[\w.-]+)?=")([^"]*)')
PUBLIC = re.compile(
    r"\{?(?:http://(?:schemas\.(?:openxmlformats\.org|microsoft\.com)|purl\.(?:oclc\.)?org|www\.w3\.org)/"
    r"|urn:schemas-microsoft-com:|urn:(?:oasis|org:documentfoundation|openoffice):names:)"
)


class PartEditor(ABC):
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._text_path: FieldPath = ()
        self._area = "#comment"

    def finder(self, path: FieldPath) -> Find:
        """For a dropped field it replaces everything with nothing."""
        field = self._editor.field(path, {})
        if field.dropped:
            return lambda text: [Edit(0, len(text), "")] if text else []
        return partial(self._editor.edit, field)

    def value(self, text: str, path: FieldPath) -> str:
        return apply_edits(text, self.finder(path)(text))

    def _typed_value(self, element: Element, text: str, path: FieldPath, string_tag: str) -> str:
        """The element's tag is its value's type, which has to be a string to hold a token."""
        if (new := self.value(text, path)) != text:
            element.tag = sibling_tag(element, string_tag)
        return new

    def edit(self, element: Element, done: Container[Element] | None = None) -> None:
        """Edits the element and all inside it, except the text of the elements in `done`."""
        tag = local(element)
        self.attributes(element)
        if element.text and element.text.strip() and element not in (done or ()):
            element.text = self._content(element, tag, element.text)
        for child in list(element):
            self.edit(child, done)
            if child.tail and child.tail.strip():
                child.tail = self.value(child.tail, self._text_path)

    def attributes(self, element: Element) -> None:
        tag = local(element)
        for key, old in element.items():
            name, new = key.rpartition("}")[2], None
            if is_account(name):
                new = ""
            elif self._holds_person(tag, key, old):
                new = self.value(old, (self._area, "author"))
            elif name != "gfxdata":  # It is a second copy of a shape, as a ZIP file.
                new = self._attribute(element, tag, key, without_folders(name, old))
            if new is None:
                del element.attrib[key]
            elif new != old:
                element.set(key, new)

    def _holds_person(self, tag: str, key: str, text: str) -> bool:
        name = key.rpartition("}")[2]
        if tag == "table" or RELATIONSHIP_KEY.search(key) or not names_person(tag, name):
            return False
        return name in ("author", "userName") or not is_structural(name, text)

    def _property(self, element: Element, text: str) -> str:
        """The value of a custom property, which its name describes."""
        if local(element) in ("bool", "filetime"):
            return text
        path = ("#properties", label(element.getparent().get("name", "")))
        return self._typed_value(element, text, path, "lpwstr")

    def namespaces(self, data: bytes) -> bytes:
        return edited_namespaces(data, self._editor)

    @abstractmethod
    def link(self, target: str) -> str: ...

    @abstractmethod
    def _content(self, element: Element, tag: str, text: str) -> str: ...

    @abstractmethod
    def _attribute(self, element: Element, tag: str, key: str, text: str) -> str | None:
        """The new value, or None to remove the attribute."""


def edited_namespaces(data: bytes, editor: Editor) -> bytes:
    """Edits serialized XML, because lxml cannot change a namespace declaration."""

    def edited(match: re.Match[bytes]) -> bytes:
        uri = unescape(match[2].decode())
        edits = () if PUBLIC.match(uri) else editor.edit_namespace(uri)
        return match[1] + escape(apply_edits(uri, edits)).encode() if edits else match[0]

    return _NAMESPACE.sub(edited, data) if b" xmlns" in data else data


def label(name: str) -> str:
    """The last step of the path for an element or property of this name."""
    return "author" if is_person(name) else "company" if name == "Company" else name


def is_structural(name: str, text: str) -> bool:
    shape = _SHAPES.get(name)
    return bool(not text or (shape and shape.fullmatch(text)) or _STRUCTURAL.fullmatch(text))


def without_brackets(edits: Sequence[Edit]) -> list[Edit]:
    """Office refuses a file with brackets in a link or in the name of a bookmark."""
    return [edit._replace(text=edit.text.strip("[]")) for edit in edits]
