"""The formats that announce themselves in their first bytes.

Their modules are imported when a file needs them, since some are slow to load.
"""

import re
from importlib import import_module
from typing import cast

from ...schemas.settings import Settings
from .base import Format, Stream

PICTURE = re.compile(rb"(?s)\x89PNG\r\n|\xff\xd8\xff|II[*+]\x00|MM\x00[*+]|GIF8[79]a|RIFF....WEBP")

# Each module has `recognize(stream, name, settings)`, which gives a format or None.
_SIGNATURES = (
    (
        rb"(?s)\s{0,64}(?:\xef\xbb\xbf)?%PDF-\d|.{0,1024}\n%PDF-\d\.\d\r?\n?%[\x80-\xff]",
        "pdf.format",
    ),
    (rb"\x89PNG\r\n|\xff\xd8\xff|II[*+]\x00|MM\x00[*+]", "image.format"),
    (rb"PK\x03\x04|\xd0\xcf\x11\xe0", "office.format"),
    (rb"(?s)PK\x03\x04|PK\x05\x06|.{257}ustar", "archive.format"),
    (
        rb"\x1f\x8b|BZh[1-9](?:1AY|\x17rE)|\xfd7zXZ\x00|\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
        "archive.compressed",
    ),
    (rb"(?:\xef\xbb\xbf)?\s{0,64}\{\\rtf", "rtf.format"),
    (rb"PAR[1E]", "parquet.format"),
    (rb"ElfFile\x00", "evtx"),
    (
        rb"(?:HTTP/\d|[A-Z]{3,20} \S+ HTTP/\d).*\n(?:.+:.*\n)*?(?i:(?:content|transfer)-encoding:)",
        "http",
    ),
)
# Each module has `recognize(start, suffix)`. The pattern is tried on the suffix and the text.
_OPENINGS = (
    (rb"\.(?:eml|mbox|mbx) |\S* (?:From |[A-Za-z][\w-]{1,60}:[ \t])", "mail.format"),
    (rb"(?is)\.x?html? |\S* (?:<!--.{0,2000}?-->\s*)?<(?:!doctype html|html)", "html.format"),
    (
        rb"\S* (?:#(?:Software|Version|Date|Fields|separator)"
        rb"|(?:<\d+>1? ?)?(?:\w{3} [ \d]\d|\d{4}-))",
        "logs",
    ),
)


def by_signature(head: bytes, stream: Stream, name: str, settings: Settings) -> Format | None:
    for signature, module in _SIGNATURES:
        if re.match(signature, head):
            stream.seek(0)
            if file_format := _recognize(module, stream, name, settings):
                return file_format
    return None


def by_opening(start: bytes, suffix: str) -> Format | None:
    opening = re.sub(r"\s", "", suffix).encode(errors="replace") + b" " + start[:4096]
    modules = (module for pattern, module in _OPENINGS if re.match(pattern, opening))
    return next(filter(None, (_recognize(module, start, suffix) for module in modules)), None)


def _recognize(module: str, *arguments: object) -> Format | None:
    return cast(Format | None, import_module(f".{module}", __package__).recognize(*arguments))
