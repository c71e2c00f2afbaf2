"""Fits the scorer's spans in with what the rules have found in the same text."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator

from ....schemas.spans import Span
from ..disguises import undisguised, unwrapped
from ..resolve import resolve
from .scoring import score


def outside(by_rules: Iterable[Span], scored: Iterable[Span]) -> Iterator[Span]:
    """A word that a rule has taken is the rule's. Only a person's name may reach further."""
    taken = resolve(s for s in by_rules if s.type not in ("PERSON", "FILE_PATH"))
    ends = [span.end for span in taken]
    for span in scored:
        at = bisect_right(ends, span.start)
        if at == len(taken) or taken[at].start >= span.end:
            yield span


def scored_behind_disguises(text: str, heading: str) -> list[Span]:
    if not (view := unwrapped(text) or undisguised(text)):
        return score(text, heading)
    spans = []
    for span in score(view.text, heading):
        start, end = view.to_raw(span.start, span.end)
        value = span.value_in(view.text)
        spans.append(
            span._replace(start=start, end=end, value=None if value == text[start:end] else value)
        )
    return spans
