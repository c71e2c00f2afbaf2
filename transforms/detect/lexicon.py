"""The public lexicon: which word lists hold a word. `make lexicon` builds it."""

import gzip
import hashlib
import re
from bisect import bisect_left
from enum import StrEnum
from functools import cache, lru_cache
from pathlib import Path

from .phrases import fold
from .shapes import digits_masked

FILE = Path(__file__).parent / "words" / "lexicon.txt.gz"
_NOTATION = re.compile(
    r"(?:com|org|io|net|javax?)(?:\.[a-z]\w*){2,}(?<!\.com)(?<!\.br)(?<!\.local)(?<!\.net)"
    r"|(?:CWE|CAPEC|GHSA|RUSTSEC|PYSEC|SNYK)-[\w-]+"
)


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
    return digits_masked(fold(word))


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


def is_name(word: str) -> bool:
    return not NAMES.isdisjoint(lists_of(word))


def is_frequent_name(word: str) -> bool:
    return not lists_of(word).isdisjoint("GF")


def is_notation(text: str) -> bool:
    """A package's path, a weakness's number or a cloud region, which no label makes a name."""
    return bool(_NOTATION.fullmatch(text)) or Listed.REGION in lists_of(text)


def is_term(text: str, *, of_person: bool = False) -> bool:
    """Whether it mostly means something public, so that one finding must not take it everywhere.

    Hosts and accounts are named after animals and gods, so a dictionary's word does not count.
    """
    lists = lists_of(text)
    if lists & NAMES or re.search(r"\d", text):
        return is_notation(text)
    if lists & {*WORDS, Listed.RARE_ENGLISH}:
        participle = text.endswith(("ed", "ing")) and Listed.ENGLISH in lists
        return participle or (of_person and bool(lists & set("EePS")))
    coded = lists & set("tk") and re.search(r"[a-z][A-Z]|[-_.]", text)
    return bool(coded or lists & set("Tm")) or is_notation(text)
