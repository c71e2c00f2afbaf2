"""A tunnel through DNS sends text in hex or base32, cut into labels at any place."""

import re
from base64 import b16decode, b32decode
from collections.abc import Callable, Iterator
from math import gcd
from typing import NamedTuple

from ..vocabulary import is_word
from .hosts import domain_of


class _Code(NamedTuple):
    run: re.Pattern[str]
    bits: int
    decode: Callable[[str], bytes]
    text: re.Pattern[bytes]
    """Long enough to be rare in the names and ids that only share its alphabet."""


_WIDE = rb"|(?:[ -~]\0){6,}"
_CODES = (
    _Code(
        re.compile(r"[0-9a-f._-]{16,}"),
        4,
        b16decode,
        re.compile(rb"[\s -~]{11,}|(?=[\s -~]{0,5}[A-Za-z]{3})[\w .@\\-]{8,}" + _WIDE),
    ),
    _Code(
        re.compile(r"[a-z2-7._-]{16,}(?![^._-])"),
        5,
        b32decode,
        re.compile(rb"[\s -~]{10,}" + _WIDE),
    ),
)


def smuggled(host: str) -> Iterator[tuple[int, int]]:
    """The labels from the first to the last that carries text. `host` is in lower case."""
    end = len(host) - len(domain_of(host)) - 1
    if places := [place for code in _CODES for place in _texts(host, end, code)]:
        yield host.rfind(".", 0, min(places)) + 1, host.index(".", max(places))


def _texts(host: str, end: int, code: _Code) -> Iterator[int]:
    """Where the first and the last digit of each stand."""
    for run in code.run.finditer(host, 0, end):
        places = [at for at in range(*run.span()) if host[at].isalnum()]
        words = filter(is_word, re.findall(r"(?<![^._-])[a-z]{3,}(?![^._-])", run[0]))
        if sum(map(len, words)) * 2 > len(places):
            continue
        for skip in range(8 // gcd(code.bits, 8)):
            digits = "".join(host[at] for at in places[skip:]).upper()
            data = code.decode(digits + "A" * (-len(digits) % 8))
            for text in code.text.finditer(data, 0, len(digits) * code.bits // 8):
                for bit in (8 * text.start(), 8 * text.end() - 1):
                    yield places[skip + bit // code.bits]
