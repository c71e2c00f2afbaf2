"""The suppression list: keyed digests of what was forgotten, which no job may store again."""

import hmac
import json
import re
import sqlite3
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import pairwise, permutations
from typing import Any, NamedTuple

from ...schemas.spans import Span
from ..detect.brands import BRAND, letters_of
from ..detect.disguises import undisguised
from ..detect.names import Name, names_from
from ..detect.phrases import fold
from ..detect.slots import judged_whole
from ..detect.vocabulary import given_names, is_common, is_generic
from ..pseudonyms.canonical import canonical
from ..pseudonyms.keys import Key

TABLE = "CREATE TABLE forgotten (form BLOB PRIMARY KEY, asked INTEGER NOT NULL) WITHOUT ROWID"
PERSONAL = ("PERSON", "EMAIL_ADDRESS", "USERNAME")
BESIDE_A_NAME = frozenset(
    """mr mrs ms miss dr dra prof sr sra jr herr frau mme adm ext da de di do das dos del della van
    von der den bin ibn junior filho neto""".split()
)

_CONTEXT = b"forgotten form, version 1"
# Stored digests depend on how a text is cut into units. Never change these.
_WORD = re.compile(r"[^\W\d_\u2e80-\U0010ffff]+|\d+")
_UNIT = re.compile(rf"{_WORD.pattern}|\S")
_OPAQUE = ("IP_ADDRESS", "PORT", "MAC_ADDRESS", "HASH", "UUID")


class Scope(IntEnum):
    """Which values a form suppresses. The numbers are stored."""

    WHOLE = 0
    INSIDE = 1
    """Those that have it inside, too."""
    PART = 2
    """A part of a person's name: as INSIDE, except in the name or account of a namesake."""


class Form(NamedTuple):
    secret: str
    """The key of the digests. It goes with them to a new vault, where none could be made anew."""
    digest: str
    length: int
    head: str
    """A short digest of the first unit, which spares trying every run of units."""
    cues: tuple[str, ...]
    """The same of the first word, by which a batch's words tell whether it can occur."""
    scope: Scope
    type: str
    """Empty, unless it was a known name and so still has to be replaced."""
    inferred: bool
    joined: str = ""
    """For a brand, which is found inside words too: the digest of its letters, and their number."""
    letters: int = 0

    @classmethod
    def from_json(cls, fields: Sequence[Any]) -> "Form":
        form = cls(*fields)
        return form._replace(cues=tuple(form.cues), scope=Scope(form.scope))


def _units(text: str) -> list[str]:
    return _UNIT.findall(fold(unicodedata.normalize("NFC", text)))


def _digest(secret: str, units: Sequence[str]) -> str:
    data = " ".join(units).encode(errors="surrogatepass")
    return hmac.digest(secret.encode(), data, "sha256")[:16].hex()


@lru_cache(maxsize=1 << 16)
def _short(secret: str, unit: str) -> str:
    return _digest(secret, ["", unit])[:6]


class Forgotten:
    """Change it inside one of the vault's transactions."""

    def __init__(self, db: sqlite3.Connection, key: Key) -> None:
        self._db = db
        self._key = key

    def __len__(self) -> int:
        """The forms that `vault forget` has listed, without those that jobs have added since."""
        count: int = self._db.execute("SELECT count(*) FROM forgotten WHERE asked").fetchone()[0]
        return count

    def __iter__(self) -> Iterator[Form]:
        for (sealed,) in self._db.execute("SELECT form FROM forgotten").fetchall():
            yield Form.from_json(json.loads(self._key.unseal(sealed, _CONTEXT)))

    def form(self, name: Name, scope: Scope = Scope.WHOLE) -> Form:
        secret, units = self._key.subkey("forgotten").hex(), _units(name.text) or [""]
        spellings = (fold(unicodedata.normalize(form, name.text)) for form in ("NFC", "NFD"))
        cues = {_short(secret, word[0]) for word in map(_WORD.search, spellings) if word}
        digests = (_digest(secret, units), len(units), _short(secret, units[0]))
        letters = letters_of(name.text) if name.type == BRAND else ""
        joined = (_digest(secret, [letters]) if letters else "", len(letters))
        return Form(secret, *digests, tuple(sorted(cues)), scope, name.type, name.inferred, *joined)

    def add(self, forms: Iterable[Form], *, asked: bool = False) -> None:
        rows = [(self._key.seal(json.dumps(form).encode(), _CONTEXT), asked) for form in forms]
        self._db.executemany("INSERT OR IGNORE INTO forgotten VALUES (?, ?)", rows)


class Suppression:
    """Tells what is on the list. As a detector, it collects the listed names of a text in `met`."""

    def __init__(self, forms: Iterable[Form]) -> None:
        self._forms: dict[str, list[Form]] = {}
        self._lengths: dict[str, dict[str, set[int]]] = {}
        for form in forms:
            self._forms.setdefault(form.digest, []).append(form)
            self._lengths.setdefault(form.secret, {}).setdefault(form.head, set()).add(form.length)
        self._brands = [form for forms in self._forms.values() for form in forms if form.letters]
        self.met: set[Name] = set()

    def __bool__(self) -> bool:
        return bool(self._forms)

    def holds(self, kind: str, *spellings: str) -> bool:
        """Whether a value of this type must not be stored."""
        if not self:
            return False
        texts = {*spellings, *(canonical(kind, text) for text in spellings)}
        texts |= {view.text for view in map(undisguised, texts) if view}
        return any(self._holds(kind, _units(text)) for text in texts)

    def split(self, names: Sequence[Name]) -> tuple[list[Name], set[Name]]:
        """Those that may be stored, and those on the list.

        An account that was only guessed from a listed person's name is in neither.
        """
        listed = {name for name in names if self.holds(name.type, name.text)}
        if not listed:
            return list(names), listed
        guessed: dict[bool, set[Name]] = {True: set(), False: set()}
        for name in names:
            if name.type == "PERSON":
                guessed[name in listed].update(names_from(name.type, name.text))
        gone = listed | {n for n in guessed[True] - guessed[False] if n.type == "USERNAME"}
        return [name for name in names if name not in gone], listed

    def mentioned_in(self, text: str) -> bool:
        texts = [text, *([view.text] if (view := undisguised(text)) else [])] if self else []
        return any(any(self._found(_units(text))) for text in texts)

    def may_name(self, words: Iterable[str]) -> bool:
        """Whether a listed name could occur in a text with these words."""
        firsts = (first[0] for first in map(_WORD.match, words) if first)
        cues = self._cues
        return bool(cues) and (
            "" in cues or any(_short(s, first) in cues for first in firsts for s in self._lengths)
        )

    def brands_in(self, words: Collection[str]) -> set[Name]:
        """The listed brands inside these words."""
        return {
            Name(part, BRAND, form.inferred)
            for form in self._brands
            for word in words
            for part in (word[at : at + form.letters] for at in range(len(word) - form.letters + 1))
            if _digest(form.secret, [part]) == form.joined
        }

    def find(self, text: str) -> Iterable[Span]:
        return judged_whole(text, self._meet)

    def _meet(self, text: str) -> tuple[Span, ...]:
        text = unicodedata.normalize("NFC", text)
        units = list(_UNIT.finditer(fold(text)))
        for start, end, form in self._found([unit[0] for unit in units]):
            if form.type:
                spelt = " ".join(text[units[start].start() : units[end - 1].end()].split())
                self.met.add(Name(spelt, form.type, form.inferred))
        return ()

    @cached_property
    def _cues(self) -> set[str]:
        names = (form for forms in self._forms.values() for form in forms if form.type)
        return {cue for form in names for cue in form.cues or [""]}

    def _found(self, units: list[str]) -> Iterator[tuple[int, int, Form]]:
        for secret, lengths in self._lengths.items():
            for start, unit in enumerate(units):
                for end in (start + n for n in lengths.get(_short(secret, unit), ())):
                    forms = self._forms.get(_digest(secret, units[start:end]), ())
                    yield from ((start, end, form) for form in forms if end <= len(units))

    def _holds(self, kind: str, units: list[str]) -> bool:
        if kind in _OPAQUE:
            return any(_digest(secret, units) in self._forms for secret in self._lengths)
        # An account is the part between a Windows domain and a mail domain.
        low = units.index("\\") + 1 if "\\" in units else 0
        high = units.index("@") if "@" in units else len(units)
        for start, end, form in self._found(units):
            if end - start == len(units):
                return True
            if form.scope == Scope.INSIDE:
                # `a.kim@zorvia.example` is not the address of `kim@zorvia.example`.
                if not (kind == "EMAIL_ADDRESS" and start and "@" in units[start:end]):
                    return True
            elif form.scope == Scope.PART and kind in PERSONAL and low <= start < high:
                if not any(map(self._tells_apart, units[low:start] + units[end:high])):
                    return True
            elif form.scope == Scope.PART:
                word = "".join(units[start:end])
                if len(word.encode()) > 3 and not (is_generic(word) or is_common(word)):
                    return True
        # A given name or initial with the surname counts whatever stands between them.
        words = list(filter(str.isalpha, units[low:high] if kind in PERSONAL else units))
        pairs = permutations(words[:8], 2) if kind in PERSONAL else pairwise(words)
        return any(
            form.scope == Scope.INSIDE and form.length == 2
            for pair in pairs
            for _, _, form in self._found(list(pair))
        )

    def _tells_apart(self, unit: str) -> bool:
        """Whether this word beside a forgotten surname makes it someone else's."""
        ordinary = len(unit) > 1 and is_generic(unit) and unit not in given_names()
        listed = any(self._found([unit]))
        return unit.isalpha() and not (ordinary or listed or unit in BESIDE_A_NAME)
