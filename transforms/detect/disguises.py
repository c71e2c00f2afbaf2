"""Undoes the ways in which text hides a value from a pattern."""

import html
import re
import string
import unicodedata
from bisect import bisect_right
from functools import cache, lru_cache
from urllib.parse import unquote_to_bytes

from ...schemas.offsets import Decoded
from .encoded.base64_runs import RUN, base64_blobs, encoded_words, has_the_look
from .encoded.blob import Blob
from .encoded.dumps import DUMP_ROW, dumps
from .encoded.framed import framed_blobs
from .encoded.hex_runs import UNBROKEN, parted_hex, unbroken_hex
from .rule import BLANK
from .shapes import any_digits, digits_masked
from .slots import note

# OpenVAS breaks lines at exactly 80 characters. That is certain enough to undo first.
_LINE_BREAK, _WIDTH = re.compile(r"!\r?\n"), 80
_DISGUISE = re.compile(
    r"""(?=[%&\\ \[({hHf!=\r\n+\#\x1b]|[^\x00-\x7f])(?![ ][^\[({]|[hf][^xX*])(?:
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
      | (?!=(?:[0-9a-f]{7,}+(?![\w.])|[0-9A-F]{8}-))
        (?P<quoted>(?<=\w)=(?:40|2E|20)(?=[A-Za-z]) | =3D | =[C-E][0-9A-F](?:=[89AB][0-9A-F]){1,2}+)
      | (?P<plus>(?<=[\w),])\+(?=[A-Z(]|%C|d[aeo]s?\+))
      | (?P<colour>(?:\x1b|\#033|\\(?:033|e))\[[\d;]{0,20}+[mK])
      | (?P<invisible>[\u00ad\u200b-\u200d\u2060\ufeff]++)
      | (?P<wide>[\u00a0\u2010\u2011\u3002\ufb00-\ufb06\uff01-\uff5e]) )""",
    re.VERBOSE,
)
_ASCII_SIGNS = re.compile(
    r"[%&\\\[({!=+x*X#\x1b](?:(?<=[%&\\\x1b])|(?<=[\[({])[.@:/adpADP]|(?<=[!=])\r?\n|(?<=[xX*])[pP]"
    r"|(?<==)(?:40|2E|20|3D|[C-E].=)|(?<=\+)[A-Z]|(?<=#)0(?:1[125]|33))"
)
_WINDOWS_PATH = re.compile(
    r"""(?:\b[A-Z]:|(?<![\w\\])(?P<unc>\\{1,2})(?P=unc)[\w.$-]++)
        (?:(?P<separator>\\{1,2})(?:[\w.$-]++(?:[ ]\w++)?(?:(?P=separator)|\Z))++)?\Z""",
    re.VERBOSE,
)
_SHARE = re.compile(r"[\w.-]{1,63}+(\\{1,2})[\w$]")
# Base64 of text changes its case within a word.
_CASE_CHANGE = re.compile(r"[A-Z?](?:(?<=[a-z0-9].)|(?<=[A-Z].)[a-z]|(?<==\?))")
_WRAPPED = re.compile(r"""[A-Za-z0-9+/_-]{16}[\s!\\"+]{0,4}\Z""")
# The escapes that JSON, URLs, markup, syslog, mail and OpenVAS put into base64 and hex.
_ESCAPE = re.compile(
    r"""(?=[\\%&\#=!])(?: \\{1,4}(?:[nrt/]|u00(?P<code>[0-7][0-9A-Fa-f]))
      | %(?:25)?(?P<percent>[0-7][0-9A-Fa-f])
      | &\#(?:1[03]|4[37]|61|[xX]0?(?:[AaDd]|2[BbFf]|3[Dd])); | \#01[25]
      | (?P<soft>=(?<=[^\n]{66}[\w+/]{8}=)\r?\n(?=[\w+/]{40}|[\w+/]*+=3D)
               | !(?<=^[^\n]{80}!)\r?\n)
      | =(?P<quoted>3D)(?![\w+/-]) )""",
    re.VERBOSE | re.MULTILINE,
)
_ESCAPE_SIGN = re.compile(r"[\\%#!=](?:(?<![!=])|[\r\n]|3D)")
# Hex digits become `h` and the signs between them spaces, so that `in` can find rows of hex.
_HEX_SHAPE = bytes(
    ord("h" if c in string.hexdigits else "x" if c == "x" else " " if c in " :,-\\" else ".")
    for c in map(chr, range(256))
)
_PARTED_ROWS = (
    b"hh " * 7 + b"hh",
    b"hhhh " * 4,
    b"hh  " * 6,
    b"xhh xhh",
    b"xhh hx",
    b"xhh  hx",
    b"xhh  xhh",
    b"xhh    xhh",
)
_DUMP_ROWS = (b"hh " * 7 + b"hh", b"hhhh " * 4, b"hhhhhhhh " * 3, b"hh" + b" " * 12)


def unwrapped(text: str) -> Decoded | None:
    if "!\n" not in text and "!\r" not in text:
        return None
    view = Decoded(text, filter(_is_hard_wrap, _LINE_BREAK.finditer(text)), lambda _: "")
    return view if view.differs else None


def _is_hard_wrap(found: re.Match[str]) -> bool:
    line = found.string[max(found.start() - 4 * _WIDTH, 0) : found.start()].rpartition("\n")[2]
    # A token has changed the line's length.
    tokens = line.count(BLANK)
    return len(line) == _WIDTH or (tokens > 0 and _WIDTH // 2 <= len(line) - tokens < _WIDTH)


def may_be_disguised(text: str) -> bool:
    return not text.isascii() or _ASCII_SIGNS.search(text) is not None


def undisguised(text: str) -> Decoded | None:
    """Any of these may also be meant literally, so callers search the text itself as well."""
    view = Decoded(text, _DISGUISE.finditer(text), _meaning) if may_be_disguised(text) else None
    return view if view and view.differs else None


def escapes_in(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in _DISGUISE.finditer(text)] if may_be_disguised(text) else []


@lru_cache(maxsize=1 << 14)
def could_be_escape(text: str) -> bool:
    """For a place that `numbered_escapes` gave, without the text around it."""
    return _DISGUISE.search(f"x{text}x") is not None


def numbered_escapes(masked: str) -> list[tuple[int, int]]:
    """Where a text with its digits masked has an escape, or would with the right digits."""
    signs, escapes = _with_any_digits()
    found = escapes.finditer(masked) if not masked.isascii() or signs.search(masked) else ()
    return [escape.span() for escape in found if "0" in escape[0]]


@cache
def _with_any_digits() -> tuple[re.Pattern[str], re.Pattern[str]]:
    signs, escapes = (re.compile(any_digits(p.pattern), p.flags) for p in (_ASCII_SIGNS, _DISGUISE))
    return signs, escapes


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
        case "escaped" if _separates_folders(match):
            return text
        case "escaped":
            return {"n": "\n", "r": "\r", "t": "\t"}.get(text[-1], text[-1])
        case "plus":
            # A form's encoding of a space. Base64 has long runs without a sign of that.
            near = match.string[max(match.start() - 30, 0) : match.start()]
            return " " if re.search(r"[=%;(][^\s=]{1,29}\Z", near) else "+"
        case "colour":
            return "\0"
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


def _separates_folders(escape: re.Match[str]) -> bool:
    r"""The `\n` and `\r` of `\\nas\home\rita` are no escapes."""
    text, slashes = escape.string, escape[0][:-1]
    if escape["escaped"] not in "nrt" or not text[escape.end() : escape.end() + 1].isalnum():
        return False
    before = text[max(escape.start() - 200, 0) : escape.start()]
    if path := _WINDOWS_PATH.search(before):
        return (path["separator"] or path["unc"] or slashes) == slashes
    share = _SHARE.match(text, escape.end()) if before[-1:] in " \n\t\"'=(" else None
    return share is not None and share[1] * 2 == slashes


def _utf8(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")


def blobs(text: str) -> list[Blob]:
    """The content that a text holds in base64 or hex, in order. Opaque values are no content."""
    if len(text) < 10:
        return []
    if not (_ESCAPE_SIGN.search(text) and _ESCAPE.search(text)):
        found = [*framed_blobs(text), *_blobs(text)]
        return found and _apart(found)
    view = Decoded(text, _ESCAPE.finditer(text), _unescaped)
    # What looks like an escape in these is none.
    rows = [dump for dump in dumps(text) if dump.data] if _has(_shape(text), _DUMP_ROWS) else []
    rows = _apart([*rows, *framed_blobs(text)])
    ends = [row.end for row in rows]
    escaped = (_escaped(blob, view) for blob in _blobs(view.text))
    outside = (
        blob
        for blob in escaped
        if (n := bisect_right(ends, blob.start)) == len(rows) or blob.end <= rows[n].start
    )
    return _apart([*rows, *outside])


def note_possible_blobs(text: str) -> None:
    """Notes the slots where some digits would be encoded content, and others not."""
    runs = [(run.span(), _is_base64) for run in RUN.finditer(text) if has_the_look(run[0])]
    shape = _shape(text)
    if b"h" * 16 in shape:
        runs += ((run.span(), _is_hex) for run in UNBROKEN.finditer(text))
    dumped = _has(shape, _DUMP_ROWS) and DUMP_ROW.search(digits_masked(text))
    broken = runs and ("\n" in text[:-1] or (_ESCAPE_SIGN.search(text) and _ESCAPE.search(text)))
    if dumped or broken or "<~" in text or "begin " in text:
        runs = [((0, len(text)), _has_blob)]
    elif _has(shape, _PARTED_ROWS):
        rows = (row for row in re.finditer(rb"[hx ]{7,}", shape) if _has(row[0], _PARTED_ROWS))
        runs += (((max(row.start() - 1, 0), row.end() + 1), _has_blob) for row in rows)
    for (start, end), judge in runs:
        note(text, start, end, judge)


def _is_base64(run: str) -> bool:
    return any(base64_blobs(run))


def _is_hex(run: str) -> bool:
    return any(unbroken_hex(run))


def _has_blob(run: str) -> bool:
    return bool(blobs(run))


def _shape(text: str) -> bytes:
    return text.encode("ascii", "replace").translate(_HEX_SHAPE)


def _has(shape: bytes, rows: tuple[bytes, ...]) -> bool:
    return any(map(shape.__contains__, rows))


def _blobs(text: str) -> list[Blob]:
    found: list[Blob] = []
    shape = _shape(text)
    found += dumps(text) if _has(shape, _DUMP_ROWS) else ()
    found += parted_hex(text) if _has(shape, _PARTED_ROWS) else ()
    found += unbroken_hex(text) if b"h" * 16 in shape else ()
    # Most lines of a long text have been seen before.
    if any(len(line) > 300 or _may_hold_base64(line) for line in text.split("\n")):
        found += (*encoded_words(text), *base64_blobs(text))
    return found


def _apart(found: list[Blob]) -> list[Blob]:
    apart: list[Blob] = []
    for blob in sorted(found, key=lambda blob: (blob.start, -blob.end)):
        if not apart or blob.start >= apart[-1].end:
            apart.append(blob)
        elif blob.end > apart[-1].end + 2:
            # Two readings overlap, so neither can be trusted.
            apart[-1] = apart[-1]._replace(end=blob.end, data=b"", charset="")
    return apart


@lru_cache(maxsize=1 << 15)
def _may_hold_base64(line: str) -> bool:
    if not _CASE_CHANGE.search(line):
        return False
    announced = "=?" in line or ";base64," in line
    return announced or bool(_WRAPPED.search(line[-24:])) or any(base64_blobs(line))


def _unescaped(escape: re.Match[str]) -> str:
    if escape["soft"]:
        return ""
    code = escape["percent"] or escape["code"] or escape["quoted"]
    if code or escape[0][0] == "&":
        return chr(int(code, 16)) if code else html.unescape(escape[0]) or "\r"
    return {"n": "\n", "r": "\r", "t": "\t", "/": "/", "2": "\n", "5": "\r"}[escape[0][-1]]


def _escaped(blob: Blob, view: Decoded) -> Blob:
    """The blob in the raw text, where new digits get the escapes that the old ones had."""
    start, end = view.to_raw(blob.start, blob.end)
    used = _ESCAPE.finditer(view.raw, start, end)
    escapes = {ord(meant): escape[0] for escape in used if (meant := _unescaped(escape))}
    if "%" in view.raw[max(start - 3, 0) : end]:
        escapes = {ord(sign): f"%{ord(sign):X}" for sign in "+/="} | escapes
    return blob._replace(start=start, end=end, spell=lambda b: blob.spell(b).translate(escapes))
