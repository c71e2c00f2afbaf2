"""Finds the run's known names, without letting a host called `mail` wreck the text."""

import re
import unicodedata
import zlib
from collections.abc import Hashable, Iterable, Iterator
from enum import IntEnum, auto
from functools import cached_property
from typing import NamedTuple

from ...schemas.entities import entity_type
from ...schemas.spans import LIKELY, Evidence, Span
from .brands import BRAND, Brands
from .domains import judge, registered_domain
from .lexicon import is_name, is_term
from .misreadings import Spellings, is_misreading, oddness, skeleton
from .names import PUBLIC, Name
from .phrases import Phrases, fold
from .vocabulary import all_generic, is_common, is_generic, is_ordinary, is_plain

_BLURRED = "?"
# A further language's dictionary must not turn a name into an ordinary word.
_USUAL_LANGUAGES = ("en", "pt")
_PROPER_NOUNS = ("PERSON", "ORGANIZATION", "LOCATION")
# If a name has several types, the first of these gives its token.
_PRECEDENCE = ("HOSTNAME", "EMAIL_ADDRESS", "PERSON", "USERNAME", "ORGANIZATION")
_CUES = {
    "HOSTNAME": re.compile(
        r"""(?i)\b(?:host(?:name)?|server|machine|servidor|máquina)[ :=]+["'`]?\Z"""
    ),
    "USERNAME": re.compile(
        r"""(?i)(?:\b(?:user(?:name)?|account|login|usuário|conta|(?:in|on) as)[ :=]+["'`]?|~)\Z"""
    ),
    "PASSWORD": re.compile(r"""(?i)\b(?:password|senha)(?: is | was |[:=] ?| (?=["'`]))["'`]?\Z"""),
}
_SUBDOMAINS_BACKWARDS = re.compile(r"(?:\.(?:[^\W\u2e80-\uffff]|-){1,63}+){1,10}")
_REST_OF_DOMAIN = re.compile(r"-[a-z\d-]{1,62}+(?:\.[a-z]{2,24}+){1,2}+(?![\w-])")
_ESCAPE = re.compile(r"%(?:25)?[0-9A-Fa-f]{2}|\\(?:[nrt]|x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4})")
_IN_COLOUR = re.compile(r"(?:\x1b|033|\\e|u001[bB])\[[\d;]*\Z")
_END_OF_COLOUR = re.compile(r"\d{1,3}m")
_ALGORITHM = re.compile(r"(?i)[a-z]{2,7}(?:128|192|224|256|384|512)")
_VERSION_FOLLOWS = re.compile(r"[ /]v?\d+\.\d+(?!\.\d+\.\d)")


class Reach(IntEnum):
    """Where a known name is taken to be that name."""

    ANY_CASE = auto()
    SAME_CASE = auto()
    CAPITALIZED = auto()
    ALONE = auto()
    """Not inside a longer compound or a path: for names made of ordinary words, as `vpn-old`."""
    ANYWHERE = auto()
    """Also inside other words, and with its own words joined or apart: for brands."""
    AFTER_CUE = auto()
    """Only after a word such as `host` or `user`."""
    MISREAD = auto()
    """In any case, but on a page or picture it is taken for the name that it resembles."""


class KnownName(NamedTuple):
    name: Name
    reach: Reach


def as_blurred(name: Name) -> Name:
    """Marks a name that was read from a page or picture, for `choose_names`."""
    return name._replace(type=name.type + _BLURRED)


def plain_type(name: Name) -> str:
    return name.type.removesuffix(_BLURRED)


def choose_names(names: Iterable[Name], languages: tuple[str, ...]) -> list[KnownName]:
    """The names worth looking for, one entry each, the best attested first."""
    given = set(names)
    distinct = {name._replace(type=plain_type(name)) for name in given}
    public = {name.text for name in distinct if name.type == PUBLIC}
    # Away from its label, a secret looks like a host to the scorer.
    secrets = {name.text for name in distinct if entity_type(name.type).secret}
    mistaken = (n for n in distinct if n.inferred and n.text in secrets)
    named = distinct - {name for name in mistaken if not entity_type(name.type).secret}
    kept = {name.text for name in distinct if entity_type(name.type).kept}
    named -= {name for name in named if name.suspect and name.text in kept}
    chosen: dict[tuple[str, Reach], KnownName] = {}
    for name in sorted((name for name in named if name.type != PUBLIC), key=precedence):
        if reach := _reach(name, public, languages):
            key = name.text if reach == Reach.SAME_CASE else fold(name.text)
            key += name.type * (reach == Reach.AFTER_CUE)
            chosen.setdefault((key, reach), KnownName(name, reach))
    known = list(chosen.values())
    if distinct == given:
        return known
    clean = {fold(name.text) for name in given & distinct}
    misread = _misread([name for name, reach in known if reach == Reach.ANY_CASE], clean)
    return [
        KnownName(
            name, Reach.MISREAD if reach == Reach.ANY_CASE and name.text in misread else reach
        )
        for name, reach in known
    ]


def in_order(known: Iterable[KnownName]) -> list[KnownName]:
    """That of `choose_names`."""
    return sorted(known, key=lambda entry: precedence(entry.name))


def partition_of(name: Name, count: int) -> int:
    """The same for all the names that `choose_names` compares with each other."""
    plain = name.text if name.text.isascii() else unicodedata.normalize("NFC", name.text)
    return zlib.crc32("".join(filter(str.isalnum, skeleton(plain))).encode()) % count


def for_later_runs(known: Iterable[KnownName], found: Iterable[Name] = ()) -> list[Name]:
    """Leaves out misreadings, suspects, and guesses that the run has `found` to be public."""
    public = {name.text for name in found if name.type == PUBLIC}
    return [
        name._replace(context="")
        for name, reach in known
        if reach != Reach.MISREAD
        and not name.suspect
        and not (name.inferred and public and _has(name, public))
    ]


def _has(name: Name, words: set[str]) -> bool:
    return not words.isdisjoint([name.text.lower(), *re.findall(r"[^\W_]+", name.text.lower())])


def _misread(names: list[Name], clean: set[str]) -> set[str]:
    """The names from pages that are misreadings of a clean or a more likely spelling."""
    groups: dict[tuple[str, bool], list[str]] = {}
    for name in names:
        # `Ana Prado` is a person, though `anaprado` is her account.
        in_words = name.type in _PROPER_NOUNS and " " in name.text
        groups.setdefault((skeleton(name.text), in_words), []).append(name.text)
    misread = set()
    for group in (group for group in groups.values() if len(group) > 1):
        kept: list[str] = []
        for text in sorted(group, key=lambda text: (fold(text) not in clean, oddness(text), text)):
            if fold(text) not in clean and any(is_misreading(text, other) for other in kept):
                misread.add(text)
            else:
                kept.append(text)
    return misread


def precedence(name: Name) -> tuple[bool, bool, int, str, str, bool, str]:
    """Of two equal guesses, the one with a context counts, since it is queued for review."""
    rank = _PRECEDENCE.index(name.type) if name.type in _PRECEDENCE else len(_PRECEDENCE)
    return name.suspect, name.inferred, rank, name.type, name.text, not name.context, name.context


def _reach(name: Name, public: set[str], languages: tuple[str, ...]) -> Reach | None:
    text = name.text
    kind = entity_type(name.type)
    if name.type == BRAND:
        return Reach.ANYWHERE
    if kind.source == "cyber model" or name.type == "IP_ADDRESS":
        return Reach.SAME_CASE
    cued = Reach.AFTER_CUE if name.type in _CUES else None
    if not re.search(r"[^\W\d_]", text):
        return Reach.ANY_CASE if len(re.sub(r"\D", "", text)) > 5 and len(set(text)) > 2 else None
    if len(text) < (2 if name.type == "PERSON" else 3):
        return cued
    words = re.findall(r"[^\W_]+", text.lower())
    if name.type in _PRECEDENCE and is_term(text, of_person=name.type in _PROPER_NOUNS):
        return cued
    if name.inferred and text.lower() in public:
        return cued
    # Whoever picks a secret, an account or a host may pick what only ends like a word.
    generic = is_generic if name.type in _PROPER_NOUNS else is_ordinary
    if kind.secret and re.search(r"\d{3}", text) and not _ALGORITHM.fullmatch(text):
        return Reach.SAME_CASE
    # `apache2` is a product, and `gitlab01` or `jenkins-old` a host.
    ordinary = all(word in public or generic(word) for word in words) and "." not in text
    if ordinary and name.type == "HOSTNAME" and (len(words) > 1 or re.search(r"\d\d", text)):
        return Reach.ALONE
    if ordinary and name.type == "USERNAME" and re.fullmatch(r"[^\W\d_]+\d\d", text):
        return Reach.ALONE
    if ordinary and name.inferred:
        return cued
    if len(words) == 1 and words[0] == text.lower():
        if generic(text):
            return cued
        if is_common(text, _USUAL_LANGUAGES if is_name(text) else languages):
            return (
                Reach.CAPITALIZED if name.type in _PROPER_NOUNS or kind.source == "user" else cued
            )
    elif name.type == "ORGANIZATION" and all_generic(text):
        return None
    return Reach.SAME_CASE if kind.secret else Reach.ANY_CASE


class KnownNames:
    def __init__(self, names: Iterable[KnownName]) -> None:
        self._names = list(names)
        words = (entry for entry in self._names if entry.reach != Reach.ANYWHERE)
        self._phrases = Phrases(((entry.name.text, entry) for entry in words), _likeness)
        brands = (name.text for name, reach in self._names if reach == Reach.ANYWHERE)
        self._brands = Brands(brands, Evidence.KNOWN)

    @cached_property
    def spellings(self) -> Spellings:
        """Built when the first page or picture needs it. Names that need a cue are too ordinary."""
        left_out = (Reach.MISREAD, Reach.AFTER_CUE, Reach.CAPITALIZED)
        return Spellings(name.text for name, reach in self._names if reach not in left_out)

    def find(self, text: str) -> Iterator[Span]:
        yield from self._brands.find(text)
        last = Span(0, 0, "", "")
        for start, end, (name, reach) in self._phrases.find(text):
            if last.start <= start and end <= last.end and name.type == last.type:
                continue  # A host's short name or domain, inside its full name.
            if reach != Reach.ANY_CASE and not _reaches(name, reach, text, start, end):
                continue
            if name.inferred and _VERSION_FOLLOWS.match(text, end):
                continue
            if name.text[0].isdigit() and (
                _in_number(text, start - 1, -1) or _in_number(text, end, 1)
            ):
                continue
            found_by = "model" if name.context else "known-name"
            score = LIKELY if name.suspect else 1.0
            places = _whole_hosts(text, start, end) if name.type == "HOSTNAME" else [(start, end)]
            for place in places:
                yield (last := Span(*place, name.type, found_by, Evidence.KNOWN, score=score))


def _whole_hosts(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A name's own place, then with the labels before it, and then with the rest of its domain."""
    yield start, end
    if text[start - 1 : start] == "." and (
        labels := _SUBDOMAINS_BACKWARDS.match(text[max(start - 253, 0) : start][::-1])
    ):
        start -= labels.end()
        escape = _ESCAPE.match(text, start - 1) if start else None
        if _IN_COLOUR.search(text, max(start - 24, 0), start):
            escape = _END_OF_COLOUR.match(text, start)
        yield (start := escape.end() if escape else start), end
    if rest := _REST_OF_DOMAIN.match(text, end):
        whole = text[start : rest.end()]
        if registered_domain(whole) and judge(whole) != "no":
            yield start, rest.end()


def _likeness(known: KnownName, spelt: str) -> Hashable:
    """All that `find` asks of a name, apart from its shape."""
    name, reach = known
    spelling = spelt.split() == name.text.split(), spelt == name.text
    return name.type, name.inferred, name.suspect, bool(name.context), reach, spelling


def _reaches(name: Name, reach: Reach, text: str, start: int, end: int) -> bool:
    if reach == Reach.MISREAD:
        return True
    if reach == Reach.SAME_CASE:
        return text[start:end].split() == name.text.split()
    if reach == Reach.CAPITALIZED:
        return text[start].isupper()
    if reach == Reach.ALONE:
        return not (
            re.search(r"\w[-/]\Z", text[max(start - 2, 0) : start])
            or re.match(r"[-/]\w", text[end : end + 2])
        )
    cue = _CUES[name.type].search(text[max(start - 20, 0) : start])
    # `user test` names an account, and `user test results` does not.
    following = re.match(r"[-/.]\w|[ ]([^\W\d]+)", text[end : end + 30])
    compound = following and (
        following[1] is None or (is_plain(name.text) and following[1] not in _AFTER_A_NAME)
    )
    return bool(cue) and not compound and text[start:end] == name.text


_AFTER_A_NAME = frozenset("from on at by with was has logged failed foi em com".split())


def _in_number(text: str, at: int, step: int) -> bool:
    return at > 0 and text[at : at + 1] == "." and text[at + step : at + step + 1].isdigit()
