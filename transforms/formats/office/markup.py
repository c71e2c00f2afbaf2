"""Reads the XML of a part, whole or one element at a time, and writes it back."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from ....schemas.errors import UnreadableInput
from .. import limits

Element = Any

NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")

DECLARATION = b'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
RELATIONSHIP_KEY = re.compile("relationships}|relid")

# A parsed tag or attribute takes a few hundred bytes, however short its text.
_MOST_NODES = 2_000_000
_SAFE_OPTIONS: dict[str, Any] = {
    "resolve_entities": False,
    "load_dtd": False,
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
}


def local(element: Element) -> str:
    """Namespaces differ between strict and transitional files, and local names do not."""
    name: str = element.tag.rpartition("}")[2]
    return name


def sibling_tag(element: Element, name: str) -> str:
    """A tag in the element's namespace."""
    return f"{element.tag[: element.tag.rfind('}') + 1]}{name}"


def attribute(element: Element, name: str, default: str = "") -> str:
    """Looks it up by local name, whatever its namespace."""
    return next((v for k, v in element.items() if k.rpartition("}")[2] == name), default)


def parse(data: bytes) -> Element:
    return etree.fromstring(data, etree.XMLParser(**_SAFE_OPTIONS))


def serialized(element: Element) -> bytes:
    return etree.tostring(element, encoding="utf-8", with_tail=False)


def start_and_end_tags(element: Element) -> tuple[bytes, bytes]:
    shell = etree.Element(element.tag, dict(element.attrib), element.nsmap)
    shell.text = ""
    data = serialized(shell)
    return data[: data.index(b">") + 1], data[data.index(b">") + 1 :]


class Reader:
    """Parses no further than it has to, and forgets the children that it has handed out."""

    def __init__(self, chunks: Iterator[bytes], place: str) -> None:
        self._chunks = chunks
        self._place = place
        self._parser: Any = etree.XMLPullParser(("start",), **_SAFE_OPTIONS)
        self._ended = False
        self._bytes = self._nodes = 0
        self.root: Element = None
        while self.root is None:
            self._feed()

    def _feed(self) -> None:
        chunk = next(self._chunks, b"")
        self._bytes += len(chunk)
        self._nodes += chunk.count(b"<") + chunk.count(b"=")
        if self._bytes > limits.RECORD_BYTES or self._nodes > _MOST_NODES:
            raise UnreadableInput(
                f"an element is over the limit of {limits.RECORD_BYTES // limits.MIB} MiB "
                f"or {_MOST_NODES:,} tags and attributes",
                self._place,
            )
        if self.root is None and b"<!DOCTYPE" in chunk.replace(b"\x00", b"")[:512]:
            raise self._has_dtd()
        try:
            self._parser.feed(chunk) if chunk else self._parser.close()
        except etree.XMLSyntaxError as error:
            place = f"{self._place}, line {error.lineno}"
            raise UnreadableInput("not well-formed XML, or nested too deep", place) from None
        self._ended = not chunk
        events = list(self._parser.read_events())
        if self.root is None and events:
            self.root = events[0][1]
            if self.root.getroottree().docinfo.doctype:
                raise self._has_dtd()

    def _has_dtd(self) -> UnreadableInput:
        return UnreadableInput("has a DTD, which Office files never do", self._place)

    def _is_complete(self, element: Element) -> bool:
        while element is not None and element.getnext() is None:
            element = element.getparent()
        return element is not None or self._ended

    def whole(self, element: Element) -> Element:
        while not self._is_complete(element):
            self._feed()
        return element

    def children(self, parent: Element) -> Iterator[Element]:
        """Yields each child at its start tag, so pass it to `whole` or `children` to read it."""
        while True:
            while (child := next(iter(parent), None)) is None:
                if self._is_complete(parent):
                    return
                self._feed()
            yield child
            if child.getparent() is parent:
                parent.remove(self.whole(child))
            self._bytes = self._nodes = 0
