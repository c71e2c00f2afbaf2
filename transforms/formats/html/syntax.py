"""Cuts HTML into tokens with their places, which no parser at hand reports.

As in a browser nothing is an error, and every character falls in some token.
"""

import html
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ....schemas.offsets import Decoded

_MARKUP = re.compile(
    r"""<!--(?P<comment>.*?)(?:(?<=<!--)-?>|--!?>|\Z)
      | <!\[CDATA\[(?P<cdata>[^<]*?)\]\]>
      | <(?P<closes>/?)(?P<tag>(?P<name>[A-Za-z][^\s/>]*+)
            (?:[^>=]++|=\s*+"[^"]*+"?|=\s*+'[^']*+'?|=)*+)>?
      | <[!?/](?P<declaration>[^>]*+)>?""",
    re.DOTALL | re.VERBOSE,
)
_CODE_ENDS = {name: re.compile(rf"(?i)</{name}[\s/>]|\Z") for name in ("script", "style")}
_VALUE = re.compile(r"""=\s*+(?:"([^"]*+)"?|'([^']*+)'?|(\S*+))""")
# Soft hyphens and zero-width characters do not show, so they do not part a value.
_INVISIBLE = {0xA0: " "} | dict.fromkeys((0xAD, 0x200B, 0x2060), "")
_ENTITY = re.compile(
    r"&(?:#\d{1,20};?|#[xX][0-9a-fA-F]{1,20};?|[A-Za-z]\w{1,31};|nbsp|amp|lt|gt|quot)"
    r"|[\xa0\xad\u200b\u2060]"
)


class Token(NamedTuple):
    kind: Literal["text", "open", "close", "comment", "declaration", "code"]
    start: int
    end: int
    """It spans what lies inside the delimiters."""
    name: str = ""


class Attribute(NamedTuple):
    name: str
    lead: tuple[int, int]
    """All that stands between the value before and this one."""
    value: tuple[int, int]
    quoted: bool


def tokens(page: str) -> Iterator[Token]:
    at = 0
    while markup := _MARKUP.search(page, at):
        if at < markup.start():
            yield Token("text", at, markup.start())
        at = markup.end()
        if markup["tag"]:
            name = markup["name"].lower()
            yield Token("close" if markup["closes"] else "open", *markup.span("tag"), name)
            if name in _CODE_ENDS and not markup["closes"] and not markup["tag"].endswith("/"):
                end = _CODE_ENDS[name].search(page, at)
                assert end
                yield Token("code", at, end.start(), name)
                at = end.start()
        elif markup["declaration"] is not None:
            yield Token("declaration", *markup.span("declaration"))
        else:
            yield Token("comment", *markup.span("comment" if markup["cdata"] is None else "cdata"))
    if at < len(page):
        yield Token("text", at, len(page))


def attributes(page: str, tag: Token) -> Iterator[Attribute]:
    """The last has no name and no value, only what is left of the tag."""
    at = tag.start
    for value in _VALUE.finditer(page, tag.start, tag.end):
        name = (page[at : value.start()].rsplit(maxsplit=1) or [""])[-1].lower()
        group = value.lastindex or 0
        yield Attribute(name, (at, value.start()), value.span(group), group < 3)
        at = value.end()
    yield Attribute("", (at, tag.end), (tag.end, tag.end), False)


def unescaped(raw: str) -> Decoded:
    return Decoded(
        raw, _ENTITY.finditer(raw), lambda entity: html.unescape(entity[0]).translate(_INVISIBLE)
    )
