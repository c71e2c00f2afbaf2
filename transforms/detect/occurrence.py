"""Tells from a batch's words which names could occur in it, without its text.

The vault's index of names is keyed by these words, so a change here needs a migration.
"""

import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from . import misreadings
from .brands import BRAND
from .disguises import undisguised, unwrapped
from .names import Name
from .phrases import fold

Words = NDArray[np.uint32]
"""The distinct checksums of some words, in order."""

NAMES_CACHED = 1 << 15
"""The units of a file mostly have the same names."""

# Known names match whole words, except in scripts that leave no spaces.
_WORD = re.compile(r"[^\W_\u2e80-\U0010ffff]+")
_DEPTH = 2
_WORDS_APART = bytes(ord(c.lower() if c.isalnum() else " ") for c in map(chr, range(128))) * 2


def words_in(text: str, *, blurred: bool = False) -> set[str]:
    """The words of a text in every form that detection reads it in."""
    words = set[str]().union(*map(plain_words_in, _forms(text)))
    if blurred:
        mended = misreadings.reshaped(misreadings.unwrapped(text).text).text
        words |= words_in(mended) | misreadings.skeleton_grams(mended)
    return words


def plain_words_in(text: str) -> set[str]:
    """As `words_in`, for text that has no disguise."""
    if text.isascii():
        return set(text.encode().translate(_WORDS_APART).decode().split())
    return set(_WORD.findall(fold(text)))


def spellings_of(name: Name) -> set[frozenset[str]]:
    """A name can occur where all the words of one of these do. An empty one fits anywhere."""
    if name.type == BRAND:
        return {frozenset()}
    forms = {unicodedata.normalize(form, name.text) for form in ("NFC", "NFD")}
    spellings = {frozenset(_WORD.findall(fold(form))) for form in forms}
    misread = misreadings.skeleton_grams(name.text, step=3)
    return spellings | {frozenset(misread)} if misread else spellings


def filing_words(
    names: Sequence[Name], crowd: Callable[[list[int]], Iterable[int]] | None = None
) -> list[list[int]]:
    """For each name, the checksum of one word of each spelling, under which an index files it.

    It is the rarest, or one domain would bring up all of its hosts, and of equals the first.
    `crowd` tells how many names the index has under some checksums already.
    """
    spellings = [[sorted(words or [""]) for words in spellings_of(name)] for name in names]
    counts = Counter(word for own in spellings for words in own for word in words)
    if crowd:
        counts.update(dict(zip(counts, crowd(list(map(checksum, counts))), strict=True)))
    return [
        sorted({checksum(min(words, key=lambda w: (counts[w], text.find(w)))) for words in own})
        for text, own in zip((fold(name.text) for name in names), spellings, strict=True)
    ]


def _forms(text: str) -> Iterator[str]:
    yield text
    if view := unwrapped(text):
        yield (text := view.text)
    for _ in range(_DEPTH):
        if not (view := undisguised(text)):
            break
        yield (text := view.text)


def hashed(words: Iterable[str]) -> Words:
    return united(np.fromiter(map(checksum, words), np.uint32))


def united(*checksums: NDArray[np.uint32]) -> Words:
    """`np.unique` hashes, and takes a hundred times as long as sorting."""
    ordered = np.sort(np.concatenate(checksums))
    return np.concatenate((ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]))


def checksum(word: str) -> int:
    return zlib.crc32(word.encode(errors="surrogatepass"))


@lru_cache(maxsize=NAMES_CACHED)
def _checksums_of(name: Name) -> tuple[tuple[int, ...], ...]:
    return tuple(tuple(map(checksum, words)) for words in spellings_of(name))


class Occurrence:
    def __init__(self, names: Sequence[Name]) -> None:
        spellings = [(n, words) for n, name in enumerate(names) for words in _checksums_of(name)]
        self._names = np.array([n for n, _ in spellings], np.int64)
        self._words = np.array([word for _, words in spellings for word in words], np.uint32)
        self._rows = np.repeat(np.arange(len(spellings)), [len(words) for _, words in spellings])

    def among(self, words: Words) -> list[int]:
        """The positions of the names that could occur in a text with these words."""
        is_absent = words.searchsorted(self._words) == words.searchsorted(self._words, "right")
        lacking = np.bincount(self._rows[is_absent], minlength=len(self._names))
        return list(dict.fromkeys(self._names[lacking == 0].tolist()))
