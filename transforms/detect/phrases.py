"""Searches for many literal phrases at once, whatever their case, accents and spacing."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Generic, TypeVar

from ahocorasick_rs import AhoCorasick

from ...schemas.offsets import Decoded
from .shapes import digits_masked, shape_of
from .slots import is_noting, note_own

T = TypeVar("T")

_DIGIT = re.compile("[0-9]")
_OTHER_SPACE = re.compile(r"[^\S ]")
_SPACES = re.compile("  +")


def any_of(texts: Iterable[str]) -> re.Pattern[str]:
    """A few texts as whole words, whatever their case and spacing. Accents count."""
    spaced = (r"\s+".join(map(re.escape, text.split())) for text in texts)
    return re.compile(rf"(?i)(?<![^\W_])(?:{'|'.join(spaced)})(?![^\W_])")


class _Folding(dict[int, str]):
    """For `str.translate`: one lower-case, unaccented character for each, so offsets hold."""

    def __missing__(self, code: int) -> str:
        base = unicodedata.normalize("NFD", chr(code))
        letter = base[0] if all(map(unicodedata.combining, base[1:])) else chr(code)
        folded = self[code] = "'" if letter == "’" else letter.lower()[0]
        return folded


_FOLDING = _Folding()


def fold(text: str) -> str:
    return text.lower() if text.isascii() else text.translate(_FOLDING)


def _joins(a: str, b: str) -> bool:
    """Whether two neighbouring characters belong to one word. Scripts without spaces have none."""
    return (
        a.isalnum() and (b.isalnum() or "\u0300" <= b <= "\u036f") and a < "\u2e80" and b < "\u2e80"
    )


class Phrases(Generic[T]):
    """Finds whole words only. An underscore, like any punctuation, ends a word.

    `likeness` tells, from an item and the text that it was found as, which phrases are treated
    alike. Lines that differ only in those share their findings.
    """

    def __init__(
        self,
        phrases: Iterable[tuple[str, T]],
        likeness: Callable[[T, str], Hashable] = lambda item, _: item,
    ) -> None:
        self._items: dict[str, list[T]] = {}
        for phrase, item in phrases:
            forms = (unicodedata.normalize(form, phrase) for form in ("NFC", "NFD"))
            for spelling in sorted({" ".join(fold(form).split()) for form in forms} - {""}):
                self._items.setdefault(spelling, []).append(item)
        self._likeness = likeness
        self._words = _Words(self._items)
        self._kinds = lru_cache(maxsize=1 << 15)(self._kinds_of)

    @cached_property
    def _shapes(self) -> "_Words":
        numbered = (phrase for phrase in self._items if _DIGIT.search(phrase))
        return _Words({mask(phrase) for phrase in numbered for mask in (digits_masked, shape_of)})

    def _kinds_of(self, spelt: str) -> tuple[Hashable, ...]:
        items = self._items.get(" ".join(fold(spelt).split()), ())
        return tuple(self._likeness(item, spelt) for item in items)

    def find(self, text: str) -> Iterator[tuple[int, int, T]]:
        """In order, and of those that start together the longest first."""
        if not self._items:
            return
        folded = fold(text)
        for start, end, _ in self._shapes.find(shape_of(folded)) if is_noting() else ():
            note_own(start, end, self._kinds)
        for start, end, phrase in self._words.find(folded):
            for item in self._items[phrase]:
                yield start, end, item


class _Words:
    """One automaton has the whole phrases, so those that share words cost no more than others."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._phrases = list(phrases)
        self._spaced = any(" " in phrase for phrase in self._phrases)
        self._automaton = AhoCorasick(self._phrases) if self._phrases else None

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        if self._automaton is None:
            return
        view = None
        if self._spaced:
            text = _OTHER_SPACE.sub(" ", text)
            if "  " in text:
                text = (view := Decoded(text, _SPACES.finditer(text), lambda _: " ")).text
        whole = [
            (start, -end, index)
            for index, start, end in self._automaton.find_matches_as_indexes(text, overlapping=True)
            if not (start and _joins(text[start - 1], text[start]))
            and (end == len(text) or not _joins(text[end - 1], text[end]))
        ]
        for start, end, index in sorted(whole):
            yield *(view.to_raw(start, -end) if view else (start, -end)), self._phrases[index]
