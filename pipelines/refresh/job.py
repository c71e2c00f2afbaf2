"""One refresh: bring the workspace up to date, and publish a snapshot of it."""

import json
import time
from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

from ...schemas.errors import UsageError
from ...schemas.refresh import RefreshJob
from ...transforms.dataset.shards import write_shards
from ...transforms.engine.files import Outcome
from ...transforms.engine.job import Job
from ...transforms.io import kafka
from ...transforms.io.sources import REPORT_FOLDER, Source
from ...transforms.io.storage import Location
from ...transforms.pseudonyms.keys import KeyRef, load_key
from ...transforms.vault.state import State, state_folder
from ..common.cleartext import checked_sources
from ..common.execution import StartRunner, execute, locked, stems_to_keep, store_run
from ..common.manifest import MANIFEST, REPORT, Manifest, describe_run
from ..common.report import render
from .card import CARD, dataset_card
from .metrics import reporting
from .snapshots import Snapshots


class Refreshed(NamedTuple):
    outcomes: list[Outcome]
    manifest: Manifest
    published: bool
    """False if the latest snapshot was up to date."""


def list_sources(job: RefreshJob, key: KeyRef) -> list[Source]:
    topics = [given for given in job.inputs if given.startswith(kafka.SCHEME)]
    paths = [given for given in job.inputs if given not in topics]
    sources = checked_sources(paths, job.output.resolve(), key, state_folder(job.state))
    for address in topics:
        for part in kafka.topic_ranges(address, tuple(sorted(job.kafka.items()))):
            name = f"{part.name}/{part.partition}/{part.start:012}.jsonl"
            sources.append(Source(f"{address} {name}", name, part.end - part.start, topic=part))
    return sources


def refresh(
    job: RefreshJob, key: KeyRef, start_runner: StartRunner, sources: Sequence[Source] | None = None
) -> Refreshed:
    started = time.monotonic()
    output = job.output.resolve()
    state = State(state_folder(job.state), load_key(key))
    with (
        locked(output / REPORT_FOLDER, str(output)),
        reporting(job) as report,
        ExitStack() as stack,
    ):
        sources = list_sources(job, key) if sources is None else sources
        if not sources:
            # A share that is not mounted must not empty the training set.
            raise UsageError("The inputs hold nothing, so the latest snapshot stays.")
        state.create()
        stack.enter_context(state.in_use(allotting=job.surrogates))
        work = Job.of(job.settings(), key, state.root)
        folder = Location.of(state.workspaces / state.key.digest(bytes(output))[:16])
        space = work.workspace(folder, incremental=True)
        results = execute(work, space, sources, start_runner)
        outcomes, manifest = results.outcomes, describe_run(work.engine(), results)
        shape = job.model_dump(include={"format", "shard_megabytes", "deduplicate", "validation"})
        content = [shape, manifest["run"], [o.output and o.output.name for o in outcomes]]
        manifest["snapshot"] = state.key.digest(json.dumps(content).encode())[:12]

        snapshots = Snapshots(output)
        latest = snapshots.latest_manifest()
        published = latest is None or latest.get("snapshot") != manifest["snapshot"]
        if latest and not published:
            manifest = latest
        else:
            store_run(work, state, manifest["run"], results)
            with snapshots.publishing(manifest["snapshot"]) as staged:
                _write_snapshot(job, outcomes, manifest | shape, Location.of(staged))
            manifest = snapshots.latest_manifest() or manifest
        if ranges := [source.topic for source in sources if source.topic]:
            kafka.commit(ranges)
        snapshots.retain(job.retention)
        space.keep_only(stems_to_keep(state, outcomes))
        Location.of(output / REPORT).write(render(manifest, results, time.monotonic() - started))
        report(manifest)
    return Refreshed(outcomes, manifest, published)


def _write_snapshot(
    job: RefreshJob, outcomes: Sequence[Outcome], manifest: Manifest, folder: Location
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
    (folder / REPORT_FOLDER).make_folder()
    (folder / CARD).write(dataset_card(manifest).encode(), durable=True)
    (folder / MANIFEST).write(json.dumps(manifest, indent=1).encode() + b"\n", durable=True)
