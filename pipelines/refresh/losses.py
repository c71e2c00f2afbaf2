"""Keeps a refresh from publishing less than it had, as when a share is not mounted."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...schemas.errors import RunFailed
from ...transforms.engine.files import Outcome
from ...transforms.pseudonyms.keys import Key
from ..common.manifest import Manifest


def coverage(inputs: Sequence[str], outcomes: Sequence[Outcome], key: Key) -> dict[str, Any]:
    """For the manifest: the records of each source that was read, by input, under keyed digests."""
    read: dict[str, dict[str, int]] = {_digest(key, given): {} for given in inputs}
    for outcome in outcomes:
        if outcome.output and (outcome.tally.records or not outcome.tally.rejected):
            source = outcome.source
            read[_digest(key, source.given)][_digest(key, source.name)] = outcome.tally.records
    return read


def refuse_losses(
    latest: Manifest, now: Manifest, inputs: Sequence[str], outcomes: Sequence[Outcome], key: Key
) -> None:
    if losses := list(_losses(latest, now, inputs, outcomes, key)):
        more = f", and {len(losses) - 5:,} more" if len(losses) > 5 else ""
        raise RunFailed(
            f"Nothing was published, and the latest snapshot stays: {'; '.join(losses[:5])}{more}. "
            "If that is meant, refresh with --accept-loss."
        )


def _losses(
    latest: Manifest, now: Manifest, inputs: Sequence[str], outcomes: Sequence[Outcome], key: Key
) -> Iterator[str]:
    had, has = latest.get("coverage", {}), now["coverage"]
    for given in inputs:
        before, after = had.get(_digest(key, given), {}), has[_digest(key, given)]
        if before and not any(outcome.source.given == given for outcome in outcomes):
            yield f"{given} had files, and has none"
        elif len(inputs) > 1 and _halved(sum(before.values()), sum(after.values())):
            yield f"{given} had {sum(before.values()):,} records, and has {sum(after.values()):,}"
    # The names serve a snapshot that has no coverage under this key.
    sources = {source for of_input in had.values() for source in of_input}
    names = {file["name"] for file in latest["files"] if file["records"]}
    for outcome in outcomes:
        was_read = _digest(key, outcome.source.name) in sources or outcome.shown in names
        if was_read and outcome.rejects and not outcome.tally.records:
            yield f"{outcome.rejects_by_path()[0]}, but it was read last time"
    if _halved(latest["records"], now["records"]):
        yield f"the set had {latest['records']:,} records, and would have {now['records']:,}"


def _halved(before: int, now: int) -> bool:
    return now * 2 < before


def _digest(key: Key, name: str) -> str:
    return key.digest(ascii(("input", name)).encode())[:12]
