"""Merges overlapping spans."""

from collections.abc import Iterable

from ...schemas.spans import Span


def resolve(spans: Iterable[Span]) -> list[Span]:
    """Spans in order that do not overlap, and cover all that the given ones did.

    Overlapping spans become one, so that no fragment is left. The longest gives the type, and of
    equally long ones the best attested. Spans that only touch stay apart.
    """
    merged: list[Span] = []
    best: Span | None = None
    for span in sorted(spans, key=lambda s: (s.start, -s.end, s.evidence, s.value is None)):
        if best is None or span.start >= merged[-1].end:
            merged.append(best := span)
        elif span.end > merged[-1].end:
            if span.end - span.start > best.end - best.start:
                best = span
            merged[-1] = best._replace(start=merged[-1].start, end=span.end, value=None)
    return merged
