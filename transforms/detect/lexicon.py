"""The public lexicon: which word lists hold a word. `make lexicon` builds it."""

import gzip
import hashlib
from bisect import bisect_left
from enum import StrEnum
from functools import cache, lru_cache
from pathlib import Path

from .phrases import fold

FILE = Path(__file__).parent / "words" / "lexicon.txt.gz"
DIGITS_MASKED = str.maketrans("123456789", "0" * 9)


class Listed(StrEnum):
    """A list, as the letter that stands for it in the file. Capitals are for frequent words."""

    FREQUENT_ENGLISH = "E"
    ENGLISH = "e"
    RARE_ENGLISH = "r"
    FREQUENT_PORTUGUESE = "P"
    PORTUGUESE = "p"
    FREQUENT_SPANISH = "S"
    SPANISH = "s"
    OTHER_LANGUAGE = "o"
    SOFTWARE = "T"
    CODE = "t"
    PACKAGE = "k"
    COMPANY = "c"
    THREAT = "m"
    REGION = "z"
    SYSTEM_ACCOUNT = "a"
    PLACE = "l"
    FREQUENT_GIVEN_NAME = "G"
    GIVEN_NAME = "g"
    FREQUENT_SURNAME = "F"
    SURNAME = "f"


WORDS = frozenset("EePpSso")
TECHNICAL = frozenset("Ttkcmza")
PUBLIC = WORDS | TECHNICAL
GIVEN_NAMES = frozenset("Gg")
NAMES = frozenset("GgFf")


def key_of(word: str) -> str:
    """Without case, accents and the values of digits, so that `SHA384` is found by `sha256`."""
    return fold(word).translate(DIGITS_MASKED)


@cache
def entries() -> list[bytes]:
    """In order. Each is a word or phrase, a tab, and the letters of its lists."""
    return gzip.decompress(FILE.read_bytes()).splitlines()


@cache
def version() -> str:
    return hashlib.sha256(FILE.read_bytes()).hexdigest()[:16]


@lru_cache(maxsize=1 << 17)
def lists_of(word: str) -> frozenset[str]:
    lines, key = entries(), key_of(word).encode(errors="replace") + b"\t"
    at = bisect_left(lines, key)
    found = at < len(lines) and lines[at].startswith(key)
    return _letters(lines[at][len(key) :] if found else b"")


@cache
def _letters(letters: bytes) -> frozenset[str]:
    return frozenset(letters.decode())
