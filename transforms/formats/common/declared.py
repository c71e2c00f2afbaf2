"""Text whose charset is declared beside it, and not always truly."""

import codecs
import re

from ....schemas.errors import UnreadableInput

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# What is sent under these names is usually in the larger charset.
_MEANT = {"ascii": "utf-8", "iso8859-1": "cp1252", "gb2312": "gb18030", "euc_kr": "cp949"}
_UNDECLARED = ("", "unknown-8bit", "x-unknown", "x-user-defined", "default")
_STRAY_BYTES = re.compile("([\udc80-\udcff]+)")


def read_declared(data: bytes, label: str | None) -> tuple[str, str]:
    """The text, and the codec that writes it back."""
    codec = _codec(data, (label or "").strip().lower())
    try:
        text = data.decode(codec, "surrogateescape")
    except (UnicodeError, LookupError):
        raise UnreadableInput("is not valid in the charset that it declares") from None
    if "\0" in text.rstrip("\0"):
        raise UnreadableInput("is declared as text, but holds binary data")
    return text, codec


def write_declared(text: str, codec: str, errors: str = "replace") -> bytes:
    runs = enumerate(_STRAY_BYTES.split(text))
    return b"".join(
        run.encode("ascii", "surrogateescape") if n % 2 else run.encode(codec, errors)
        for n, run in runs
    )


def _codec(data: bytes, label: str) -> str:
    for bom, codec in _BOMS:
        if data.startswith(bom):
            return codec
    is_utf8 = not _STRAY_BYTES.search(data.decode("utf-8", "surrogateescape"))
    label = re.sub(r"^windows-(?=874|9)", "cp", re.sub(r"^x-(?!u)|^unicode-1-1-|-i$", "", label))
    try:
        codec = "utf-8" if label in _UNDECLARED else codecs.lookup(label).name
    except (LookupError, ValueError):
        if is_utf8 and b"\x1b" not in data:
            return "utf-8"
        raise UnreadableInput("declares an unknown charset") from None
    if codec.startswith(("utf-16", "utf-32")):
        if b"\0" not in data and is_utf8:
            return "utf-8"
        little = data[1::2].count(0) > data[0::2].count(0)
        return codec if codec.endswith("e") else f"{codec}-{'le' if little else 'be'}"
    # Text in another charset is hardly ever valid UTF-8 by chance.
    if codec == "utf-8-sig" or (is_utf8 and not data.isascii()):
        return "utf-8"
    return _MEANT.get(codec, codec)
