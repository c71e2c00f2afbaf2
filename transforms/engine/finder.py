"""Finds what has to go from one field's text, once for each shape of line or cell."""

import re
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

from ...schemas.cache import Cache
from ...schemas.spans import Span
from ..detect.disguises import blobs, escapes_in, note_possible_blobs, numbered_escapes
from ..detect.entries import entry_starts
from ..detect.own_tokens import OwnTokens
from ..detect.scanner import Scanner
from ..detect.scorer.columns import Raised, raised_in
from ..detect.scorer.structure import slots as headed_in
from ..detect.shapes import digits_masked, ids_in, ids_masked
from ..detect.slots import SLOT_BYTES, Slot, in_view, pin, with_slots
from ..formats.charset import readable
from .fields import Handling
from .findings import Findings, by_policy, searched

_LONGEST_SHAPE = 1 << 12
_DIGIT = re.compile("[0-9]")
_new_span = partial(tuple.__new__, Span)


class _Fork:
    """The texts that have come this far part by the verdicts on these slots."""

    __slots__ = ("slots",)

    def __init__(self, slots: Iterable[Slot]) -> None:
        self.slots = tuple(map(tuple, slots))


_EACH_ALONE = _Fork(())


def find(scanner: Scanner, handling: Handling, text: str) -> Findings:
    text = readable(text)
    if decided := by_policy(scanner, handling, text):
        return decided
    if scanner.by_shape is None or handling.blurred or handling.unique or not _DIGIT.search(text):
        return searched(scanner, handling, text)
    masked = digits_masked(text)
    if "\n" in text and (starts := entry_starts(masked, partial(_reaches, scanner))):
        return _in_log(scanner, handling, text, masked, starts)
    if len(text) > _LONGEST_SHAPE:
        return searched(scanner, handling, text)
    shape = _plain_shape(scanner.tokens, masked) or _escaped_shape(scanner.tokens, text)
    found = _by_shape(scanner, handling, (handling, shape, None), text, None)
    return Findings(text, *found[1:-1], (found,))


def weigh_ahead(scanner: Scanner, handling: Handling, texts: Iterable[str]) -> None:
    """Lets the scorer read a column's new shapes together, before each text is searched."""
    if handling.action == "detect" and not handling.number:
        shapes = {digits_masked(readable(t)): t for t in texts if len(t) <= _LONGEST_SHAPE}
        blanked = (scanner.tokens.blanked(readable(text)) for text in shapes.values())
        scanner.scorer.weighed(blanked, handling.heading)


def _reaches(scanner: Scanner, above: str, below: str) -> bool:
    assert scanner.by_shape
    key = above, below
    if (reaches := scanner.by_shape.get(key)) is None:
        headed = any(slot.end > len(above) for slot in headed_in(above + below))
        reaches = headed or scanner.rules.reaches(above, below)
        scanner.by_shape.put(key, reaches, len(above) + len(below))
    return bool(reaches)


@lru_cache(maxsize=1 << 14)
def _plain_shape(tokens: OwnTokens, masked: str) -> str | None:
    """None if the digits could be those of an escape or a token."""
    shape = ids_masked(masked)
    if shape != masked:
        return _plain_shape(tokens, shape)
    return None if numbered_escapes(masked) or tokens.may_be_in(masked) else shape


def _escaped_shape(tokens: OwnTokens, text: str) -> str:
    """An escape's digits say which character it is, so they stay."""
    text = tokens.blanked(text)
    masked, pieces, done = digits_masked(text), [], 0
    for start, end in escapes_in(text):
        pieces += masked[done:start], text[start:end]
        done = end
    return ids_masked("".join(pieces) + masked[done:])


def _in_log(
    scanner: Scanner, handling: Handling, text: str, masked: str, starts: list[int]
) -> Findings:
    """Each entry is searched on its own. Only the scorer's columns run through them all."""
    tokens, bounds = scanner.tokens, list(pairwise([*starts, len(text)]))
    shapes = [
        (end - start <= _LONGEST_SHAPE and _plain_shape(tokens, masked[start:end]))
        or _escaped_shape(tokens, text[start:end])
        for start, end in bounds
    ]
    distinct = list(dict.fromkeys(shapes))
    raised: Sequence[Raised] = [()] * len(distinct)
    if handling.action == "detect":
        raised = raised_in(scanner.scorer.weighed(distinct, handling.heading))
    keys = {shape: (handling, shape, own) for shape, own in zip(distinct, raised, strict=True)}
    spans: list[Span] = []
    suspects: list[tuple[Span, bool]] = []
    encoded, payloads, samples = [], [], {}
    for (at, end), key in zip(bounds, map(keys.__getitem__, shapes), strict=True):
        found = _by_shape(scanner, handling, key, text[at:end], key[2])
        samples[id(found)] = found
        for start, stop, *rest in found.spans:
            spans.append(_new_span((start + at, stop + at, *rest)))
        for (start, stop, *rest), replaced in found.suspects:
            suspects.append((_new_span((start + at, stop + at, *rest)), replaced))
        if found.encoded or found.payloads:
            encoded += [(blob.shifted(at), inner) for blob, inner in found.encoded]
            payloads += [blob.shifted(at) for blob in found.payloads]
    return Findings(text, spans, encoded, payloads, suspects, list(samples.values()))


def _by_shape(
    scanner: Scanner, handling: Handling, key: Hashable, text: str, raised: Raised | None
) -> Findings:
    """The findings in this text, or in one of its shape whose slots got the same verdicts."""
    cache: Cache[Hashable, Any] | None = scanner.by_shape
    assert cache
    passed: tuple[Any, ...] = ()
    while (step := cache.get(key)).__class__ is _Fork:
        if step is _EACH_ALONE:
            return searched(scanner, handling, text, raised)
        passed += step.slots
        key = (step, *[judge(text[start:end]) for start, end, judge in step.slots])
    if step is not None:
        known: Findings = step
        return known
    if len(text) > _LONGEST_SHAPE:
        return searched(scanner, handling, text, raised)
    found, slots = with_slots(_noting, scanner, handling, text, raised)
    if not _holds_for_others(scanner, handling, found, slots):
        cache.put(key, _EACH_ALONE, len(text))
        return found
    if new := [slot for slot in dict.fromkeys(slots) if slot not in passed]:
        fork = cache.put(key, _Fork(new), len(text) + SLOT_BYTES * len(new))
        key = (fork, *[judge(text[start:end]) for start, end, judge in new])
    cache.put(key, found, 2 * len(text) + 200 * (2 + len(found.spans) + len(found.suspects)))
    return found


def _noting(scanner: Scanner, handling: Handling, text: str, raised: Raised | None) -> Findings:
    found = searched(scanner, handling, text, raised)
    in_view(text, scanner.tokens.blanked(text), 0, note_possible_blobs)
    for span in (*found.spans, *(span for span, _ in found.suspects)):
        if span.value is not None:
            pin(text, span.start, span.end)
    return found


def _holds_for_others(
    scanner: Scanner, handling: Handling, found: Findings, slots: list[Slot]
) -> bool:
    """Not if a text has encoded content, or a rule has taken a part of an id for a number."""
    blanked = scanner.tokens.blanked(found.text)
    if (
        found.encoded
        or found.payloads
        or blobs(blanked)
        or (handling.label and blanked != found.text)
    ):
        return False
    edges = [edge for part in (*found.spans, *slots) for edge in part[:2]]
    return not any(start < edge < end for start, end in ids_in(found.text) for edge in edges)
