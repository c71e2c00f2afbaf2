"""Groups the lines or cells that have the same findings, and searches one of each group.

Such texts have one shape, and their slots get the same verdicts. The cache is a tree for each shape:
a fork names the slots to judge, and a leaf has the findings. It holds no verdict on a value.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from ...schemas.spans import Span
from ..detect.disguises import blobs, escapes_in, note_possible_blobs, numbered_escapes
from ..detect.own_tokens import OwnTokens
from ..detect.scanner import Scanner
from ..detect.scorer.columns import Raised, raised_in
from ..detect.shapes import digits_masked, ids_in, ids_masked
from ..detect.slots import SLOT_BYTES, Slot, in_view, pin, with_slots
from ..formats.charset import readable
from .fields import Handling
from .findings import Findings, searched

LONGEST_SHAPE = 1 << 12


class Group(NamedTuple):
    found: Findings
    """In a text like these."""
    numbers: Sequence[int]
    """Where each stood among all texts."""
    texts: Sequence[str]
    alone: bool = False
    """It is one text, with encoded content or stray bytes, and `found` is of that very text."""

    def values(self, span: Span) -> Iterator[str]:
        return self.between(span.start, span.end)

    def between(self, start: int, end: int | None) -> Iterator[str]:
        return map(itemgetter(slice(start, end)), self.texts)


class _Fork:
    def __init__(self, slots: Sequence[Slot]) -> None:
        self.slots = slots
        self.judges = [(judge, itemgetter(slice(start, end))) for start, end, judge in slots]

    def key_for(self, text: str) -> Hashable:
        return (self, *[judge(value(text)) for judge, value in self.judges])


_EACH_ALONE = _Fork(())


class Shapes:
    """Searches the texts of one field by their shapes."""

    def __init__(self, scanner: Scanner, handling: Handling) -> None:
        assert scanner.by_shape
        self._scanner, self._handling, self._cache = scanner, handling, scanner.by_shape

    def of_one(self, text: str, masked: str) -> Findings:
        """The findings in this text, or in another of its group."""
        tokens = self._scanner.tokens
        shape = _plain_shape(tokens, masked) or _escaped_shape(tokens, text)
        return self._leaf((self._handling, shape, None), text, None)

    def of_cells(self, texts: Sequence[str], masked: Sequence[str], fewest: int) -> list[Group]:
        """Only for the shapes that several of the texts have."""
        shapes = {s: own for s, own in self._by_shape(texts, masked).items() if len(own) >= fewest}
        if self._handling.action == "detect":
            self._scanner.scorer.weighed(shapes, self._handling.heading)
        return [g for shape, own in shapes.items() for g in self._groups(shape, None, own, texts)]

    def of_entries(self, texts: Sequence[str], masked: Sequence[str]) -> list[Group]:
        """Each entry of a log is searched on its own. Only the scorer's columns run through all."""
        shapes = self._by_shape(texts, masked)
        raised: Sequence[Raised] = [()] * len(shapes)
        if self._handling.action == "detect":
            raised = raised_in(self._scanner.scorer.weighed(shapes, self._handling.heading))
        return [
            group
            for (shape, numbers), own in zip(shapes.items(), raised, strict=True)
            for group in self._groups(shape, own, numbers, texts)
        ]

    def _by_shape(self, texts: Sequence[str], masked: Sequence[str]) -> dict[str, list[int]]:
        alike: dict[str, list[int]] = defaultdict(list)
        for number, each in enumerate(masked):
            alike[each].append(number)
        tokens = self._scanner.tokens
        shapes: dict[str, list[int]] = defaultdict(list)
        for each, numbers in alike.items():
            if len(each) <= LONGEST_SHAPE and (shape := _plain_shape(tokens, each)):
                shapes[shape] += numbers
            else:
                for number in numbers:
                    shapes[_escaped_shape(tokens, readable(texts[number]))].append(number)
        return shapes

    def _groups(
        self, shape: str, raised: Raised | None, numbers: list[int], every: Sequence[str]
    ) -> Iterator[Group]:
        root = self._handling, shape, raised
        texts = [*map(every.__getitem__, numbers)]
        if not shape.isascii() and any(readable(text) is not text for text in texts):
            for number, text in zip(numbers, texts, strict=True):
                found = self._leaf(root, clean := readable(text), raised)
                yield Group(found._replace(text=clean), [number], [text], alone=True)
            return
        waiting: list[tuple[Hashable, list[int], list[str]]] = [(root, numbers, texts)]
        while waiting:
            key, numbers, texts = waiting.pop()
            if (step := self._cache.get(key)) is None:
                found = self._leaf(root, texts[0], raised)
                if (step := self._cache.get(key)) in (None, _EACH_ALONE):
                    yield Group(found, numbers[:1], texts[:1], alone=found.text is texts[0])
                    numbers, texts, step = numbers[1:], texts[1:], _EACH_ALONE
            if step is _EACH_ALONE:
                for number, text in zip(numbers, texts, strict=True):
                    found = searched(self._scanner, self._handling, text, raised)
                    yield Group(found, [number], [text], alone=True)
            elif isinstance(step, _Fork):
                waiting += _parted(step, numbers, texts)
            else:
                yield Group(step, numbers, texts)

    def _leaf(self, key: Hashable, text: str, raised: Raised | None) -> Findings:
        scanner, cache = self._scanner, self._cache
        passed: list[Slot] = []
        while isinstance(step := cache.get(key), _Fork) and step is not _EACH_ALONE:
            passed += step.slots
            key = step.key_for(text)
        if isinstance(step, Findings):
            return step
        if step is _EACH_ALONE or len(text) > LONGEST_SHAPE:
            return searched(scanner, self._handling, text, raised)
        found, slots = with_slots(self._noting, text, raised)
        if not self._holds_for_others(found, slots):
            cache.put(key, _EACH_ALONE, len(text))
            return found
        if new := [slot for slot in dict.fromkeys(slots) if slot not in passed]:
            key = cache.put(key, _Fork(new), len(text) + SLOT_BYTES * len(new)).key_for(text)
        cache.put(key, found, 2 * len(text) + 200 * (2 + len(found.spans) + len(found.suspects)))
        return found

    def _noting(self, text: str, raised: Raised | None) -> Findings:
        found = searched(self._scanner, self._handling, text, raised)
        in_view(text, self._scanner.tokens.blanked(text), 0, note_possible_blobs)
        for span in (*found.spans, *(span for span, _ in found.suspects)):
            if span.value is not None:
                pin(text, span.start, span.end)
        return found

    def _holds_for_others(self, found: Findings, slots: list[Slot]) -> bool:
        """Not if a text has encoded content, or a rule has taken a part of an id for a number."""
        blanked = self._scanner.tokens.blanked(found.text)
        if found.encoded or found.payloads or blobs(blanked):
            return False
        if self._handling.label and blanked != found.text:
            return False  # A value that only looks like a token goes.
        edges = [edge for part in (*found.spans, *slots) for edge in (part.start, part.end)]
        ids = ids_in(found.text) if edges else []
        return not any(start < edge < end for start, end in ids for edge in edges)


def _parted(
    fork: _Fork, numbers: list[int], texts: list[str]
) -> Iterable[tuple[Hashable, list[int], list[str]]]:
    verdicts = [[*map(judge, map(value, texts))] for judge, value in fork.judges]
    if all(each.count(each[0]) == len(each) for each in verdicts):
        return [((fork, *(each[0] for each in verdicts)), numbers, texts)]
    parts: dict[tuple[Hashable, ...], list[int]] = defaultdict(list)
    for at, verdict in enumerate(zip(*verdicts, strict=True)):
        parts[verdict].append(at)
    return [
        ((fork, *verdict), [numbers[at] for at in part], [texts[at] for at in part])
        for verdict, part in parts.items()
    ]


@lru_cache(maxsize=1 << 14)
def _plain_shape(tokens: OwnTokens, masked: str) -> str | None:
    """None if the digits could be those of an escape or a token."""
    if (shape := ids_masked(readable(masked))) != masked:
        return _plain_shape(tokens, shape)
    return None if numbered_escapes(masked) or tokens.may_be_in(masked) else shape


def _escaped_shape(tokens: OwnTokens, text: str) -> str:
    """An escape's digits say which character it is, so they stay."""
    text = tokens.blanked(text)
    masked, done = digits_masked(text), 0
    pieces: list[str] = []
    for start, end in escapes_in(text):
        pieces += masked[done:start], text[start:end]
        done = end
    return ids_masked("".join(pieces) + masked[done:])
