"""One refresh: bring the workspace up to date, and publish a snapshot of it."""

import json
import time
from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

from ...schemas.errors import UsageError
from ...schemas.jobs import RefreshJob
from ...transforms.dataset.shards import write_shards
from ...transforms.engine.files import Outcome
from ...transforms.engine.job import Job
from ...transforms.io import kafka
from ...transforms.io.kafka_client import SCHEME, Topic
from ...transforms.io.sources import REPORT_FOLDER, Source
from ...transforms.io.storage import Location
from ...transforms.pseudonyms.keys import Key, KeyRef, load_key
from ...transforms.vault.state import State, state_folder
from ..common.execution import StartRunner, execute, stems_to_keep, store_run
from ..common.job_files import finished_files, kept_workspace
from ..common.manifest import MANIFEST, REPORT, Manifest, describe_run, with_checksums
from ..common.report import render
from .card import CARD, dataset_card
from .losses import coverage, refuse_losses
from .metrics import reporting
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
        results = execute(work, space, sources, start_runner)
        outcomes, manifest = results.outcomes, describe_run(work.engine(), results)
        shape = job.model_dump(include={"format", "shard_megabytes", "deduplicate", "validation"})
        content = [shape, manifest["run"], [o.output and o.output.name for o in outcomes]]
        manifest["snapshot"] = state.key.digest(json.dumps(content).encode())[:12]

        snapshots = Snapshots(output)
        latest = snapshots.latest_manifest()
        manifest["coverage"] = coverage(job.inputs, outcomes, state.key)
        if latest and not accept_loss:
            refuse_losses(latest, manifest, job.inputs, outcomes, state.key)
        # Also if nothing is published, since the vault may have been lost or restored.
        store_run(work, state, manifest["run"], results)
        published = latest is None or latest.get("snapshot") != manifest["snapshot"]
        if latest and not published:
            manifest = latest
        else:
            with snapshots.publishing(manifest["snapshot"]) as staged:
                _write_snapshot(job, outcomes, manifest | shape, staged, state.key)
            manifest = snapshots.latest_manifest() or manifest
        if ranges := [source.topic for source in sources if source.topic]:
            kafka.commit(ranges)
        snapshots.retain(job.retention)
        space.keep_only(stems_to_keep(state, outcomes))
        (output / REPORT).write(render(manifest, results, time.monotonic() - started))
        report(manifest)
    return Refreshed(outcomes, manifest, skipped, published)


def _write_snapshot(
    job: RefreshJob, outcomes: Sequence[Outcome], manifest: Manifest, folder: Location, key: Key
) -> None:
    dealt = write_shards(
        [(outcome.name, outcome.output) for outcome in outcomes if outcome.output],
        folder,
        suffix=job.format,
        shard_bytes=max(int(job.shard_megabytes * 1e6), 1),
        validation=job.validation,
        deduplicate=job.deduplicate,
    )
    if not any(shard.rows for shard in dealt.shards):
        raise UsageError("No input gave a row, so the latest snapshot stays.")
    manifest |= {
        "shards": [shard._asdict() for shard in dealt.shards],
        "duplicates": dealt.duplicates,
    }
    manifest = with_checksums(
        manifest, "shards", [folder / shard.name for shard in dealt.shards], key
    )
    (folder / REPORT_FOLDER).make_folder()
    (folder / CARD).write(dataset_card(manifest).encode(), durable=True)
    (folder / MANIFEST).write(json.dumps(manifest, indent=1).encode() + b"\n", durable=True)
