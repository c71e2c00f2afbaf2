"""A snapshot's dataset card."""

from collections import Counter

from ...transforms.io.sources import REPORT_FOLDER
from ..common.manifest import Manifest

# Not beside the shards, where pyarrow and pandas would try to read it as one.
CARD = f"{REPORT_FOLDER}/README.md"

_TEMPLATE = """\
---
pretty_name: Pseudonymized security records
task_categories: [text-generation]
tags: [security, pseudonymized]
---

# Pseudonymized security records

Snapshot `{snapshot}`, made by scanveil {scanveil} from {sources:,} sources. It leaves out
{rejected:,} rejected inputs or records, {withheld:,} parts that could not be read
and {duplicates:,} duplicates.
`manifest.json` has the details.

| Split | Rows |
|---|---|
{splits}

| Column | Holds |
|---|---|
| `id` | A keyed digest of the row's place in its source. It is the same in every snapshot. |
| `source` | The pseudonymized name of the file or range of offsets |
| `text` | Running text as it is, or a record as `name: value` lines |
| `record` | The structured record, as JSON |
| `entities` | How many tokens of each type the text has |

## What was replaced

Identifiers are written as `[TYPE_hex]`. One value has one token, in all snapshots under the key
with the fingerprint `{key_fingerprint}`.

| Type | Occurrences |
|---|---|
{entities}

Fields left in clear: {kept}.

Also left in clear:

{exempt}

## Limits

Detection is automatic and can miss an identifier. Tokens keep frequencies and links between
records, and whoever holds the key can reverse them. This is pseudonymous data, not anonymous data.
"""


def dataset_card(manifest: Manifest) -> str:
    splits: Counter[str] = Counter()
    for shard in manifest["shards"]:
        splits[shard["split"]] += shard["rows"]
    tables = {
        name: "\n".join(f"| {key} | {count:,} |" for key, count in counts.items())
        for name, counts in (("splits", splits), ("entities", manifest["entities"]))
    }
    kept = ", ".join(f"`{name}`" for name in manifest["kept_fields"]) or "none"
    exempt = "\n".join(f"- {line}" for line in manifest["exemptions"] or ["Nothing"])
    return _TEMPLATE.format_map(
        manifest
        | tables
        | {
            "sources": len(manifest["files"]),
            "kept": kept,
            "exempt": exempt,
            "withheld": len(manifest["withheld"]),
        }
    )
