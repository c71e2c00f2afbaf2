"""Tells ordinary and public words from names.

A wrong name is replaced everywhere, so these questions decide how far a finding may spread.
"""

import gzip
import re
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from .phrases import fold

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
_INFLECTED = re.compile(r"(?:ed|ing|ly|ble|ful|ive|[ai]d[oa]|ou|nte|[gq]uei|[cçtvz]ei)s?\Z")
_NO_ONSET = re.compile(
    r"(?![bcdfgptvw]r|[bcfgkp]l|[cgkprstw]h|[dt]w|s[cfklmnpqtw]|[gkp]n|ps)[b-df-hj-np-tv-xz]{2}"
)
# Plain words that count as a part of a name when they stand beside another part.
ALSO_NAMES = frozenset(
    """amber april august best branch bridge case chart cross day field free good guest
    june key king lead lock long low major march may north page park post power read
    real small south strong west will young campo costa franco neto porto ramos rosa
    valente""".split()
)
_IN_RULES = {*"amd64 arm64 base64 bz2 c2 ip6 ps1 sha1 sha256 sha384 sha512 x64 x86".split()}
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
    if word in plain:
        return True
    if _ABSTRACT.fullmatch(word):
        # Short surnames end in `ção` too.
        return len(word) > 7 or not word.endswith("ão") or is_listed(word, ("pt",))
    stems = [
        word.removesuffix(end) + restored for end, restored in _INFLECTIONS if word.endswith(end)
    ]
    stems += [stem[:-1] for stem in stems if stem[-2:] == stem[-1:] * 2]
    return any(len(stem) > 2 and stem in plain for stem in stems)


@cache
def numbered_terms() -> set[str]:
    """Words that mean nothing with another number."""
    return {word for word in _listed("public") if not word.isalpha()} | _IN_RULES


def given_names() -> frozenset[str]:
    return _listed("given")


def is_generic(word: str) -> bool:
    return is_plain(word) or is_public(word)


def all_generic(text: str) -> bool:
    """Whether a phrase or compound is made only of plain and public words."""
    return is_generic(text) or all(map(is_generic, re.findall(r"[^\W_]+", text)))


@lru_cache(maxsize=1 << 16)
def is_ordinary(word: str) -> bool:
    """As `is_generic`, but a word's ending alone is not enough: `marbletable` is a chosen name."""
    word = word.lower()
    by_ending = _ABSTRACT.fullmatch(word) and word not in _listed("plain") and not is_public(word)
    return is_generic(word) and (not by_ending or is_listed(word, ("en", "pt")))


def all_ordinary(text: str) -> bool:
    return is_ordinary(text) or all(map(is_ordinary, re.findall(r"[^\W_]+", text)))


@cache
def _dictionary(language: str) -> tuple[dict[bytes, bytes], float]:
    """pyspellchecker's counts of three digits or more, and the least count of a common word.

    Picking those from its file takes a tenth of the time that parsing all of it would.
    """
    package = find_spec("spellchecker")
    assert package and package.origin
    packed = (Path(package.origin).parent / "resources" / f"{language}.json.gz").read_bytes()
    # German's file gives most nouns a count of 50, however frequent they are.
    digits = b"2" if language == "de" else b"3"
    counts = dict(re.findall(rb'\n"([^"]++)": (\d{%b,}+)' % digits, gzip.decompress(packed)))
    if language not in ("en", "pt"):
        # Names of hosts and paths leave the accents out. In Portuguese, so do names of people.
        accented = [word for word in counts if not word.isascii()]
        counts = {fold(word.decode()).encode(): counts[word] for word in accented} | counts
    return counts, sum(map(int, counts.values())) * _COMMON_SHARE


def is_common(word: str, languages: tuple[str, ...] = ("en",)) -> bool:
    """A frequent word, which may be a name too: `mark`, `coelho`."""
    dictionaries = map(_dictionary, languages if word.isalpha() else ())
    return any(int(counts.get(word.lower().encode(), 0)) >= least for counts, least in dictionaries)


def is_listed(word: str, languages: tuple[str, ...]) -> bool:
    """In one of these dictionaries, however rare."""
    return any(word.lower().encode() in _dictionary(language)[0] for language in languages)


def is_word(word: str) -> bool:
    """In the English dictionary, or common in Portuguese."""
    return is_generic(word) or is_listed(word, ("en",)) or is_common(word, ("pt",))


def starts_as_no_word(word: str) -> bool:
    """No word of English or Portuguese does, but an initial and a surname often do."""
    return _NO_ONSET.match(word) is not None


def is_unheard_of(word: str) -> bool:
    """Not a word of English or Portuguese, nor two of them joined: so probably a chosen name."""
    word = word.lower()
    if len(word) > 40 or (_INFLECTED.search(word) and not starts_as_no_word(word)):
        return False
    halves = ((word[:cut], word[cut:]) for cut in range(2, len(word) - 1))
    joined = any(len(word) > 5 and is_generic(first) and is_generic(last) for first, last in halves)
    return not (joined or is_word(word))
