"""Makes a snapshot of the shards that a job has left in the workspace."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...schemas.errors import UsageError
from ...schemas.recipe import SPLITS
from ...transforms.dataset.shards import read_shard
from ...transforms.dataset.steps import DROPPED, PLAN, SHARDS, Plan, Shard, Statistics
from ...transforms.io.storage import Location
from ...transforms.io.workspace import Workspace
from ...transforms.pseudonyms.keys import Key
from ...transforms.vault import links
from ...transforms.vault.state import State
from ..common.manifest import MANIFEST, Manifest, read_manifest, with_checksums
from .card import Change, described, write_card


def write_snapshot(
    folder: Location, manifest: Manifest, space: Workspace, state: State, last: Location | None
) -> None:
    plan: Plan = space.load(PLAN)
    shards: list[Shard] = [s for s in sorted(space.load(SHARDS) or ()) if s.statistics.lengths]
    dropped: Counter[str] = space.load(DROPPED) or Counter()
    if not shards:
        why = "".join(f" {count:,} were dropped as {reason}." for reason, count in dropped.items())
        raise UsageError(f"No input gave a row, so the latest snapshot stays.{why}")
    if manifest["settings"]["preset"] == "training":
        links.store_for_rows(state.runs / manifest["run"], plan.snapshot, (s.links for s in shards))
    listed, statistics, counts = [], Statistics(), Counter(shard.split for shard in shards)
    seen: Counter[int] = Counter()
    for shard in shards:
        split = SPLITS[shard.split]
        name = f"{split}-{seen[shard.split]:05}-of-{counts[shard.split]:05}.{plan.order.format}"
        seen[shard.split] += 1
        shard.file.copy_to(folder / name, durable=True)
        statistics.merge(shard.statistics)
        listed.append({"name": name, "split": split, "rows": shard.statistics.lengths.total()})
    recipe = plan.order.recipe.model_dump(mode="json", exclude={"templates"})
    if Path(recipe["tokenizer"]).is_absolute():
        recipe["tokenizer"] = Path(recipe["tokenizer"]).name
    manifest = manifest | described(statistics)
    manifest |= {name: recipe[name] for name in ("shard_megabytes", "deduplicate", "validation")}
    manifest |= {
        "format": plan.order.format,
        "recipe": recipe,
        "shards": listed,
        "dropped": dict(sorted(dropped.items())),
        "duplicates": dropped["near-duplicate"],
        "boilerplate_lines": sum(source.made.boilerplate_lines for source in plan.sources),
    }
    write_card(folder, manifest, _change(last, folder, listed) if last else None)
    write_manifest(folder, manifest, state.key)


def write_manifest(folder: Location, manifest: Manifest, key: Key) -> None:
    files = [folder / shard["name"] for shard in manifest["shards"]]
    content = json.dumps(with_checksums(manifest, "shards", files, key), indent=1)
    (folder / MANIFEST).write(f"{content}\n".encode(), durable=True)


def _change(last: Location, folder: Location, shards: Sequence[Manifest]) -> Change | None:
    try:
        earlier = read_manifest(last)
        before, now = _ids(last, earlier["shards"]), _ids(folder, shards)
    except (OSError, ValueError):
        return None  # A damaged snapshot must not keep the next one from mending it.
    common = len(np.intersect1d(before, now))
    return Change(earlier["snapshot"], len(now) - common, len(before) - common)


def _ids(folder: Location, shards: Sequence[Manifest]) -> Any:
    groups = (group for shard in shards for group in read_shard(folder / shard["name"], ["id"]))
    return np.fromiter((int(row["id"][:16], 16) for group in groups for row in group), np.uint64)
