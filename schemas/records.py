"""What a job reports beside its data."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from .images import ImageUse


class Reject(NamedTuple):
    """Something that was left out of the output: where and why, never the content."""

    source: str
    place: str
    cause: str

    def __str__(self) -> str:
        return f"{', '.join(filter(None, (self.source, self.place)))}: {self.cause}"


class MappingRow(NamedTuple):
    """One pseudonym and the value it stands for."""

    type: str
    token: str
    """The text that was written."""
    slug: str
    """The part of the hash that the token stands for. Empty if it cannot be reversed."""
    hash: str
    """The whole HMAC, in hex."""
    original: bytes
    """The value as it was spelt, encrypted."""
    canonical: bool
    """Whether that spelling is the hashed one. Of several spellings, the vault prefers it."""


class Indicator(NamedTuple):
    """An outside value that the preset `share` left in the output."""

    type: str
    value: str
    hostile: bool
    """Whether the inputs call it an attacker's."""
    altered: bool
    """Whether a part of it was ours, and is replaced."""


@dataclass
class Tally:
    """Counts for a unit, a file or a run. Holds no original: field names are as output."""

    records: int = 0
    rejected: int = 0
    entities: Counter[str] = field(default_factory=Counter)
    by_field: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Entities by field and type."""
    indicators: Counter[Indicator] = field(default_factory=Counter)
    texts: int = 0
    searched: int = 0
    """The texts that no cache knew. It depends on how the work was shared."""
    policies: set[str] = field(default_factory=set)
    kept_fields: set[str] = field(default_factory=set)
    notes: list[tuple[str, str]] = field(default_factory=list)
    """Where something was left out by design, and what."""
    withheld: list[tuple[str, str]] = field(default_factory=list)
    """Where content that could not be read was replaced by a marker, and what it was."""
    matched_rules: set[int] = field(default_factory=set)
    """Positions in the policy of the rules that met a field."""
    near_misses: set[str] = field(default_factory=set)
    """The rules that met no field, but one of nearly their name."""
    images: list[ImageUse] = field(default_factory=list)
    matched_decisions: set[int] = field(default_factory=set)
    """Positions among the image decisions of those that met an image."""

    def add(self, other: "Tally") -> None:
        self.records += other.records
        self.rejected += other.rejected
        self.entities += other.entities
        self.by_field.update(other.by_field)
        self.indicators.update(other.indicators)
        self.texts += other.texts
        self.searched += other.searched
        self.policies |= other.policies
        self.kept_fields |= other.kept_fields
        self.notes += other.notes
        self.withheld += other.withheld
        self.matched_rules |= other.matched_rules
        self.near_misses |= other.near_misses
        self.images += other.images
        self.matched_decisions |= other.matched_decisions
