"""Fits the scorer's spans in with what the rules have found in the same text."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from ....schemas.spans import LIKELY, SURE, Span
from ..resolve import resolve
from .features import cues_of


def outside(by_rules: Iterable[Span], scored: Iterable[Span]) -> Iterator[Span]:
    """A word that a rule has taken is the rule's. Only a person's name may reach further."""
    taken = resolve(s for s in by_rules if s.type not in ("PERSON", "FILE_PATH"))
    ends = [span.end for span in taken]
    for span in scored:
        at = bisect_right(ends, span.start)
        if at == len(taken) or taken[at].start >= span.end:
            yield span


def in_a_report(text: str, scored: Iterable[Span]) -> Iterator[Span]:
    """A pentest report is full of tools, boards and standards that are spelt as hosts are.

    The attack has to stay, so what is neither a sure person nor called a host or an account is
    only listed.
    """
    for span in scored:
        certain = span.score >= SURE and (span.type == "PERSON" or _is_cued(text, span.start))
        yield span if certain else span._replace(score=round(span.score * (LIKELY - 0.001), 3))


def _is_cued(text: str, at: int) -> bool:
    before = re.findall(r"[^\W\d_]+", text[max(at - 30, 0) : at])[-2:]
    return any(cue in ("host", "account", "serial") for word in before for cue in cues_of(word))
