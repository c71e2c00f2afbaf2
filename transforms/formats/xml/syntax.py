"""The lexical side of XML: its tokens, and whether it is well-formed."""

import codecs
import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from ....schemas.errors import UnreadableInput
from ..base import Piece, Stream
from ..charset import readable
from ..limits import MIB, check_record

_QUOTED = rb""""[^"]*+"|'[^']*+'"""
TOKEN = re.compile(
    rb"""<(?P<leaf>[^\s/>!?][^\s/>]*+)>(?P<value>[^<]*+)</(?P=leaf)>
       | (?P<text>(?:[^<]++|<!\[CDATA\[.*?\]\]>)++)(?=<[^!]|<![-D]|\Z)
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

_BLOCK_BYTES = MIB // 2
_EXPANSION = re.compile(r"Maximum entity (?:amplification|nesting)")
_CAUSES = {
    code: name.removeprefix("ERR_").replace("_", " ").lower()
    for name, code in vars(etree.ErrorTypes).items()
    if name.isupper() and isinstance(code, int)
}


class Surroundings(NamedTuple):
    """What a piece of a document lacks to be one."""

    prolog: bytes = b""
    opened: tuple[bytes, ...] = ()
    """The start tags of the elements that are open where it starts."""
    left_open: tuple[bytes, ...] = ()


class _Discard:
    """A parser target that builds nothing."""

    def close(self) -> None:
        return None


class _Checker:
    """Takes a document block by block, and raises as soon as it is not well-formed."""

    def __init__(self, skipped_lines: int = 0) -> None:
        self._parser = etree.XMLParser(  # type: ignore[call-overload]
            target=_Discard(),
            encoding="utf-8",
            resolve_entities=False,
            load_dtd=False,
            no_network=True,
            huge_tree=True,
        )
        self._decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        self._started = False
        self._skipped_lines = skipped_lines

    def feed(self, block: bytes) -> None:
        """An empty block ends the document."""
        text = readable(self._decoder.decode(block, final=not block))
        if not self._started:
            # Exports often have white space or a byte order mark before the declaration.
            rest = text.lstrip("\ufeff \t\r\n")
            self._skipped_lines += text.count("\n") - rest.count("\n")
            text, self._started = rest, bool(rest)
        try:
            if text:
                self._parser.feed(text.encode())
            if not block:
                self._parser.close()
        except etree.XMLSyntaxError as error:
            # The parser's message quotes names from the file. Its error code does not.
            cause = _CAUSES.get(error.code, "syntax") if block else "the file is cut short"
            place = f"line {(error.lineno or 1) + self._skipped_lines}"
            if error.code == etree.ErrorTypes.ERR_ENTITY_LOOP or _EXPANSION.match(error.msg):
                raise UnreadableInput(
                    "its XML entities expand past the limit. If you trust it, expand them first "
                    "with `xmllint --noent --huge`",
                    place,
                ) from None
            raise UnreadableInput(f"not well-formed XML ({cause})", place) from None


def starts_xml(head: bytes, *, whole: bool) -> bool:
    """Whether undeclared content parses as XML, since chat logs and syslog start with `<` too."""
    if not head.startswith(b"<") or not (b"</" in head or b"/>" in head):
        return False
    checker = _Checker()
    try:
        checker.feed(head)
        if whole:
            checker.feed(b"")
    except UnreadableInput:
        return False
    return True


def tokens(stream: Stream, piece: Piece) -> Iterator[list[re.Match[bytes]]]:
    """The tokens of a well-formed piece, block by block."""
    around: Surroundings = piece.state or Surroundings()
    lead = around.prolog + b"".join(around.opened)
    checker = _Checker(piece.line - 1 - lead.count(b"\n"))
    if lead:
        checker.feed(lead)
    held, line = b"", piece.line
    left = math.inf if piece.end is None else piece.end - piece.start
    while True:
        block = stream.read(int(min(max(_BLOCK_BYTES, len(held)), left)))
        left -= len(block)
        for tag in () if block else reversed(around.left_open):
            checker.feed(b"</%b>" % re.split(rb"[\s>]", tag[1:])[0])
        checker.feed(block)
        held += block
        found = list(iter(TOKEN.scanner(held).match, None))  # type: ignore[attr-defined]
        if block and found and found[-1].lastgroup == "text" and found[-1].end() == len(held):
            found.pop()
        done = found[-1].end() if found else 0
        line += held.count(b"\n", 0, done)
        held = held[done:]
        if held and not block:
            raise UnreadableInput("not well-formed XML", f"line {line}")
        yield found
        if not block:
            return
        check_record(len(held), line)
