"""One refresh: bring the workspace up to date, and publish a snapshot of it."""

import time
from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

from ...schemas.errors import UsageError
from ...schemas.jobs import RefreshJob
from ...transforms.dataset import facts, tokenizer
from ...transforms.dataset.sources import Order
from ...transforms.dataset.steps import PLAN
from ...transforms.engine.files import Outcome
from ...transforms.engine.job import Job
from ...transforms.io import kafka
from ...transforms.io.kafka_client import SCHEME, Topic
from ...transforms.io.sealed import Sealed
from ...transforms.io.sources import REPORT_FOLDER, Source
from ...transforms.io.storage import Location
from ...transforms.io.workspace import Workspace
from ...transforms.pseudonyms.keys import KeyRef, load_key
from ...transforms.vault import links, unwanted
from ...transforms.vault.state import State, state_folder
from ..common.execution import StartRunner, execute, stems_to_keep, store_run
from ..common.indicators import listed
from ..common.job_files import finished_files, kept_workspace
from ..common.manifest import MANIFEST, REPORT, Manifest, describe_run, read_manifest
from ..common.remains import what_remains
from ..common.report import render
from .card import write_front_card
from .losses import coverage, refuse_losses
from .metrics import reporting
from .publishing import write_snapshot
from .snapshots import Snapshots


class Refreshed(NamedTuple):
    outcomes: list[Outcome]
    manifest: Manifest
    skipped: int
    published: bool
    """False if the latest snapshot was up to date."""


def list_sources(job: RefreshJob, key: KeyRef) -> tuple[list[Source], int]:
    """With a count of the clutter and the unfinished files, which are left out."""
    topics = [given for given in job.inputs if given.startswith(SCHEME)]
    sources, skipped = finished_files(job, [i for i in job.inputs if i not in topics], key)
    for address in topics:
        ranges = kafka.topic_ranges(Topic.at(address, job.kafka))
        sources += (Source.of_range(part, address) for part in ranges)
    return sources, skipped


def refresh(
    job: RefreshJob,
    key: KeyRef,
    start_runner: StartRunner,
    sources: Sequence[Source] | None = None,
    *,
    accept_loss: bool = False,
) -> Refreshed:
    started = time.monotonic()
    output = Location.of(job.output).real()
    state = State(state_folder(job.state), load_key(key))
    if (output / MANIFEST).exists() and not (output / "latest").exists():
        raise UsageError(
            f"{output} holds the output of a run. Give the training set another folder."
        )
    with (
        (output / REPORT_FOLDER).locked(str(output)),
        reporting(job) as report,
        ExitStack() as stack,
    ):
        sources, skipped = list_sources(job, key) if sources is None else (sources, 0)
        if not sources:
            # A share that is not mounted must not empty the training set.
            raise UsageError("The inputs hold nothing, so the latest snapshot stays.")
        state.create()
        stack.enter_context(state.in_use(allotting=job.surrogates))
        work = Job.of(job.settings(), key, state.root)
        space = work.workspace(kept_workspace(job, state), incremental=True)
        snapshots = Snapshots(output)
        latest = snapshots.latest_manifest()
        order = _order(job, space, state, latest)
        results = execute(work, space, sources, start_runner, Sealed(key, order))
        outcomes, manifest = results.outcomes, describe_run(work.engine(), results)
        manifest["snapshot"] = space.load(PLAN).snapshot
        manifest["coverage"] = coverage(job.inputs, outcomes, state.key)
        if latest and not accept_loss:
            refuse_losses(latest, manifest, job.inputs, outcomes, state.key)
        # Also if nothing is published, since the vault may have been lost or restored.
        store_run(work, state, manifest["run"], results)
        if published := manifest["snapshot"] != order.latest:
            last = snapshots.latest()
            with snapshots.publishing(manifest["snapshot"]) as staged:
                write_snapshot(staged, manifest, space, state, last)
        folder = snapshots.latest()
        assert folder
        write_front_card(output, folder, manifest := read_manifest(folder))
        if ranges := [source.topic for source in sources if source.topic]:
            kafka.commit(ranges)
        snapshots.retain(job.retention)
        space.keep_only(stems_to_keep(state, outcomes) | {order.tokenizer})
        remains = what_remains(
            manifest, results.suspects(), listed(outcomes), work.engine().settings, state
        )
        (output / REPORT).write(render(manifest, results, time.monotonic() - started, remains))
        report(manifest)
    return Refreshed(outcomes, manifest, skipped, published)


def _order(job: RefreshJob, space: Workspace, state: State, latest: Manifest | None) -> Order:
    recipe = job.with_defaults(preset=job.trains)
    if recipe.keep_languages and not facts.languages().issuperset(recipe.keep_languages):
        raise UsageError("`keep_languages` takes codes such as en and pt, and `und` for the rest.")
    definition = tokenizer.read(recipe.tokenizer)
    name = f"tokenizer-{state.key.digest(definition.encode())[:24]}"
    space.folder.make_folder()
    space.save(name, definition)
    # Without its links, which a lost state folder takes along, a snapshot cannot be revealed.
    whole = latest and (
        not job.trains or links.exist(state.runs / latest["run"], latest["snapshot"])
    )
    last = latest["snapshot"] if latest and whole else ""
    return Order(recipe, job.format, name, unwanted.read(state), last)
