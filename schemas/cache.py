"""The one cache for results that depend on the data.

Its key holds all that the result depends on, so a hit or a miss never changes the output. A fault
is never stored. What has to outlast a process is the same cache, sealed into a file.
"""

from collections.abc import Hashable
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

_ENTRY_OVERHEAD = 200


class Cache(Generic[K, V]):
    """An LRU cache that evicts in halves: whatever was not used while the newer half filled.

    Texts vary from one byte to megabytes, so `functools.lru_cache`, which counts entries, would
    not bound memory. A hit here costs one dict lookup.
    """

    def __init__(self, capacity_bytes: int) -> None:
        self._half = capacity_bytes // 2
        self._room = self._half
        self._new: dict[K, tuple[V, int]] = {}
        self._old: dict[K, tuple[V, int]] = {}

    def get(self, key: K) -> V | None:
        if entry := self._new.get(key):
            return entry[0]
        if entry := self._old.pop(key, None):
            return self.put(key, *entry)
        return None

    def put(self, key: K, value: V, size: int) -> V:
        if size < self._half:
            self._room -= size + _ENTRY_OVERHEAD
            if self._room < 0:
                self._old, self._new, self._room = self._new, {}, self._half - size
            self._new[key] = (value, size)
        return value
