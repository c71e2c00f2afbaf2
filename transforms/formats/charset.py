"""Bytes to text and back, without ever changing a byte that is not replaced.

Formats read UTF-8. A byte that is not valid in it is read as cp1252 and written back as it was,
which covers cp1252 files and logs that mix the two. Other encodings are transcoded around the
format; see `common.wrappers`.
"""

import codecs
import re

import webencodings

from ...schemas.errors import UnreadableInput

_WIDE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
# These codecs would add a byte order mark to a file that has none.
_WITHOUT_BOM = {"utf-8-sig": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}
_UNDECLARED = ("", "ascii", "us-ascii", "unknown-8bit", "x-unknown", "x-user-defined", "default")
_SURROGATE = re.compile("[\ud800-\udfff]")
_STRAY_BYTES = re.compile("([\udc80-\udcff]+)")
_UTF16_TEXT = re.compile(rb"\x00(?:[ -~]\x00){6}")
_BYTES_OF_TEXT = ((9, 10), (13, 13), (32, 126))
# What UTF-16 makes of 8-bit text. Chinese and Japanese have such characters too.
_BYTE_PAIRS = re.compile(
    "[{}]{{4,}}".format(
        "".join(
            f"{chr(high << 8 | low)}-{chr(high << 8 | last)}"
            for first, end in _BYTES_OF_TEXT
            for high in range(first, end + 1)
            for low, last in _BYTES_OF_TEXT
        )
    )
)
# They have none of those that end in a line break, a digit, a capital or most signs.
_NOT_OF_A_SCRIPT = re.compile("[\u0a00-\u0dff\u2041-\u207e\u2c00-\u2fff\u3190-\u4dff]")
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


def refuse_8_bit(text: str, line: int) -> None:
    """For text from UTF-16. `cmd`'s `>>` appends 8-bit text, which would pass for Chinese."""
    for run in () if text.isascii() else _BYTE_PAIRS.finditer(text):
        odd = _NOT_OF_A_SCRIPT.search(run[0]) and len({ord(c) >> 8 for c in run[0]}) > 2
        if odd or re.search(rb"[a-z.@ \r\n]{10}", run[0].encode("utf-16-be")):
            line += text.count("\n", 0, run.start())
            problem = "changes from UTF-16 part of the way through. Save it in one encoding"
            raise UnreadableInput(problem, f"line {line}")


def is_wide(codec: str | None) -> bool:
    return (codec or "").startswith(("utf-16", "utf-32"))


def codec_of(data: bytes, named: str | None) -> str:
    """The codec of a byte order mark, of unmarked UTF-16 or UTF-32, or else the `named` one."""
    for codec in _WIDE:
        if data.startswith("\ufeff".encode(codec)):
            return codec
    if named in ("utf-16", "utf-32") or b"\0" in data:
        import chardet

        guess = chardet.detect(data, include_encodings=_WIDE, no_match_encoding=None)["encoding"]
        text = data.decode(guess, "ignore") if guess else ""
        # chardet can take cp1252 with NULs for Chinese in UTF-16, which would hide identifiers.
        if text and (is_wide(named) or len(re.findall("[\t-~]", text)) * 2 > len(text)):
            named = guess
    codec = codecs.lookup(named or "utf-8").name
    return _WITHOUT_BOM.get(codec, codec)


def label_codec(label: str) -> str | None:
    """The codec for a charset label in XML, HTML or mail, or None if the label is unknown."""
    if label.lower() in _UNDECLARED:
        return "utf-8"
    # The web knows more labels than Python, but refuses or misreads a few that mail uses.
    if (web := webencodings.lookup(label)) and web.name not in ("replacement", "utf-16le"):
        return "gb18030" if web.name == "gbk" else web.codec_info.name
    try:
        return codecs.lookup(re.sub("(?i)^(x|windows|unicode-1-1)-", "", label)).name
    except (LookupError, ValueError):
        return None


def read_declared(data: bytes, label: str | None) -> tuple[str, str]:
    """The text of data with a charset label, and the codec that writes it back."""
    named = label_codec((label or "").strip())
    is_utf8 = not _STRAY_BYTES.search(decode(data))
    # Labels are often wrong, and text in another charset is hardly ever valid UTF-8 by chance.
    if is_utf8 and (not data.isascii() or (is_wide(named) and b"\0" not in data)):
        named = "utf-8"
    if not (named or (is_utf8 and b"\x1b" not in data)):
        raise UnreadableInput("declares an unknown charset")
    try:
        text = data.decode(codec := codec_of(data, named), "surrogateescape")
    except (UnicodeError, LookupError):
        raise UnreadableInput("is not valid in the charset that it declares") from None
    if "\0" in text.rstrip("\0"):
        raise UnreadableInput("is declared as text, but holds binary data")
    if is_wide(codec):
        refuse_8_bit(text, 1)
    return text, codec


def write_declared(text: str, codec: str, errors: str = "replace") -> bytes:
    runs = enumerate(_STRAY_BYTES.split(text))
    return b"".join(encode(run) if n % 2 else run.encode(codec, errors) for n, run in runs)
