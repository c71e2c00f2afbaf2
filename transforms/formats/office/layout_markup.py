"""Edits the XML of a document or presentation. What it does not know is scanned all the same."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from ....schemas.paths import FieldPath
from ....schemas.spans import Edit, apply_edits
from ..base import Editor
from .markup import Element, attribute, local, sibling_tag
from .parts import LABELS, PASSWORD, PUBLIC, is_structural
from .passage import edit_passage

_PROSE = frozenset("descr title alt tooltip string displayText text description".split())
# Elements whose `val` is a name, which may well look like one of the schema's own words.
_NAMED = re.compile(
    r"name|alias(?:es)?|tag|default|listEntry|basedOn|link|next|docPart|\w*Style(?:Link)?"
    r"|styleLink|tbl(?:Caption|Description)|\w+Text"
)
_FREE = frozenset("name value anchor styleId instr".split())
_SCHEMA_WORD = re.compile(r"[a-z][A-Za-z0-9]{0,30}|[0-9A-Fa-f]{2,8}|[a-z]{2,3}(?:-[A-Za-z]{2,4})+")
_GEOMETRY = frozenset(
    """path eqn fmla adj coordsize coordorigin wrapcoords connectlocs connectangles textboxrect
    points from to style panose Ignorable Requires""".split()
)
_OPAQUE = {
    "binData": "binary data was removed",
    "fldData": "a field's binary data was removed",
    "modifyVerifier": "the hash of a protection password was removed",
    "presenceInfo": "",
}
# Further copies of a shape, and what says who an author is without a shape that a rule knows.
_BLOBS = frozenset(("gfxdata", "equationxml"))
_ACCOUNTS = frozenset(("initials", "userId"))
_LINK = re.compile("relationships}|relid")


class MarkupEditor:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._text = editor.field(())

    def _find(self, text: str) -> Sequence[Edit]:
        return self._editor.edit(self._text, text)

    def _find_bare(self, text: str) -> list[Edit]:
        """Brackets are illegal in links and in the names of bookmarks."""
        return [edit._replace(text=edit.text.strip("[]")) for edit in self._find(text)]

    def _value(self, text: str, path: FieldPath) -> str:
        field = self._editor.field(path, {})
        return "" if field.dropped else apply_edits(text, self._editor.edit(field, text))

    def _name(self, text: str) -> str:
        return apply_edits(text, self._editor.edit_name(text, brackets=False))

    def link(self, target: str) -> str:
        edits = (e._replace(text=quote(e.text, "/:@%+=&?")) for e in self._find_bare(target))
        return apply_edits(target, edits) or "#"

    def edit(self, root: Element, place: str) -> None:
        for element in list(root.iter(*(f"{{*}}{name}" for name in _OPAQUE))):
            element.getparent().remove(element)
            if what := _OPAQUE[local(element)]:
                self._editor.note(place, what)
        done = edit_passage(root, self._find, self._find_bare)
        for element in root.iter():
            tag = local(element)
            for key, old in element.items():
                if (new := self._attribute(element, tag, key, old)) is None:
                    del element.attrib[key]
                elif new != old:
                    element.set(key, new)
            if element not in done and element.text and element.text.strip():
                element.text = self._content(element, tag, element.text)
            if element.tail and element.tail.strip():
                element.tail = self._value(element.tail, ())

    def _content(self, element: Element, tag: str, text: str) -> str:
        parent = element.getparent()
        if parent is not None and local(parent) == "property":
            if tag in ("bool", "filetime"):
                return text
            new = self._value(text, ("#properties", parent.get("name", "")))
            element.tag = element.tag if new == text else sibling_tag(element, "lpwstr")
            return new
        if tag in LABELS:
            return self._value(text, ("#properties", LABELS[tag]))
        if tag == "title":
            return self._value(text, ("#properties", tag))
        if is_structural(tag, text):
            return text
        if tag in ("f", "formatCode", "Application", "align"):
            return text if _SCHEMA_WORD.fullmatch(text) else self._name(text)
        return self._value(text, ())

    def _attribute(self, element: Element, tag: str, key: str, text: str) -> str | None:
        name = key.rpartition("}")[2]
        secret = tag.endswith("Protection") and (
            PASSWORD.fullmatch(name) or name.startswith(("hash", "salt", "crypt"))
        )
        if name in _BLOBS or secret:
            return None
        if name in _ACCOUNTS:
            return ""
        if name == "author" or (name == "name" and tag in ("cmAuthor", "author")):
            return self._value(text, ("#comment", "author"))
        if name == "val" and tag in ("docVar", "tag", "attr") and attribute(element, "name"):
            return self._value(text, ("#properties", attribute(element, "name")))
        if name in _PROSE or (name == "val" and tag in ("default", "tblDescription")):
            return self._value(text, ())
        if _LINK.search(key) or name in _GEOMETRY or tag == "panose1" or PUBLIC.match(text):
            return text
        if name == "instr":
            return apply_edits(text, self._find_bare(text))
        if name in _FREE or (name == "val" and _NAMED.fullmatch(tag)):
            return self._name(text)
        if _SCHEMA_WORD.fullmatch(text) or is_structural(name, text):
            return text
        return self._name(text)


def unlink(root: Element, lost: set[str]) -> None:
    """Removes what refers to relationships that are gone, and leaves the pictures in place."""
    for element in list(root.iter()) if lost else ():
        if not any(value in lost and _LINK.search(key) for key, value in element.items()):
            continue
        name = local(element)
        if name == "oleObj":
            _leave_preview(element)
            continue
        if name in ("videoFile", "audioFile", "media"):
            # PowerPoint refuses an animation whose recording is missing.
            for timing in root.findall("{*}timing"):
                root.remove(timing)
        gone = next(element.iterancestors("{*}ext", "{*}embeddedFont"), element)
        if (parent := gone.getparent()) is not None:
            parent.remove(gone)


def _leave_preview(embedding: Element) -> None:
    frame = next(embedding.iterancestors("{*}graphicFrame"), embedding)
    if (parent := frame.getparent()) is None:
        return
    if (preview := frame.find(".//{*}pic")) is None:
        parent.remove(frame)
    else:
        parent.replace(frame, preview)
