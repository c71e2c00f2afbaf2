"""The steps over all of a set's rows: compare them, settle what stays, and write the shards.

Rows stay in the workspace. Only positions and counts cross the runner.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ...schemas.recipe import SPLITS
from ...schemas.tables import DATASET, LINKS
from ..engine.engine import Engine
from ..engine.files import OutputFile
from ..engine.sinks import with_distinct_names
from ..io.sealed import Sealed
from ..io.sources import REPORT_FOLDER
from ..io.storage import Location
from ..io.workspace import Workspace
from ..pseudonyms.keys import load_key
from ..pseudonyms.numbering import token_pattern, unlinked
from . import near_copies
from .fingerprints import FINGERPRINT
from .near_copies import Drop
from .shards import write_shard
from .sources import Made, Order

PLAN, DROPPED, SHARDS = "job/dataset", "job/dropped", "job/shards"

_FINGERPRINTS_AT_ONCE = 1 << 16
_FATE = np.dtype([("drop", "u1"), ("repeat", "<u4"), ("split", "u1"), ("size", "<u4")])


class Listed(NamedTuple):
    name: str
    stem: str
    made: Made


class Plan(NamedTuple):
    snapshot: str
    order: Order
    sources: list[Listed]
    """Empty, if the latest snapshot is this one."""


class Planned(NamedTuple):
    """Stands for the plan in the workspace."""

    space: Workspace
    version: str

    @lru_cache(maxsize=1)  # noqa: B019  It is a small tuple.
    def open(self) -> Plan:
        plan: Plan = self.space.load(PLAN)
        return plan


class Verdicts(NamedTuple):
    """For some rows of one source."""

    planned: Planned
    column: str
    positions: Any
    values: Any


class Settled(NamedTuple):
    planned: Planned
    source: int
    sizes: list[int]
    """The bytes that stay, for each split."""
    dropped: Counter[str]


class Stretch(NamedTuple):
    """One shard's part of the bytes of a split."""

    planned: Planned
    split: int
    number: int
    start: float
    end: float
    sources: list[tuple[int, int]]
    """Each with the bytes of the split before it."""


@dataclass
class Statistics:
    lengths: Counter[int] = field(default_factory=Counter)
    languages: Counter[str] = field(default_factory=Counter)
    rows_by_source: Counter[str] = field(default_factory=Counter)
    tokens_by_source: Counter[str] = field(default_factory=Counter)

    def add(self, rows: Iterable[dict[str, Any]]) -> None:
        for row in rows:
            self.lengths[row["tokens"]] += 1
            self.languages[row["language"]] += 1
            self.rows_by_source[row["source"]] += 1
            self.tokens_by_source[row["source"]] += row["tokens"]

    def merge(self, other: "Statistics") -> None:
        for name, counts in vars(other).items():
            getattr(self, name).update(counts)


class Shard(NamedTuple):
    split: int
    number: int
    file: Location
    links: Location
    statistics: Statistics


def plan(
    engine: Engine, files: list[OutputFile], space: Workspace, sealed: Sealed[Order]
) -> list[tuple[str, Any]]:
    order, outcomes = sealed.open(), with_distinct_names(files, REPORT_FOLDER)
    content = [(o.name, o.stems[-1] if o.output else None, o.rejects) for o in outcomes]
    asked = [order.recipe.model_dump_json(), order.format, content]
    snapshot = engine.key.digest(json.dumps(asked).encode())[:12]
    tokens, sources = token_pattern(engine.settings.known_types()), []
    for outcome in outcomes if snapshot != order.latest else ():
        if outcome.output:
            name = (
                unlinked(outcome.name, tokens, engine.key)
                if engine.settings.trains
                else outcome.name
            )
            sources.append(Listed(name, outcome.stems[-1], space.load(outcome.stems[-1])))
    space.save(PLAN, Plan(snapshot, order, sources))
    planned, recipe = Planned(space, f"{snapshot} {len(sources)}"), order.recipe
    compares = bool(recipe.deduplicate or recipe.validation or recipe.test)
    tasks = near_copies.tasks(sum(source.made.rows for source in sources), compares=compares)
    return [(str(number), (planned, task)) for number, task in enumerate(tasks) if sources]


def _fingerprints(space: Workspace, source: Listed) -> Iterator[tuple[int, Any]]:
    """In groups, each with the position of its first."""
    with (space / f"{source.stem}.fingerprints").open() as stream:
        for start in range(0, source.made.rows, _FINGERPRINTS_AT_ONCE):
            data = stream.read(_FINGERPRINTS_AT_ONCE * FINGERPRINT.itemsize)
            yield start, np.frombuffer(data, FINGERPRINT)


def compare(given: tuple[Planned, near_copies.Task]) -> list[tuple[int, Verdicts]]:
    planned, task = given
    _, order, sources = planned.open()
    taken, places = [np.zeros(0, FINGERPRINT)], [np.zeros((0, 2), np.uint32)]
    for number, source in enumerate(sources):
        for start, rows in _fingerprints(planned.space, source):
            own = np.flatnonzero(task.takes(rows))
            taken.append(rows[own])
            places.append(
                np.column_stack((np.full(len(own), number), own + start)).astype(np.uint32)
            )
    rows, where = np.concatenate(taken), np.concatenate(places)
    if task.bands:
        column, values = (
            "drop",
            near_copies.drops(rows, task.bands, deduplicate=bool(order.recipe.deduplicate)),
        )
    else:
        column, values = "repeat", near_copies.repeats(rows)
    where, values = where[values > 0], values[values > 0]
    bounds = np.searchsorted(where[:, 0], np.arange(len(sources) + 1))
    # The first task speaks of every source, so that each gets settled.
    is_first = not (task.bands or task.part)
    return [
        (number, Verdicts(planned, column, where[start:end, 1], values[start:end]))
        for number, (start, end) in enumerate(pairwise(bounds))
        if is_first or end > start
    ]


def settle(given: tuple[int, list[Verdicts]]) -> Settled:
    number, verdicts = given
    planned = verdicts[0].planned
    source = planned.open().sources[number]
    fates = np.zeros(source.made.rows, _FATE)
    for start, rows in _fingerprints(planned.space, source):
        for column in ("split", "size"):
            fates[column][start : start + len(rows)] = rows[column]
    for _, column, positions, values in verdicts:
        fates[column][positions] = np.maximum(fates[column][positions], values)
    planned.space.save(f"job/fates-{number}", fates)
    kept = fates[fates["drop"] == Drop.NONE]
    sizes = [int(kept["size"][kept["split"] == split].sum()) for split in range(len(SPLITS))]
    names = {
        drop: drop.name.lower().replace("_", " ").replace("near ", "near-") for drop in Drop if drop
    }
    dropped = Counter({name: int((fates["drop"] == drop).sum()) for drop, name in names.items()})
    return Settled(planned, number, sizes, dropped + source.made.dropped)


def plan_shards(settled: Sequence[Settled]) -> list[tuple[str, Stretch]]:
    """A row belongs to the stretch in which its middle lies, so the shards come out even."""
    settled, planned = sorted(settled, key=lambda each: each.source), settled[0].planned
    planned.space.save(DROPPED, sum((each.dropped for each in settled), Counter[str]()))
    most, stretches = max(int(planned.open().order.recipe.shard_megabytes * 1e6), 1), []
    for split in range(len(SPLITS)):
        ends = np.cumsum([each.sizes[split] for each in settled])
        starts, total = np.r_[0, ends[:-1]], int(ends[-1])
        count = -(-total // most)
        for number in range(count):
            start, end = total * number / count, total * (number + 1) / count
            own = np.flatnonzero((ends > np.maximum(start, starts)) & (starts < end))
            sources = [(settled[n].source, int(starts[n])) for n in own]
            stretches.append(
                (f"{split} {number}", Stretch(planned, split, number, start, end, sources))
            )
    return stretches


def write(stretch: Stretch) -> Shard:
    space, statistics = stretch.planned.space, Statistics()
    stem = f"job/shard-{stretch.split}-{stretch.number}"
    file, links = space / f"{stem}.{stretch.planned.open().order.format}", space / f"{stem}.links"
    with links.writing() as out, pq.ParquetWriter(out, LINKS, compression="zstd") as linking:

        def batches() -> Iterator[Any]:
            for batch in filter(len, _rows(stretch)):
                statistics.add(batch.select(["source", "language", "tokens"]).to_pylist())
                linked = batch.filter(np.diff(batch["links"].offsets.to_numpy()) > 0)
                if len(linked):
                    linking.write_batch(linked.select(LINKS.names))
                yield batch.select(DATASET.names)

        write_shard(batches(), DATASET, file)
    return Shard(stretch.split, stretch.number, file, links, statistics)


def _rows(stretch: Stretch) -> Iterator[Any]:
    space, key = stretch.planned.space, load_key(stretch.planned.space.key)
    for number, before in stretch.sources:
        source, fates = stretch.planned.open().sources[number], space.load(f"job/fates-{number}")
        stays = (fates["drop"] == Drop.NONE) & (fates["split"] == stretch.split)
        sizes = fates["size"].astype(np.int64) * stays
        middles = before + np.cumsum(sizes) - sizes / 2
        taken, at = stays & (middles >= stretch.start) & (middles < stretch.end), 0
        with (space / f"{source.stem}.arrow").open() as stream:
            for whole in pa.ipc.open_stream(stream):
                own = slice(at, at := at + len(whole))
                batch, repeats = whole.filter(taken[own]), fates["repeat"][own][taken[own]]
                ids = [
                    key.digest(f"row {first} {repeat}".encode())[:24] if repeat else first
                    for first, repeat in zip(batch["id"].to_pylist(), repeats.tolist(), strict=True)
                ]
                batch = batch.set_column(0, "id", pa.array(ids, pa.string()))
                yield batch.set_column(1, "source", pa.repeat(source.name, len(batch)))
                if not taken[at:].any():
                    break
