"""The forms in which a value that is to be forgotten can stand in the vault and in later inputs."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, islice, product
from typing import NamedTuple

from ...schemas.entities import entity_type
from ..detect.brands import letters_of
from ..detect.names import Name, names_from
from ..detect.phrases import fold
from ..detect.vocabulary import given_names, is_generic
from ..pseudonyms.canonical import canonical, exact
from .entries import Entry
from .forgotten import BESIDE_A_NAME, PERSONAL, Scope

Listed = tuple[Name, Scope]

_FULL_NAME = re.compile(
    r"(?:(?:[^\W\d_]|['’.,\u0300-\u036f-])+ ){1,6}(?:[^\W\d_]|['’.\u0300-\u036f-])+"
)


class _Person(NamedTuple):
    words: tuple[str, ...]
    """Folded, without titles and particles, and with the surname last."""

    @classmethod
    def of(cls, name: str) -> "_Person":
        words = " ".join(reversed(fold(name).split(",", 1))).replace(".", " ").split()
        return cls(tuple(w for w in words if letters_of(w) and w not in BESIDE_A_NAME))

    def pairs(self) -> Iterator[tuple[str, str]]:
        """A given name or its initial, with a surname."""
        first = letters_of(self.words[0])
        # In Spanish and Portuguese the word before the last is a surname too.
        before = [word for word in self.words[1:-1][-1:] if word not in given_names()]
        surnames = (part for w in (*before, self.words[-1]) for part in (w, *w.split("-")))
        return product((first, first[0]), {s for s in map(letters_of, surnames) if len(s) > 1})

    def accounts(self) -> set[str]:
        joined = {text for a, b in self.pairs() for text in (a + b, b + a)}
        joined |= {"".join(map(letters_of, self.words))}
        joined |= {"".join(word[0] for word in self.words[:-1]) + letters_of(self.words[-1])}
        return {account for account in joined if len(account) > 4 and not is_generic(account)}

    def goes_by(self, text: str) -> bool:
        letters = letters_of(text.partition("@")[0].rpartition("\\")[2])
        return letters in self.accounts() or letters == letters_of(self.words[-1])

    def is_like(self, other: "_Person") -> bool:
        """Whether the other name could be a shorter or longer one of this person."""
        shorter, longer = sorted((self.words, other.words), key=len)
        return all(
            any(
                word == full or (1 in (len(word), len(full)) and word[0] == full[0])
                for full in longer
            )
            for word in shorter
        )


class Forms:
    def __init__(self, entries: Sequence[Entry], names: Sequence[Name], containing: bool) -> None:
        self._entries = entries
        self._scope = Scope.INSIDE if containing else Scope.WHOLE
        people = [e.value for e in entries if e.type == "PERSON"]
        people += [name.text for name in names if name.type == "PERSON"]
        # Someone may be known by nothing but an address or account, as `beatriz.lima` is.
        accounts = (e.value.partition("@")[0] for e in entries if e.type in PERSONAL[1:])
        dotted = (
            a.replace("_", ".")
            for a in accounts
            if re.fullmatch(r"[^\W\d_]{2,}[._][^\W\d_]{2,}", a)
        )
        self._people = {p for p in map(_Person.of, people) if len(p.words) > 1}
        self._everyone = self._people | {p for p in map(_Person.of, dotted) if len(p.words) > 1}

    def of(self, *texts: str) -> Iterator[Listed]:
        """For a value in any case and spelling, or for what was written in its place."""
        folded = {fold(exact(text)) for text in texts}
        values = {
            (entry.type, entry.value)
            for entry in self._entries
            if folded & {fold(exact(entry.original)), fold(exact(entry.value))}
            or (entry.type != "PORT" and texts[0] in entry.tokens)
            or canonical(entry.type, entry.value) in {canonical(entry.type, t) for t in texts}
        }
        text = exact(texts[-1])
        values = values or {("EMAIL_ADDRESS" if re.fullmatch(r"\S+@\S+", text) else "CUSTOM", text)}
        for kind, value in values:
            scope = Scope.INSIDE if kind == "EMAIL_ADDRESS" else self._scope
            yield from ((Name(text, ""), scope) for text in {value, canonical(kind, value)})
            if kind in ("HOSTNAME", "EMAIL_ADDRESS"):
                # Its short name or its account, but not the domain, which others share.
                for part in islice(names_from(kind, value), 1, 2):
                    yield from [(Name(part.text, ""), Scope.WHOLE)] * (not is_generic(part.text))
            if kind in PERSONAL or (
                entity_type(kind).source == "user" and _FULL_NAME.fullmatch(value)
            ):
                yield from self._of_owner(kind, value)

    def _of_owner(self, kind: str, value: str) -> Iterator[Listed]:
        person = _Person.of(value)
        if named := bool(kind == "PERSON" or _FULL_NAME.fullmatch(value)) and len(person.words) > 1:
            yield Name(value, ""), Scope.INSIDE
            yield from self._of_person(person)
        owners = [p for p in self._people if (person.is_like(p) if named else p.goes_by(value))]
        # The names that fit are one person's, shorter and longer, unless two of them disagree.
        if owners and all(one.is_like(other) for one, other in combinations(owners, 2)):
            longest = max(owners, key=lambda p: (len(p.words), sum(map(len, p.words))))
            for owner in {*owners, *filter(longest.is_like, self._people)}:
                yield from self._of_person(owner)
        elif not (named or kind == "EMAIL_ADDRESS"):
            yield Name(value, ""), Scope.PART

    def _of_person(self, person: _Person) -> Iterator[Listed]:
        others = {word for p in self._everyone if not person.is_like(p) for word in p.words}
        given = [word for word in person.words[:-1] if word not in others]
        words = (*given, person.words[-1])
        parts = {part for word in words for part in (word, *word.split("-"))}
        inside = {" ".join(person.words), *map(" ".join, person.pairs())}
        yield from ((Name(text, ""), Scope.INSIDE) for text in inside)
        for text in (*parts, *person.accounts()):
            yield from [(Name(text, ""), Scope.PART)] * (len(letters_of(text)) > 1)
