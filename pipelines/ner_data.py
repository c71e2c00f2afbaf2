"""`scanveil ner-data`: detections as labelled text, in the form that AnonShield writes."""

import json
from collections import deque
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ..schemas.errors import UsageError, blamed_on_input
from ..schemas.policies import template
from ..schemas.records import Reject
from ..schemas.settings import Settings
from ..transforms.detect.known import KnownNames
from ..transforms.detect.scanner import Scanner
from ..transforms.engine.base import Surroundings
from ..transforms.engine.examples import Examples, Labels
from ..transforms.io.sources import find_sources
from ..transforms.io.storage import writing
from .cleartext import NER_DATA, refuse_output_folder
from .rehearsal import rehearse
from .run import StartRunner


class Exported(NamedTuple):
    path: Path
    texts: int
    rejects: list[Reject]


def export(
    inputs: Sequence[str],
    folder: Path,
    settings: Settings,
    start_runner: StartRunner,
    *,
    include_all: bool,
    overwrite: bool,
) -> Exported:
    """The file has one name, by which `run` knows to keep out of its folder."""
    refuse_output_folder(path := folder / NER_DATA)
    if path.exists() and not overwrite:
        raise UsageError(f"{path} exists. Give --overwrite, or another folder.")
    if not (sources := find_sources(inputs, [path.resolve()])):
        raise UsageError("The inputs hold no files.")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot write in {folder}: {error.strerror}.") from None
    # Tokens play no part, so nothing about them may fail the job.
    plain = {"style": "token", "slug_length": 64, "format": "same", "keep_layout": False}
    settings = settings.model_copy(update=plain)
    results = rehearse(sources, settings, start_runner)
    ids = count()
    with writing(path, mode=0o600) as out:

        def write(text: str, labels: Labels) -> None:
            if labels or include_all:
                example = {"text": text, "label": labels, "id": next(ids)}
                out.write(json.dumps(example, ensure_ascii=False).encode() + b"\n")

        examples = Examples(
            template("generic"), Scanner(settings, KnownNames(results.known)), write
        )
        examples.surroundings = Surroundings(settings)
        for source in (outcome.source for outcome in results.outcomes if outcome.output):
            with blamed_on_input(), source.open() as stream:
                deque(examples.edit_stream(source.name, stream), maxlen=0)
    rejects = [r._replace(source=o.source.path) for o in results.outcomes for r in o.rejects]
    return Exported(path, next(ids), rejects)
