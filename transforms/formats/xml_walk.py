"""Edits an XML document token by token."""

import dataclasses
import re
from dataclasses import dataclass
from functools import lru_cache

from ...schemas.errors import UnreadableInput
from ...schemas.paths import FieldPath
from .base import Editor, Field
from .charset import decode, edited, readable
from .limits import NESTING
from .xml_syntax import ATTRIBUTE, Entities

_DTD_PART = re.compile(
    rb"""<!--(?P<comment>.*?)--> | <\?(?P<instruction>.*?)\?>
       | (?:(?P<external>SYSTEM|PUBLIC\s+(?:"[^"]*"|'[^']*'))\s+ | <!ENTITY\s+(?P<entity>[^\s%]+)\s+)?
         (?P<quote>["'])(?P<literal>.*?)(?P=quote)
       | (?P<name>[\w.:-]+)""",
    re.DOTALL | re.VERBOSE,
)
_SCHEMA_ATTRIBUTE = re.compile(rb"xmlns(?::.*)?|.*:(?:noNamespaceS|s)chemaLocation")
_SIBLING_LENGTH = 256


@dataclass(slots=True)
class _Element:
    path: FieldPath
    field: Field
    start: int
    """Its place in the output."""
    attributes: dict[str, str]
    end: int | None = None
    texts: list[int] = dataclasses.field(default_factory=list)
    """Places in the output of texts that wait for the field to be settled."""
    waiting: list["_Element"] = dataclasses.field(default_factory=list)
    children: dict[str, str] = dataclasses.field(default_factory=dict)
    """The first short text of each child, as context for the others."""
    settled: bool = True


class Walk:
    """An element's text and the tails of its children share its path."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._entities = Entities()
        self._out: list[bytes] = []
        self._open = [_Element((), editor.field((), markup=True), 0, {})]
        self._skipped = 0
        """How many elements are open inside a dropped one, itself included."""
        self._name = lru_cache(maxsize=4096)(self._edited_name)

    def feed(self, token: re.Match[bytes]) -> None:
        kind = token.lastgroup
        if self._skipped:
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
            self._out.append(b"<!DOCTYPE%b>" % _DTD_PART.sub(self._dtd_part, token["doctype"]))
        else:
            self._out.append(self._aside(token))

    def flush(self, *, force: bool) -> bytes:
        """The output so far. Unless forced, it is held while an element waits for a sibling."""
        if not force and any(element.waiting for element in self._open):
            return b""
        for depth, element in enumerate(self._open):
            self._settle_children(element)
            if element.field.dropped and depth:
                self._skipped = len(self._open) - depth
                del self._open[depth:]
                break
        data, self._out = b"".join(self._out), []
        return data

    def _start(self, token: re.Match[bytes]) -> None:
        parent = self._open[-1]
        if len(self._open) > NESTING:
            raise UnreadableInput(f"nested deeper than the limit of {NESTING} levels")
        if len(self._open) == 2:
            self._editor.count_records(1)
        path = (*parent.path, _local(token["open"]))
        raw, empty = token["attributes"], token[0][-2:] == b"/>"
        attributes = {
            _local(name).lower(): readable(self._entities.text(value))
            for _, name, _, _, value in (ATTRIBUTE.findall(raw) if b"=" in raw else ())
        }
        element = _Element(path, self._editor.field(path, markup=True), len(self._out), attributes)
        if needs := element.field.needs:
            if needs & attributes.keys() or not parent.path:
                element.field = self._editor.field(path, attributes, markup=True)
            else:
                element.settled = False
                parent.waiting.append(element)
        if element.settled and element.field.dropped and parent.path:
            self._skipped = not empty
            return
        if attributes:
            raw = ATTRIBUTE.sub(lambda match: self._attribute(element, *match.groups()), raw)
        self._out.append(b"<%b%b>" % (self._name(token["open"]), raw))
        self._open.append(element)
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
            if len(raw) < _SIBLING_LENGTH and len(siblings := self._open[-2].children) < 256:
                siblings.setdefault(element.path[-1].lower(), self._entities.text(raw))
            if element.settled:
                raw = self._edited(raw, element.field, quoted=False)
            else:
                element.texts.append(len(self._out))
        self._out.append(raw)

    def _end(self) -> None:
        element = self._open.pop()
        self._settle_children(element)
        element.end = len(self._out)

    def _settle_children(self, parent: _Element) -> None:
        for element in parent.waiting:
            context = {name: readable(text) for name, text in parent.children.items()}
            element.field = self._editor.field(element.path, context, markup=True)
            element.settled = True
            if element.field.dropped:
                end = element.end or len(self._out)
                self._out[element.start : end] = [b""] * (end - element.start)
            for at in element.texts:
                self._out[at] = self._edited(self._out[at], element.field, quoted=False)
        parent.waiting.clear()

    def _edited(self, raw: bytes, field: Field, *, quoted: bool) -> bytes:
        if field.kept or field.dropped:
            return raw if field.kept else b""
        text = self._entities.text(raw, cdata=not quoted)
        edits = self._editor.edit(field, text)
        return self._entities.edited(raw, text, edits, quoted=quoted) if edits else raw

    def _edited_name(self, name: bytes) -> bytes:
        return edited(name, self._editor.edit_name(decode(name), brackets=False))

    def _namespace(self, uri: bytes) -> bytes:
        return edited(uri, self._editor.edit_namespace(decode(uri)))

    def _aside(self, token: re.Match[bytes]) -> bytes:
        """A comment or processing instruction."""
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
        return edited(raw, self._editor.edit(field, decode(raw)))

    def _dtd_part(self, part: re.Match[bytes]) -> bytes:
        if part["name"]:
            return self._name(part[0])
        if part["literal"] is None:
            return self._aside(part)
        if part["external"]:
            literal = self._namespace(part["literal"])
        else:
            field = self._editor.field(("#dtd",), markup=True)
            literal = self._edited(part["literal"], field, quoted=True)
            if part["entity"]:
                self._entities.declare(part["entity"], part["literal"])
        return part[0][: part.start("literal") - part.start()] + literal + part["quote"]


@lru_cache(maxsize=4096)
def _local(name: bytes) -> str:
    return readable(decode(name.rpartition(b":")[2]))
