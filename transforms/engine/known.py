"""What the rewrite has to know of the whole job: its names, and the type of each value."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ...schemas.entities import entity_type
from ..detect.known import KnownName, Reach, in_order, plain_type
from ..detect.names import Name
from ..detect.occurrence import Occurrence, Words
from ..pseudonyms.canonical import canonical, exact
from ..pseudonyms.tokens import Pseudonymizer
from ..vault.vault import Vault

# A value can have had one of these types without being among the known names.
_FOUND_BY_SHAPE = ("IP_ADDRESS", "MAC_ADDRESS", "HASH", "UUID", "URL")
_SECRET = "\0"

Typed = tuple[str, str]
"""A type and a value."""
Entry = tuple[tuple[str, str, bool, str, bool], int, Typed, str | None]
"""A name with its reach, its first type and its usual spacing, in types that are quick to load."""


@dataclass(frozen=True)
class Known:
    names: Sequence[KnownName] = ()
    for_vault: Sequence[Name] = ()
    """Those that the vault keeps for later jobs."""
    types: Mapping[str, Typed] = field(default_factory=dict)
    surrogates: Mapping[str, str] = field(default_factory=dict)
    spacings: Mapping[str, str] = field(default_factory=dict)
    """For a secret that could be spaced in other ways, the one that has the usual token."""
    notes: Sequence[Name] = ()
    """Under the preset `share`, what the inputs say of outside values."""
    swapped: Mapping[Typed, str] = field(default_factory=dict)
    """The surrogates that the vault has for public knowledge, which gets no new ones."""

    @classmethod
    def joined(cls, partitions: Sequence["Known"]) -> "Known":
        """Only a job of one partition has surrogates or notes."""
        if len(partitions) == 1:
            return partitions[0]
        return cls(
            in_order(name for known in partitions for name in known.names),
            types={text: typed for known in partitions for text, typed in known.types.items()},
            spacings={
                text: first for known in partitions for text, first in known.spacings.items()
            },
        )

    def entry_of(self, known: KnownName) -> Entry:
        name, reach = known
        spacing = self.spacings.get(canonical(name.type, name.text)) if self.spacings else None
        return (*name,), int(reach), self.types[_identity(name.type, name.text)], spacing

    @classmethod
    def of_entries(cls, entries: Iterable[Entry]) -> "Known":
        names, types, spacings = [], {}, {}
        for fields, reach, typed, spacing in entries:
            names.append(KnownName(name := Name(*fields), Reach(reach)))
            types[_identity(name.type, name.text)] = typed
            if spacing:
                spacings[canonical(name.type, name.text)] = spacing
        return cls(in_order(names), types=types, spacings=spacings)

    def is_second(self, kind: str, value: str) -> bool:
        """Whether the usual token of this value belongs to another secret."""
        if not (self.spacings and _is_verbatim(kind, value)):
            return False
        return self.spacings.get(canonical(kind, value), value) != value

    def first_type(self, kind: str, value: str) -> Typed:
        """The type that a value first had, and the spelling that was hashed then."""
        first = None if entity_type(kind).spreads else self.types.get(_SECRET + exact(value))
        first = first or self.types.get(_identity(kind, value))
        return first if first and first[0] != kind else (kind, value)

    def has_type_for(self, values: Iterable[str]) -> bool:
        """For values in lower case and without white space."""
        types = self.types
        return bool(types) and any(v in types or _SECRET + v in types for v in values)

    def cache_key_for(self, words: Words) -> object:
        """All but the surrogates that can change the output for a text with these words."""
        names = [self.names[n] for n in self._occurrence.among(words)]
        spacings = {self.spacings.get(canonical(n.type, n.text), "") for n, _ in names} - {""}
        return (
            sorted(self.swapped.items()),
            sorted(spacings),
            self.notes,
            [
                (*name[:3], name.suspect, reach, self.types[_identity(name.type, name.text)])
                for name, reach in names
            ],
        )

    @cached_property
    def _occurrence(self) -> Occurrence:
        return Occurrence([name for name, _ in self.names])


def _identity(kind: str, value: str) -> str:
    """Secrets stay apart from names, so that a password equal to a user name does not show."""
    return _SECRET + exact(value) if entity_type(kind).secret else exact(value).lower()


def _spelt(kind: str, value: str) -> Typed:
    return kind, canonical(kind, value)


def first_types(
    chosen: Iterable[Name], found: Iterable[Name], vault: Vault | None, tokens: Pseudonymizer
) -> dict[str, Typed]:
    """For each name, its oldest type in the vault, or else the first one among the `chosen`."""
    types: dict[str, Typed] = {}
    for name in chosen:
        types.setdefault(_identity(name.type, name.text), _spelt(name.type, name.text))
    if vault is None or vault.is_empty():
        return types
    spellings = {identity: {typed} for identity, typed in types.items()}
    for name in found:
        kind = plain_type(name)
        spellings.get(_identity(kind, name.text), set()).add((kind, name.text))
    for identity, (kind, text) in types.items():
        shapes = () if text.isalpha() else ((shape, text) for shape in _FOUND_BY_SHAPE)
        hashes = {tokens.hash(as_type, s, s)[0] for as_type, s in (*spellings[identity], *shapes)}
        uses = [
            use
            for use in vault.uses(hashes)
            if entity_type(use.type).secret == entity_type(kind).secret
            or not entity_type(use.type).spreads
        ]
        first = min(uses, key=lambda u: (u.since, u.type != kind, u.value != text, u), default=None)
        if first:
            types[identity] = _spelt(first.type, first.value)
    return types


def _is_verbatim(kind: str, value: str) -> bool:
    """Each space of a password counts. Where a line ends in one, it was only wrapped."""
    return entity_type(kind).secret and "\n" not in value


def first_spacings(
    found: Iterable[Name], vault: Vault | None, tokens: Pseudonymizer
) -> dict[str, str]:
    """Of secrets that are hashed alike, the one in the vault, or else the most plainly spaced."""
    alike: dict[str, list[str]] = {}
    for name in found:
        if _is_verbatim(kind := plain_type(name), name.text):
            plain = canonical(kind, name.text)
            if " " in plain or not plain.isascii():
                alike.setdefault(plain, []).append(name.text)
    first = {}
    for plain, values in alike.items():
        uses = sorted(vault.uses([tokens.hash("PASSWORD", plain, plain)[0]])) if vault else []
        stored = [use.value for use in uses if _is_verbatim(use.type, use.value)]
        first[plain] = stored[0] if stored else plain if plain in values else min(values)
    return first
