"""Keeps results for each shape of text, and tells which texts of a shape they hold for.

The cache has a tree for each shape. A fork names the slots to judge, and a leaf has a result. So
the digits of each text are judged afresh, and a hit gives what the work itself would.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any, Generic, NamedTuple, TypeVar

from ...schemas.cache import Cache
from ...schemas.spans import Span
from .disguises import could_be_escape, escapes_in, numbered_escapes
from .shapes import LONGEST_SHAPE, digits_masked, ids_in, ids_masked
from .slots import SLOT_BYTES, UNIQUE, Slot, note_again, pin, unnoted, with_slots

T = TypeVar("T")


class _Fork:
    def __init__(self, slots: Sequence[Slot]) -> None:
        self.slots = slots
        self.judges = [(judge, itemgetter(slice(start, end))) for start, end, judge in slots]

    def key_for(self, text: str) -> Hashable:
        return unnoted(self._verdicts, text)

    def _verdicts(self, text: str) -> Hashable:
        return (self, *[judge(value(text)) for judge, value in self.judges])


_EACH_ALONE = _Fork(())


class Part(NamedTuple, Generic[T]):
    """Texts that have one result."""

    result: T
    numbers: list[int]
    texts: list[str]
    alone: bool = False
    """The result is that of its one text, and holds for no other."""


class ByShape(Generic[T]):
    def __init__(self, capacity_bytes: int, spans_in: Callable[[T], Sequence[Span]]) -> None:
        self._steps: Cache[Hashable, Any] = Cache(capacity_bytes)
        self._spans_in = spans_in

    def get(self, key: Hashable, text: str, work: Callable[[str], T]) -> T:
        """`key` has the text's shape, and all else that the work depends on."""
        passed: list[Slot] = []
        while isinstance(step := self._steps.get(key), _Fork) and step is not _EACH_ALONE:
            passed += step.slots
            key = step.key_for(text)
        if step is _EACH_ALONE or len(text) > LONGEST_SHAPE:
            note_again([*passed, UNIQUE])
            return unnoted(work, text)
        if step is None:
            step, slots = with_slots(self._pinning, work, text)
            passed += self._grow(
                key, text, step, [s for s in dict.fromkeys(slots) if s not in passed]
            )
        note_again(passed)
        result: T = step
        return result

    def parts(
        self, root: Hashable, numbers: list[int], texts: list[str], work: Callable[[str], T]
    ) -> Iterator[Part[T]]:
        """As `get`, for many texts of one shape."""
        waiting = [(root, numbers, texts)]
        while waiting:
            key, numbers, texts = waiting.pop()
            if (step := self._steps.get(key)) is None:
                self.get(root, texts[0], work)
                step = self._steps.get(key)
            if step is _EACH_ALONE or step is None:
                for number, text in zip(numbers, texts, strict=True):
                    yield Part(work(text), [number], [text], alone=True)
            elif isinstance(step, _Fork):
                waiting += unnoted(_parted, step, numbers, texts)
            else:
                yield Part(step, numbers, texts)

    def _pinning(self, work: Callable[[str], T], text: str) -> T:
        """A span with a value of its own has digits that no other text can share."""
        result = work(text)
        for span in self._spans_in(result):
            if span.value is not None:
                pin(text, span.start, span.end)
        return result

    def _grow(self, key: Hashable, text: str, result: T, slots: list[Slot]) -> list[Slot]:
        spans = self._spans_in(result)
        edges = [edge for span in spans for edge in span[:2]]
        edges += (edge for slot in slots for edge in slot[:2])
        # A rule has taken a part of an id for a number, which another id need not have there.
        inside = (range(start + 1, end) for start, end in (ids_in(text) if edges else ()))
        if not set(edges).isdisjoint(chain.from_iterable(inside)):
            slots = [UNIQUE]
        if judged := [slot for slot in slots if slot != UNIQUE]:
            fork = self._steps.put(key, _Fork(judged), len(text) + SLOT_BYTES * len(judged))
            key = fork.key_for(text)
        leaf = _EACH_ALONE if UNIQUE in slots else result
        self._steps.put(key, leaf, 2 * len(text) + 200 * (2 + len(spans)))
        return slots


def _parted(
    fork: _Fork, numbers: list[int], texts: list[str]
) -> list[tuple[Hashable, list[int], list[str]]]:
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


class Masked(NamedTuple):
    shape: str
    escapes: Sequence[tuple[int, int]]
    """Where the right digits would be an escape, and the text so of another shape."""

    def shape_of(self, text: str) -> str:
        """An escape's digits say which character it is, so they stay."""
        if not any(could_be_escape(text[start:end]) for start, end in self.escapes):
            return self.shape
        masked, done = digits_masked(text), 0
        pieces: list[str] = []
        for start, end in escapes_in(text):
            pieces += masked[done:start], text[start:end]
            done = end
        return ids_masked("".join(pieces) + masked[done:])


_masked: Cache[str, Masked] = Cache(24 << 20)


def read_masked(masked: str) -> Masked:
    """For a text with its digits masked."""
    if known := _masked.get(masked):
        return known
    shape = ids_masked(masked)
    known = read_masked(shape) if shape != masked else Masked(masked, numbered_escapes(masked))
    return _masked.put(masked, known, len(masked) + 100 * len(known.escapes))


def whole_shape(text: str) -> str:
    return read_masked(digits_masked(text)).shape_of(text)
