"""Items in groups of a bounded size."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def grouped(items: Iterable[T], size_of: Callable[[T], int], enough: int) -> Iterator[list[T]]:
    """A group ends with the item that takes it past `enough`."""
    group, size = [], 0
    for item in items:
        group.append(item)
        if (size := size + size_of(item)) > enough:
            yield group
            group, size = [], 0
    if group:
        yield group
