"""The first stage: finds the few words of a sentence that are worth the model's time.

A run of capitalized words is, if the lexicon or the words around it allow that it is a name, and
if it would be taken for one should the model be sure of it.
"""

import re
from collections.abc import Iterator, Set
from functools import lru_cache

from ..lexicon import is_frequent_name, is_name, lists_of
from ..vocabulary import is_generic
from .judge import acts, could_be_taken, is_cued

WORD = re.compile(
    r"(?<![\w\u0300-\u036f])[^\W\d_][^\W\d_\u2e80-\uffff]*+(?:[\u0300-\u036f]+[^\W\d_]*)*"
)

_WORDS_AROUND = 6
_CAMEL_CASE = re.compile(r"(?!Ma?c|D[ei]|L[ae]|Van)[A-Z]+[a-z]+[A-Z]|[A-Z]{3,}[a-z]")
_LINK = re.compile(r"(?:\.?[ ]|[-'’]|[ ](?:&|d[aeiou]s?|del|of|v[ao]n(?:[ ]de[rn])?)[ ])?")
_BEFORE = re.compile(rf"(?:\S*+[ ]){{0,{_WORDS_AROUND}}}\S*+")


@lru_cache(maxsize=1 << 16)
def may_be_name(word: str) -> bool:
    # Scripts without capitals give no hint, so all their words may be.
    if word[0].islower() or (len(word) < 2 and word.isascii()):
        return False
    return not is_generic(word) and not _CAMEL_CASE.match(word)


@lru_cache(maxsize=1 << 16)
def _needs_no_cue(word: str, in_prose: bool) -> bool:
    if word.isupper() or not may_be_name(word):
        return False
    # Portuguese and Spanish capitalize offices, acts and headings, and English does not.
    lists = lists_of(word)
    usual = lists & set("EPS") or (lists & set("ps") and lists.isdisjoint("eGg"))
    of_software = lists & set("Tt") and not (in_prose or is_name(word))
    return is_frequent_name(word) or not (usual or of_software)


def windows(sentence: str, found: Set[str]) -> Iterator[tuple[int, int]]:
    """Each has a run with the words around it. `found` has the words of sure names."""
    last = None
    for run in _runs(sentence):
        if _is_worth_asking(sentence, run, found):
            backwards = _BEFORE.match(sentence[max(run[0].start() - 200, 0) : run[0].start()][::-1])
            onwards = _BEFORE.match(sentence, run[-1].end(), run[-1].end() + 200)
            assert backwards and onwards
            start, end = run[0].start() - backwards.end(), onwards.end()
            if last and start > last[1] + 1:
                yield last
            last = (last[0] if last and start <= last[1] + 1 else start), end
    if last:
        yield last


def _runs(sentence: str) -> Iterator[list[re.Match[str]]]:
    run: list[re.Match[str]] = []
    for word in WORD.finditer(sentence):
        if not word[0][0].islower():
            if run and not _LINK.fullmatch(sentence, run[-1].end(), word.start()):
                yield run
                run = []
            run.append(word)
    if run:
        yield run


def _is_worth_asking(sentence: str, run: list[re.Match[str]], found: Set[str]) -> bool:
    words = [word for word in run if may_be_name(word[0]) and word[0].lower() not in found]
    if not words:
        return False
    whole = run[0].start(), run[-1].end()
    in_prose = not re.search(r"[#=\[\]]", sentence[max(whole[0] - 12, 0) : whole[1] + 12])
    odd = [word.span() for word in words if _needs_no_cue(word[0], in_prose)]
    if not odd and (sentence.endswith("@", 0, whole[0]) or acts(sentence, *whole)):
        odd = [w.span() for w in words if w[0].istitle() and lists_of(w[0]).isdisjoint("PSps")]
    if any(word[0].lower() in found for word in run):
        # The name that was found may be a part of a longer one.
        odd = [w.span() for w in words if is_name(w[0]) or lists_of(w[0]).isdisjoint("EePpSs")]
    if not (odd or is_cued(sentence, *whole)):
        return False
    spans = dict.fromkeys([whole, *(odd or [word.span() for word in words])[:8]])
    return any(could_be_taken(sentence, *span, as_person=bool(odd)) for span in spans)
