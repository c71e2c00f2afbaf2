"""Decoded bytes, and whether they are text, other content, or an opaque value such as a hash."""

import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

LONGEST_OPAQUE = 96
"""In bytes. It has room for any digest, symmetric key or nonce."""

_INFLATED = 1 << 14
_CONTROL = re.compile(r"[\x01-\x06\x0e-\x19\x1c-\x1f\x7f]|\x00\x00[^\x00]")
_STRAY = re.compile("[\udc80-\udcff]")
_FILE = re.compile(
    rb"""\x1f\x8b\x08 | BZh[1-9]1AY | \xfd7zXZ | \x28\xb5\x2f\xfd | \x04\x22\x4d\x18 | PK\x03\x04
       | \x89PNG | GIF8[79]a | \xff\xd8\xff[\xdb\xe0-\xef] | %PDF- | \xd0\xcf\x11\xe0
       | .{257}ustar | [ -~]{12,2000}\r\n[\w-]{2,40}:[ ]""",
    re.VERBOSE | re.DOTALL,
)
PACKET = re.compile(
    rb"""(?:.{12}|.{14})(?:\x81\x00..)?(?:\x08\x00\x45|\x86\xdd\x60|\x08\x06\x00\x01).{16}
       | \x45.[\x00-\x05]...[\x00\x40]\x00.[\x01\x06\x11].{10}
       | \x60...[\x00-\x05].[\x06\x11\x3a].{33}""",
    re.VERBOSE | re.DOTALL,
)
# Fewer than one in 10,000 random values of the longest opaque length have such a string.
_STRING = re.compile(rb"[ -~]{17}|[\w .:@=/-]{11}|(?:\d{1,3}\.){3}\d|(?:[ -~]\x00){4}")


class Blob(NamedTuple):
    """Encoded bytes at `[start:end]` of a text."""

    start: int
    end: int
    data: bytes
    """Empty for a dump that cannot be read back with certainty."""
    charset: str
    """Empty unless the bytes are text."""
    spell: Callable[[bytes], str]
    """Other bytes in this blob's encoding, alphabet and layout."""

    @property
    def text(self) -> str:
        return self.data.decode(self.charset, "surrogateescape") if self.charset else ""

    def shifted(self, by: int) -> "Blob":
        return self._replace(start=self.start + by, end=self.end + by)

    def encode(self, text: str) -> str:
        return self.spell(as_bytes(text, self.charset))


def as_bytes(text: str, charset: str) -> bytes:
    return text.encode(charset, "surrogateescape" if charset == "utf-8" else "replace")


def charset_of(data: bytes) -> str:
    """Empty for binary data. As in files, a stray byte in UTF-8 is taken for cp1252."""
    charset = "utf-8"
    # PowerShell's -EncodedCommand is UTF-16.
    if len(data) > 7 and data.count(0) * 3 > len(data):
        charset = "utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be"
    try:
        text = data.decode(charset, "surrogateescape" if charset == "utf-8" else "strict")
    except UnicodeDecodeError:
        return ""
    if _CONTROL.search(text) or not text.strip("\0"):
        return ""
    if charset != "utf-8":
        mixed = re.search(rb"[ -~]{7}", data) or PACKET.match(data)
        latin = len(text.encode("latin-1", "ignore").strip(b"\0"))
        return charset if latin * 3 > len(data) and not mixed else ""
    stray = 0 if text.isascii() else len(_STRAY.findall(text))
    if stray and len(data) < 32 and not reads_as_words(data):
        return ""
    # NULs part the arguments of a command and the fields of a login, which are plain text.
    return "" if stray * 4 > len(text) or (stray and "\0" in text) else charset


def reads_as_words(data: bytes) -> bool:
    """A few random bytes often pass for text, and a rule could then find something in them."""
    usual = len(re.findall(rb"[a-z0-9 .]", data))
    return usual * 2 > len(data) and not re.search(rb"[#$%*+<>[\\\]^`{|}~\x81-\x8f]|@[^.]*\Z", data)


def is_file(data: bytes) -> bool:
    """Whether it starts as a file or a message does, or is deflated content, which has no mark."""
    if _FILE.match(data):
        return True
    has_header = int.from_bytes(data[:2]) % 31 == 0
    windows = (zlib.MAX_WBITS, -zlib.MAX_WBITS)[not has_header :]
    for window in windows if len(set(data[:64])) > 7 else ():
        with suppress(zlib.error):
            reader = zlib.decompressobj(window)
            start = reader.decompress(data, _INFLATED)
            whole = len(start) == _INFLATED or (reader.eof and not reader.unused_data)
            text = len(start) > 7 and start.isascii() and charset_of(start)
            if whole and (
                window > 0 or text or (len(start) > len(data) > 32 and is_content(start))
            ):
                return True
    return False


def is_structured(data: bytes) -> bool:
    """Whether binary data is plainly not random, as a hash or a key is."""
    sparse = len(data) >= 24 and data.count(0) >= 6 + len(data) // 32
    return len(set(data)) > 7 and bool(sparse or PACKET.match(data) or _STRING.search(data))


def is_content(data: bytes) -> bool:
    return len(set(data)) > 7 if len(data) > LONGEST_OPAQUE else is_structured(data)


def in_lines(digits: str, widths: list[int], gap: str) -> str:
    """Wrapped as lines of these widths were. The first may be short, after a label."""
    if len(widths) < 2:
        return digits
    first, width = widths[0], max(widths[1:] if len(widths) > 2 else widths)
    rest = (digits[at : at + width] for at in range(first, len(digits), width))
    return gap.join((digits[:first], *rest))
