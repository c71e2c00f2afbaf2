"""`scanveil run`: files in, pseudonymized files out."""

import json
import os
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

from ..runners.local import Runner
from ..schemas.errors import RunFailed, TokenCollision, UsageError
from ..schemas.settings import Settings
from ..transforms.engine.job import Job, Tools
from ..transforms.engine.steps import Outcome
from ..transforms.io.naming import distinct_names
from ..transforms.io.sources import REPORT_FOLDER, Source, find_sources
from ..transforms.io.storage import writing
from ..transforms.io.workspace import Workspace
from ..transforms.pseudonyms.keys import KeyRef, load_key
from ..transforms.vault.decisions import with_decisions
from ..transforms.vault.state import State
from .cleartext import refuse_ner_data
from .execution import Results, execute, locked
from .manifest import MANIFEST, REPORT, Manifest, describe_run, read_manifest
from .report import render
from .run_records import store_run

StartRunner = Callable[[Sequence[Source]], AbstractContextManager[Runner]]


class Finished(NamedTuple):
    outcomes: list[Outcome]
    manifest: Manifest


def run(
    inputs: Sequence[str | Source],
    output: Path,
    settings: Settings,
    *,
    key: KeyRef,
    state: Path | None,
    start_runner: StartRunner,
    overwrite: bool = False,
    report: bool = True,
) -> Finished:
    """Without a `state` folder nothing is stored, and the tokens cannot be revealed."""
    started = time.monotonic()
    output = output.resolve()
    if output.is_file():
        raise UsageError(f"{output} is a file. Give a folder with -o.")
    sources = checked_sources(inputs, output, key, state)
    if not sources:
        raise UsageError("The inputs hold no files.")
    # With the workspace still there, that run was cut off while it cleared up.
    if (
        not overwrite
        and (output / MANIFEST).exists()
        and not (output / REPORT_FOLDER / "work").exists()
    ):
        raise UsageError(f"{output} holds an earlier run. Give --overwrite, or another folder.")
    work = output / REPORT_FOLDER / "work"
    _check_targets(output, [source.name for source in sources], sources, work, overwrite)
    store = State(state, load_key(key)) if state else None
    if store:
        store.create()
        settings = with_decisions(settings, store)
    job = Job.of(settings, key, store.cache if store else None)
    in_use = store.in_use(allotting=settings.surrogates) if store else nullcontext()
    with in_use, locked(work, str(output)):
        space = Workspace(job, str(work))
        try:
            with start_runner(sources) as runner:
                results = execute(runner, space, sources, store)
            outcomes, manifest = conclude(job.tools(), results)
            _check_targets(output, [o.name for o in outcomes if o.output], sources, work, overwrite)
            if store:
                store_run(store, manifest["run"], settings, results)
        except (UsageError, TokenCollision):
            # After any other failure, the next run resumes from what is here.
            shutil.rmtree(work)
            raise
        page = render(manifest, outcomes, results, time.monotonic() - started) if report else None
        _publish(space, output, outcomes, manifest, page)
        shutil.rmtree(work)
    return Finished(outcomes, manifest)


def checked_sources(
    inputs: Sequence[str | Source], output: Path, key: KeyRef, state: Path | None
) -> list[Source]:
    paths = [given for given in inputs if isinstance(given, str)]
    private = [path.resolve() for path in (state, key.file and Path(key.file)) if path]
    if any(path.is_relative_to(output) for path in private):
        raise UsageError(
            "The key and the state folder must lie outside the output folder, which gets sent."
        )
    refuse_ner_data(output)
    if any(Path(given).resolve() == output for given in paths):
        raise UsageError(f"{output} is both an input and the output. Give another folder with -o.")
    return [
        *find_sources(paths, [output, *private]),
        *(s for s in inputs if isinstance(s, Source)),
    ]


def conclude(tools: Tools, results: Results) -> Finished:
    """Gives each output its final name, and describes the run."""
    names = distinct_names((outcome.name for outcome in results.outcomes), REPORT_FOLDER)
    outcomes = [outcome._replace(name=next(names)) for outcome in results.outcomes]
    return Finished(
        outcomes, describe_run(tools, outcomes, results.model_use, results.mapping_digest)
    )


def _earlier_outputs(output: Path, work: Path) -> set[str]:
    """What an earlier run published here, or had begun to when it was cut off."""
    names: set[str] = set()
    with suppress(UsageError):
        names |= {file["name"] for file in read_manifest(output)["files"]}
    with suppress(OSError):
        names |= set(json.loads((work / "publishing").read_bytes()))
    return {name for name in names if (output / name).resolve().is_relative_to(output)}


def _check_targets(
    output: Path, names: Sequence[str], sources: Sequence[Source], work: Path, overwrite: bool
) -> None:
    inputs = {Path(source.path).resolve() for source in sources}
    earlier = _earlier_outputs(output, work)
    for name in names:
        if os.path.lexists(target := output / name):
            if target.resolve() in inputs:
                raise UsageError(f"{target} is an input. Give another folder with -o.")
            if target.is_dir():
                raise UsageError(f"{target} is a folder. Give another output folder with -o.")
            if not overwrite and name not in earlier:
                raise UsageError(f"{target} exists. Give --overwrite, or another folder.")


def _publish(
    space: Workspace,
    output: Path,
    outcomes: Sequence[Outcome],
    manifest: Manifest,
    page: bytes | None,
) -> None:
    """Each file appears whole, and the manifest appears when all have."""
    new = {outcome.name: space.path(outcome.output) for outcome in outcomes if outcome.output}
    earlier = _earlier_outputs(output, Path(space.folder)) | {REPORT}
    if page:
        with writing(new.setdefault(REPORT, space.path("report.html"))) as file:
            file.write(page)
    inputs = {Path(outcome.source.path).resolve() for outcome in outcomes}
    with writing(space.path("publishing")) as journal:
        journal.write(json.dumps(sorted(earlier | new.keys())).encode())
    try:
        (output / MANIFEST).unlink(missing_ok=True)
        # They were made under other settings, and the new manifest would not vouch for them.
        for name in earlier - new.keys():
            if (output / name).resolve() not in inputs:
                (output / name).unlink(missing_ok=True)
                with suppress(OSError):
                    os.removedirs((output / name).parent)
        for name, path in new.items():
            (output / name).parent.mkdir(parents=True, exist_ok=True)
            path.replace(output / name)
    except OSError as error:
        raise RunFailed(f"Cannot publish in {output}: {error.strerror}.") from None
    with writing(space.path("manifest.json"), durable=True) as file:
        file.write(json.dumps(manifest, indent=1).encode() + b"\n")
    space.path("manifest.json").replace(output / MANIFEST)
