"""The evidence for each word, as numbers. Training and scoring share it."""

import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....schemas import cues
from ....schemas.labels import type_of_field
from ..lexicon import GIVEN_NAMES, NAMES, PUBLIC, TECHNICAL, key_of, lists_of
from .structure import Slot
from .tokens import parts_of, shape_of, tokenize

Indices = NDArray[np.int64]

BUCKETS = 1 << 16
"""Features are hashed into this many rows of weights."""
BEFORE, AFTER = 5, 4
"""How many words on each side are looked at."""
PLACES = 48

_LONGEST_WORD = 80
_EDGE = "\0"
_CLASSES = ("EPS", "T", "a", "G", "e", "F", "m", "cz", "l", "ps", "t", "k", "g", "f", "or")
_HEX = re.compile(r"(?=.*0)(?:[0a-f_.-]{6,}|[0A-F_.-]{6,})")


class Layout(NamedTuple):
    """Passages as one row of tokens, with empty ones between them so that none sees another."""

    words: list[str]
    """The distinct words. The first is the empty one."""
    gaps: list[str]
    headings: list[str]
    word: Indices
    gap: Indices
    """Of the text before each token."""
    heading: Indices
    column: Indices
    """The same as `heading` under a table's header, and otherwise 0."""
    line: Indices
    place: Indices
    """Where in its line a token stands, in what sort of line, and whether it is part of a name."""
    start: Indices


def lay_out(text: str, starts: Sequence[int], slots: Iterable[Slot]) -> Layout:
    """`text` has its digits masked, and `starts` are those of its passages."""
    words, gaps = [""] * BEFORE, [""] * BEFORE
    lengths: list[int] = [0] * BEFORE
    for start, end in pairwise([*starts, len(text)]):
        own_words, own_gaps = tokenize(text[start:end])
        lengths += map(len, own_gaps)
        lengths += [0] * (BEFORE - 1)
        own_gaps[0] = _EDGE + own_gaps[0]
        own_gaps[-1] = own_gaps[-1].rstrip() + _EDGE
        words += own_words + [""] * BEFORE
        gaps += own_gaps + [""] * (BEFORE - 1)
    distinct_words, word = _numbered(words)
    distinct_gaps, gap = _numbered(gaps)
    size = np.fromiter(map(len, distinct_words), np.int64)[word]
    begin = np.cumsum(np.array(lengths) + size) - size
    breaks = np.array(["\n" in between or _EDGE in between for between in distinct_gaps])[gap]
    line = np.cumsum(breaks)
    first = np.concatenate([[0], np.flatnonzero(breaks), [len(word)]])
    at = np.arange(len(word))
    sorts = np.array([_sort_of(each) for each in distinct_words])[word]
    shares = np.add.reduceat(sorts, first[:-1]) * 3.99 // np.diff(first)[:, None]
    # Each of these has its own range of rows in one table of weights.
    place = np.stack(
        [
            np.minimum(at - first[line], 11),
            12 + np.minimum(first[line + 1] - at - 1, 7),
            *(20 + 4 * n + shares[line, n].astype(np.int64) for n in range(3)),
            32 + _in_public_phrase(distinct_words, word),
        ],
        axis=1,
    )
    names, heading = {"": 0}, np.zeros(len(word), np.int64)
    slots = list(slots)
    bounds = np.searchsorted(begin, [slot[:2] for slot in slots]).tolist()
    for (low, high), slot in zip(bounds, slots, strict=True):
        heading[low:high] = names.setdefault(slot.heading, len(names))
        place[low:high, -1] = (place[low:high, -1] - 32) % 4 + (36 if slot.in_column else 40)
    column = heading * (place[:, -1] // 4 == 9)
    texts = distinct_words, distinct_gaps, list(names)
    return Layout(*texts, word, gap, heading, column, line, place, begin)


def _numbered(texts: list[str]) -> tuple[list[str], Indices]:
    numbers = {text: number for number, text in enumerate(dict.fromkeys(texts))}
    return list(numbers), np.fromiter(map(numbers.__getitem__, texts), np.int64, len(texts))


@lru_cache(maxsize=1 << 16)
def _sort_of(word: str) -> tuple[int, int, int]:
    """A line's shares of these tell prose from a log, and a heading from a sentence."""
    frequent = word.islower() and not lists_of(word).isdisjoint("EPS")
    return frequent, word.isupper(), word.istitle()


def _in_public_phrase(words: list[str], word: Indices) -> Indices:
    """1 in the name of a threat or company, as `Agent Tesla`, and 2 in that of a place."""
    found = np.zeros(len(word), np.int64)
    capital = np.array([each[:1].isupper() for each in words])[word]
    for at in np.flatnonzero(capital[:-1] & capital[1:]).tolist():
        if lists := lists_of(f"{words[word[at]]} {words[word[at + 1]]}"):
            found[at : at + 2] = 1 if lists & TECHNICAL else 2 if "l" in lists else 0
    return found


@cache
def _cue_words() -> dict[str, set[str]]:
    classes: dict[str, set[str]] = {}
    for language in cues.LANGUAGES:
        for name, words in cues.table(language).get("words", {}).items():
            for word in words.split():
                classes.setdefault(key_of(word), set()).add(name)
    return classes


def cues_of(word: str) -> list[str]:
    return sorted(_cue_words().get(key_of(word), ()))


def word_lists(word: str) -> frozenset[str]:
    """Some lists hold no plurals."""
    lists = lists_of(word)
    if len(word) > 4 and word[-1] in "sS" and not lists & PUBLIC:
        return lists | (lists_of(word[:-1]) | lists_of(word[:-2]) & {"S", "s"}) - NAMES - {"l"}
    return lists


@lru_cache(maxsize=1 << 16)
def _class_of(part: str) -> str:
    """The most telling list that holds it, or how it is glued together."""
    if len(part) < 3:
        return "short"
    lists = word_lists(part)
    if best := next((letters for letters in _CLASSES if not lists.isdisjoint(letters)), None):
        return best
    if lists_of(part[1:]) & {"F", "f", "G"} and len(part) > 4:
        return "initial"
    for cut in range(len(part) - 3, 2, -1) if len(part) < 30 else ():
        if (head := lists_of(part[:cut])) and (tail := lists_of(part[cut:])):
            if head & {"E", "T"} and tail & {"E", "T"}:
                return "compound"
            if head & GIVEN_NAMES and tail & NAMES:
                return "names"
    return "unknown"


def is_candidate(word: str) -> bool:
    """Not numbers, the shapes that rules find, or the scripts that the lexicon lacks."""
    latin = 0 < len(word) <= _LONGEST_WORD and max(word) < "\u0370"
    return latin and not shape_of(word) and bool(parts_of(word))


@lru_cache(maxsize=1 << 16)
def is_vocabulary(word: str) -> bool:
    """Whether it is public words and numbers only, and no word that is mostly a name."""
    word = unicodedata.normalize("NFC", word)
    if _HEX.fullmatch(word) or _is_public(word):
        return True
    return all(len(part) < 3 or _is_public(part) for part in parts_of(word))


def _is_public(word: str) -> bool:
    lists = word_lists(word)
    if word.istitle() and lists & {"G", "F"} and not lists & set("EPSTm"):
        return False
    return bool(lists & PUBLIC) or _class_of(word) == "compound"


def _case_of(word: str) -> str:
    return "a" if word.islower() else "A" if word.isupper() else "Aa" if word.istitle() else "aA"


def word_features(word: str) -> Iterator[str]:
    """Those that begin with `=` hold a word, and count only if it is in the scorer's vocabulary."""
    if not is_candidate(word):
        yield f"shape {shape_of(word) or word[:12] if len(word) <= _LONGEST_WORD else 'long'}"
        yield f"number {word[:1] == '0'}"
        return
    word = unicodedata.normalize("NFC", word)
    key, case, parts = key_of(word), _case_of(word), parts_of(word)
    shape = re.sub(r"[^\W0_A-ZÀ-Þ]", "a", re.sub("[A-ZÀ-Þ]", "A", word))
    outline = re.sub(r"(.)\1+", r"\1", shape)
    yield f"= {key}"
    yield f"case {case} {min(len(word), 12) if len(word) < 20 else 'long'}"
    yield from (f"outline {outline[:6]}", f"outline ends {outline[-3:]}")
    yield f"digits {min(word.count('0'), 9)} of {min(len(word) // 3, 6)} {case}"
    yield "joints " + "".join(mark * min(word.count(mark), 3) for mark in "-_.")
    yield f"changes {min(len(outline), 12)} {case}"
    if "0" in word:
        runs = re.findall("0+", word)
        yield f"runs {min(len(runs), 4)} {min(max(map(len, runs)), 8)} {bool(_HEX.fullmatch(word))}"
    lists = word_lists(word)
    yield from (f"list {letter} {case}" for letter in sorted(lists))
    yield f"lists {bool(lists & PUBLIC)} {bool(lists & NAMES)} {bool(lists & GIVEN_NAMES)} {case}"
    yield from (f"cue {name}" for name in cues_of(word))
    if parts == [word]:
        yield f"class {_class_of(word)} {case}"
    else:
        classes = [_class_of(part) for part in parts[:12]]
        yield from (f"first {classes[0]}", f"last {classes[-1]}", f"parts {min(len(parts), 6)}")
        yield from (f"part {name}" for name in sorted(set(classes)))
        yield from (f"=first {key_of(parts[0])}", f"=last {key_of(parts[-1])}")
        yield from (f"=part {key_of(part)}" for part in parts[1:-1][:3])
        yield from (f"last cue {name}" for name in cues_of(parts[-1]))
        yield from sorted({f"part cue {name}" for part in parts[:-1] for name in cues_of(part)})
    if len(parts) < 6 and "0" not in word and (kind := type_of_field((word,))):
        yield f"label {kind}"
    for part in (key_of(part) for part in parts[:3] if len(part) > 4):
        yield from (f"starts {part[:3]}", f"ends {part[-3:]}")
    if len(longest := key_of(max(parts, key=len))) > 3:
        yield from (f"starts {longest[:2]}", f"ends {longest[-2:]}")
        yield f"vowels {5 * len(re.findall('[aeiouy]', longest)) // len(longest)}"


def gap_features(gap: str) -> Iterator[str]:
    gap = re.sub(r"(\S)\1\1+", r"\1\1", re.sub(r"[ \t]{2,}", "\t", gap.replace("\r", "")[-200:]))
    marks = gap.strip(" \t")
    yield from (f"gap {gap if len(gap) < 6 else 'long'}", f"gap starts {gap[:2]}")
    yield from (f"gap ends {gap[-2:]}", f"gap opens {marks[:1]}", f"gap closes {marks[-1:]}")
    yield from (f"gap has {mark}" for mark in '\n\t =:,;|"' if mark in gap)


def heading_words(heading: str) -> list[str]:
    """Its last three words, or empty ones before them."""
    return ["", "", "", *tokenize(heading).words][-3:]


def rows_of(features: Iterable[str], vocabulary: frozenset[str]) -> list[int]:
    return [
        zlib.crc32(feature.encode(errors="replace")) % BUCKETS
        for feature in features
        if feature[0] != "=" or feature.partition(" ")[2] in vocabulary
    ]
