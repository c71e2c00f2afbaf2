"""Which known names could occur in a unit. A refresh rewrites it only when those change."""

import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ..formats.charset import readable
from .disguises import blobs, undisguised, unwrapped
from .known import Reach, Settled
from .phrases import fold

# Known names match whole words, except in scripts that leave no spaces.
_WORD = re.compile(r"[^\W_\u2e80-\U0010ffff]+")
_DEPTH = 2


def words_in(text: str) -> set[str]:
    """The words of a text in every form that detection reads it in."""
    return {word for form in _forms(text, _DEPTH) for word in _WORD.findall(fold(form))}


def _forms(text: str, depth: int) -> Iterator[str]:
    yield text
    if view := unwrapped(text):
        yield (text := view.text)
    for blob in blobs(view.raw if view else text) if depth else ():
        yield from _forms(readable(blob.text), depth - 1)
    for _ in range(_DEPTH):
        if not (view := undisguised(text)):
            break
        yield (text := view.text)


def hashed(words: Iterable[str]) -> Any:
    return np.unique(np.fromiter(map(_hash, words), np.uint32))


def _hash(word: str) -> int:
    return zlib.crc32(word.encode())


class Relevance:
    def __init__(self, known: Settled) -> None:
        self._known = [(name._replace(context=""), reach) for name, reach in known]
        # A name is looked for both composed and decomposed. Each of those has a row here.
        forms = [
            [_hash(word) for word in _WORD.findall(fold(unicodedata.normalize(form, name.text)))]
            if reach != Reach.ANYWHERE
            else []
            for name, reach in known
            for form in ("NFC", "NFD")
        ]
        self._hashes = np.array([word for form in forms for word in form], np.uint32)
        self._rows = np.repeat(np.arange(len(forms)), list(map(len, forms)))

    def among(self, words: Any) -> Settled:
        """The names whose words are all there, from a unit's `hashed` words."""
        absent = self._rows[~np.isin(self._hashes, words)]
        lacking = np.bincount(absent, minlength=2 * len(self._known)).reshape(-1, 2)
        return [self._known[n] for n in np.flatnonzero(lacking.min(axis=1, initial=1) == 0)]
