"""Surrogates for words: real given names and surnames, from the lexicon."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import count
from typing import Literal

from ...detect import lexicon
from ...detect.vocabulary import given_names, is_common, is_generic

Role = Literal["given", "surname", "brand", "code", ""]

_TRIES_PER_LENGTH = 12
_MOST_TRIES = 40
_LETTERS = ("bdfgklmnprstvz", "aeiou")
_MEANINGFUL = frozenset(b"EePSTmczal")


@cache
def _names() -> dict[tuple[str, str, int], list[str]]:
    """By their list, their initial or none, and their length or 0."""
    names: dict[tuple[str, str, int], list[str]] = defaultdict(list)
    for line in lexicon.entries():
        word, _, lists = line.partition(b"\t")
        if word.isalpha() and len(word) > 2 and _MEANINGFUL.isdisjoint(lists):
            name = word.decode()
            for listed in lexicon.NAMES.intersection(lists.decode()):
                for key in ((name[0], len(name)), ("", len(name)), (name[0], 0)):
                    names[listed, *key].append(name)
    return dict(names)


@cache
def _ordinary_words() -> bytes:
    lines = (line.partition(b"\t") for line in lexicon.entries())
    return b" ".join(word for word, _, lists in lines if not _MEANINGFUL.isdisjoint(lists))


def candidates(word: str, role: Role, initial: str, draw: int) -> Iterator[str]:
    """An endless row, of the word's length where that can be. `draw` is a keyed number.

    A person's name starts with the letter that its initial becomes on its own.
    """
    length, lists = max(len(word), 3), lexicon.lists_of(word)
    given = role == "given" or (not role and "G" in lists and "F" not in lists)
    if given:
        pools = [("G", initial, length), ("G", initial, 0), ("g", initial, 0)]
    else:
        pools = [("F", initial, length), ("F", "", length), ("f", "", length)]
    for names in filter(None, map(_names().get, pools)):
        for at in range(draw, draw + min(len(names), _MOST_TRIES)):
            name = names[at % len(names)]
            # `reveal` looks for a brand's surrogate inside other words too.
            hidden = role == "brand" and name.encode() in _ordinary_words()
            if name != word and not (hidden or is_generic(name)):
                yield name
    for attempt in count():
        rest, made = draw // (attempt + 1), ""
        for at in range(length + attempt // _TRIES_PER_LENGTH):
            rest, letter = divmod(rest or draw, len(_LETTERS[at % 2]))
            made += _LETTERS[at % 2][letter]
        if made != word and not (is_generic(made) or made in given_names() or is_common(made)):
            yield made
