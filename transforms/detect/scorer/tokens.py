"""Cuts text into words and the punctuation between them. It expects each digit to be a zero."""

import re
from typing import NamedTuple

from ..rule import BLANK

# Scripts that leave no spaces between words give no words to weigh.
_LETTER = r"[^\W\u0e00-\u0eff\u2e80-\uffff]"
_WORD = rf"(?:{_LETTER}|[\u0300-\u036f])++"
_HEX = "[0a-fA-F]"
# What the rules find by its shape is one token, which counts only as its neighbours' context.
_SHAPES = {
    "found": rf"{BLANK}++",
    "url": r"[a-zA-Z][\w+]{1,15}+://[^\s\"'<>|]*+",
    "mail": r"\w[\w.+-]{0,63}+@[\w-]{1,63}+(?:\.[\w-]{1,63}+)++",
    "time": r"(?:0000-00-00T)?00?:00:00(?:[.,]0++)?(?:Z|[+-]00:?00)?(?![:\w])",
    "address": r"0{1,3}+(?:\.0{1,3}+){3}(?!\w|\.0)",
    "mac": rf"(?:{_HEX}{{2}}(?:[:-]{_HEX}{{2}}){{5,}}+"
    rf"|{_HEX}{{4}}(?:[.-]{_HEX}{{4}}){{2}})(?![\w-])",
    "address6": rf"{_HEX}{{1,4}}+(?::{_HEX}{{0,4}}+){{2,7}}+(?!\w)",
    "uuid": rf"{_HEX}{{8}}(?:-{_HEX}{{4}}){{3}}-{_HEX}{{12}}(?!\w)",
    "hex": rf"0x{_HEX}++(?!\w)|{_HEX}{{24,}}+(?!\w)",
    "escape": r"\x1b\[[0;]*+[A-Za-z]|(?:\#000|\\000|\\e)\[[0;]*+m",
}
_TOKEN = re.compile(
    rf"({'|'.join(_SHAPES.values())}|{_WORD}(?:(?:[-.]|(?<=\b[OoDd])['’]|(?<=\b[A-Z][aeiou])['’](?=[^\W\d]{{3}})){_WORD})*+)"
)
_SHAPE = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _SHAPES.items()))
_PART = re.compile(r"[A-ZÀ-Þ]++(?![^\W0_A-ZÀ-Þ])|[A-ZÀ-Þ]+(?=[A-ZÀ-Þ])|[^\W0_][^\W0_A-ZÀ-Þ]*+")


class Tokens(NamedTuple):
    words: list[str]
    gaps: list[str]
    """The text before each word, and after the last."""


def tokenize(text: str) -> Tokens:
    pieces = _TOKEN.split(text)
    return Tokens(pieces[1::2], pieces[::2])


def shape_of(word: str) -> str | None:
    shape = _SHAPE.fullmatch(word)
    return shape.lastgroup if shape else None


def parts_of(word: str) -> list[str]:
    """`srcHostName`, `src_host.name` and `SRC-host0name` have the same three."""
    return _PART.findall(word)
