"""What tells whether two rows are alike, and what draws a row's split."""

import heapq
import re
import zlib
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from rensa import RMinHash

from ..detect.lexicon import WORDS, lists_of
from ..pseudonyms.keys import Key

PERMUTATIONS = 128

FINGERPRINT = np.dtype(
    [("id", "V12"), ("split", "u1"), ("size", "<u4"), ("signature", "u1", PERMUTATIONS)]
)
"""One for each row. A byte of each MinHash value is enough to estimate a high likeness."""

PSEUDONYM = re.compile(r"\[[A-Z][A-Z0-9_]*_[0-9a-f]+\]|[A-Z][A-Z_]*_[0-9a-f]{16,64}")
_NUMBER = re.compile(r"\b(?=[a-f]*\d)[0-9a-f]{6,}\b|\d+")
_SHINGLE_WORDS = 5
_LOT_SHINGLES = 4


def masked_words(text: str) -> list[str]:
    return re.findall(r"\w+", _NUMBER.sub("0", PSEUDONYM.sub(" _ ", text).casefold()))


def _shingles(words: list[str], length: int) -> set[str]:
    runs = zip(*(words[n:] for n in range(length)), strict=False)
    return set(map(" ".join, runs)) or {" ".join(words)}


def signature(text: str) -> NDArray[np.uint8]:
    sketch = RMinHash(PERMUTATIONS, 0)
    sketch.update(list(_shingles(masked_words(text), _SHINGLE_WORDS)))
    return np.array(sketch.digest(), np.uint32).astype(np.uint8)


@lru_cache(maxsize=1 << 16)
def _is_word(word: str) -> bool:
    return word.isalpha() and bool(lists_of(word) & WORDS)


def cluster_of(text: str, original: str) -> str:
    """Near-copies mostly have the same, and it depends on no other row.

    It is made of the dictionary's words in the original, so no newly replaced name changes it.
    """
    words = list(filter(_is_word, masked_words(original))) or masked_words(text)
    checksums = (zlib.crc32(shingle.encode()) for shingle in _shingles(words, 3))
    return str(heapq.nsmallest(_LOT_SHINGLES, checksums))


def lot(key: Key, drawn_for: str) -> float:
    return int(key.digest(f"split {drawn_for}".encode())[:8], 16) / 16**8
