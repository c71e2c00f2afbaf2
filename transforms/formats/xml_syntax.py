"""The lexical side of XML: its tokens, its escapes, and whether it is well-formed."""

import re
from collections.abc import Iterator, Sequence
from xml.sax.saxutils import escape

from lxml import etree

from ...schemas.errors import UnreadableInput
from ...schemas.spans import Edit, apply_edits
from ..offsets import Decoded
from .base import Stream
from .blocks import BLOCK_BYTES
from .charset import HIGH_BYTES_AS_X, decode, encode
from .limits import MIB, check_record

_QUOTED = rb""""[^"]*+"|'[^']*+'"""
_TOKEN = re.compile(
    rb"""(?P<text>(?:[^<]++|<!\[CDATA\[.*?\]\]>)++)(?=<[^!]|<![-D]|\Z)
       | </(?P<close>[^>]*+)>
       | <(?P<open>[^\s/>!?][^\s/>]*+)(?P<attributes>(?:[^>"']++|%b)*+)>
       | <!--(?P<comment>.*?)-->
       | <\?(?P<instruction>.*?)\?>
       | <!DOCTYPE(?P<doctype>(?:[^>\["']++|%b)*+
            (?:\[(?:<!--.*?-->|<\?.*?\?>|%b|<(?!!--|\?)|[^\]"'<]++)*+\]\s*+)?+)>"""
    % (_QUOTED, _QUOTED, _QUOTED),
    re.DOTALL | re.VERBOSE,
)
ATTRIBUTE = re.compile(rb"""(?<!\s)(\s+)([^\s=]+)(\s*=\s*)(["'])(.*?)\4""", re.DOTALL)

_REFERENCE = r"&(?P<entity>[^\s;&]+);"
_ESCAPE = re.compile(_REFERENCE)
_ESCAPE_OR_CDATA = re.compile(rf"{_REFERENCE}|<!\[CDATA\[(?P<cdata>.*?)\]\]>", re.DOTALL)
_PREDEFINED = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "apos": "'"}
_QUOTES = {'"': "&quot;", "'": "&apos;"}
_EXPANSION_LIMIT = 16 * MIB


class _Discard:
    """A parser target that builds nothing."""

    def close(self) -> None:
        return None


def tokens(stream: Stream) -> Iterator[re.Match[bytes] | None]:
    """The tokens of a well-formed document, with None after each block that was read."""
    parser = etree.XMLParser(  # type: ignore[call-overload]
        target=_Discard(),
        encoding="utf-8",
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        huge_tree=True,
    )
    held, line, first = b"", 1, True
    while True:
        block = stream.read(max(BLOCK_BYTES // 4, len(held)))
        # Exports often have white space or a byte order mark before the declaration.
        _check(parser, block.lstrip(b"\xef\xbb\xbf \t\r\n") or b" " if first and block else block)
        held, done, first = held + block, 0, False
        while token := _TOKEN.match(held, done):
            if block and token.lastgroup == "text" and token.end() == len(held):
                break
            done = token.end()
            yield token
        line += held.count(b"\n", 0, done)
        held = held[done:]
        if not block:
            if held:
                raise UnreadableInput("not well-formed XML", f"line {line}")
            return
        check_record(len(held), line)
        yield None


def _check(parser: etree.XMLParser, block: bytes) -> None:
    try:
        if block:
            parser.feed(block if block.isascii() else block.translate(HIGH_BYTES_AS_X))
        else:
            parser.close()
    except etree.XMLSyntaxError as error:
        # The parser's message quotes names from the file. Its error code does not.
        last = error.error_log.last_error
        kind = last.type_name.removeprefix("ERR_").replace("_", " ").lower() if last else "empty"
        cause = kind if block else "the file is cut short"
        raise UnreadableInput(f"not well-formed XML ({cause})", f"line {error.lineno}") from None


class Entities:
    """Reads and edits escaped text, given the entities that the internal DTD declares."""

    def __init__(self) -> None:
        self._values = dict(_PREDEFINED)

    def declare(self, name: bytes, literal: bytes) -> None:
        self._values.setdefault(decode(name), self.text(literal, cdata=False))

    def text(self, raw: bytes, *, cdata: bool = True) -> str:
        text = decode(raw)
        if "&" not in text and "<" not in text:
            return text
        if len(self._values) > len(_PREDEFINED):
            added = sum(len(self._values.get(name, "")) for name in _ESCAPE.findall(text))
            if added > _EXPANSION_LIMIT:
                raise UnreadableInput(
                    f"XML entities expand past the limit of {_EXPANSION_LIMIT // MIB} MiB"
                )
        return (_ESCAPE_OR_CDATA if cdata else _ESCAPE).sub(self._meaning, text)

    def _meaning(self, match: re.Match[str]) -> str:
        name = match["entity"]
        if name is None:
            return match["cdata"]
        if name[0] == "#":
            return chr(int(name[2:], 16) if name[1] == "x" else int(name[1:]))
        return self._values.get(name, match[0])

    def edited(self, raw: bytes, text: str, edits: Sequence[Edit], *, quoted: bool) -> bytes:
        """`raw` with the edits of its `text` put in, as character data or a quoted value."""
        source = decode(raw)
        quotes = _QUOTES if quoted else {}
        section = None if quoted else re.fullmatch(r"(\s*)<!\[CDATA\[.*\]\]>(\s*)", source, re.S)
        if section and source.count("]]>") == 1:
            before, after = section.groups()
            inner = apply_edits(text, edits).removeprefix(before).removesuffix(after)
            inner = inner.replace("]]>", "]]]]><![CDATA[>")
            return encode(f"{before}<![CDATA[{inner}]]>{after}")
        declared = (self._values.keys() - _PREDEFINED.keys()) & set(_ESCAPE.findall(source))
        if declared or "<![CDATA[" in source:
            # An edit may cover a part of an entity or section, so all is written as plain text.
            return encode(escape(apply_edits(text, edits), quotes))
        spliced = Decoded(source, _ESCAPE, self._meaning).splice(edits, lambda t: escape(t, quotes))
        return encode(spliced if quoted else spliced.replace("]]>", "]]&gt;"))
