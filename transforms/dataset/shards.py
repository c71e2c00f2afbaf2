"""Deals rows out to splits and to shards of equal size."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...schemas.tables import DATASET
from ..io.storage import Location

_ROW_GROUP_BYTES = 32 << 20


class Shard(NamedTuple):
    name: str
    split: str
    rows: int


class Dealt(NamedTuple):
    shards: list[Shard]
    duplicates: int


def write_shards(
    files: Sequence[tuple[str, Location]],
    folder: Location,
    *,
    suffix: str,
    shard_bytes: int,
    validation: float,
    deduplicate: bool,
) -> Dealt:
    """`files` are each source's name and rows. It reads them once to plan, and once per split."""
    seen: set[bytes] = set()
    held_out, sizes = [np.zeros(0, bool)], [np.zeros(0, np.int64)]
    for batch in _batches(files):
        size = pc.add(pc.binary_length(batch["text"]), pc.binary_length(batch["record"])).to_numpy()
        if deduplicate:
            digests = (
                hashlib.sha256(text.encode()).digest()[:16] for text in batch["text"].to_pylist()
            )
            size = size * np.array([_is_new(digest, seen) for digest in digests], bool)
        sizes.append(size)
        # By the id alone, so that a row stays on its side whatever else comes and goes.
        held_out.append(
            np.array([int(i[:8], 16) < validation * 16**8 for i in batch["id"].to_pylist()], bool)
        )
    weights, sides = np.concatenate(sizes), np.concatenate(held_out)

    shards: list[Shard] = []
    for split, side in (("train", ~sides), ("validation", sides)):
        own = weights * side
        total = int(own.sum())
        if total == 0 and (split == "validation" or sides.any()):
            continue
        count = max(-(-total // shard_bytes), 1)
        middles = np.cumsum(own) - own / 2
        numbers = np.where(own > 0, middles * count // max(total, 1), -1).astype(np.int64)
        # A row larger than a shard leaves numbers unused.
        used, rows = np.unique(numbers[numbers >= 0], return_counts=True)
        numbers = np.where(numbers >= 0, np.searchsorted(used, numbers), -1)
        counts = rows.tolist() or [0]
        names = [f"{split}-{n:05}-of-{len(counts):05}.{suffix}" for n in range(len(counts))]
        _write_split(_batches(files), numbers, [folder / name for name in names])
        shards += [Shard(name, split, n) for name, n in zip(names, counts, strict=True)]
    return Dealt(shards, int((weights == 0).sum()))


def _is_new(digest: bytes, seen: set[bytes]) -> bool:
    new = digest not in seen
    seen.add(digest)
    return new


def _batches(files: Sequence[tuple[str, Location]]) -> Iterator[Any]:
    column = DATASET.get_field_index("source")
    for name, path in files:
        with path.open() as file:
            for batch in pa.ipc.open_stream(file):
                yield batch.set_column(column, "source", pa.repeat(name, len(batch)))


def _write_split(batches: Iterator[Any], numbers: Any, paths: list[Location]) -> None:
    def by_shard() -> Iterator[tuple[int, Any]]:
        at = 0
        for batch in batches:
            own, at = numbers[at : at + len(batch)], at + len(batch)
            yield from (
                (number, batch.filter(own == number)) for number in np.unique(own[own >= 0])
            )

    pieces = by_shard()
    piece = next(pieces, None)
    for number, path in enumerate(paths):
        with ExitStack() as stack:
            out = stack.enter_context(path.writing(durable=True))
            is_parquet = path.name.endswith(".parquet")
            writer = is_parquet and stack.enter_context(
                pq.ParquetWriter(out, DATASET, compression="zstd")
            )
            while piece and piece[0] == number:
                group, size = [], 0
                while piece and piece[0] == number and size < _ROW_GROUP_BYTES:
                    group.append(piece[1])
                    size, piece = size + piece[1].nbytes, next(pieces, None)
                table = pa.Table.from_batches(group).cast(DATASET)
                if writer:
                    writer.write_table(table)
                else:
                    lines = (
                        json.dumps(row, ensure_ascii=False) + "\n" for row in table.to_pylist()
                    )
                    out.writelines(map(str.encode, lines))
