"""`scanveil run`: files in, pseudonymized files out."""

import json
import os
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

from ..schemas.errors import RunFailed, TokenCollision, UsageError
from ..schemas.settings import Settings
from ..transforms.engine.files import Outcome
from ..transforms.engine.job import Job
from ..transforms.io.sources import Source
from ..transforms.io.storage import Location
from ..transforms.pseudonyms.keys import KeyRef, load_key
from ..transforms.vault.state import State
from .common.cleartext import checked_sources
from .common.execution import StartRunner, execute, locked, store_run
from .common.indicators import INDICATORS, as_csv, listed
from .common.manifest import (
    MANIFEST,
    REPORT,
    WORK,
    Manifest,
    describe_run,
    read_manifest,
    with_checksums,
)
from .common.report import render


class Finished(NamedTuple):
    outcomes: list[Outcome]
    manifest: Manifest
    skipped: int
    """Lock files, `.git` and other clutter."""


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
    sources, skipped = checked_sources(inputs, output, key, state, settings.site)
    output = output.resolve()
    if output.is_file():
        raise UsageError(f"{output} is a file. Give a folder with -o.")
    if not sources:
        raise UsageError("The inputs hold no files.")
    # With the workspace still there, the earlier run was cut off and this one finishes it.
    if not overwrite and (output / MANIFEST).exists() and not (output / WORK).exists():
        raise UsageError(f"{output} holds an earlier run. Give --overwrite, or another folder.")
    _check_targets(output, [source.name for source in sources], sources, overwrite)
    store = State(state, load_key(key)) if state else None
    if store:
        store.create()
    job = Job.of(settings, key, state)
    space = job.workspace(Location.of(output / WORK))
    in_use = store.in_use(allotting=settings.surrogates) if store else nullcontext()
    with in_use, locked(output / WORK, str(output)):
        try:
            results = execute(job, space, sources, start_runner)
            outcomes, manifest = results.outcomes, describe_run(job.engine(), results)
            written = [outcome.output for outcome in outcomes if outcome.output]
            _check_targets(output, [o.name for o in outcomes if o.output], sources, overwrite)
            with ThreadPoolExecutor(1) as beside:
                summed = beside.submit(with_checksums, manifest, "files", written, job.engine().key)
                if store:
                    store_run(job, store, manifest["run"], results)
            manifest = summed.result()
        except (UsageError, TokenCollision):
            # After any other failure, the next run resumes from what is here.
            space.folder.remove()
            raise
        page = render(manifest, results, time.monotonic() - started) if report else None
        pages = {REPORT: page, INDICATORS: as_csv(listed(outcomes)) if settings.shares else None}
        _publish(output, outcomes, manifest, pages)
        space.folder.remove()
    return Finished(outcomes, manifest, skipped)


def _earlier_outputs(output: Path) -> set[str]:
    """What an earlier run published here, or had begun to when it was cut off."""
    names: set[str] = set()
    with suppress(UsageError):
        names |= {file["name"] for file in read_manifest(output)["files"]}
    with suppress(OSError):
        names |= set(json.loads(Location.of(output / WORK / "publishing").read()))
    return {name for name in names if (output / name).resolve().is_relative_to(output)}


def _check_targets(
    output: Path, names: Sequence[str], sources: Sequence[Source], overwrite: bool
) -> None:
    inputs = {Path(source.path).resolve() for source in sources}
    earlier = _earlier_outputs(output)
    for name in names:
        if os.path.lexists(target := output / name):
            if target.resolve() in inputs:
                raise UsageError(f"{target} is an input. Give another folder with -o.")
            if target.is_dir():
                raise UsageError(f"{target} is a folder. Give another output folder with -o.")
            if not overwrite and name not in earlier:
                raise UsageError(f"{target} exists. Give --overwrite, or another folder.")


def _publish(
    output: Path, outcomes: Sequence[Outcome], manifest: Manifest, pages: dict[str, bytes | None]
) -> None:
    """Each file appears whole, and the manifest appears when all have."""
    folder = Location.of(output)
    work = folder / WORK
    new = {outcome.name: outcome.output for outcome in outcomes if outcome.output}
    earlier = _earlier_outputs(output) | pages.keys()
    for name, page in pages.items():
        if page:
            new.setdefault(name, work / Path(name).name).write(page)
    inputs = {Path(outcome.source.path).resolve() for outcome in outcomes}
    (work / "publishing").write(json.dumps(sorted(earlier | new.keys())).encode())
    (work / "manifest.json").write(json.dumps(manifest, indent=1).encode() + b"\n", durable=True)
    try:
        (folder / MANIFEST).remove()
        # The new manifest would not vouch for what only the earlier run wrote.
        for name in earlier - new.keys():
            if (output / name).resolve() not in inputs and not (output / name).is_dir():
                (folder / name).remove()
                with suppress(OSError):
                    os.removedirs((output / name).parent)
        for name, file in new.items():
            file.move_to(folder / name)
        (work / "manifest.json").move_to(folder / MANIFEST)
    except OSError as error:
        raise RunFailed(f"Cannot publish in {output}: {error.strerror}.") from None
