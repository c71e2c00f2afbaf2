"""Edits an XML document token by token."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, cast

from ....schemas.errors import UnreadableInput
from ....schemas.paths import FieldPath
from ....schemas.spans import Edit, apply_edits
from ..base import Editor, Field
from ..charset import decode, encode, readable
from ..common.layout import captioned
from ..limits import NESTING
from .entities import Entities
from .grid import Grid, is_cell
from .syntax import ATTRIBUTE, TOKEN, Surroundings

_DTD_PART = re.compile(
    rb"""<!--(?P<comment>.*?)--> | <\?(?P<instruction>.*?)\?>
       | (?P<external>(?:SYSTEM|PUBLIC)(?:\s+(?:"[^"]*"|'[^']*'))+)
       | (?:(?P<declares><!ENTITY\s+)(?P<entity>[^\s%]+)(?P<space>\s+))?
         (?P<quote>["'])(?P<literal>.*?)(?P=quote)
       | <![A-Z]+ | \#[A-Z]+ | (?P<name>[\w.:\x80-\xff-]+)""",
    re.DOTALL | re.VERBOSE,
)
_LITERAL = re.compile(rb"""(["'])(.*?)\1""", re.DOTALL)
_OWN_ENTITY = re.compile(rb"<!\[CDATA\[.*?\]\]>|&(?!#|(?:[lg]t|amp|quot|apos);)([^\s;&]+);", re.S)
_SCHEMA_ATTRIBUTE = re.compile(rb"xmlns(?::.*)?|.*:(?:noNamespaceS|s)chemaLocation")
_SIBLING_LENGTH = 256
_MAX_SIBLINGS = 256
# For how many blocks the output may wait for one element's siblings.
_HELD_BLOCKS = 8


@dataclass(slots=True)
class _Element:
    path: FieldPath
    field: Field
    start: int
    """Its place in the output."""
    attributes: dict[str, str]
    end: int | None = None
    texts: list[int] = dataclasses.field(default_factory=list)
    """Places in the output of texts that wait for the field to be resolved."""
    waiting: list["_Element"] = dataclasses.field(default_factory=list)
    children: dict[str, bytes] = dataclasses.field(default_factory=dict)
    """The latest short text of each child, as context for the others."""
    trailing: set[str] = dataclasses.field(default_factory=set)
    """The children that first came after an element that needs them."""
    context: dict[str, bytes] = dataclasses.field(default_factory=dict)
    """The siblings that go with this element, where their names repeat."""
    resolved: bool = True
    block: int = 0
    caption: str = ""

    def add_sibling(self, name: str, text: bytes) -> None:
        if name not in self.children:
            if len(self.children) >= _MAX_SIBLINGS:
                return
            if self.waiting and any(name in element.field.needs for element in self.waiting):
                self.trailing.add(name)
        self.children[name] = text
        for element in reversed(self.waiting) if name in self.trailing else ():
            if name in element.context:
                break
            element.context[name] = text


class _Leaf(NamedTuple):
    """The elements of one path that have no attributes, and only text inside."""

    name: str
    field: Field
    raw_tag: bytes
    tag: bytes
    places: dict[bytes, list[int]]
    """Where each of their texts stands in this block's output."""


class Walk:
    """An element's text and the tails of its children share its path."""

    def __init__(self, editor: Editor, around: Surroundings) -> None:
        self._editor = editor
        self._entities = Entities()
        self._grid = Grid()
        self._out: list[bytes] = []
        self._flushed = 0
        """How many places of the output lie before `_out`."""
        self._block = 0
        self._has_dtd = b"<!DOCTYPE" in around.prolog
        self._dropped_name = ""
        self._open = [_Element((), editor.field((), markup=True), 0, {})]
        self._skipped = 0
        """How many elements are open inside a dropped one, itself included."""
        self._name = lru_cache(maxsize=4096)(self._edited_name)
        self._leaves: dict[FieldPath, dict[bytes, _Leaf | None]] = defaultdict(dict)
        self._in_block: list[_Leaf] = []
        for tag in filter(None, map(TOKEN.match, around.opened)):
            path, attributes = (*self._open[-1].path, _local(tag["open"])), self._attributes(tag)
            self._open.append(
                _Element(path, editor.field(path, attributes, markup=True), 0, attributes)
            )

    def edited(self, tokens: Iterable[re.Match[bytes]]) -> bytes:
        """The output so far. Most of an export is leaves, which are edited field by field."""
        out, parent = self._out, None
        for token in tokens:
            name, value = token.group("leaf", "value")
            if name is None:
                self._feed(token)
                parent = None
                continue
            if parent is None:
                parent = self._open[-1]
                leaves = self._leaves[parent.path]
                quick = not (self._skipped or self._grid.in_table) and len(self._open) > 2
            if leaf := quick and (leaves[name] if name in leaves else self._leaf(parent, name)):
                if not leaf.places:
                    self._in_block.append(leaf)
                leaf.places[value].append(len(out))
                out.append(token[0])
                if len(value) < _SIBLING_LENGTH and value.strip():
                    parent.add_sibling(leaf.name, value)
            else:
                for part in filter(None, (b"<%b>" % name, value, b"</%b>" % name)):
                    self._feed(cast(re.Match[bytes], TOKEN.match(part)))
                parent = None
        for leaf in self._in_block:
            self._edit_leaves(leaf)
        self._in_block.clear()
        return self._flush()

    def finish(self) -> bytes:
        """Elements that are still open go on in the next piece."""
        for element in reversed(self._open):
            self._resolve_children(element, len(element.waiting))
        return self._flush()

    def _leaf(self, parent: _Element, name: bytes) -> _Leaf | None:
        """None if what becomes of it depends on more than its path."""
        path = (*parent.path, _local(name))
        field, leaf = self._editor.field(path, markup=True), None
        if not (field.needs or field.dropped or is_cell(path) or len(path) >= NESTING):
            leaf = _Leaf(path[-1].lower(), field, name, self._name(name), defaultdict(list))
        if len(leaves := self._leaves[parent.path]) < _MAX_SIBLINGS:
            leaves[name] = leaf
        return leaf

    def _edit_leaves(self, leaf: _Leaf) -> None:
        out, edited = self._out, {}
        raws = [raw for raw in leaf.places if raw.strip()]
        if plain := [raw for raw in raws if b"&" not in raw]:
            counts = [len(leaf.places[raw]) for raw in plain]
            texts = self._editor.edit_all(leaf.field, [*map(decode, plain)], counts)
            edited = {
                raw: encode(_escaped(new))
                for raw, new in zip(plain, texts, strict=True)
                if new is not None
            }
        for raw in (raw for raw in raws if b"&" in raw):
            edited[raw] = self._edited(raw, leaf.field, quoted=False, count=len(leaf.places[raw]))
        for raw in edited if leaf.tag == leaf.raw_tag else leaf.places:
            element = b"<%b>%b</%b>" % (leaf.tag, edited.get(raw, raw), leaf.tag)
            for at in leaf.places[raw]:
                # An element around it may have been dropped since.
                out[at] = out[at] and element
        leaf.places.clear()

    def _attributes(self, token: re.Match[bytes]) -> dict[str, str]:
        found = ATTRIBUTE.findall(raw) if b"=" in (raw := token["attributes"]) else ()
        return {
            _local(name).lower(): readable(self._entities.text(v)) for _, name, _, _, v in found
        }

    def _feed(self, token: re.Match[bytes]) -> None:
        kind = token.lastgroup
        if self._skipped:
            if kind == "text" and self._skipped == 1:
                self._remember_sibling(self._open[-1], self._dropped_name, token[0])
            self._skipped += (kind == "attributes" and token[0][-2:] != b"/>") - (kind == "close")
        elif kind == "text":
            self._text(token[0])
        elif kind == "attributes":
            self._start(token)
        elif kind == "close":
            name = token["close"].rstrip()
            self._out.append(b"</%b%b>" % (self._name(name), token["close"][len(name) :]))
            self._end()
        elif kind == "doctype":
            self._has_dtd = True
            self._out.append(b"<!DOCTYPE%b>" % _DTD_PART.sub(self._dtd_part, token["doctype"]))
        else:
            self._out.append(self._comment_or_instruction(token))

    def _flush(self) -> bytes:
        """The output up to the first element that may still wait for a sibling."""
        self._block += 1
        for depth, element in enumerate(self._open):
            if depth > 1 and element.resolved and element.field.dropped:
                self._skipped += len(self._open) - depth
                del self._open[depth:]
                break
            overdue = sum(self._block - child.block > _HELD_BLOCKS for child in element.waiting)
            self._resolve_children(element, overdue)
        end = min((e.waiting[0].start for e in self._open if e.waiting), default=self._place())
        ready = end - self._flushed
        data, self._out, self._flushed = b"".join(self._out[:ready]), self._out[ready:], end
        return data

    def _place(self) -> int:
        return self._flushed + len(self._out)

    def _start(self, token: re.Match[bytes]) -> None:
        parent = self._open[-1]
        if len(self._open) > NESTING:
            raise UnreadableInput(f"nested deeper than the limit of {NESTING} levels")
        if len(self._open) == 2:
            self._editor.count_records(1)
        path = (*parent.path, _local(token["open"]))
        raw, empty = token["attributes"], token[0][-2:] == b"/>"
        attributes = self._attributes(token)
        element = _Element(path, self._editor.field(path, markup=True), self._place(), attributes)
        if needs := element.field.needs:
            if needs <= attributes.keys() or not parent.path:
                element.field = self._editor.field(path, attributes, markup=True)
            else:
                element.resolved, element.block = False, self._block
                leading = (needs & parent.children.keys()) - parent.trailing
                element.context = {name: parent.children[name] for name in leading}
                parent.waiting.append(element)
        if element.resolved and element.field.dropped and parent.path:
            self._skipped, self._dropped_name = int(not empty), path[-1]
            return
        if attributes:
            raw = ATTRIBUTE.sub(lambda match: self._attribute(element, *match.groups()), raw)
            if len(attributes) > 1 and raw != token["attributes"]:
                names = [match[1] for match in ATTRIBUTE.findall(raw)]
                if len(set(names)) < len(names):
                    raise UnreadableInput(
                        "two attribute names get the same token, which XML forbids"
                    )
        self._out.append(b"<%b%b>" % (self._name(token["open"]), raw))
        self._open.append(element)
        self._grid.start(path, attributes)
        if empty:
            self._end()

    def _attribute(
        self, element: _Element, space: bytes, name: bytes, equals: bytes, quote: bytes, raw: bytes
    ) -> bytes:
        if _SCHEMA_ATTRIBUTE.fullmatch(name):
            raw = self._namespace(raw)
        else:
            path = (*element.path, "@" + _local(name))
            field = self._editor.field(path, element.attributes, markup=True)
            if field.dropped:
                return b""
            raw = self._edited(raw, field, quoted=True)
        return b"".join((space, self._name(name), equals, quote, raw, quote))

    def _text(self, raw: bytes) -> None:
        element = self._open[-1]
        if element.path and not raw.isspace():
            self._remember_sibling(self._open[-2], element.path[-1], raw)
            if self._grid.in_cell:
                element.caption = self._grid.caption(readable(self._entities.text(raw, cdata=True)))
            if element.resolved:
                field = element.field
                if element.caption and not field.dropped:
                    context = captioned(element.caption, element.attributes)
                    field = self._editor.field(element.path, context, markup=True)
                raw = self._edited(raw, field, quoted=False)
            else:
                element.texts.append(self._place())
        self._out.append(raw)

    def _remember_sibling(self, parent: _Element, name: str, raw: bytes) -> None:
        if len(raw) < _SIBLING_LENGTH and not raw.isspace():
            parent.add_sibling(name.lower(), raw)

    def _end(self) -> None:
        element = self._open.pop()
        self._grid.end(element.path)
        if element.waiting:
            self._resolve_children(element, len(element.waiting))
        element.end = self._place()

    def _resolve_children(self, parent: _Element, count: int) -> None:
        out, flushed = self._out, self._flushed
        for element in parent.waiting[:count]:
            siblings = parent.children | element.context
            needed = element.field.needs & siblings.keys()
            context = {name: readable(self._entities.text(siblings[name])) for name in needed}
            context = captioned(element.caption, context | element.attributes)
            element.field = self._editor.field(element.path, context, markup=True)
            element.resolved = True
            if element.field.dropped:
                end = element.end or self._place()
                out[element.start - flushed : end - flushed] = [b""] * (end - element.start)
            for at in element.texts:
                out[at - flushed] = self._edited(out[at - flushed], element.field, quoted=False)
        del parent.waiting[:count]

    def _edited(self, raw: bytes, field: Field, *, quoted: bool, count: int = 1) -> bytes:
        if field.dropped:
            return b""
        if not field.kept:
            text = self._entities.text(raw, cdata=not quoted)
            if edits := self._editor.edit(field, text, count):
                raw = self._entities.edited(raw, text, edits, quoted=quoted)
        return _OWN_ENTITY.sub(self._reference, raw) if self._has_dtd else raw

    def _reference(self, match: re.Match[bytes]) -> bytes:
        return b"&%b;" % self._name(match[1]) if match[1] else match[0]

    def _edited_name(self, name: bytes) -> bytes:
        """A prefix is edited on its own, so that it stays equal to its declaration."""
        return b":".join(
            _applied(part, self._editor.edit_name(decode(part), brackets=False))
            for part in name.split(b":")
        )

    def _namespace(self, uri: bytes) -> bytes:
        return _applied(uri, self._editor.edit_namespace(decode(uri)))

    def _comment_or_instruction(self, token: re.Match[bytes]) -> bytes:
        if token["comment"] is not None:
            return b"<!--%b-->" % self._unescaped(token["comment"], "#comment")
        target, *rest = re.split(rb"(?=\s)", token["instruction"], maxsplit=1)
        if target == b"xml":
            return token[0]
        return b"<?%b%b?>" % (self._name(target), self._unescaped(b"".join(rest), "#instruction"))

    def _unescaped(self, raw: bytes, step: str) -> bytes:
        field = self._editor.field((*self._open[-1].path, step), markup=True)
        if field.kept or field.dropped:
            return raw if field.kept else b""
        return _applied(raw, self._editor.edit(field, decode(raw)))

    def _dtd_part(self, part: re.Match[bytes]) -> bytes:
        if part["name"]:
            return self._name(part[0])
        if part["external"]:
            return _LITERAL.sub(lambda uri: uri[1] + self._namespace(uri[2]) + uri[1], part[0])
        if part["literal"] is None:
            return self._comment_or_instruction(part) if part.lastgroup else part[0]
        field = self._editor.field(("#dtd",), markup=True)
        literal = part["quote"] + self._edited(part["literal"], field, quoted=True) + part["quote"]
        if not part["entity"]:
            return literal
        self._entities.declare(part["entity"], part["literal"])
        return part["declares"] + self._name(part["entity"]) + part["space"] + literal


def _escaped(text: str) -> str:
    """For text that had no escape before it was edited."""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace("]]>", "]]&gt;")


def _applied(data: bytes, edits: Sequence[Edit]) -> bytes:
    return encode(apply_edits(decode(data), edits)) if edits else data


@lru_cache(maxsize=4096)
def _local(name: bytes) -> str:
    return readable(decode(name.rpartition(b":")[2]))
