"""Finds a brand in every form: other case, joined or apart, unaccented, and inside other words."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from ...schemas.spans import Evidence, Span
from .phrases import fold
from .slots import judged_whole
from .vocabulary import is_generic, is_unheard_of, is_word

BRAND = "BRAND"
# A shorter name turns up inside other words by chance.
_DISTINCT = 5
_GAP = r"[\u0300-\u036f]*+(?:[._+-]|%20|\s{1,3})?"
_LEGAL_FORM = re.compile(
    r"(?i),? (?:Ltda?|LLC|Inc|GmbH|PLC|Limited|Corp|AG|S\.?[/pr]?\.?[AL]|B\.?V)\.?\Z"
)


def letters_of(name: str) -> str:
    return "".join(filter(str.isalnum, fold(unicodedata.normalize("NFC", name))))


def without_legal_form(name: str) -> str:
    return _LEGAL_FORM.sub("", name)


def forms_of(name: str) -> set[str]:
    """The name without its legal form, and those of its words that mean nothing else."""
    name = without_legal_form(name.strip())
    return {name, *(word for word in name.split() if len(word) > 3 and is_unheard_of(fold(word)))}


class Brands:
    def __init__(self, names: Iterable[str], evidence: Evidence) -> None:
        self._evidence = evidence
        self._patterns = [
            (re.compile(_GAP.join(map(re.escape, letters)) + r"[\u0300-\u036f]*"), letters)
            for letters in sorted(set(filter(None, map(letters_of, names))))
        ]
        self._numbered = any(re.search("[0-9]", letters) for _, letters in self._patterns)

    def find(self, text: str) -> Iterable[Span]:
        return judged_whole(text, self._all) if self._numbered else self._found(text)

    def _all(self, text: str) -> tuple[Span, ...]:
        return tuple(self._found(text))

    def _found(self, text: str) -> Iterator[Span]:
        folded = fold(text) if self._patterns else ""
        for pattern, letters in self._patterns:
            for match in pattern.finditer(folded):
                if _is_brand(text, *match.span(), letters):
                    yield Span(*match.span(), BRAND, "brand", self._evidence)


def _is_brand(text: str, start: int, end: int, letters: str) -> bool:
    pieces = re.split(r"%20|[\s._+-]+", text[start:end])
    opens, closes = is_edge(text, start), is_edge(text, end)
    if len(pieces) > 1:
        return (
            opens
            and (closes or " " not in text[start:end])
            and min(map(len, pieces)) > (len(letters) < _DISTINCT)
        )
    if len(letters) >= _DISTINCT and not is_word(letters):
        return True
    # A word or an abbreviation only starts the names of hosts and schemes: `abcsql02`, `abcauth`.
    rest = re.match(r"([A-Za-z]*)(\d?)", text[end : end + 20])
    assert rest
    glued = (rest[2] or (len(rest[1]) > 2 and is_generic(rest[1]))) and not is_word(
        letters + rest[1]
    )
    return opens and (closes or (len(letters) > 2 and bool(glued)))


def is_edge(text: str, at: int) -> bool:
    """Whether a word, or a part of a CamelCase word, starts or ends here."""
    before, here, after = text[at - 1 : at], text[at : at + 1], text[at + 1 : at + 2]
    if not (before.isalpha() and here.isalpha()):
        return not re.search(r"[A-Za-z0-9+/]{24}\Z", text[max(at - 24, 0) : at])
    return here.isupper() and (before.islower() or after.islower())
