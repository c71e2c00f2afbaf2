"""Carries the rules' results from discovery to the rewrite, so that they run once per text.

The rules know nothing of known names, so a note is always what they would find again.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from hashlib import sha256
from typing import Any

from ...schemas.spans import Span

Scanned = tuple[list[Span], list[tuple[int, int]]]
"""What the rules found in a text, and its passages that have disguises."""

_MOST_SPANS = 300_000
_SHORTEST_TEXT = 40


class Notes:
    def __init__(self, taken: dict[bytes, Any] | None = None) -> None:
        """Without `taken` it takes notes, and with it only reads them."""
        self.taken = taken or {}
        self.room = _MOST_SPANS if taken is None else 0


_current: ContextVar[Notes | None] = ContextVar("notes", default=None)


@contextmanager
def using(notes: Notes) -> Iterator[Notes]:
    """For this thread, while the scanner serves others too."""
    token = _current.set(notes)
    try:
        yield notes
    finally:
        _current.reset(token)


def noted(text: str, label: str | None, scan: Callable[[str, str | None], Scanned]) -> Scanned:
    notes = _current.get()
    if notes is None or len(text) < _SHORTEST_TEXT:
        return scan(text, label)
    key = sha256(f"{label} {text}".encode()).digest()[:16]
    if note := notes.taken.get(key):
        return list(map(Span._make, note[0])), note[1]
    spans, disguised = scan(text, label)
    if notes.room > 0:
        notes.room -= len(spans) + 1
        # Plain tuples pickle several times faster.
        notes.taken[key] = (list(map(tuple, spans)), disguised)
    return spans, disguised
