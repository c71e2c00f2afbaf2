"""Runs the graph on a set of files, in a workspace."""

import fcntl
import heapq
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread
from typing import Any, NamedTuple

from ..runners.local import Runner
from ..schemas.errors import RunFailed, ScanveilError, UsageError
from ..transforms.beam.calls import Caller, in_place, recorded_failure, recorded_times
from ..transforms.detect.known import Settled
from ..transforms.engine.learning import ModelUse
from ..transforms.engine.steps import Outcome, plan
from ..transforms.engine.surrogates import EARLIER
from ..transforms.io.sources import Source
from ..transforms.io.storage import DRAFT_SUFFIX, load_sealed, save_sealed
from ..transforms.io.workspace import Workspace
from ..transforms.vault.state import State
from .progress import showing_progress

_RESULTS = ("outcomes", "known", "model", "digest", "mapping.parquet")


class Results(NamedTuple):
    outcomes: list[Outcome]
    known: Settled
    surrogates: dict[str, str]
    model_use: list[ModelUse]
    mapping: Path
    mapping_digest: str
    seconds: dict[str, float]
    """By the name of the step's function."""


@contextmanager
def locked(folder: Path, what: str) -> Iterator[None]:
    """The lock goes with the process, so a crash leaves none behind."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = (folder / "lock").open("w")
    except OSError as error:
        raise UsageError(f"Cannot write in {what}: {error.strerror}.") from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(f"Another job is writing to {what}. Wait for it to end.") from None
        yield


def execute(
    runner: Runner, space: Workspace, sources: Sequence[Source], state: State | None = None
) -> Results:
    tools = space.job.tools()
    folder = Path(space.folder)
    shutil.rmtree(folder / "progress", ignore_errors=True)
    space.times.mkdir(parents=True)
    for leftover in (*folder.glob(f".*{DRAFT_SUFFIX}"), *map(space.path, _RESULTS)):
        leftover.unlink(missing_ok=True)

    if state and tools.settings.surrogates:
        with state.vault() as vault:
            save_sealed(space.path(EARLIER), tools.key, vault.atoms())

    sealed = [tools.seal(source) for source in sources]
    # Local workers would be idle while Beam is imported. The graph finds their plans done.
    largest = heapq.nlargest(2 if runner.execute else 0, sources, key=lambda source: source.size)
    ahead = [
        Thread(target=_plan, args=(runner, space, tools.seal(s)), daemon=True) for s in largest
    ]
    for thread in ahead:
        thread.start()

    def build(pipeline: Any) -> None:
        import apache_beam as beam

        from ..transforms.beam.files import PseudonymizeFiles

        call = Caller(runner.execute or in_place, space.failure, space.times)
        for thread in ahead:
            thread.join()
        _ = pipeline | beam.Create(sealed) | PseudonymizeFiles(space, call)

    total = sum(source.size for source in sources)
    try:
        with showing_progress(folder / "progress", total, discovers=tools.settings.detects):
            runner.run(build)
    except Exception as error:
        if "KeyboardInterrupt" in str(error):
            raise KeyboardInterrupt from None
        raise recorded_failure(space.failure) or runner.failure(error) from None

    outcomes, known, uses, digest = (load_sealed(space.path(n), tools.key) for n in _RESULTS[:4])
    if len(outcomes or ()) != len(sources):
        raise RunFailed(
            "The job ended without a result for every file. Do all workers share the output folder?"
        )
    unsealed: list[Outcome] = sorted(
        map(tools.unseal, outcomes), key=lambda o: (o.source.name, o.source.path)
    )
    mapping, seconds = space.path("mapping.parquet"), recorded_times(space.times)
    return Results(unsealed, *tools.knowledge(known), uses or [], mapping, digest, seconds)


def _plan(runner: Runner, space: Workspace, source: bytes) -> None:
    with suppress(ScanveilError):  # The graph meets the same fault, and reports it.
        Caller(runner.execute or in_place, times=space.times)(plan, space, source)
