"""Slots: the parts of a text whose digits have decided something.

Texts of one shape have the same findings, if the judges of their slots give the same verdicts. So a
detector that looks at the value of a digit does so through `judged`, and the slot is noted.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence, Sized
from contextvars import ContextVar
from functools import lru_cache, partial
from typing import Any, NamedTuple, TypeVar

from ...schemas.cache import Cache

T = TypeVar("T")
Found = TypeVar("Found", bound=Sized)
K = TypeVar("K", bound=Hashable)
Verdict = TypeVar("Verdict", bound=Hashable)

_LONGEST_REMEMBERED = 200
SLOT_BYTES = 600
_SPAN_BYTES = 150
_DIGIT = re.compile("[0-9]")
_HEX_DIGIT = re.compile("[0-9A-Fa-f]")


class Judge(partial[Hashable]):
    """A function of a slot's value. Two that have the same context are equal."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Judge) and (self.func, self.args) == (other.func, other.args)

    def __hash__(self) -> int:
        return hash((self.func, self.args))


class Slot(NamedTuple):
    start: int
    end: int
    judge: Judge


UNIQUE = Slot(0, 0, Judge(str))
"""Says that no other text can share a result."""

_noted: ContextVar[list[Slot] | None] = ContextVar("slots", default=None)


@lru_cache(maxsize=1 << 17)
def _remembered(judge: Callable[..., Hashable], *arguments: Hashable) -> Hashable:
    return judge(*arguments)


def is_noting() -> bool:
    return _noted.get() is not None


def note(text: str, start: int, end: int, judge: Callable[..., Hashable], *context: Any) -> None:
    """The verdict is `judge(*context, value)`, which is remembered for the whole process.

    The fewer verdicts there are, the more texts share their findings.
    """
    if (slots := _noted.get()) is not None and _DIGIT.search(text, start, end):
        short = end - start <= _LONGEST_REMEMBERED
        bound = Judge(_remembered, judge, *context) if short else Judge(judge, *context)
        slots.append(Slot(start, end, bound))


def note_own(start: int, end: int, judge: Callable[[str], Hashable]) -> None:
    """For a judge that belongs to one job, and so must not be remembered beyond it."""
    if (slots := _noted.get()) is not None:
        slots.append(Slot(start, end, Judge(judge)))


def pin(text: str, start: int, end: int) -> None:
    """Notes that a result holds for these very digits only."""
    if is_noting() and _DIGIT.search(text, start, end):
        note_own(start, end, str)


def note_again(slots: Iterable[Slot]) -> None:
    if (noted := _noted.get()) is not None:
        noted += slots


def judged_whole(text: str, judge: Callable[[str], Verdict]) -> Verdict:
    """For a job's own judge that may go by any digit. It has to read each text."""
    note_own(0, len(text), judge)
    return unnoted(judge, text)


def judged(
    text: str, start: int, end: int, judge: Callable[..., Verdict], *context: Any
) -> Verdict:
    """The verdict on `text[start:end]`, which is noted as a slot."""
    if _noted.get() is None:
        return judge(*context, text[start:end])
    note(text, start, end, judge, *context)
    return unnoted(judge, *context, text[start:end])


def with_slots(work: Callable[..., T], *arguments: Any) -> tuple[T, list[Slot]]:
    slots: list[Slot] = []
    return _within(slots, work, *arguments), slots


def unnoted(work: Callable[..., T], *arguments: Any) -> T:
    return _within(None, work, *arguments)


def _within(slots: list[Slot] | None, work: Callable[..., T], *arguments: Any) -> T:
    outer = _noted.set(slots)
    try:
        return work(*arguments)
    finally:
        _noted.reset(outer)


def cached(
    cache: Cache[tuple[K, bool], Any], key: K, work: Callable[[], Found], size: int = 0
) -> Found:
    """For work that gives spans. A result from the cache notes the slots that the work did."""
    outer = _noted.get()
    entry: tuple[Found, Sequence[Slot]] | None = cache.get(full := (key, outer is not None))
    if entry is None:
        entry = (work(), ()) if outer is None else with_slots(work)
        cache.put(full, entry, size + _SPAN_BYTES * len(entry[0]) + SLOT_BYTES * len(entry[1]))
    if outer is not None:
        outer += entry[1]
    return entry[0]


def in_view(
    raw: str,
    view: str,
    to_raw: Callable[[int, int], tuple[int, int]] | int,
    work: Callable[..., T],
    *arguments: Any,
) -> T:
    """`work(view, *arguments)`, with its slots noted in `raw`. `to_raw` may be a plain offset."""
    outer = _noted.get()
    if outer is None or view is raw:
        return work(view, *arguments)
    result, slots = with_slots(work, view, *arguments)
    outer += _moved(
        slots, raw, view, partial(_shifted, to_raw) if isinstance(to_raw, int) else to_raw
    )
    return result


def _shifted(by: int, start: int, end: int) -> tuple[int, int]:
    return start + by, end + by


def _moved(
    slots: list[Slot], raw: str, view: str, to_raw: Callable[[int, int], tuple[int, int]]
) -> Iterable[Slot]:
    for start, end, judge in slots:
        first, last = to_raw(start, end) if start < end else (0, 0)
        if raw[first:last] != view[start:end]:
            letters, sources = list(view[start:end]), []
            for digit in _HEX_DIGIT.finditer(view, start, end):
                at, after = to_raw(*digit.span())
                if raw[at:after] == digit[0]:
                    letters[digit.start() - start] = "0"
                    sources.append((digit.start() - start, at - first))
            judge = Judge(_as_viewed, judge, "".join(letters), tuple(sources))
        yield Slot(first, last, judge)


def _as_viewed(judge: Judge, view: str, sources: tuple[tuple[int, int], ...], raw: str) -> Hashable:
    """The escapes are a part of the shape, so only the other digits have to be carried over."""
    letters = list(view)
    for at, source in sources:
        letters[at] = raw[source]
    return judge("".join(letters))
