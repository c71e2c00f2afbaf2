"""Makes a vault's pseudonyms again under another key."""

from collections.abc import Iterable, Iterator, Mapping

from ...schemas.policy import Treatment
from ...schemas.records import MappingRow
from ..pseudonyms.keys import Key
from ..pseudonyms.surrogates.allotting import allot
from ..pseudonyms.surrogates.shapes import Surrogates
from ..pseudonyms.tokens import Pseudonymizer, token_of
from .entries import Entry

_OF_THE_SAME_SHAPE = (Treatment(method="stand-in"), Treatment(method="prefix-preserving"))


class _Ways:
    """All the ways in which a run can make a pseudonym. The vault does not say which it took."""

    def __init__(self, key: Key, atoms: Mapping[str, str]) -> None:
        self.surrogates = Surrogates(key, atoms, {})
        self._usual = Pseudonymizer(key, slug_length=64, exact_values=False)
        self._exact = Pseudonymizer(key, slug_length=64, exact_values=True)

    def tokens(self, entry: Entry) -> Iterator[MappingRow]:
        for make in (self._usual, self._exact):
            yield make(entry.type, entry.original, entry.value)
        yield self._usual.verbatim(entry.type, entry.original, entry.value)

    def stand_ins(self, entry: Entry) -> Iterator[MappingRow]:
        for treatment in _OF_THE_SAME_SHAPE:
            yield self._usual(entry.type, entry.original, entry.value, treatment)
        yield self.pinned(entry, self.surrogates(entry.type, entry.value))

    def pinned(self, entry: Entry, text: str) -> MappingRow:
        return self._usual.substitute(entry.type, entry.original, entry.value, text)


class Rotation:
    """The way that gives a pseudonym under the old key gives its successor under the new."""

    def __init__(
        self, old: Key, old_atoms: Mapping[str, str], new: Key, new_atoms: Mapping[str, str]
    ) -> None:
        self._old = _Ways(old, old_atoms)
        self._key = new
        self._new = _Ways(new, new_atoms)
        self._earlier = new_atoms

    def allot(self, entries: Iterable[Entry]) -> dict[str, str]:
        """Chooses the new surrogates. It comes first, and the new vault has to keep the result."""
        for entry in entries:
            if entry.stand_ins:
                list(self.successors(entry))
        allotted = allot(self._key, self._new.surrogates.atoms.used, self._earlier)
        self._new = _Ways(self._key, {**self._earlier, **allotted})
        return allotted

    def successors(self, entry: Entry, length: int | None = None) -> Iterator[tuple[str, Entry]]:
        """Each of its tokens, with the entry that takes its place. `length` is for the new slug."""
        for text in entry.stand_ins:
            ways = zip(self._old.stand_ins(entry), self._new.stand_ins(entry), strict=True)
            row = next((new for old, new in ways if old.token == text), None)
            row = row or self._new.pinned(entry, text)
            yield text, entry._replace(slug=row.slug, hash=row.hash, stand_ins=(row.token,))
        if entry.stand_ins and entry.slug == entry.hash:
            return
        # What was imported under a third key gets the token that a run would give it.
        pairs = list(zip(self._old.tokens(entry), self._new.tokens(entry), strict=True))
        row = next((new for old, new in pairs if old.hash == entry.hash), pairs[0][1])
        slug = entry.slug and row.hash[: length or len(entry.slug)]
        successor = entry._replace(slug=slug, hash=row.hash, stand_ins=())
        yield token_of(entry.type, entry.slug), successor
