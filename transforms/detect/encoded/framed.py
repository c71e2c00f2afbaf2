"""Encodings that mark their own start and end: uuencode, Ascii85 and Python's bytes literals."""

import base64
import binascii
import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from .blob import PACKET, Blob, charset_of, is_file

_UUENCODED = re.compile(r"(?m)^begin [0-7]{3,4} .*?(\r?\n)(?P<rows>(?:[!-M][ -`]++\r?\n)++)")
_ASCII85 = re.compile(r"<~([!-uz\s]{12,}+)~>")
_LITERAL = re.compile(r"""\bb(['"])((?:(?!\1)[ -\[\]-~]|\\x[0-9a-f]{2}|\\[nrt\\'"])++)\1""")


def framed_blobs(text: str) -> Iterator[Blob]:
    for file in _UUENCODED.finditer(text) if "begin " in text else ():
        data = b""
        with suppress(binascii.Error):
            data = b"".join(map(binascii.a2b_uu, file["rows"].splitlines()))
        spell = partial(_uuencoded, file[1])
        yield Blob(file.start("rows"), file.end() - len(file[1]), data, charset_of(data), spell)
    for run in _ASCII85.finditer(text) if "<~" in text else ():
        with suppress(ValueError):
            data = base64.a85decode(run[1])
            yield Blob(*run.span(1), data, charset_of(data), lambda b: base64.a85encode(b).decode())
    for literal in _LITERAL.finditer(text) if "\\x" in text else ():
        data = codecs.decode(literal[2], "unicode_escape").encode("latin-1")
        # In other bytes the text shows, and is searched as it stands.
        if not charset_of(data) and (is_file(data) or PACKET.match(data)):
            yield Blob(*literal.span(2), data, "", partial(_literal, literal[1]))


def _literal(quote: str, data: bytes) -> str:
    return data.decode("latin-1").encode("unicode_escape").decode().replace(quote, f"\\{quote}")


def _uuencoded(eol: str, data: bytes) -> str:
    rows = (binascii.b2a_uu(data[at : at + 45], backtick=True) for at in range(0, len(data), 45))
    return eol.join(row.decode().rstrip("\n") for row in rows)
