"""Makes the rows of one file from its documents."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple

from ...schemas.entities import TYPE_PATTERN
from ...schemas.recipe import Recipe
from ...schemas.settings import Settings
from ..detect.phrases import Phrases
from ..formats.base import Record
from ..formats.charset import readable
from ..formats.export import to_json
from ..pseudonyms.keys import Key
from ..pseudonyms.numbering import Numbering, as_first, token_pattern
from . import facts
from .blocks import Block, Document, text_of
from .boilerplate import without_boilerplate
from .cutting import cut, record_of
from .fingerprints import cluster_of, lot

_COUNTED = re.compile(rf"\[({TYPE_PATTERN})_[0-9a-f]+\]|\[([A-Z][A-Z_]+)\]")
_DATED_LINE = re.compile(r"(?m)^.{0,60}?\d:\d\d:\d\d.{0,30}")


class Row(NamedTuple):
    columns: Record
    split: int
    long_text: str
    """With its whole pseudonyms."""


class Rows:
    """`originals` has the value behind each token.

    A row with a text that `is_unwanted` is dropped, and so is one with any of the `strays`.
    """

    def __init__(
        self,
        recipe: Recipe,
        settings: Settings,
        key: Key,
        tokenizer: Any,
        originals: Mapping[str, str],
        is_unwanted: Callable[[str], bool],
        strays: Collection[str],
    ) -> None:
        self._recipe, self._key, self._tokenizer = recipe, key, tokenizer
        self._originals, self._is_unwanted = originals, is_unwanted
        self._strays = Phrases((stray, None) for stray in strays) if strays else None
        self._types = settings.known_types()
        self._tokens, self._shortens = token_pattern(self._types), settings.trains
        self._measure = lru_cache(maxsize=1 << 14)(self._estimate)
        self._position, self._first = -1, ""
        self._last_text, self._last = "", ("", Numbering(self._tokens), 0)
        self._boilerplate = [0]
        self.dropped: Counter[str] = Counter()

    @property
    def boilerplate_lines(self) -> int:
        return self._boilerplate[0]

    def _count(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False))

    def _estimate(self, text: str) -> int:
        text = readable(text)
        return self._count(self._tokens.sub(as_first, text) if self._shortens else text)

    def _original(self, text: str) -> str:
        restored = self._tokens.sub(lambda t: self._originals.get(t[0].strip("[]"), t[0]), text)
        return readable(" ".join(restored.casefold().split()))

    def of(self, document: Document) -> Iterator[Row]:
        blocks, record = document
        lines, made = self.boilerplate_lines, self._position
        if self._recipe.boilerplate == "drop":
            kept = without_boilerplate(blocks, self._boilerplate)
            blocks = list(kept) if record is not None else kept
        day = facts.date_of(record) if record else None
        for piece, own in self._pieces(blocks, record):
            text = readable(text_of(piece))
            # A log's rows have dates of their own, and a report's that of its start.
            logged = (
                None if record and day else facts.date_in("\n".join(_DATED_LINE.findall(text)[:3]))
            )
            day = (
                logged
                or day
                or (facts.date_in(text) if record is None and self._position == made else None)
            )
            self._position += 1
            yield from self._row(text, own, day)
        if self._position == made:
            self.dropped["boilerplate" if self.boilerplate_lines > lines else "empty"] += 1

    def _pieces(
        self, blocks: Iterable[Block], record: Record | None
    ) -> Iterator[tuple[Sequence[Block], Record]]:
        limit = self._recipe.max_tokens
        if record is not None:
            blocks = list(blocks)
            if len(text := text_of(blocks)) < 8 * limit and self._fits(text):
                yield from [(blocks, record)] * bool(text)
                return
        yield from ((piece, record_of(piece)) for piece in self._cut(blocks, limit))

    def _cut(self, blocks: Iterable[Block], room: int) -> Iterator[Sequence[Block]]:
        """Lines may take more tokens together than apart, so each piece is counted again."""
        for piece in cut(blocks, room, self._measure, self._original):
            if not (text := text_of(piece)):
                continue
            yield from [piece] if self._fits(text) or room < 16 else self._cut(piece, room * 7 // 8)

    def _fits(self, text: str) -> bool:
        return self._written(readable(text))[2] <= self._recipe.max_tokens

    def _written(self, text: str) -> tuple[str, Numbering, int]:
        """The last one is kept, since a piece is counted just before it is written."""
        if text != self._last_text:
            numbering = Numbering(self._tokens)
            short = numbering.shortened(text) if self._shortens else text
            self._last_text, self._last = text, (short, numbering, self._count(short))
        short, numbering, count = self._last
        return short, numbering.copy(), count

    def _row(self, text: str, record: Record, day: str | None) -> Iterator[Row]:
        recipe, original, whole = self._recipe, self._original(text), to_json(record)
        identity = self._key.digest(f"row {original}".encode())[:24]
        self._first = self._first or identity
        short, numbering, count = self._written(text)
        language = facts.language_of(text)
        texts = (text, *_texts_in(record))
        if any(map(self._is_unwanted, texts)):
            self.dropped["erased"] += 1
        elif self._strays and any(any(self._strays.find(t)) for t in texts):
            self.dropped["original left"] += 1
        elif count < (recipe.min_tokens or 0):
            self.dropped["too short"] += 1
        elif recipe.keep_languages and language not in recipe.keep_languages:
            self.dropped["other language"] += 1
        else:
            found = (
                kind for pair in _COUNTED.findall(text) for kind in pair if kind in self._types
            )
            columns = {
                "id": identity,
                "source": "",
                "text": short,
                "record": numbering.shortened(whole) if self._shortens else whole,
                "entities": [{"type": t, "count": n} for t, n in sorted(Counter(found).items())],
                "position": self._position,
                "date": day,
                "language": language,
                "tokens": count,
                "links": list(numbering.links.items()),
            }
            yield Row(columns, self._split(text, original, day), text)

    def _split(self, text: str, original: str, day: str | None) -> int:
        """It depends on the row alone, or on the first of its source."""
        validation, test = self._recipe.validation, self._recipe.test
        if self._recipe.split_by == "time":
            starts = ((2, test), (1, validation))
            later = (
                n for n, start in starts if isinstance(start, date) and (day or "") >= str(start)
            )
            return next(later, 0)
        if not (validation or test):
            return 0
        assert not isinstance(validation, date) and not isinstance(test, date)
        by_source = self._recipe.split_by == "source"
        drawn = lot(self._key, self._first if by_source else cluster_of(text, original))
        # From both ends, so that a change of one share moves no row of the other.
        return 1 if drawn < validation else 2 if drawn >= 1 - test else 0


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from _texts_in(each)
    else:
        yield readable(str(value))
