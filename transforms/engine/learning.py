"""The steps between discovery and the rewrite, on a runner. All that names anyone is sealed.

Names and prose are dealt out to as many partitions as there is work for. That number follows from
the inputs alone, so the number of workers has no say in the output.
"""

from collections.abc import Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

from ...schemas.settings import Settings
from ..detect.known import partition_of
from ..detect.names import PUBLIC, Name
from ..io.sealed import Sealed, load_sealed, save_sealed
from ..io.storage import Location
from ..io.workspace import Workspace
from ..pseudonyms.keys import KeyRef, load_key
from .engine import Discovery, Engine, Survey
from .learned import NAMES_IN_MEMORY, Learned, Partition
from .model import FEWEST_SHARDS, ModelUse, in_shards, new_answers

T = TypeVar("T")

_NAMES_PER_PARTITION = 50_000
_SEGMENTS_PER_SHARD = 8192
_MOST_PARTITIONS = 4096


class Counted(NamedTuple, Generic[T]):
    items: Sealed[Sequence[T]]
    number: int


class Share(NamedTuple, Generic[T]):
    """What one batch has for a partition."""

    items: Sealed[Sequence[T]]
    partitions: int
    total: int
    """The job's items, with those that several batches have."""


class BatchNames(NamedTuple):
    """What one batch adds to the job's names."""

    names: Counted[Name]
    prose: Counted[str]


class ModelNames(NamedTuple):
    names: Counted[Name]
    use: ModelUse


def _counted(key: KeyRef, items: set[T]) -> Counted[T]:
    return Counted(Sealed(key, list(items)), len(items))


def batch_names(engine: Engine, key: KeyRef, discovery: Discovery) -> BatchNames:
    return BatchNames(_counted(key, engine.names_for(discovery)), _counted(key, discovery.segments))


def deal_prose(prose: Counted[str], total: int) -> list[tuple[int, Share[str]]]:
    """A power of two, so that the model's cache outlasts all but a doubling of the inputs."""
    count = min(
        FEWEST_SHARDS << (total // (FEWEST_SHARDS * _SEGMENTS_PER_SHARD)).bit_length(),
        _MOST_PARTITIONS,
    )
    key = prose.items.key
    shards = in_shards(prose.items.open(), load_key(key), count)
    return [(n, Share(Sealed(key, texts), count, total)) for n, texts in shards.items()]


def read_prose(
    engine: Engine, shard: tuple[int, list[Share[str]]], cache: Location | None
) -> ModelNames:
    """`cache` is a folder that keeps the model's answers between jobs."""
    number, shares = shard
    key = shares[0].items.key
    file = cache and cache / f"model-{shares[0].partitions + number - FEWEST_SHARDS:02}"
    answers = (load_sealed(file, key) or new_answers()) if file else None
    names, use = engine.read_prose((t for share in shares for t in share.items.open()), answers)
    if file and use.remembered < use.segments:
        save_sealed(file, key, answers)
    return ModelNames(_counted(key, names), use)


def concludes_from_all(settings: Settings) -> bool:
    """Whether one name can bear on any other, so that they cannot be partitioned."""
    branded = settings.brand or settings.customer_only or settings.pins
    return bool(branded or settings.shares or settings.surrogates)


def deal_names(names: Counted[Name], total: int, whole: bool) -> list[tuple[int, Share[Name]]]:
    count = 1 if whole else min(total // _NAMES_PER_PARTITION + 1, _MOST_PARTITIONS)
    if count == 1:
        return [(0, Share(names.items, count, total))]
    dealt: dict[int, list[Name]] = {}
    public = []
    for name in names.items.open():
        if name.type == PUBLIC:
            public.append(name)
        else:
            dealt.setdefault(partition_of(name, count), []).append(name)
    # A word that is public bears on every name that has it.
    numbers = range(count) if public else dealt
    key = names.items.key
    return [(n, Share(Sealed(key, [*dealt.get(n, ()), *public]), count, total)) for n in numbers]


def learn(
    engine: Engine, dealt: tuple[int, list[Share[Name]]], space: Workspace | None
) -> Partition:
    number, shares = dealt
    names: set[Name] = set()
    for share in shares:
        names.update(share.items.open())
    known, (items, partitions, total) = engine.learn(names), shares[0]
    partition = Partition.of(number, Sealed(items.key, known), len(known.names), space)
    if space and partitions > 1:
        if total > NAMES_IN_MEMORY:
            partition.save_index(known)
        partition.save_filed(engine.filed(known))
    return partition


def joined(partitions: Iterable[Partition]) -> Learned:
    return Learned(tuple(sorted(partitions, key=lambda partition: partition.number)))


def allot(engine: Engine, surveys: list[Sealed[Survey]], learned: Learned) -> Learned:
    known = engine.allot((survey.open() for survey in surveys), learned.whole())
    return Learned((Partition.of(0, Sealed(surveys[0].key, known), len(known.names), None),))
