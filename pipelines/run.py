"""`scanveil run`: files in, pseudonymized files out."""

import json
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
from .common.execution import StartRunner, execute, stems_to_keep, store_run
from .common.indicators import INDICATORS, as_csv, listed
from .common.manifest import (
    MANIFEST,
    RECEIPT,
    REPORT,
    SIGNATURE,
    WORK,
    Manifest,
    describe_run,
    read_manifest,
    with_checksums,
)
from .common.remains import what_remains
from .common.report import render

_MOVES_AT_ONCE = 16


class Finished(NamedTuple):
    outcomes: list[Outcome]
    manifest: Manifest
    skipped: int
    """Lock files, `.git` and other clutter."""


def run(
    inputs: Sequence[str | Source],
    output: Location,
    settings: Settings,
    *,
    key: KeyRef,
    state: Path | None,
    start_runner: StartRunner,
    overwrite: bool = False,
    report: bool = True,
    kept: Location | None = None,
) -> Finished:
    """Without a `state` folder nothing is stored, and the tokens cannot be revealed.

    With a workspace that is `kept`, the next run redoes only what has changed.
    """
    started = time.monotonic()
    sources, skipped = checked_sources(inputs, output, key, state, settings.site)
    output = output.real()
    if output.exists() and not output.is_folder():
        raise UsageError(f"{output} is a file. Give a folder with -o.")
    if (output / "latest").exists() and (output / "snapshots").is_folder():
        raise UsageError(f"{output} holds a training set. Give another folder with -o.")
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
    space = job.workspace(kept or output / WORK, incremental=bool(kept))
    in_use = store.in_use(allotting=settings.surrogates) if store else nullcontext()
    with in_use, (output / WORK).locked(str(output)):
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
            (output / WORK).remove()
            raise
        indicators = listed(outcomes)
        remains = what_remains(
            manifest, results.suspects(), indicators, job.engine().settings, store
        )
        page = render(manifest, results, time.monotonic() - started, remains) if report else None
        pages = {REPORT: page, INDICATORS: as_csv(indicators) if settings.shares else None}
        pages |= dict.fromkeys((RECEIPT, SIGNATURE))
        _publish(output, _copied(outcomes, output / WORK) if kept else outcomes, manifest, pages)
        (output / WORK).remove()
        if kept and store:
            space.keep_only(stems_to_keep(store, outcomes))
    return Finished(outcomes, manifest, skipped)


def _copied(outcomes: Sequence[Outcome], folder: Location) -> list[Outcome]:
    copies = [o._replace(output=o.output and folder / o.output.name) for o in outcomes]
    for outcome, copy in zip(outcomes, copies, strict=True):
        if outcome.output and copy.output:
            outcome.output.copy_to(copy.output)
    return copies


def _earlier_outputs(output: Location) -> set[str]:
    """What an earlier run published here, or had begun to when it was cut off."""
    names: set[str] = set()
    with suppress(UsageError):
        names |= {file["name"] for file in read_manifest(output)["files"]}
    with suppress(OSError):
        names |= set(json.loads((output / WORK / "publishing").read()))
    return {name for name in names if (output / name).real().is_within(output)}


def _check_targets(
    output: Location, names: Sequence[str], sources: Sequence[Source], overwrite: bool
) -> None:
    inputs = {Location.of(source.path).real() for source in sources}
    earlier = _earlier_outputs(output)
    # One listing spares a store most requests. A file system may ignore case.
    there = {child.name.casefold() for child in output.children()}
    for name in names:
        if name.partition("/")[0].casefold() in there and (target := output / name).exists():
            if target.real() in inputs:
                raise UsageError(f"{target} is an input. Give another folder with -o.")
            if target.is_folder():
                raise UsageError(f"{target} is a folder. Give another output folder with -o.")
            if not overwrite and name not in earlier:
                raise UsageError(f"{target} exists. Give --overwrite, or another folder.")


def _publish(
    output: Location,
    outcomes: Sequence[Outcome],
    manifest: Manifest,
    pages: dict[str, bytes | None],
) -> None:
    """Each file appears whole, and the manifest appears when all have."""
    work = output / WORK
    new = {outcome.name: outcome.output for outcome in outcomes if outcome.output}
    earlier = _earlier_outputs(output) | pages.keys()
    for name, page in pages.items():
        if page:
            new.setdefault(name, work / Path(name).name).write(page)
    inputs = {Location.of(outcome.source.path).real() for outcome in outcomes}
    (work / "publishing").write(json.dumps(sorted(earlier | new.keys())).encode())
    (work / "manifest.json").write(json.dumps(manifest, indent=1).encode() + b"\n", durable=True)
    try:
        (output / MANIFEST).remove()
        # The new manifest would not vouch for what only the earlier run wrote.
        for file in (output / name for name in earlier - new.keys()):
            if file.real() not in inputs and not file.is_folder():
                file.remove()
                file.parent.remove_if_empty()
        with ThreadPoolExecutor(1 if output.is_local else _MOVES_AT_ONCE) as threads:
            list(threads.map(lambda name: new[name].move_to(output / name), new))
        (work / "manifest.json").move_to(output / MANIFEST)
    except OSError as error:
        raise RunFailed(f"Cannot publish in {output}: {error.strerror}.") from None
