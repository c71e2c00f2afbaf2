"""`scanveil ner-data`: detections as labelled text, in the form that AnonShield writes."""

import json
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ..schemas.errors import UsageError
from ..schemas.records import Reject
from ..transforms.engine.batches import File
from ..transforms.engine.job import Job
from ..transforms.engine.passes.examples import Examples, Labels
from ..transforms.io.sources import find_sources
from ..transforms.io.storage import Location
from .common.cleartext import NER_DATA, refuse_output_folder
from .common.execution import StartRunner, dry_run

# Tokens play no part, so nothing about them may fail the job.
WITHOUT_TOKENS = {"style": "token", "slug_length": 64, "format": "same", "keep_layout": False}


class Exported(NamedTuple):
    path: Path
    texts: int
    rejects: list[Reject]


def export(
    inputs: Sequence[str],
    folder: Path,
    job: Job,
    start_runner: StartRunner,
    *,
    include_all: bool,
    overwrite: bool,
) -> Exported:
    """The file has one name, by which `run` knows to keep out of its folder."""
    refuse_output_folder(path := folder / NER_DATA)
    if path.exists() and not overwrite:
        raise UsageError(f"{path} exists. Give --overwrite, or another folder.")
    if not (sources := find_sources(inputs, [path.resolve()], [])):
        raise UsageError("The inputs hold no files.")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot write in {folder}: {error.strerror}.") from None
    engine, (outcomes, known) = job.engine(), dry_run(job, sources, start_runner)
    ids = count()
    with Location.of(path).writing(private=True) as out:

        def write(text: str, labels: Labels) -> None:
            if labels or include_all:
                example = {"text": text, "label": labels, "id": next(ids)}
                out.write(json.dumps(example, ensure_ascii=False).encode() + b"\n")

        examples = Examples(engine.settings, engine.replacer(known).scanner, write)
        for source in (outcome.source for outcome in outcomes if outcome.output):
            File.open(source, engine.settings).edit(examples)
    rejects = [reject for outcome in outcomes for reject in outcome.rejects_by_path()]
    return Exported(path, next(ids), rejects)
