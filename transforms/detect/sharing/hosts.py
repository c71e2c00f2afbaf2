"""What an outside host's name says: whose it is, and whether it imitates one of ours."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress

from rapidfuzz.distance import OSA

from ..brands import forms_of, letters_of
from ..domains import registered_domain
from ..names import Name
from ..vocabulary import is_public, is_word

_FREE_MAIL = frozenset(
    """126 163 aol att bol btinternet comcast fastmail free freenet gmail gmx googlemail hey hotmail
    icloud ig laposte libero live mac mail mailbox me msn naver orange outlook pm posteo proton
    protonmail qq rediffmail sapo seznam sky t-online terra tuta tutanota uol verizon virgilio
    wanadoo web yahoo yandex ymail zoho""".split()
)
_HOSTS_FOR_ALL = frozenset(
    """anonfiles bit catbox cutt discord discordapp dropbox file filebin gofile goo hastebin imgur
    is mediafire mega ngrok paste pastebin rentry sendspace t telegra telegram tinyurl transfer
    wetransfer""".split()
)
_WORKPLACES = frozenset(
    """airtable amazonaws asana atlassian bitbucket box facebook figma github gitlab google
    instagram linkedin notion office okta salesforce servicenow sharepoint slack trello twitter
    youtube zendesk zoom""".split()
)
# Digits, and Cyrillic and Greek letters, for the Latin ones that they pass for.
_PASSES_FOR = str.maketrans("013457lаеорсухіјѕԁοαενικτ", "oieastiaeopcyxijsdoaevikt")
_SHORTEST_IMITATED = 5


def domain_of(host: str) -> str:
    host = host.lower().rstrip(".")
    return registered_domain(host) or ".".join(host.split(".")[-2:])


def is_free_mail(host: str) -> bool:
    return domain_of(host).partition(".")[0] in _FREE_MAIL


def is_everyones(host: str) -> bool:
    """Whether so many use it that one attacker's use says nothing of the others'."""
    owner = domain_of(host).partition(".")[0]
    return owner in _FREE_MAIL or owner in _HOSTS_FOR_ALL or is_public(owner)


def hosts_others(host: str) -> bool:
    """Whether its bare name serves its users' mail or files."""
    owner = domain_of(host).partition(".")[0]
    return owner in _FREE_MAIL or owner in _HOSTS_FOR_ALL or owner in _WORKPLACES


class JoinedNames:
    """Our people, accounts and hosts, run together in a label with a word or another name."""

    def __init__(self, names: Iterable[Name], brands: set[str]) -> None:
        kinds = ("PERSON", "USERNAME", "HOSTNAME")
        self._names = {letters_of(n.text) for n in names if n.type in kinds and n.text.isalpha()}
        self._ours = self._names | brands

    def within(self, host: str) -> Iterator[tuple[int, int]]:
        """The whole of each such word, since a surrogate is revealed only where it stands apart."""
        for word in re.finditer(r"[^\W_]+", host) if self._names else ():
            if any(map(self._is_joined, re.findall(r"[a-z]{7,63}", word[0]))):
                yield word.span()

    def _is_joined(self, word: str) -> bool:
        pairs = ((word[:cut], word[cut:]) for cut in range(1, len(word)))
        return not is_word(word) and any(
            any(map(self._is_telling, pair))
            and all(half in self._ours or is_word(half) for half in pair)
            for pair in pairs
        )

    def _is_telling(self, text: str) -> bool:
        return text in self._names and len(text) >= _SHORTEST_IMITATED and not is_word(text)


def _skeleton(word: str) -> str:
    return letters_of(word).translate(_PASSES_FOR).replace("rn", "m").replace("vv", "w")


class Imitations:
    """Misspelt brands, which name us as plainly as the brands themselves."""

    def __init__(self, brands: Iterable[str]) -> None:
        forms = {letters_of(form) for brand in brands for form in forms_of(brand)}
        self.owners = forms
        self._skeletons = {_skeleton(form) for form in forms if len(form) > 3}

    def within(self, host: str) -> Iterator[tuple[int, int]]:
        for label in re.finditer(r"[^.]+", host):
            if label[0].lower().startswith("xn--"):
                with suppress(UnicodeError):
                    plain = label[0][4:].encode().decode("punycode")
                    if any(self.within(unicodedata.normalize("NFKC", plain))):
                        yield label.span()
                continue
            words = list(re.compile(r"[^\W_]+").finditer(host, *label.span()))
            for word in words:
                yield from ((word.start() + a, word.start() + b) for a, b in self._in(word[0]))
            if len(words) > 1 and self._is_like(label[0]):
                yield label.span()

    def _in(self, word: str) -> Iterator[tuple[int, int]]:
        """The word, or its start or end if that has another word joined to it."""
        if self._is_like(word):
            yield 0, len(word)
        elif not is_word(word):
            for cut in range(2, len(word) - 1):
                if is_word(word[cut:]) and self._is_like(word[:cut]):
                    yield 0, cut
                elif is_word(word[:cut]) and self._is_like(word[cut:]):
                    yield cut, len(word)

    def _is_like(self, word: str) -> bool:
        skeleton = _skeleton(word)
        near = any(
            OSA.distance(skeleton, own) <= (len(own) >= _SHORTEST_IMITATED) + (len(own) > 9)
            for own in self._skeletons
        )
        return near and not is_word(word)
