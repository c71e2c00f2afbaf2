"""The user's own substitutes, carried to every form of a person or a brand."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from ..detect.brands import letters_of, without_legal_form
from ..detect.lexicon import is_name
from ..detect.names import Name, names_from
from ..detect.phrases import fold
from ..detect.vocabulary import is_generic
from .canonical import exact

_NAMED = ("PERSON", "USERNAME", "BRAND", "ORGANIZATION", "CUSTOM")
_WORD = re.compile(r"[A-ZÀ-Þ]?[a-zß-ÿ]+|[^\W\d_]+")
_A_NAME = re.compile(r"[^\W\d_]+(?:[ '’-][^\W\d_]+)*")


def in_case_of(original: str, text: str) -> str:
    if original.isupper() and len(original) > 1:
        return text.upper()
    return text.lower() if original.islower() else text[:1].upper() + text[1:]


def _words(name: str) -> list[str]:
    return [letters_of(word) for word in without_legal_form(name).split()]


class Pins:
    def __init__(self, pins: Mapping[str, str]) -> None:
        self._given = {fold(exact(value)): (value, text) for value, text in pins.items()}
        self._owners = {letters_of(text): value for value, text in pins.items()}
        self._initials: dict[tuple[str, str], str] = {}
        meanings: dict[str, set[str]] = defaultdict(set)
        for value, text in pins.items():
            if _A_NAME.fullmatch(without_legal_form(value)) and _words(text):
                for form, made in self._forms(_words(value), _words(text)):
                    meanings[form].add(made)
        sole = {form: made for form, (made, *others) in meanings.items() if not others}
        # Two people's surnames must not become one, or it could not be revealed.
        shared = {made for made in sole.values() if list(sole.values()).count(made) > 1}
        self._forms_of_words = {form: made for form, made in sole.items() if made not in shared}
        self._forms_of_words |= {letters_of(v): letters_of(text) for v, text in pins.items()}
        surnames = (word.title() for word in self._forms_of_words.values() if word)
        self.texts = sorted({*pins.values(), *surnames})
        """All that can be written for a pin, apart from its case."""

    def __bool__(self) -> bool:
        return bool(self._given)

    def _forms(self, old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
        if len(old) > 1 and not is_generic(old[0]):
            yield old[0], new[0]
        if len(old) < 2 or len(new) < 2:
            return
        (given, *_, surname), (new_given, *_, new_surname) = old, new
        self._initials[given[0], surname] = new_given[0]
        self._initials[surname[0], given] = new_surname[0]
        yield surname, new_surname
        for a, new_a in ((given, new_given), (given[0], new_given[0])):
            yield from ((a + surname, new_a + new_surname), (surname + a, new_surname + new_a))
        yield given + surname[0], new_given + new_surname[0]

    def names(self) -> Iterator[Name]:
        """The surnames and likely accounts of the pinned people, so that they are found."""
        for value, _ in self._given.values():
            if " " in value and _A_NAME.fullmatch(value) and is_name(value.split()[0]):
                yield from (name for name in names_from("PERSON", value) if name.inferred)

    def whole(self, value: str) -> str | None:
        if not (pinned := self._given.get(fold(exact(value)))):
            return None
        given, text = pinned
        if value != given:
            return text.lower() if value.islower() else text.upper() if value.isupper() else text
        return text

    def word(self, word: str) -> str | None:
        """In lower case."""
        return self._forms_of_words.get(fold(word)) or None

    def carried(self, value: str) -> str | None:
        """For a value whose words all are pinned, or are initials beside those."""
        words = [fold(word) for word in _WORD.findall(value)]
        made = [
            self.word(word)
            or next(filter(None, (self._initials.get((word, other)) for other in words)), None)
            for word in words
        ]
        # A number beside a name may be a year of birth.
        if not (made and all(made)) or re.search(r"\d\d", value):
            return None
        each = iter(made)
        return _WORD.sub(lambda word: in_case_of(word[0], next(each) or ""), value)

    def of(self, kind: str, value: str) -> tuple[str, str] | None:
        """The value that it counts as, and its substitute."""
        if not self:
            return None
        text = self.whole(value) or (self.carried(value) if kind in _NAMED else None)
        if text is None:
            return None
        # A brand's first word may get the same one word as the whole brand.
        owner = self._owners.get(letters_of(text), value)
        is_part = letters_of(owner) != letters_of(value) and not self.whole(value)
        return owner if is_part else value, text
