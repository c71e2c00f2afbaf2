"""Searches for many literal phrases at once, whatever their case, accents and spacing."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

from ahocorasick_rs import AhoCorasick

T = TypeVar("T")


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
    """Finds whole words only. An underscore, like any punctuation, ends a word."""

    def __init__(self, phrases: Iterable[tuple[str, T]]) -> None:
        # The automaton finds a phrase's first word, and a pattern checks the others.
        by_head: dict[str, list[tuple[str, T]]] = {}
        for phrase, item in phrases:
            spellings = {fold(unicodedata.normalize(form, phrase)) for form in ("NFC", "NFD")}
            for head, *tail in filter(None, map(str.split, sorted(spellings))):
                rest = "".join(r"\s+" + re.escape(word) for word in tail)
                by_head.setdefault(head, []).append((rest, item))
        self._entries = list(by_head.values())
        self._automaton = AhoCorasick(list(by_head)) if by_head else None
        self._tails: dict[str, re.Pattern[str]] = {}

    def find(self, text: str) -> Iterator[tuple[int, int, T]]:
        if self._automaton is None:
            return
        text = fold(text)
        hits = self._automaton.find_matches_as_indexes(text, overlapping=True)
        for index, start, head_end in sorted(hits, key=lambda hit: (hit[1], -hit[2])):
            if start and _joins(text[start - 1], text[start]):
                continue
            for rest, item in self._entries[index]:
                end = head_end
                if rest:
                    tail = self._tails.get(rest) or self._tails.setdefault(rest, re.compile(rest))
                    if not (match := tail.match(text, end)):
                        continue
                    end = match.end()
                if end == len(text) or not _joins(text[end - 1], text[end]):
                    yield start, end, item
