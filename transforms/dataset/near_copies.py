"""Finds the rows that have a near-copy which goes before them: in an earlier split, or by id.

A verdict depends on the row's own near-copies only, so tasks need not hear of each other, and an
added file changes none but those of the rows that it resembles.
"""

from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from .fingerprints import PERMUTATIONS

_BAND_BYTES = 4
_BANDS = PERMUTATIONS // _BAND_BYTES
_DUPLICATE = 0.8
# Lower, so that the estimate's error lets no near-copy through.
_TOO_CLOSE_ACROSS_SPLITS = 0.65
_MOST_COMPARED = 2048
_ROWS_PER_TASK = 250_000
_BANDS_PER_SMALL_TASK = 8


class Drop(IntEnum):
    """Of two, the higher counts."""

    NONE = 0
    NEAR_COPY_IN_ANOTHER_SPLIT = 1
    NEAR_DUPLICATE = 2


class Task(NamedTuple):
    """The rows whose key, modulo `parts`, is `part`. Without bands, the key is the id."""

    bands: range
    part: int
    parts: int

    def takes(self, rows: Any) -> Any:
        keys = _band(rows, self.bands[0]) if self.bands else _ids(rows)[:, 0]
        return keys % self.parts == self.part


def tasks(rows: int, *, compares: bool) -> list[Task]:
    parts = rows // _ROWS_PER_TASK + 1
    width = _BANDS_PER_SMALL_TASK if parts == 1 else 1
    bands = [range(at, at + width) for at in range(0, _BANDS * compares, width)]
    return [Task(own, part, parts) for own in (range(0), *bands) for part in range(parts)]


def _band(rows: Any, number: int) -> Any:
    values = rows["signature"][:, number * _BAND_BYTES : (number + 1) * _BAND_BYTES]
    return np.ascontiguousarray(values).view("<u4")[:, 0]


def _ids(rows: Any) -> Any:
    return np.ascontiguousarray(rows["id"]).view(">u4").reshape(-1, 3)


def repeats(rows: Any) -> Any:
    """For each row, how many with its id go before it."""
    ids = _ids(rows)
    order = np.lexsort((rows["split"], *ids.T[::-1]))
    is_first = np.r_[True, (ids[order][1:] != ids[order][:-1]).any(axis=1)][: len(rows)]
    places = np.arange(len(rows))
    counts = np.empty(len(rows), np.uint32)
    counts[order] = places - np.maximum.accumulate(np.where(is_first, places, 0))
    return counts


def drops(rows: Any, bands: range, *, deduplicate: bool) -> Any:
    """A `Drop` for each row."""
    order = np.lexsort((*_ids(rows).T[::-1], rows["split"]))
    # Equal rows are compared once.
    keys = np.column_stack((rows["signature"], rows["split"]))[order]
    _, firsts, groups = np.unique(keys.view(f"V{PERMUTATIONS + 1}")[:, 0], True, True)
    distinct = np.sort(firsts)
    found = _among_distinct(rows[order[distinct]], bands, deduplicate)
    verdicts = found[np.searchsorted(distinct, firsts[groups])]
    if deduplicate:
        verdicts[firsts[groups] != np.arange(len(rows))] = Drop.NEAR_DUPLICATE
    result = np.empty(len(rows), np.uint8)
    result[order] = verdicts
    return result


def _among_distinct(rows: Any, bands: range, deduplicate: bool) -> Any:
    """The rows are in order of precedence."""
    found = np.zeros(len(rows), np.uint8)
    signatures, splits = np.ascontiguousarray(rows["signature"]), rows["split"]
    for bucket in (bucket for band in bands for bucket in _buckets(_band(rows, band))):
        own, own_splits = signatures[bucket], splits[bucket]
        open_ = found[bucket] < (Drop.NEAR_DUPLICATE if deduplicate else 1)
        for at in np.flatnonzero(open_ & (deduplicate | (own_splits > own_splits[0]))):
            if before := min(at, _MOST_COMPARED):
                likeness = np.count_nonzero(own[:before] == own[at], axis=1) / PERMUTATIONS
                if deduplicate and likeness.max() >= _DUPLICATE:
                    found[bucket[at]] = Drop.NEAR_DUPLICATE
                elif (
                    likeness[own_splits[:before] < own_splits[at]] >= _TOO_CLOSE_ACROSS_SPLITS
                ).any():
                    found[bucket[at]] = Drop.NEAR_COPY_IN_ANOTHER_SPLIT
    return found


def _buckets(keys: Any) -> Iterator[Any]:
    """The positions that share a key, where two or more do."""
    order = np.argsort(keys, kind="stable")
    bounds = np.flatnonzero(np.r_[True, keys[order][1:] != keys[order][:-1], True])
    return (order[start:end] for start, end in pairwise(bounds.tolist()) if end - start > 1)
