"""What detectors find, and what formats put back."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

SURE = 0.8
"""A score from which a finding is no suspect, and is remembered for later runs."""
LIKELY = 0.2
"""A suspect with this score is replaced by default."""


class Evidence(IntEnum):
    """Why a span is believed. Of two spans over the same text, the lower value gives the type."""

    USER = 0
    CONTEXT = 1
    KNOWN = 2
    SHAPE = 3
    MODEL = 4


class Span(NamedTuple):
    """An identifier at `text[start:end]`."""

    start: int
    end: int
    type: str
    found_by: str
    evidence: Evidence = Evidence.SHAPE
    value: str | None = None
    """The identifier without its disguise, where that differs from the text."""
    score: float = 1.0
    """How likely it is an identifier. Only the scorer doubts."""

    def shifted(self, by: int) -> "Span":
        return Span(self.start + by, self.end + by, *self[2:])

    def value_in(self, text: str) -> str:
        return text[self.start : self.end] if self.value is None else self.value


class Edit(NamedTuple):
    """Put `text` in place of `[start:end]`."""

    start: int
    end: int
    text: str


class Number(str):
    """A field's new text, which a format that has numbers writes as one."""


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Applies edits that are in order and do not overlap."""
    pieces: list[str] = []
    done = 0
    for start, end, replacement in edits:
        pieces += (text[done:start], replacement)
        done = end
    pieces.append(text[done:])
    return "".join(pieces)
