"""Cuts a document into pieces under a limit of tokens, at its best places."""

import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate

from ..formats.base import Record
from .blocks import Block, Rank, text_of
from .fingerprints import PSEUDONYM

Measure = Callable[[str], int]

_WIDEST_PART = 200
# No cut may fall inside a pseudonym.
_UNIT = re.compile(f"(?s){PSEUDONYM.pattern}|.")


def cut(
    blocks: Iterable[Block], limit: int, measure: Measure, original: Callable[[str], str]
) -> Iterator[list[Block]]:
    """Of equally good places, the text before pseudonymization chooses one.

    So an added line, or a name that is now replaced, moves hardly any other cut.
    """
    window: list[Block] = []
    sizes: list[int] = []
    total = 0
    for block, size in _measured(blocks, limit, measure):
        window.append(block)
        sizes.append(size)
        total += size
        while total > limit and len(window) > 1:
            at = _best_place(window, sizes, limit, original)
            yield window[:at]
            window, sizes, total = window[at:], sizes[at:], total - sum(sizes[:at])
    yield window


def _measured(blocks: Iterable[Block], limit: int, measure: Measure) -> Iterator[tuple[Block, int]]:
    for block in blocks:
        is_long = len(block.text) > 20 * limit
        if not is_long and (size := measure(block.label + block.text) + 1) <= limit:
            yield block, size
        else:
            parts = _parts(block, min(limit // 4, _WIDEST_PART))
            yield from (
                (part, measure(part.label + part.text) + (not part.joined)) for part in parts
            )


def _parts(block: Block, width: int) -> Iterator[Block]:
    """A line that is too long, in sentences, or else in words."""
    text, rank, first = "", block.rank, True
    for word in _words(block.label + block.text, width):
        ends = text.rstrip().endswith((".", "!", "?", "。"))
        if text and (ends or len(text) + len(word) > width):
            yield block._replace(text=text, rank=rank, label="", joined=block.joined or not first)
            text, rank, first = "", Rank.SENTENCE if ends else Rank.WORD, False
        text += word
    yield block._replace(text=text, rank=rank, label="", joined=block.joined or not first)


def _words(text: str, width: int) -> Iterator[str]:
    for word in re.finditer(r"\s*\S+", text):
        yield from _UNIT.findall(word[0]) if len(word[0]) > width else [word[0]]


def _best_place(
    window: Sequence[Block], sizes: Sequence[int], limit: int, original: Callable[[str], str]
) -> int:
    def merit(place: tuple[int, int]) -> tuple[bool, bool, Rank]:
        rank, filled = window[place[0]].rank, place[1] / limit
        return rank > Rank.WORD, filled > (0.25 if rank == Rank.HEADING else 0.6), rank

    places = [place for place in enumerate(accumulate(sizes[:-1]), 1) if place[1] <= limit]
    best = max(map(merit, places), default=None)
    equals = [at for at, filled in places if merit((at, filled)) == best] or [1]
    if not (best and best[1]):
        return equals[-1]
    return max(equals, key=lambda at: (zlib.crc32(original(window[at].text).encode()), at))


def record_of(piece: Sequence[Block]) -> Record:
    """For a piece that is not one whole record: what it has of them."""
    if piece[0].element:
        whole = all(not block.joined for block in piece) and len(piece) > 1
        return (
            {"elements": [block.element for block in piece]} if whole else {"text": text_of(piece)}
        )
    if not piece[0].field:
        return ({"page": piece[0].page} if piece[0].page else {}) | {"text": text_of(piece)}
    fields: dict[str, list[Block]] = defaultdict(list)
    for block in piece:
        fields[block.field].append(block._replace(label=""))
    return {field: text_of(blocks) for field, blocks in fields.items()}
