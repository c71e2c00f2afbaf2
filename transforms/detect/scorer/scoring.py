"""Turns a text's weighed words into spans, for those that are not plainly public."""

import re
from collections.abc import Iterator

import numpy as np

from ....schemas.spans import LIKELY, SURE, Evidence, Span
from ..labels import MONTH
from ..lexicon import Listed, is_frequent_name, is_name, lists_of
from ..shapes import shape_of
from ..slots import judged
from .columns import AS_ITS_COLUMN, Raised, raised_in
from .features import is_vocabulary, word_lists
from .network import TYPES
from .weighing import FOR_SOFTWARE, WORD, Weighed, weigh

FOUND_BY = "scorer"

# Below this, a word of the public vocabulary is not even listed.
_WORTH_LISTING = 0.05
_BESIDE_TOKENS = 0.97
_WITHIN_A_NAME = re.compile(r"[ \xa0]|(?<=\b\w)\.[ ]?")
_MONTH_IN_A_DATE = re.compile(
    rf"\d(?:\.|er|st|nd|rd|th)? (?:de |of )?({MONTH}|maggio),? (?:del? )?\d{{4}}\b"
)
# `MONTH` goes by the first letters, which many names share.
_MONTHS_THAT_ARE_NAMES = re.compile(
    r"(?i)jan(?:uary?|uari|eiro|vier)?|feb(?:ruary?)?|mar(?:ch|ço|zo|s)?|märz|maart|a[pbv]ril[e]?"
    r"|ma[yi]o?|maggio|ju[nl](?:[eyi]|[hi]o)?|juin|juillet|augustu?s?|agosto|se[pt]+embe?r[eo]?"
    r"|o[ck]tober|novembe?r[eo]?|de[cz]embe?ro?|enero"
)
_DEVICE = re.compile(r"[a-z]++[0-9]")
_LINK = r"[ ](?:(?i:d[aeo]s?|del?)[ ])?"
_WORD_BEFORE = re.compile(rf"(?<![\w./@-])([^\W\d_]{{4,}}+){_LINK}\Z")
_WORD_AFTER = re.compile(rf"{_LINK}([^\W\d_]{{4,}}+)(?![\w/@-]|\.\w)")
_PARTICLE = re.compile(r"(?i)d[aeiou]s?|del|la|l[ao]s|v[ao]n|de[rn]|[ey]|\w")


def score(text: str, heading: str = "") -> list[Span]:
    """Spans in order, however unlikely, each with its probability of being an identifier."""
    return spans_of(text, weigh([shape_of(text)], heading)[0])


def spans_of(text: str, weighed: Weighed, raised: Raised | None = None) -> list[Span]:
    """Without `raised`, the columns are those of this text alone."""
    words = np.frombuffer(weighed, WORD)
    scores, kinds = words["score"].copy(), words["kind"].copy()
    if raised is None:
        raised = raised_in([weighed])[0] if "\n" in text else ()
    for word, kind in raised:
        scores[word], kinds[word] = AS_ITS_COLUMN, kind
    scores[words["is_element"]] = 0
    dates = _MONTH_IN_A_DATE.finditer(text)
    if months := [date.start(1) for date in dates if _is_month(date[1])]:
        scores[np.isin(words["start"], months)] = 0
    # A replacement shifts its neighbours' scores, and a second run must change nothing.
    scores[words["beside_token"] & (words["public"] | (scores < _BESIDE_TOKENS))] *= LIKELY / 2
    listed = np.flatnonzero((scores >= _WORTH_LISTING) | ~words["public"])
    spans = (
        Span(start, end, TYPES[kind], FOUND_BY, Evidence.MODEL, None, min(rounded, 0.999))
        for (start, end, public), kind, exact, rounded in zip(
            words[listed][["start", "end", "public"]].tolist(),
            kinds[listed].tolist(),
            scores[listed].tolist(),
            scores[listed].round(3).tolist(),
            strict=True,
        )
        if not (public and exact < SURE and _is_first_device(text, start, end))
    )
    return list(_whole_names(text, spans))


def _is_first_device(text: str, start: int, end: int) -> bool:
    """Drivers count from zero, as in `nvidia0`, and people from one."""
    numbered = _DEVICE.fullmatch(text, start, end) and text[end : end + 1] not in (".", "-")
    return bool(numbered) and judged(text, end - 1, end, _is_zero)


def _is_zero(digit: str) -> bool:
    return digit == "0"


def _is_month(word: str) -> bool:
    """A word that only begins like a month may be anyone's name or account."""
    everyday = not lists_of(word).isdisjoint("EePpSso") and not is_name(word)
    return everyday or bool(_MONTHS_THAT_ARE_NAMES.fullmatch(word))


def _whole_names(text: str, spans: Iterator[Span]) -> Iterator[Span]:
    """Joins the words of a person's name, which goes as its likeliest word does."""
    run: list[Span] = []
    for span in spans:
        is_part = span.type == "PERSON" and span.score >= LIKELY / 2
        if run and not (is_part and _WITHIN_A_NAME.fullmatch(text, run[-1].end, span.start)):
            yield from _joined(text, run)
            run = []
        if is_part:
            run.append(span)
        elif span.end - span.start > 2 or text[span.end - 1].isdigit():
            yield span
    yield from _joined(text, run)


def _joined(text: str, run: list[Span]) -> Iterator[Span]:
    named = [n for n, s in enumerate(run) if not _PARTICLE.fullmatch(text, s.start, s.end)]
    if any(text[run[n].start].isupper() for n in named):
        named = [n for n in named if not _is_usual(run[n].value_in(text))]
    score = max((run[n].score for n in named), default=0)
    words = [run[n].value_in(text) for n in named]
    if all(map(is_vocabulary, words)) and (score < SURE or not any(map(is_name, words))):
        return
    if len(words) == 1 and lists_of(words[0]) & set("Ee") and not is_frequent_name(words[0]):
        return
    if score < FOR_SOFTWARE and all(Listed.SOFTWARE in lists_of(word) for word in words):
        return
    own = [s for n, s in enumerate(run) if named[0] <= n <= named[-1] or s.end - s.start == 1]
    own = [s for s in own if s.end - s.start > 1 or text[s.start].isupper()]
    start, end = own[0].start, own[-1].end
    while score >= LIKELY and (word := _WORD_BEFORE.search(text, max(start - 40, 0), start)):
        if not _goes_with(word[1], own[0].value_in(text)):
            break
        start = word.start()
    while score >= LIKELY and (word := _WORD_AFTER.match(text, end)):
        if not _goes_with(word[1], own[-1].value_in(text)):
            break
        end = word.end()
    yield own[0]._replace(start=start, end=end, score=score)


def _is_usual(word: str) -> bool:
    """Some surnames are everyday words, which beside a name with capitals are no part of it."""
    return word.islower() and not lists_of(word).isdisjoint("EPS")


def _goes_with(word: str, name: str) -> bool:
    """Dictionaries hold many names as rare words, so only a usual word ends a name."""
    same_case = word.isupper() if name.isupper() else word.istitle() and name[0].isupper()
    return same_case and word_lists(word).isdisjoint("EPSeTtkcml")
