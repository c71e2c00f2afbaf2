"""Runs the rules over a text's passages and their disguises."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, partial
from itertools import pairwise
from typing import Any, NamedTuple

from ...schemas.cache import Cache
from ...schemas.passages import passage_starts
from ...schemas.settings import Settings
from ...schemas.spans import Edit, Span, apply_edits
from .by_shape import ByShape, whole_shape
from .disguises import may_be_disguised, undisguised
from .memo import Memo, key_of
from .phrases import Phrases
from .presidio import Presidio
from .resolve import resolve
from .rule import BLANK, RuleSet
from .rules import BLOCK_RULES, PASSAGE_RULES, REPORT_RULES, URL_RULES
from .rules.identifiers import FILE_PATH
from .scorer.structure import slots
from .selection import Selection
from .shapes import digits_masked
from .slots import cached, in_view, is_noting, note, unnoted
from .views import DEPTH, through
from .vocabulary import numbered_terms

_CACHE_BYTES = 24 << 20
_SHORTEST_IN_MEMO = 40
_DEFANGED = re.compile(r"[\[({][.d]|xxp|XXP|fxp|&amp;")
# It stands among a text's spans for a passage that has a disguise.
_DISGUISED = ""


class Scanned(NamedTuple):
    spans: list[Span]
    disguised: list[tuple[int, int]]
    """The passages that have disguises."""


@cache
def _rule_sets(paths: bool, reports: bool) -> tuple[RuleSet, RuleSet, RuleSet]:
    rules = [*PASSAGE_RULES, *[FILE_PATH] * paths, *(REPORT_RULES if reports else ())]
    return RuleSet(BLOCK_RULES), RuleSet(URL_RULES), RuleSet(rules)


def _note_terms(text: str) -> None:
    """Rules read words such as `md5` beside their matches."""
    for start, end, _ in unnoted(lambda: [*_shapes_of_terms().find(digits_masked(text))]):
        note(text, start, end, _as_term)


@cache
def _shapes_of_terms() -> Phrases[None]:
    return Phrases((shape, None) for shape in set(map(digits_masked, numbered_terms())))


def _as_term(word: str) -> str | None:
    return word.lower() if word.lower() in numbered_terms() else None


class ByRules:
    def __init__(self, settings: Settings, selection: Selection) -> None:
        self._blocks, self._urls, self._rules = _rule_sets(
            selection.replaces("FILE_PATH"), settings.customer_only
        )
        # What lies inside a URL goes with it, unless a user may have asked for the URL to stay.
        self._skips_urls = selection.replaces("URL")
        with_presidio = settings.strategy in ("presidio", "filtered", "hybrid")
        self.second_opinion = Presidio(settings) if with_presidio else None
        self.memo: Memo | None = None
        self._passages: Cache[tuple[str, bool], Any] = Cache(_CACHE_BYTES)
        self._shapes: ByShape[list[Span]] = ByShape(2 * _CACHE_BYTES, list)
        self._reaching: Cache[tuple[str, str], bool] = Cache(_CACHE_BYTES // 4)

    def find(self, text: str) -> Scanned:
        found = (
            self._shapes.get(whole_shape(text), text, self._once)
            if is_noting()
            else self._once(text)
        )
        disguised = [(span.start, span.end) for span in found if span.type == _DISGUISED]
        return Scanned([span for span in found if span.type != _DISGUISED], disguised)

    def reaches(self, above: str, below: str) -> bool:
        """Whether some lines give those below them a meaning. They have their digits masked."""
        if (reaches := self._reaching.get((above, below))) is None:
            text, at = above + below, len(above)
            reaches = any(slot.end > at for slot in slots(text)) or any(
                rule.reaches(text, at) for rule in self._blocks.triggered(text)
            )
            self._reaching.put((above, below), reaches, len(text))
        return reaches

    def _once(self, text: str) -> list[Span]:
        if self.memo is None or len(text) < _SHORTEST_IN_MEMO:
            return self._in_text(text)
        # Plain tuples pickle several times faster.
        plain = cached(self.memo, key_of("rules", text), lambda: [*map(tuple, self._in_text(text))])
        return list(map(Span._make, plain))

    def _in_text(self, text: str) -> list[Span]:
        spans = self._blocks.find(text) if "\n" in text or "-----" in text or "(" in text else []
        for start, end in pairwise([*passage_starts(text), len(text)]):
            found = in_view(text, text[start:end], start, self._in_passage_once)
            spans += [span.shifted(start) for span in found] if start else found
        return spans

    def _in_passage_once(self, text: str) -> Sequence[Span]:
        return cached(self._passages, text, partial(self._in_passage, text, DEPTH), len(text))

    def _in_passage(self, text: str, depth: int) -> list[Span]:
        spans = self._urls.find(text) if "/" in text else []
        rest = _blanked(text, spans) if spans and self._skips_urls else text
        spans += in_view(text, rest, 0, self._rules.find)
        if is_noting():
            _note_terms(text)
        if self.second_opinion:
            spans += self.second_opinion.find(rest)
        # Inside a URL, percent signs and ampersands are its own spelling.
        plain = rest is not text and not may_be_disguised(rest) and not _DEFANGED.search(text)
        view = undisguised(text) if depth and not plain else None
        if view is None:
            return spans
        hidden = through(view, self._in_passage, depth - 1)
        # In `\nhost.com`, the `n` belongs to the escape.
        taken = resolve(hidden)
        cutting = (s for s in spans if view.cuts_escape(s.start) or view.cuts_escape(s.end))
        misread = {
            s for s in cutting if any(s.start < t.end and t.start < s.end for t in _near(taken, s))
        }
        mark = [Span(0, len(text), _DISGUISED, "")] if depth == DEPTH else []
        return [*(span for span in spans if span not in misread), *hidden, *mark]


def _near(ordered: list[Span], span: Span) -> list[Span]:
    at = bisect_left(ordered, span.start, key=lambda other: other.start)
    return ordered[max(at - 1, 0) : at + 1]


def _blanked(text: str, spans: list[Span]) -> str:
    return apply_edits(
        text, (Edit(s.start, s.end, BLANK * (s.end - s.start)) for s in resolve(spans))
    )
