"""Runs the graph on a set of files, and stores what it leaves in the workspace."""

import heapq
import tempfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Any, NamedTuple

from ...runners.local import Runner
from ...schemas.errors import RunFailed, ScanveilError
from ...schemas.suspects import Suspect, Suspects
from ...transforms.engine import files
from ...transforms.engine.executor import Executor
from ...transforms.engine.files import InputFile, Outcome
from ...transforms.engine.job import Job
from ...transforms.engine.known import Known
from ...transforms.engine.learned import Learned
from ...transforms.engine.model import ModelUse
from ...transforms.engine.sinks import with_distinct_names
from ...transforms.io.sources import REPORT_FOLDER, Source
from ...transforms.io.storage import Location
from ...transforms.io.workspace import FILES, LEARNED, MAPPING, MODEL_USE, Workspace
from ...transforms.vault import links
from ...transforms.vault.audit import audit
from ...transforms.vault.forgotten import Suppression
from ...transforms.vault.mapping import files_of, forgotten_rows, read_table
from ...transforms.vault.runs import RunRecord, write_run
from ...transforms.vault.state import State
from .progress import showing_progress

if TYPE_CHECKING:
    from ...transforms.dataset.sources import Order
    from ...transforms.io.sealed import Sealed

StartRunner = Callable[[Sequence[Source]], AbstractContextManager[Runner]]

_AHEAD = 4


class Results(NamedTuple):
    outcomes: list[Outcome]
    learned: Learned
    model_use: list[ModelUse]
    mapping: Location
    mapping_digest: str
    seconds: dict[str, float]
    """By the name of the step, summed over all workers."""

    def suspects(self) -> list[Suspect]:
        in_files = (s._replace(files=(o.name,)) for o in self.outcomes for s in o.suspects)
        return Suspects(in_files).ranked()


def execute(
    job: Job,
    space: Workspace,
    sources: Sequence[Source],
    start_runner: StartRunner,
    order: "Sealed[Order] | None" = None,
) -> Results:
    """With an `order`, it makes a training set."""
    space.begin()
    total, discovers = sum(source.size for source in sources), job.engine().settings.detects
    with start_runner(sources) as runner, showing_progress(space, total, discovers=discovers):
        executor = Executor(space, runner.execute, runner.execute_model)
        job = job.with_copy(space) if runner.is_cluster else job
        ahead = _start_ahead(job, executor, sources)

        def build(pipeline: Any) -> None:
            from ...transforms.beam.file_job import build_file_job

            build_file_job(pipeline, sources, job, executor, order)
            for thread in ahead:
                thread.join()

        try:
            runner.run(build)
        except Exception as error:
            if "KeyboardInterrupt" in str(error):
                raise KeyboardInterrupt from None
            raise space.failure() or runner.failure(error) from None

    outcomes = with_distinct_names(space.load(FILES) or (), REPORT_FOLDER)
    if len(outcomes) != len(sources):
        raise RunFailed(
            "The job ended without a result for every file. Do all workers share the output folder?"
        )
    seconds: dict[str, float] = defaultdict(float)
    for mark in space.marks():
        seconds[mark.step] += mark.seconds
    uses, mapping = space.load(MODEL_USE) or [], space / MAPPING
    digest = "".join(file.checksum() for file in files_of(mapping))
    return Results(outcomes, space.load(LEARNED), uses, mapping, digest, seconds)


def _start_ahead(job: Job, executor: Executor, sources: Sequence[Source]) -> list[Thread]:
    """Local workers would be idle while Beam is imported. The graph finds these steps done."""

    def plan(source: Source) -> None:
        with suppress(ScanveilError):  # The error is saved, and the graph raises it.
            space = executor.workspace
            units = executor.submit(job, files.plan, InputFile(job.key, source), space)
            if job.engine().settings.detects:
                executor.submit(job, files.discover_ahead, units[0][1], space)

    largest = heapq.nlargest(
        _AHEAD if executor.pool else 0, sources, key=lambda source: source.size
    )
    threads = [Thread(target=plan, args=[source], daemon=True) for source in largest]
    for thread in threads:
        thread.start()
    return threads


def dry_run(
    job: Job, sources: Sequence[Source], start_runner: StartRunner
) -> tuple[list[Outcome], Known]:
    """A run that publishes and stores nothing, for what a real one would learn."""
    with tempfile.TemporaryDirectory() as scratch:
        results = execute(job, job.workspace(Location.of(scratch)), sources, start_runner)
        return results.outcomes, results.learned.whole()


def store_run(job: Job, state: State, run_id: str, results: Results) -> None:
    """Comes before publishing, so that no published token lacks its original."""
    engine, folder = job.engine(), state.runs / run_id
    suspects = results.suspects()
    audit(state, "run", "", count=len(results.outcomes), run=run_id)
    engine.store(read_table(results.mapping), results.learned.to_store(), suspects)
    # Under the vault's lock, a draft can only be what a crash has left.
    with state.vault() as vault, vault.transaction():
        for run in state.runs.children():
            run.remove_drafts()
        Path(folder.path).mkdir(mode=0o700, exist_ok=True)
        names = (name for known in results.learned.each() for name in known.names)
        notes = next(results.learned.each()).notes if engine.settings.shares else ()
        record = RunRecord(engine.settings, names, results.mapping, suspects, notes)
        files = {outcome.name: outcome.mapping for outcome in results.outcomes}
        write_run(folder, state.key, record, Suppression(vault.forgotten), files)
        if numbered := {o.name: o.links for o in results.outcomes if o.links}:
            links.store_for_files(folder, numbered)


def stems_to_keep(state: State, outcomes: Sequence[Outcome]) -> set[str]:
    """The results that may stay in a workspace: not those of a source with a forgotten value."""
    with state.vault() as vault:
        suppression = Suppression(vault.forgotten)

    def is_clean(outcome: Outcome) -> bool:
        batches = (batch for part in outcome.mapping for batch in read_table(part))
        found = (any(forgotten_rows(batch, state.key, suppression)) for batch in batches)
        return outcome.output is not None and not any(found)

    return {stem for o in outcomes if not suppression or is_clean(o) for stem in o.stems}
