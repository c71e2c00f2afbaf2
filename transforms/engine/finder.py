"""Finds what has to go from a field's texts: a log entry by entry, and each shape only once."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from ...schemas.spans import Span
from ..detect.encoded.blob import Blob
from ..detect.entries import entries_of
from ..detect.scanner import Scanner
from ..detect.shapes import LONGEST_SHAPE, digits_masked
from ..formats.charset import readable
from .fields import Handling
from .findings import NAMESPACE, Findings, by_policy, searched
from .groups import Group, Shapes

_DIGIT = re.compile("[0-9]")
_LONGEST_CELL = 600
# Fewer cells of a shape are better served by the caches of whole texts.
_FEWEST_CELLS = 4


class Log(NamedTuple):
    entries: list[str]
    groups: list[Group]


def find(scanner: Scanner, handling: Handling, text: str) -> Findings:
    text = readable(text)
    if decided := by_policy(scanner, handling, text):
        return decided
    if not (_goes_by_shape(scanner, handling) and _DIGIT.search(text)):
        return searched(scanner, handling, text)
    if "\n" in text and (log := _log(scanner, handling, text)):
        return _joined(text, log)
    if len(text) > LONGEST_SHAPE:
        return searched(scanner, handling, text)
    found = Shapes(scanner, handling).of_one(text)
    return found._replace(text=text, samples=(found,))


def find_in_log(scanner: Scanner, handling: Handling, text: str) -> Log | None:
    """What `find` gives, without a span for each occurrence. None if the text is no log."""
    return _log(scanner, handling, text) if _in_bulk(scanner, handling) else None


def find_in_cells(scanner: Scanner, handling: Handling, texts: Sequence[str]) -> list[Group]:
    """What `find` gives, for those of a column's texts that have a shape in common."""
    if len(texts) < _FEWEST_CELLS or not _in_bulk(scanner, handling):
        return []
    short = [n for n, t in enumerate(texts) if 0 < len(t) <= _LONGEST_CELL and t.count("\n") < 3]
    cells = [texts[n] for n in short]
    groups = Shapes(scanner, handling).of_cells(cells, [*map(digits_masked, cells)], _FEWEST_CELLS)
    return [group._replace(numbers=[short[n] for n in group.numbers]) for group in groups]


def weigh_ahead(scanner: Scanner, handling: Handling, texts: Iterable[str]) -> None:
    """Lets the scorer read a column's texts together, which is far quicker than one by one."""
    if handling.action == "detect" and not (handling.number or handling.unique):
        short = (readable(text) for text in texts if len(text) <= LONGEST_SHAPE)
        scanner.scorer.weighed(map(scanner.tokens.blanked, short), handling.heading)


def _goes_by_shape(scanner: Scanner, handling: Handling) -> bool:
    return scanner.notes_slots and not (handling.blurred or handling.unique)


def _in_bulk(scanner: Scanner, handling: Handling) -> bool:
    is_searched = handling.action in ("detect", "rules") and handling != NAMESPACE
    return is_searched and not handling.number and _goes_by_shape(scanner, handling)


def _log(scanner: Scanner, handling: Handling, text: str) -> Log | None:
    entries, masked = entries_of(text, lambda *parts: scanner.rules.reaches(*map(readable, parts)))
    return Log(entries, Shapes(scanner, handling).of_entries(entries, masked)) if entries else None


def _joined(text: str, log: Log) -> Findings:
    starts = list(accumulate(map(len, log.entries), initial=0))
    spans: list[Span] = []
    encoded: list[tuple[Blob, Findings]] = []
    payloads: list[Blob] = []
    suspects: list[tuple[Span, bool]] = []
    outside: list[tuple[Span, bool]] = []
    matter = (g for g in log.groups if any(g.found[1:]))
    for at, found in sorted((starts[n], g.found) for g in matter for n in g.numbers):
        spans += [span.shifted(at) for span in found.spans]
        encoded += [(blob.shifted(at), inner) for blob, inner in found.encoded]
        payloads += [blob.shifted(at) for blob in found.payloads]
        suspects += [(span.shifted(at), replaced) for span, replaced in found.suspects]
        outside += [(span.shifted(at), stays) for span, stays in found.outside]
    samples = [group.found for group in log.groups]
    return Findings(text, spans, encoded, payloads, suspects, outside, samples)
