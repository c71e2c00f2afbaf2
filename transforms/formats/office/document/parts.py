"""Edits the XML of a document or presentation."""

import re
from functools import partial
from urllib.parse import quote

from .....schemas.spans import Edit, apply_edits
from ...base import Editor
from ..charts import NUMBER_CACHES, remove_replaced_numbers
from ..markup import RELATIONSHIP_KEY, Element, attribute, local
from ..parts import PASSWORD, PUBLIC, PartEditor, is_structural, label, without_brackets
from ..workbook.copies import Copies
from .runs import edit_story

_PROSE = frozenset("descr title alt tooltip string displayText text description".split())
# The `val` of these is a name, so it is scanned even if it looks like a word of the schema.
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
}


class DocumentPartEditor(PartEditor):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._find = partial(editor.edit, editor.field(()))

    def _find_bare(self, text: str) -> list[Edit]:
        return without_brackets(self._find(text))

    def _name(self, text: str) -> str:
        return apply_edits(text, self._editor.edit_name(text, brackets=False))

    def link(self, target: str) -> str:
        edits = (e._replace(text=quote(e.text, "/:@%+=&?")) for e in self._find_bare(target))
        return apply_edits(target, edits) or "#"

    def edit_part(self, root: Element, place: str, copies: Copies | None = None) -> None:
        """`copies` is for a chart that has its workbook with it."""
        for element in list(root.iter(*(f"{{*}}{name}" for name in _OPAQUE))):
            element.getparent().remove(element)
            self._editor.note(place, _OPAQUE[local(element)])
        points = self._edit_points(root, place, copies)
        self.edit(root, points | edit_story(root, self._find, self._find_bare))
        for cache in root.iter(*(f"{{*}}{name}" for name in NUMBER_CACHES)):
            remove_replaced_numbers(cache)

    def _edit_points(self, chart: Element, place: str, copies: Copies | None) -> set[Element]:
        """Returns the elements whose text it has edited."""
        done = set()
        for formula in chart.iter("{*}f") if copies else ():
            assert copies
            source = copies.references(formula.text or "")
            for value in formula.getparent().iter("{*}v", "{*}pt"):
                if (old := value.text or "").strip():
                    scanned = self._content(value, "v", old)
                    value.text = copies.follow(source, old, scanned, place, exact=True)
                    done.add(value)
        return done

    def _content(self, element: Element, tag: str, text: str) -> str:
        parent = element.getparent()
        if parent is not None and local(parent) == "property":
            return self._property(element, text)
        if label(tag) != tag or tag in ("title", "author"):
            return self.value(text, ("#properties", label(tag)))
        if is_structural(tag, text):
            return text
        if tag in ("f", "formatCode", "Application", "align"):
            return text if _SCHEMA_WORD.fullmatch(text) else self._name(text)
        return self.value(text, ())

    def _attribute(self, element: Element, tag: str, key: str, text: str) -> str | None:
        name = key.rpartition("}")[2]
        secret = tag.endswith("Protection") and (
            PASSWORD.fullmatch(name) or name.startswith(("hash", "salt", "crypt"))
        )
        # `equationxml` is a second copy of an equation.
        if name == "equationxml" or secret:
            return None
        if name == "val" and tag in ("docVar", "tag", "attr") and attribute(element, "name"):
            return self.value(text, ("#properties", label(attribute(element, "name"))))
        if name in _PROSE or (name == "val" and tag in ("default", "tblDescription")):
            return self.value(text, ())
        is_geometry = name in _GEOMETRY or tag == "panose1"
        if RELATIONSHIP_KEY.search(key) or is_geometry or PUBLIC.match(text):
            return text
        if name == "instr":
            return apply_edits(text, self._find_bare(text))
        if name in _FREE or (name == "val" and _NAMED.fullmatch(tag)):
            return self._name(text)
        if _SCHEMA_WORD.fullmatch(text) or is_structural(name, text):
            return text
        return self._name(text)
