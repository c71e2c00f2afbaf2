"""Scores a text's words, and turns those that are not plainly public into spans."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ....schemas.passages import passage_starts
from ....schemas.spans import LIKELY, SURE, Evidence, Span
from ..domains import FILE_SUFFIXES
from ..labels import MONTH
from ..lexicon import DIGITS_MASKED, Listed, is_frequent_name, is_name, lists_of
from ..rule import BLANK
from .features import Indices, Layout, is_candidate, is_vocabulary, lay_out, word_lists
from .network import TYPES, shared_network
from .structure import Slot, slots
from .tokens import parts_of

FOUND_BY = "scorer"

_LONGEST_CELL = 120
# Below this, a word of the public vocabulary is not even listed.
_WORTH_LISTING = 0.05
_FOR_PUBLIC_WORDS, _FOR_FREQUENT_WORDS = 0.6, 0.9
_FOR_SOFTWARE = _BESIDE_TOKENS = 0.97
_AS_ITS_COLUMN = (LIKELY + SURE) / 2
_WITHIN_A_NAME = re.compile(r"[ \xa0]|(?<=\b\w)\.[ ]?")
_SWITCH = re.compile(r"[a-z](?=[A-Z0])|[A-Z](?=0)|0(?=[A-Za-z])")
_LONG_ID = re.compile(r"[0a-f]{13,}|(?=.*0).{25,}")
_IDENTIFIER = re.compile(r"[a-z]{2,}(?:_[a-z]{2,})+|[A-Z]{2,}(?:_[A-Z]{2,})+")
_FILE_SUFFIXES = {suffix.translate(DIGITS_MASKED) for suffix in FILE_SUFFIXES}
_MONTH_IN_A_DATE = re.compile(
    rf"\d(?:\.|er|st|nd|rd|th)? (?:de |of )?({MONTH}|maggio),? (?:del? )?\d{{4}}\b"
)
# `MONTH` goes by the first letters, which many names share.
_MONTHS_THAT_ARE_NAMES = re.compile(
    r"(?i)jan(?:uary?|uari|eiro|vier)?|feb(?:ruary?)?|mar(?:ch|ço|zo|s)?|märz|maart|a[pbv]ril[e]?"
    r"|ma[yi]o?|maggio|ju[nl](?:[eyi]|[hi]o)?|juin|juillet|augustu?s?|agosto|se[pt]+embe?r[eo]?"
    r"|o[ck]tober|novembe?r[eo]?|de[cz]embe?ro?|enero"
)
_AFTER_A_KEY = re.compile(r"""["']?\s*(?:=|:\s)\s*["']?| --?""")
# Drivers count from zero, and people from one.
_FIRST_DEVICE = re.compile(r"\b[a-z]++0(?![\w.-])")
_LINK = r"[ ](?:(?i:d[aeo]s?|del?)[ ])?"
_WORD_BEFORE = re.compile(rf"(?<![\w./@-])([^\W\d_]{{4,}}+){_LINK}\Z")
_WORD_AFTER = re.compile(rf"{_LINK}([^\W\d_]{{4,}}+)(?![\w/@-]|\.\w)")
_PARTICLE = re.compile(r"(?i)d[aeiou]s?|del|la|l[ao]s|v[ao]n|de[rn]|[ey]|\w")

_is_candidate = lru_cache(maxsize=1 << 16)(is_candidate)


@lru_cache(maxsize=1 << 16)
def _least_score(word: str) -> float:
    """What a word needs from its place to count at all. A known name goes in any case."""
    suffix = word.rpartition(".")[2].lower() if "." in word else ""
    if _is_random(word) or suffix in _FILE_SUFFIXES:
        return 1
    dotted = suffix and not any(map(is_frequent_name, parts_of(word)))
    if (dotted or _IDENTIFIER.fullmatch(word)) and is_vocabulary(word):
        return _FOR_SOFTWARE
    if Listed.FREQUENT_ENGLISH in lists_of(word):
        return _FOR_FREQUENT_WORDS
    if Listed.SOFTWARE in lists_of(word):
        return SURE
    return _FOR_PUBLIC_WORDS if is_vocabulary(word) else 0


def _is_random(word: str) -> bool:
    one_case = word.islower() or word.isupper()
    mixed = not one_case and len(_SWITCH.findall(word)) > 2 + len(word) / 8
    return word.isalnum() and (mixed or _LONG_ID.fullmatch(word) is not None)


def layout_of(text: str, heading: str = "") -> Layout:
    """`heading` is the name of the field that holds the text."""
    masked = text.translate(DIGITS_MASKED)
    if not heading or len(text) > _LONGEST_CELL:
        return lay_out(masked, passage_starts(text), slots(masked))
    whole = Slot(0, len(text), heading.translate(DIGITS_MASKED), True)
    layout = lay_out(masked, passage_starts(text), [whole, *slots(masked)])
    # The words of one cell share its heading, but are no column.
    return layout._replace(column=np.where(layout.column == 1, 0, layout.column))


def candidates_in(layout: Layout) -> Indices:
    return np.flatnonzero(np.array([*map(_is_candidate, layout.words)])[layout.word])


def score(text: str, heading: str = "") -> list[Span]:
    """Spans in order, however unlikely, each with its probability of being an identifier."""
    layout = layout_of(text, heading)
    if not len(chosen := candidates_in(layout)):
        return []
    probabilities = shared_network().probabilities(layout, chosen)
    scores, kinds = 1 - probabilities[:, 0], 1 + probabilities[:, 1:].argmax(1)
    public = np.array([*map(is_vocabulary, layout.words)])[layout.word[chosen]]
    least = np.array([*map(_least_score, layout.words)])[layout.word[chosen]]
    coded = np.array(["0" in word or "_" in word for word in layout.words])[layout.word[chosen]]
    kinds[coded & (kinds == TYPES.index("PERSON"))] = TYPES.index("USERNAME")
    in_name = (kinds == TYPES.index("PERSON")) & (least < 1)
    scores[(scores < least) & ~in_name] = 0
    as_code = np.array([bool(_IDENTIFIER.fullmatch(w)) for w in layout.words])[layout.word[chosen]]
    scores[as_code & (kinds == TYPES.index("HOSTNAME")) & (scores < _FOR_FREQUENT_WORDS)] *= LIKELY
    _share_within_slots(layout, chosen, public, least, scores, kinds)
    if "</" in text:
        scores[_names_an_element(layout)[chosen]] = 0
    if devices := [device.start() for device in _FIRST_DEVICE.finditer(text)]:
        scores[np.isin(layout.start[chosen], devices) & public & (scores < SURE)] = 0
    dates = _MONTH_IN_A_DATE.finditer(text)
    if months := [date.start(1) for date in dates if _is_month(date[1])]:
        scores[np.isin(layout.start[chosen], months)] = 0
    if BLANK in text:
        _discount_beside_tokens(layout, chosen, public, scores)
    listed = np.flatnonzero((scores >= _WORTH_LISTING) | ~public)
    spans = (
        Span(start, start + len(layout.words[word]), TYPES[kind], FOUND_BY, Evidence.MODEL, None, p)
        for start, word, kind, p in zip(
            layout.start[chosen[listed]].tolist(),
            layout.word[chosen[listed]].tolist(),
            kinds[listed].tolist(),
            np.minimum(scores[listed].round(3), 0.999).tolist(),
            strict=True,
        )
    )
    return list(_whole_names(text, spans))


def _is_month(word: str) -> bool:
    """A word that only begins like a month may be anyone's name or account."""
    everyday = not lists_of(word).isdisjoint("EePpSso") and not is_name(word)
    return everyday or bool(_MONTHS_THAT_ARE_NAMES.fullmatch(word))


def _names_an_element(layout: Layout) -> NDArray[np.bool_]:
    """Chat and prompts put names in angle brackets too, but never close them as XML does."""
    opens, closes = (
        np.array([gap.endswith(mark) for gap in layout.gaps])[layout.gap] for mark in ("<", "</")
    )
    found: NDArray[np.bool_] = closes | (opens & np.isin(layout.word, layout.word[closes]))
    return found


def _share_within_slots(
    layout: Layout,
    chosen: Indices,
    public: NDArray[np.bool_],
    least: NDArray[np.float64],
    scores: NDArray[np.float64],
    kinds: Indices,
) -> None:
    """A column with a sure host is a column of hosts. Lines that are punctuated alike have columns.

    Values under different keys are no column. A public word follows its column only where most of
    the column's values are sure.
    """
    sure = scores >= SURE
    if layout.line[chosen[0]] == layout.line[chosen[-1]] or not sure.any():
        return
    starts = np.flatnonzero(np.diff(layout.line, prepend=-1)).tolist()
    gaps, words = layout.gap.tolist(), layout.word.tolist()
    spaces = {n for n, gap in enumerate(layout.gaps) if gap == " "}
    shapes: dict[tuple[int, ...], int] = {}
    shape_of_line = [
        shapes.setdefault(shape, len(shapes)) if not spaces.issuperset(shape) else -1
        for start, end in zip(starts, [*starts[1:], len(gaps)], strict=True)
        for shape in [tuple(gaps[start + 1 : end])]
    ]
    labelling = {n for n, gap in enumerate(layout.gaps) if _AFTER_A_KEY.fullmatch(gap)}
    members: dict[tuple[int, ...], list[int]] = defaultdict(list)
    places = zip(chosen.tolist(), layout.line[chosen].tolist(), layout.column[chosen], strict=True)
    for n, (at, line, column) in enumerate(places):
        if column:
            members[-1, column].append(n)
        elif shape_of_line[line] >= 0:
            key = words[at - 1] if gaps[at] in labelling else 0
            members[shape_of_line[line], at - starts[line], key].append(n)
    for slot in (slot for slot in members.values() if len(slot) > 1):
        if (peers := np.array(slot))[sure[slot]].size:
            values = {words[at] for at in chosen[peers].tolist()}
            sure_values = {words[at] for at in chosen[peers[sure[peers]]].tolist()}
            share = len(sure_values) / len(values)
            follows = (share >= np.where(public[peers], 2 / 3, 1 / 20)) & (least[peers] < 1)
            raised = peers[follows & (scores[peers] < _AS_ITS_COLUMN)]
            scores[raised], kinds[raised] = _AS_ITS_COLUMN, kinds[peers[scores[peers].argmax()]]


def _discount_beside_tokens(
    layout: Layout, chosen: Indices, public: NDArray[np.bool_], scores: NDArray[np.float64]
) -> None:
    """A replacement shifts its neighbours' scores, and a second run must change nothing."""
    is_token = np.array([word[:1] == BLANK for word in layout.words])[layout.word]
    passage = np.cumsum(layout.word == 0)
    beside = np.isin(passage[chosen], passage[is_token]) & (public | (scores < _BESIDE_TOKENS))
    scores[beside] *= LIKELY / 2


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
    if score < _FOR_SOFTWARE and all(Listed.SOFTWARE in lists_of(word) for word in words):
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
