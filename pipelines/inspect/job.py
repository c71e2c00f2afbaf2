"""Previews the start of one file."""

from pathlib import Path
from typing import NamedTuple

from ...schemas.errors import UnreadableInput, UsageError
from ...schemas.policy import Policy
from ...schemas.records import Reject
from ...transforms.engine.batches import File, Named
from ...transforms.engine.engine import Engine
from ...transforms.engine.passes.base import new_memo
from ...transforms.engine.passes.preview import Place, Previewing, Seen
from ...transforms.formats.limits import MIB
from ...transforms.io.sources import Source, find_sources

_SAMPLE_BYTES = 4 * MIB


class Inspection(NamedTuple):
    format: str
    policy: Policy
    """The file's own. Files inside it may have others."""
    policies: dict[str, Policy]
    fields: dict[Place, Seen]
    records: int
    whole: bool
    rejects: list[Reject]


def inspect(path: Path, engine: Engine, *, whole: bool = False) -> Inspection:
    if not path.is_file():
        raise UsageError(f"{path} is not a file. `inspect` takes one file.")
    try:
        return inspect_source(
            find_sources([str(path)])[0], engine, None if whole else _SAMPLE_BYTES
        )
    except UnreadableInput as error:
        raise UnreadableInput(error.cause, f"{path}, {error.place}".rstrip(", ")) from None


def inspect_source(source: Source, engine: Engine, sample_bytes: int | None) -> Inspection:
    whole = sample_bytes is None
    file = File.open(source, engine.settings)
    pieces = file.split(sample_bytes or _SAMPLE_BYTES, None if whole else 2)
    sample = Named(file._replace(pieces=pieces if whole else pieces[:1]))
    known, faults = engine.prepare(sample, memo := new_memo())
    preview = Previewing(engine.settings, engine.replacer(known).scanner, memo, engine.key)
    faults.guard(sample, preview)
    inner = {place.path[:n] for place in preview.seen for n in range(len(place.path))}
    return Inspection(
        file.format.name,
        file.policy,
        preview.policies,
        {p: seen for p, seen in preview.seen.items() if seen.values or p.path not in inner},
        preview.tally.records,
        whole or len(pieces) < 2,
        preview.rejects,
    )
