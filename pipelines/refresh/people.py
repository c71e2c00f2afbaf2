"""Finds the rows of a training set that hold a person, drops them, or reveals one."""

import json
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa

from ...schemas.errors import UsageError
from ...schemas.tables import DATASET
from ...transforms.dataset.shards import read_shard, write_shard
from ...transforms.dataset.steps import Statistics
from ...transforms.detect.names import Name
from ...transforms.detect.phrases import any_of
from ...transforms.engine.passes.reveal import Revealing
from ...transforms.formats.base import Record
from ...transforms.io.sources import REPORT_FOLDER
from ...transforms.io.storage import Location
from ...transforms.pseudonyms.numbering import expanded, token_pattern, unlinked
from ...transforms.vault import links, unwanted
from ...transforms.vault.audit import audit
from ...transforms.vault.forgotten import Form, Suppression
from ...transforms.vault.forms import Forms
from ...transforms.vault.mapping import read_table, tokens_on
from ...transforms.vault.state import State
from ..common.manifest import RECEIPT, SIGNATURE, Manifest
from ..common.stored import stored_run
from .card import described, write_card, write_front_card
from .publishing import write_manifest
from .snapshots import Snapshots, snapshots_in


class Found(NamedTuple):
    snapshot: str
    split: str
    id: str
    source: str


def _forms(state: State, given: Sequence[str], containing: bool) -> list[Form]:
    """Those that `vault forget` would erase, and the values as they were typed."""
    if not all(text.strip().strip("[]") for text in given):
        raise UsageError("An empty value cannot be looked for.")
    with state.vault() as vault, vault.entries() as entries:
        forms, reveal = (
            Forms(list(entries), list(vault.names), containing),
            Revealing(vault, state.key).reveal,
        )
        typed = (vault.forgotten.form(Name(text, unwanted.TYPED)) for text in given)
        known = (form for text in given for form in forms.of(text, reveal(text)))
        return [*typed, *(vault.forgotten.form(*form) for form in known)]


def _in_snapshot(
    folder: Location, state: State, forms: Sequence[Form], given: Sequence[str]
) -> Iterator[Found]:
    """By their pseudonyms, and in clear, where detection has missed them."""
    _, manifest, run = stored_run(folder.path, state)
    suppression = Suppression(forms)
    tokens = {
        t for batch in read_table(run.mapping) for t in tokens_on(suppression, batch, state.key)
    }
    texts = {text.strip().strip("[]") for text in given} | tokens
    pattern = any_of(texts | {json.dumps(text)[1:-1] for text in texts})
    names = filter(pattern.search, (file["name"] for file in manifest["files"]))
    whole = token_pattern(run.settings.known_types())
    sources = {each for name in names for each in (name, unlinked(name, whole, state.key))}
    of_rows = links.links_of(run.mapping.parent, manifest["snapshot"])
    linked = {row for row, own in of_rows if any(token[1:-1] in texts for token in own.values())}
    for shard in manifest["shards"]:
        for row in (row for group in read_shard(folder / shard["name"]) for row in group):
            texts_match = (pattern.search(row[column]) for column in ("text", "record"))
            if row["id"] in linked or row["source"] in sources or any(texts_match):
                yield Found(folder.name, shard["split"], row["id"], row["source"])


def _snapshots(output: Location) -> list[Location]:
    if not (found := snapshots_in(output)):
        raise UsageError(f"{output} has no snapshots. Give the `output` of a refresh.")
    return found


def find(
    output: Location, given: Sequence[str], state: State, reason: str, *, containing: bool
) -> list[Found]:
    forms = _forms(state, given, containing)
    found = [
        row for folder in _snapshots(output) for row in _in_snapshot(folder, state, forms, given)
    ]
    audit(state, "dataset find", reason, count=len(found))
    return found


def drop(
    output: Location, given: Sequence[str], state: State, reason: str, *, containing: bool
) -> list[Found]:
    """From every snapshot, and from all later refreshes on this vault. It can be repeated."""
    folders, forms, dropped = _snapshots(output), _forms(state, given, containing), []
    with (output / REPORT_FOLDER).locked(str(output)), state.in_use():
        found = {folder: list(_in_snapshot(folder, state, forms, given)) for folder in folders}
        audit(state, "dataset drop", reason, count=sum(map(len, found.values())))
        unwanted.add(state, forms)
        latest = Snapshots(output).latest()
        for folder, rows in found.items():
            if rows:
                manifest = _without(folder, {row.id for row in rows}, state)
                if folder == latest and "recipe" in manifest:
                    write_front_card(output, folder, manifest)
            dropped += rows
    return dropped


def _without(folder: Location, ids: Collection[str], state: State) -> Manifest:
    _, manifest, run = stored_run(folder.path, state)
    shards, statistics = [], Statistics()
    for shard in manifest["shards"]:
        file, count = folder / shard["name"], 0
        schema = DATASET if "recipe" in manifest else pa.schema(list(DATASET)[:5])

        def batches(file: Location = file, schema: pa.Schema = schema) -> Iterator[object]:
            nonlocal count
            for group in read_shard(file):
                kept = [row for row in group if row["id"] not in ids]
                statistics.add(row for row in kept if "tokens" in row)
                count += len(kept)
                yield pa.RecordBatch.from_pylist(kept, schema)

        write_shard(batches(), schema, file)
        shards.append(shard | {"rows": count})
    manifest = manifest | {"shards": [shard for shard in shards if shard["rows"]]}
    if "recipe" in manifest:
        erased = {"erased": manifest["dropped"].get("erased", 0) + len(ids)}
        manifest |= described(statistics) | {"dropped": manifest["dropped"] | erased}
        write_card(folder, manifest, None)
    write_manifest(folder, manifest, state.key)
    for name in (RECEIPT, SIGNATURE):
        (folder / name).remove()
    for shard in (shard for shard in shards if not shard["rows"]):
        (folder / shard["name"]).remove()
    links.remove(run.mapping.parent, manifest["snapshot"], list(ids))
    return manifest


def rows_with_tokens(
    folder: Location,
    manifest: Manifest,
    run: Location,
    name: str = "",
    ids: Collection[str] | None = None,
) -> Iterator[list[Record]]:
    """Those of one shard, or those with these ids, with their whole pseudonyms back."""
    for shard in manifest["shards"]:
        for group in read_shard(folder / shard["name"]) if name in ("", shard["name"]) else ():
            if rows := [row for row in group if ids is None or row["id"] in ids]:
                own = dict(links.links_of(run, manifest["snapshot"], [row["id"] for row in rows]))
                yield [
                    row | {c: expanded(row[c], own.get(row["id"], {})) for c in ("text", "record")}
                    for row in rows
                ]
