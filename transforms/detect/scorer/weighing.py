"""What the network makes of each word. It sees shapes only, so a result serves all their texts."""

import re
from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from ....schemas.passages import passage_starts
from ....schemas.spans import LIKELY, SURE
from ..domains import FILE_SUFFIXES
from ..lexicon import Listed, is_frequent_name, lists_of
from ..rule import BLANK
from ..shapes import digits_masked
from .features import Indices, Layout, is_candidate, is_vocabulary, lay_out
from .network import TYPES, shared_network
from .structure import Slot, slots
from .tokens import parts_of

FOR_SOFTWARE = 0.97
"""Many names are also words of software, which one doubtful place must not take from all others."""

WORD = np.dtype(
    [
        *(("start", "i4"), ("end", "i4"), ("score", "f8"), ("kind", "i1")),
        *(("public", "?"), ("may_count", "?"), ("is_element", "?"), ("beside_token", "?")),
        *(("column", "u8"), ("word", "u8")),
    ]
)
"""`column` is the same for the words that stand in one, and 0 for those that stand in none."""

Weighed = bytes
"""An array of `WORD`, in the form that is quickest to keep and to join."""

_LONGEST_CELL = 120
_FOR_PUBLIC_WORDS, _FOR_FREQUENT_WORDS = 0.6, 0.9
_SWITCH = re.compile(r"[a-z](?=[A-Z0])|[A-Z](?=0)|0(?=[A-Za-z])")
_LONG_ID = re.compile(r"[0a-f]{13,}|(?=.*0).{25,}")
_IDENTIFIER = re.compile(r"[a-z]{2,}(?:_[a-z]{2,})+|[A-Z]{2,}(?:_[A-Z]{2,})+")
_FILE_SUFFIXES = set(map(digits_masked, FILE_SUFFIXES))
_AFTER_A_KEY = re.compile(r"""["']?\s*(?:=|:\s)\s*["']?| --?""")
_HOST, _ACCOUNT, _PERSON = map(TYPES.index, ("HOSTNAME", "USERNAME", "PERSON"))
_ODD = np.uint64(0x9E3779B97F4A7C15)

Hashes = NDArray[np.uint64]

_is_candidate = lru_cache(maxsize=1 << 16)(is_candidate)


def layout_of(shapes: Sequence[str], heading: str = "") -> Layout:
    """`heading` is the name of the field that holds the texts. None of them sees another."""
    starts: list[int] = []
    headed: list[Slot] = []
    for at, shape in zip(accumulate(map(len, shapes), initial=0), shapes, strict=False):
        starts += (at + start for start in passage_starts(shape))
        if heading and len(shape) <= _LONGEST_CELL:
            headed.append(Slot(at, at + len(shape), digits_masked(heading), True))
        headed += (s._replace(start=at + s.start, end=at + s.end) for s in slots(shape))
    return lay_out("".join(shapes), starts, headed)


def candidates_in(layout: Layout) -> Indices:
    return np.flatnonzero(np.array([*map(_is_candidate, layout.words)])[layout.word])


def weigh(shapes: Sequence[str], heading: str = "") -> list[Weighed]:
    """All in one pass, which is many times quicker than one for each."""
    layout = layout_of(shapes, heading)
    if not len(chosen := candidates_in(layout)):
        return [b""] * len(shapes)
    offsets = np.fromiter(accumulate(map(len, shapes), initial=0), np.int64)
    text_of = np.searchsorted(offsets, layout.start, "right") - 1
    traits = np.array([*map(_traits_of, layout.words)])[layout.word[chosen]].T
    length, least, public, coded, as_code = traits
    probabilities = shared_network().probabilities(layout, chosen)
    scores, kinds = 1 - probabilities[:, 0], 1 + probabilities[:, 1:].argmax(1)
    kinds[(coded > 0) & (kinds == _PERSON)] = _ACCOUNT
    scores[(scores < least) & ~((kinds == _PERSON) & (least < 1))] = 0
    scores[(as_code > 0) & (kinds == _HOST) & (scores < _FOR_FREQUENT_WORDS)] *= LIKELY
    words = np.zeros(len(chosen), WORD)
    words["start"] = layout.start[chosen] - offsets[text_of[chosen]]
    words["end"], words["score"], words["kind"] = words["start"] + length, scores, kinds
    words["public"], words["may_count"] = public, least < 1
    words["is_element"] = _names_an_element(layout, text_of)[chosen]
    words["beside_token"] = _is_beside_a_token(layout)[chosen]
    hashes = _hashes(layout.words)[layout.word]
    words["column"] = _columns(layout, hashes, digits_masked(heading))[chosen]
    words["word"] = hashes[chosen]
    bounds = np.searchsorted(text_of[chosen], np.arange(len(shapes) + 1)).tolist()
    return [words[first:last].tobytes() for first, last in pairwise(bounds)]


@lru_cache(maxsize=1 << 16)
def _traits_of(word: str) -> tuple[float, ...]:
    if not _is_candidate(word):
        return 0, 0, 0, 0, 0
    coded, as_code = "0" in word or "_" in word, bool(_IDENTIFIER.fullmatch(word))
    return len(word), _least_score(word), is_vocabulary(word), coded, as_code


def _least_score(word: str) -> float:
    """What a word needs from its place to count at all. A known name goes in any case."""
    suffix = word.rpartition(".")[2].lower() if "." in word else ""
    if _is_random(word) or suffix in _FILE_SUFFIXES:
        return 1
    dotted = suffix and not any(map(is_frequent_name, parts_of(word)))
    if (dotted or _IDENTIFIER.fullmatch(word)) and is_vocabulary(word):
        return FOR_SOFTWARE
    if Listed.FREQUENT_ENGLISH in lists_of(word):
        return _FOR_FREQUENT_WORDS
    if Listed.SOFTWARE in lists_of(word):
        return SURE
    return _FOR_PUBLIC_WORDS if is_vocabulary(word) else 0


def _is_random(word: str) -> bool:
    one_case = word.islower() or word.isupper()
    mixed = not one_case and len(_SWITCH.findall(word)) > 2 + len(word) / 8
    return word.isalnum() and (mixed or _LONG_ID.fullmatch(word) is not None)


def _names_an_element(layout: Layout, text_of: Indices) -> NDArray[np.bool_]:
    """Chat and prompts put names in angle brackets too, but never close them as XML does."""
    opens, closes = (
        np.array([gap.endswith(mark) for gap in layout.gaps])[layout.gap] for mark in ("<", "</")
    )
    name = text_of * len(layout.words) + layout.word
    found: NDArray[np.bool_] = (
        closes | (opens & np.isin(name, name[closes])) if closes.any() else closes
    )
    return found


def _is_beside_a_token(layout: Layout) -> NDArray[np.bool_]:
    is_token = np.array([word[:1] == BLANK for word in layout.words])[layout.word]
    passage = np.cumsum(layout.word == 0)
    return np.isin(passage, passage[is_token]) if is_token.any() else is_token


def _columns(layout: Layout, words: Hashes, heading: str) -> Hashes:
    """Lines that are punctuated alike have columns too. Values under different keys are none."""
    starts = np.flatnonzero(np.diff(layout.line, prepend=-1))
    place = (np.arange(len(words)) - starts[layout.line]).astype(np.uint64)
    gaps = _mixed(_hashes(layout.gaps)[layout.gap] + place) * (place > 0)
    marked = np.array([gap != " " for gap in layout.gaps])[layout.gap] & (place > 0)
    keyed = np.array([bool(_AFTER_A_KEY.fullmatch(gap)) for gap in layout.gaps])[layout.gap]
    punctuation = np.add.reduceat(gaps, starts)[layout.line]
    in_line = _mixed(punctuation + place) + np.roll(words, 1) * keyed
    in_line *= np.logical_or.reduceat(marked, starts)[layout.line]
    # The words of one cell share its heading, but are no column.
    in_table = np.array([name not in ("", heading) for name in layout.headings])[layout.column]
    return np.where(in_table, _hashes(layout.headings)[layout.column], in_line)


def _mixed(values: Hashes) -> Hashes:
    values = (values ^ (values >> np.uint64(31))) * _ODD
    return values ^ (values >> np.uint64(29))


def _hashes(texts: list[str]) -> Hashes:
    return np.frombuffer(b"".join(map(_hash, texts)), np.uint64)


@lru_cache(maxsize=1 << 16)
def _hash(text: str) -> bytes:
    return blake2b(text.encode(errors="replace"), digest_size=8).digest()
