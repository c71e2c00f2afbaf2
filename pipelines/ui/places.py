"""Finds where a value stands in the outputs: in clear, or as one of its pseudonyms."""

import re
import time
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from ahocorasick_rs import AhoCorasick, MatchKind

from ...schemas.errors import UnreadableInput
from ...transforms.detect.phrases import any_of
from ...transforms.formats.limits import MIB
from ...transforms.pseudonyms.numbering import expanded
from .result import Result, Segment
from .views import Row, View

_PLACES, _IN_ONE_FILE = 5, 3
_AROUND = 45
_SECONDS = 2
_BLOCK_BYTES = 8 * MIB


def _views(result: Result, first: Collection[str] = ()) -> Iterator[tuple[int, View]]:
    for number, output in sorted(enumerate(result.outputs), key=lambda o: o[1].name not in first):
        with suppress(UnreadableInput):
            yield number, View(result, output)


def places(
    result: Result, value: str, pseudonyms: Collection[str], files: Collection[str]
) -> list[dict[str, Any]]:
    """A few, from as many files as can be looked through in a moment."""
    texts, deadline = [value, *pseudonyms], time.monotonic() + _SECONDS
    pattern = any_of(texts)
    found: list[dict[str, Any]] = []
    for number, view in _views(result, files):
        hits = (
            {
                "file": number,
                "at": row.at,
                "text": _around(result.segments(line, row.links), value, pattern),
            }
            for row in _candidates(view, texts, deadline)
            if pattern.search(expanded(line := " | ".join(row.cells), row.links))
        )
        with suppress(UnreadableInput):
            found += islice(hits, _IN_ONE_FILE)
        if len(found) >= _PLACES or time.monotonic() > deadline:
            break
    return found[:_PLACES]


def _candidates(view: View, texts: Collection[str], deadline: float) -> Iterator[Row]:
    """A large text is searched as bytes, which is many times quicker than row by row."""
    if view.kind != "text" or view.size < MIB:
        for row in view.rows():
            if time.monotonic() > deadline:
                return
            yield row
        return
    shorts = (short for short, token in view.links.items() if token in texts)
    needles, last = [text.encode(errors="replace") for text in (*texts, *shorts)], -1
    with view.output.file.open() as stream:
        for start in range(0, view.size, _BLOCK_BYTES):
            stream.seek(start)
            block, at = stream.read(_BLOCK_BYTES + 1000), 0
            while hits := [hit for needle in needles if (hit := block.find(needle, at)) >= 0]:
                if (row := next(view.rows(start + min(hits)))).at > last:
                    last = row.at
                    yield row
                at = min(hits) + 1
                if time.monotonic() > deadline:
                    return
            if time.monotonic() > deadline:
                return


def _around(segments: list[Segment], value: str, pattern: re.Pattern[str]) -> list[Segment]:
    """The part of a cell's segments around the value."""
    originals = [s if isinstance(s, str) else s[0] for s in segments]
    text = "".join(originals)
    at = (
        found.start()
        if (found := pattern.search(text))
        else max(text.lower().find(value.lower()), 0)
    )
    low, high = at - _AROUND, at + len(value) + _AROUND
    kept: list[Segment] = []
    start = 0
    for segment, original in zip(segments, originals, strict=True):
        if start < high and start + len(original) > low:
            kept.append(
                segment[max(low - start, 0) : high - start] if isinstance(segment, str) else segment
            )
        start += len(original)
    return [*["…"] * (low > 0), *kept, *["…"] * (high < len(text))]


def counts(result: Result, pseudonyms: Mapping[str, Collection[str]]) -> tuple[Counter[str], bool]:
    """How often each value was replaced, and whether there was time to count in all outputs."""
    values = [value for value, own in pseudonyms.items() for _ in own]
    texts = [text for own in pseudonyms.values() for text in own]
    automaton, found = AhoCorasick(texts, matchkind=MatchKind.LeftmostLongest), Counter[str]()
    deadline = time.monotonic() + _SECONDS / 2
    for _, view in _views(result) if texts else ():
        with suppress(UnreadableInput):
            for row in view.rows():
                text = expanded("\n".join(row.cells), row.links)
                found.update(values[n] for n, _, _ in automaton.find_matches_as_indexes(text))
                if time.monotonic() > deadline:
                    return found, False
    return found, True
