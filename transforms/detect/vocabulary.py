"""Tells ordinary and public words from names.

A wrong name is replaced everywhere, so these questions decide how far a finding may spread.
"""

import gzip
import json
import re
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

_WORDS = Path(__file__).parent / "words"
_INFLECTIONS = (
    ("s", ""), ("es", ""), ("ies", "y"), ("ied", "y"), ("ed", ""), ("ed", "e"),
    ("ing", ""), ("ing", "e"), ("ly", ""),
)  # fmt: skip
# No name ends like this.
_ABSTRACT = re.compile(
    r".{3,}(?:[st]ions?|ments?|it(?:y|ies)|ness|[ai]ble|ized|ated|ically|ously"
    r"|[çs](?:ão|ões)|mente|idades?|ências?|[aei]mos|ável|ível)"
)
# Given names that the patterns above would take for ordinary words.
_NAMES_ALL_THE_SAME = frozenset({"conceição", "assunção", "felicity", "natividade", "manning"})
# A word is common if it makes up this much of the dictionary's corpus.
_COMMON_SHARE = 5e-6


@cache
def _listed(name: str) -> frozenset[str]:
    text = (_WORDS / f"{name}.txt").read_text(encoding="utf-8")
    return frozenset(re.sub(r"#.*", "", text).split())


@lru_cache(maxsize=1 << 16)
def is_public(word: str) -> bool:
    """A well-known vendor, product or standard, with or without a number: `Apache`, `php7`."""
    word, public = word.lower(), _listed("public")
    return word in public or re.sub(r"v?\d[\d.]*$|(?<=^...)s$", "", word) in public


@lru_cache(maxsize=1 << 16)
def is_plain(word: str) -> bool:
    """A word that is not a name even with a capital: `Medium`, `Prezados`."""
    word, plain = word.lower(), _listed("plain")
    if word in _NAMES_ALL_THE_SAME:
        return False
    if word in plain or _ABSTRACT.fullmatch(word):
        return True
    stems = [
        word.removesuffix(end) + restored for end, restored in _INFLECTIONS if word.endswith(end)
    ]
    stems += [stem[:-1] for stem in stems if stem[-2:] == stem[-1:] * 2]
    return any(len(stem) > 2 and stem in plain for stem in stems)


def is_generic(word: str) -> bool:
    return is_plain(word) or is_public(word)


def all_generic(text: str) -> bool:
    """Whether a phrase or compound is made only of plain and public words."""
    return is_generic(text) or all(map(is_generic, re.findall(r"[^\W_]+", text)))


@cache
def _common_words(language: str) -> frozenset[str]:
    """From pyspellchecker's word counts, without the indexes for spelling that its class would build."""
    package = find_spec("spellchecker")
    assert package and package.origin
    packed = (Path(package.origin).parent / "resources" / f"{language}.json.gz").read_bytes()
    counts: dict[str, int] = json.loads(gzip.decompress(packed))
    least = sum(counts.values()) * _COMMON_SHARE
    return frozenset(word for word, count in counts.items() if count >= least)


def is_common(word: str, languages: tuple[str, ...] = ("en",)) -> bool:
    """A frequent word, which may be a name too: `mark`, `coelho`."""
    return word.isalpha() and any(word.lower() in _common_words(name) for name in languages)
