"""Bytes to text and back, without ever changing a byte that is not replaced.

Formats read UTF-8. A byte that is not valid in it is read as cp1252 and written back as it was,
which covers cp1252 files and logs that mix the two. Other encodings are transcoded around the
format; see `wrappers`.
"""

import re
from collections.abc import Sequence

from ...schemas.errors import UnreadableInput
from ...schemas.spans import Edit, apply_edits

_SURROGATE = re.compile("[\ud800-\udfff]")
_UTF16_TEXT = re.compile(rb"\x00(?:[ -~]\x00){6}")
_READABLE = dict.fromkeys(range(0xD800, 0xE000), "\ufffd") | {
    0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)
}
HIGH_BYTES_AS_X = bytes(range(128)) + b"x" * 128
"""For `bytes.translate`: lets a strict parser check the syntax of bytes in any such encoding."""


def decode(data: bytes) -> str:
    """Lossless: stray bytes become lone surrogates, which `encode` turns back."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def readable(text: str) -> str:
    """Text of the same length without lone surrogates, fit for detectors."""
    return text if text.isascii() or not _SURROGATE.search(text) else text.translate(_READABLE)


def refuse_utf16(data: bytes, line: int) -> None:
    """PowerShell's `>>` appends UTF-16 to any file, and no detector could read that part."""
    if b"\x00" in data and (found := _UTF16_TEXT.search(data)):
        line += data.count(b"\n", 0, found.start())
        problem = "changes to UTF-16 part of the way through. Save it in one encoding"
        raise UnreadableInput(problem, f"line {line}")


def edited(data: bytes, edits: Sequence[Edit]) -> bytes:
    return encode(apply_edits(decode(data), edits)) if edits else data
