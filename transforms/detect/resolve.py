"""Settles overlaps between spans."""

from collections.abc import Iterable

from ...schemas.spans import Span


def resolve(spans: Iterable[Span]) -> list[Span]:
    """Spans in order that do not overlap, and cover all that the given ones did.

    Overlapping spans become one, so that no fragment is left. The longest gives the type, and of
    equally long ones the best attested. Spans that only touch stay apart.
    """
    settled: list[Span] = []
    best: Span | None = None
    for span in sorted(spans, key=lambda s: (s.start, -s.end, s.evidence, s.value is None)):
        if best is None or span.start >= settled[-1].end:
            settled.append(best := span)
        elif span.end > settled[-1].end:
            if span.end - span.start > best.end - best.start:
                best = span
            settled[-1] = best._replace(start=settled[-1].start, end=span.end, value=None)
    return settled
