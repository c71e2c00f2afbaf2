"""Undoes the ways in which text hides a value from a pattern."""

import base64
import binascii
import html
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from ...schemas.offsets import Decoded

# OpenVAS breaks lines at exactly 80 characters. That is certain enough to undo first.
_HARD_WRAP = re.compile(r"!(?<=^[^\n]{80}!)\r?\n", re.MULTILINE)
_DISGUISE = re.compile(
    r"""(?=[%&\\ \[({hHf!=\r\n+\#]|[^\x00-\x7f])(?![ ][^\[({]|[hf][^xX*])(?:
        (?P<percent>(?:%(?:25)?[0-9A-Fa-f]{2})++)
      | (?P<entity>&(?:amp;)?(?:\#\d{1,7}|\#[xX][0-9A-Fa-f]{1,6}|[A-Za-z]{2,8});)
      | \#(?P<octal>01[125])
      | (?P<parameter>&(?=[\w.-]{1,40}=))
      | (?P<bytes>(?:\\{1,4}x[0-9A-Fa-f]{2})++)
      | \\{1,4}(?:u(?P<code>[0-9A-Fa-f]{4})|(?P<escaped>[nrt/"'.@_-]))
      | (?P<dot>[ ]?[\[({](?:\.|(?i:dot|ponto))[\])}][ ]?)
      | (?P<at>[ ]?[\[({](?:@|(?i:at|arroba))[\])}][ ]?)
      | \[(?P<bracketed>:|://|/)\]
      | (?P<scheme>\b(?:[hH](?:xx|XX|\*\*)[pP]|f[xX]p)(?=[sS]?\[?:))
      | (?P<wrap>(?<=[^\s!])(?:!|=(?<![ =]=))\r?\n(?=[a-z0-9._@:/-]|[A-Z]+[\d._-])
        (?![A-Z][A-Z\d_]{1,60}=(?!3D|\r?\n))
      | \r?\n,?[↪→]+[ ]?)
      | (?P<quoted>(?<=\w)=(?:40|2E|20)(?=[A-Za-z]) | =3D | =[C-E][0-9A-F](?:=[89AB][0-9A-F]){1,2}+)
      | (?P<plus>(?<=[\w),])\+(?=[A-Z(]|%C|d[aeo]s?\+))
      | (?P<invisible>[\u00ad\u200b-\u200d\u2060\ufeff]++)
      | (?P<wide>[\u00a0\u2010\u2011\u3002\ufb00-\ufb06\uff01-\uff5e]) )""",
    re.VERBOSE,
)
_ASCII_SIGNS = re.compile(
    r"[%&\\\[({!=+x*X#](?:(?<=[%&\\])|(?<=[\[({])[.@:/adpADP]|(?<=[!=])\r?\n|(?<=[xX*])[pP]"
    r"|(?<==)(?:40|2E|20|3D|[C-E].=)|(?<=\+)[A-Z]|(?<=#)01[125])"
)
# Base64 of text changes its case within a word.
_CASE_CHANGE = re.compile(r"[A-Z?](?:(?<=[a-z0-9].)|(?<=[A-Z].)[a-z]|(?<==\?))")
_WRAPPED = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{60,}+\r?\Z")
_BASE64 = re.compile(
    r"""=\?[\w-]{1,20}\?(?:[Bb]\?(?P<word>[A-Za-z0-9+/=]*+)|[Qq]\?(?P<quoted>[^?\s]*+))\?=
      | (?<![\w+/-])(?P<run>[A-Za-z0-9+/]{60,}+(?:\r?\n[A-Za-z0-9+/]{60,}+)*+
        (?:\r?\n[A-Za-z0-9+/]{1,59}+(?![^\r\n=]))?={0,2}
                            | [A-Za-z0-9+/_-]{10,}+={0,2})""",
    re.VERBOSE,
)
_BINARY = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\udc80-\udcff]")


def unwrapped(text: str) -> Decoded | None:
    view = (
        Decoded(text, _HARD_WRAP.finditer(text), lambda _: "")
        if "!\n" in text or "!\r" in text
        else None
    )
    return view if view and view.differs else None


def may_be_disguised(text: str) -> bool:
    return not text.isascii() or _ASCII_SIGNS.search(text) is not None


def undisguised(text: str) -> Decoded | None:
    """Any of these may also be meant literally, so callers search the text itself as well."""
    view = Decoded(text, _DISGUISE.finditer(text), _meaning) if may_be_disguised(text) else None
    return view if view and view.differs else None


def _meaning(match: re.Match[str]) -> str:
    text = match[0]
    match match.lastgroup:
        case "percent":
            return _utf8(unquote_to_bytes(re.sub("%25(?=[0-9A-Fa-f]{2})", "%", text)))
        case "parameter":
            # A URL that is itself a parameter's value ends where the next parameter starts.
            start = match.string.rfind("&", max(match.start() - 2000, 0), match.start())
            value = match.string[max(start, match.start() - 2000, 0) : match.start()]
            return " &" if re.search(r"(?i)%(?:25)?3A%(?:25)?2F", value) else "&"
        case "entity":
            return html.unescape(html.unescape(text)).replace("\xa0", " ")
        case "bytes" | "quoted":
            return _utf8(bytes.fromhex(re.sub(r"\\+x|=", "", text)))
        case "code":
            code = int(match["code"], 16)
            return "\ufffd" if 0xD800 <= code < 0xE000 else chr(code)
        case "octal":
            return chr(int(match["octal"], 8))  # How rsyslog writes tabs and line ends.
        case "escaped":
            return {"n": "\n", "r": "\r", "t": "\t"}.get(text[-1], text[-1])
        case "plus":
            # A form's encoding of a space. Base64 has long runs without a sign of that.
            near = match.string[max(match.start() - 30, 0) : match.start()]
            return " " if re.search(r"[=%;(][^\s=]{1,29}\Z", near) else "+"
        case "dot":
            return "."
        case "at":
            return "@"
        case "bracketed":
            return match["bracketed"]
        case "scheme":
            return "ftp" if len(text) == 3 else "http"
        case "wide":
            return {"\u2010": "-", "\u2011": "-", "\u3002": "."}.get(text) or unicodedata.normalize(
                "NFKC", text
            )
    return ""


def _utf8(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")


class Blob(NamedTuple):
    """Encoded text inside a text."""

    start: int
    end: int
    text: str
    charset: str
    source: str
    quoted_printable: bool = False

    def encode(self, text: str) -> str:
        """Other text in this blob's encoding, alphabet and line length."""
        data = text.encode(
            self.charset, "surrogateescape" if self.charset == "utf-8" else "replace"
        )
        if self.quoted_printable:
            return (
                binascii.b2a_qp(data, header=True).decode().replace("=\n", "").replace("?", "=3F")
            )
        url_safe = "-" in self.source or "_" in self.source
        encoded = (base64.urlsafe_b64encode if url_safe else base64.b64encode)(data).decode()
        if line := re.match(r"(.+?)(\r?\n)", self.source):
            width = len(line[1])
            return line[2].join(encoded[at : at + width] for at in range(0, len(encoded), width))
        return encoded


def blobs(text: str) -> Iterator[Blob]:
    """Runs of base64, and MIME encoded words, that decode to text."""
    # Most lines of a long text have been seen before.
    lines = text.split("\n")
    if not any(len(line) > 300 or _may_hold_blob(line) for line in lines):
        return
    yield from _blobs(text)


@lru_cache(maxsize=1 << 15)
def _may_hold_blob(line: str) -> bool:
    return bool(_CASE_CHANGE.search(line) and (_WRAPPED.search(line) or any(_blobs(line))))


def _blobs(text: str) -> Iterator[Blob]:
    for match in _BASE64.finditer(text):
        group = match.lastgroup or ""
        source = match[group]
        if group == "quoted":
            data = binascii.a2b_qp(source, header=True)
        elif group == "word" or not (source.islower() or source.isupper() or source[1:].islower()):
            digits = re.sub(r"[\s=]", "", source).replace("-", "+").replace("_", "/")
            if len(digits) % 4 == 1:
                continue
            data = base64.b64decode(digits + "==")
        else:
            continue
        # PowerShell's -EncodedCommand is UTF-16.
        wide = len(data) % 2 == 0 and len(data) > 7 and data[1::2].count(0) * 2.2 > len(data)
        charset = "utf-16-le" if wide else "utf-8"
        if group != "run" and not re.match(r"(?i)=\?utf-?8", match[0]):
            charset = "latin-1"
        decoded = data.decode(charset, "replace" if wide else "surrogateescape")
        # Only the start has to be text: a captured response may go on with a binary body.
        if decoded and (group != "run" or not _BINARY.search(decoded[:64].replace("\x00", "", 2))):
            yield Blob(*match.span(group), decoded, charset, source, group == "quoted")
