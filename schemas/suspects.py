"""Values that are neither sure identifiers nor public vocabulary, ranked for a reviewer."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from operator import itemgetter
from typing import NamedTuple

from .spans import Span

MOST_SUSPECTS = 10_000
"""Of the replaced ones, and of those left. A longer list loses its least likely."""
_MOST_FILES = 5
_CONTEXT = 40


class Suspect(NamedTuple):
    value: str
    type: str
    score: float
    """The highest that any of its occurrences has."""
    replaced: bool
    context: str
    """The text around that occurrence."""
    occurrences: int = 1
    files: tuple[str, ...] = ()
    """The first few outputs that it is in."""


class Doubts(NamedTuple):
    """A suspect that stands at the same place in several numbered texts."""

    span: Span
    replaced: bool
    numbers: Sequence[int]
    texts: Sequence[str]


def suspects_among(doubts: Sequence[Doubts], counts: Sequence[int]) -> list[Suspect]:
    """One for each value, with the context in which it first has its highest score.

    `counts` says how often each text stands.
    """
    places: list[tuple[float, int, int, int, tuple[str, bool], str]] = []
    for n, (span, replaced, numbers, texts) in enumerate(doubts):
        spelt = map(itemgetter(slice(span.start, span.end)), texts)
        keys = zip(repeat(span.value) if span.value else spelt, repeat(replaced), strict=False)
        places += zip(
            repeat(-span.score), numbers, repeat(span.start), repeat(n), keys, texts, strict=False
        )
    places.sort(reverse=True)
    keys_of, times = (
        [*map(itemgetter(4), places)],
        map(counts.__getitem__, map(itemgetter(1), places)),
    )
    occurrences = Counter(chain.from_iterable(map(repeat, keys_of, times)))
    return [
        Suspect(key[0], span.type, span.score, key[1], _around(text, span), occurrences[key])
        for *_, n, key, text in dict(zip(keys_of, places, strict=True)).values()
        for span in [doubts[n].span]
    ]


def _around(text: str, span: Span) -> str:
    before = text[max(span.start - _CONTEXT, 0) : span.start].rpartition("\n")[2]
    return before + text[span.start : span.end + _CONTEXT].partition("\n")[0]


def _rank(suspect: Suspect) -> tuple[float, str, str, str]:
    return -suspect.score, suspect.value, suspect.type, suspect.context


class Suspects:
    """Adds up occurrences, in bounded memory."""

    def __init__(self, suspects: Iterable[Suspect] = ()) -> None:
        self._by_value: dict[tuple[str, bool], Suspect] = {}
        self.add(suspects)

    def add(self, suspects: Iterable[Suspect], times: int = 1) -> None:
        for new in suspects:
            key, count = (new.value, new.replaced), new.occurrences * times
            files = new.files
            if old := self._by_value.get(key):
                count += old.occurrences
                files = tuple(sorted({*old.files, *files})[:_MOST_FILES]) if files else old.files
                new = min(old, new, key=_rank)
            self._by_value[key] = Suspect(*new[:5], count, files)
            if len(self._by_value) > 4 * MOST_SUSPECTS:
                self._by_value = {(s.value, s.replaced): s for s in self.ranked()}

    def ranked(self) -> list[Suspect]:
        """The replaced ones and then those left, each with the likeliest first."""
        ordered = sorted(self._by_value.values(), key=_rank)
        replaced = [suspect for suspect in ordered if suspect.replaced]
        left = [suspect for suspect in ordered if not suspect.replaced]
        return replaced[:MOST_SUSPECTS] + left[:MOST_SUSPECTS]
