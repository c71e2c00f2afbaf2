"""The steps between discovery and the rewrite, on a runner. All that names anyone is sealed."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from ..detect.names import Name
from ..io.sealed import Sealed, load_sealed, save_sealed
from ..io.storage import Location
from ..pseudonyms.keys import KeyRef
from .engine import Discovery, Engine, Survey
from .known import Known
from .model import ModelUse, in_shards, new_answers

Names = Sealed[set[Name]]
Segments = Sealed[list[str]]


class BatchNames(NamedTuple):
    """What one batch adds to the job's names."""

    names: Names
    segments: list[tuple[int, Segments]]
    """By shard."""


class ModelNames(NamedTuple):
    names: Names
    use: ModelUse


def batch_names(engine: Engine, key: KeyRef, discovery: Discovery) -> BatchNames:
    shards = in_shards(discovery.segments, engine.key).items()
    return BatchNames(
        Sealed(key, engine.names_for(discovery)), [(n, Sealed(key, texts)) for n, texts in shards]
    )


def read_prose(
    engine: Engine, shard: tuple[int, Iterable[Segments]], key: KeyRef, cache: Location | None
) -> ModelNames:
    """`cache` is a folder that keeps the model's answers between jobs."""
    file = cache and cache / f"model-{shard[0]:02}"
    answers = (load_sealed(file, key) or new_answers()) if file else None
    names, use = engine.read_prose((text for texts in shard[1] for text in texts.open()), answers)
    if file and use.remembered < use.segments:
        save_sealed(file, key, answers)
    return ModelNames(Sealed(key, names), use)


def learn(engine: Engine, found: list[Names]) -> Sealed[Known]:
    names: set[Name] = set()
    for sealed in found:
        names |= sealed.open()
    return Sealed(found[0].key, engine.learn(names))


def allot(engine: Engine, surveys: list[Sealed[Survey]], known: Sealed[Known]) -> Sealed[Known]:
    return Sealed(known.key, engine.allot((survey.open() for survey in surveys), opened(known)))


@lru_cache(maxsize=1)
def opened(known: Sealed[Known]) -> Known:
    """Once for all of a worker's batches."""
    return known.open()
