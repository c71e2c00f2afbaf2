"""A snapshot's dataset card, and the files through which `datasets` finds it."""

import html
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import yaml

from ...transforms.dataset.steps import Statistics
from ...transforms.io.sources import REPORT_FOLDER
from ...transforms.io.storage import Location
from ..common.manifest import Manifest

# Not beside the shards, where pyarrow and pandas would try to read it as one.
CARD = f"{REPORT_FOLDER}/README.md"
METADATA = ".huggingface.yaml"

_TITLE = "# Pseudonymized security records"
_MOST_SOURCES = 100
_FEATURES = [
    *({"name": name, "dtype": "string"} for name in ("id", "source", "text", "record")),
    {
        "name": "entities",
        "list": [{"name": "type", "dtype": "string"}, {"name": "count", "dtype": "int64"}],
    },
    {"name": "position", "dtype": "int64"},
    *({"name": name, "dtype": "string"} for name in ("date", "language")),
    {"name": "tokens", "dtype": "int64"},
]
_LIMITS = (
    "Detection is automatic and can miss an identifier. Pseudonyms keep frequencies and links, and "
    "whoever holds the key and the vault can reverse them. This is pseudonymous data, not "
    "anonymous data."
)


class Change(NamedTuple):
    since: str
    added: int
    removed: int


def described(statistics: Statistics) -> Manifest:
    """For the manifest."""
    rows, ordered = statistics.lengths.total(), sorted(statistics.lengths.items())

    def at(share: float) -> int:
        counted = 0
        return next((n for n, count in ordered if (counted := counted + count) >= share * rows), 0)

    lengths = {"shortest": at(0), "median": at(0.5), "95%": at(0.95), "longest": at(1)}
    return {
        "lengths": lengths | {"total": statistics.tokens_by_source.total()},
        "languages": dict(
            sorted(statistics.languages.items(), key=lambda item: (-item[1], item[0]))
        ),
        "sources": [
            {"name": name, "rows": count, "tokens": statistics.tokens_by_source[name]}
            for name, count in sorted(statistics.rows_by_source.items())
        ],
    }


def write_card(folder: Location, manifest: Manifest, change: Change | None) -> None:
    text = "\n\n".join(_sections(manifest, change)) + "\n"
    about = _metadata(manifest, "")
    about["dataset_info"] |= {"description": text, "license": manifest["recipe"]["license"]}
    (folder / REPORT_FOLDER).make_folder()
    (folder / CARD).write(_with_header(text, _metadata(manifest, "")), durable=True)
    (folder / METADATA).write(yaml.safe_dump(about, sort_keys=False).encode(), durable=True)


def write_front_card(output: Location, snapshot: Location, manifest: Manifest) -> None:
    """`OUTPUT/README.md` leads to the latest snapshot. One of the user's own stays."""
    front, text = output / "README.md", (snapshot / CARD).read().decode()
    if not front.exists() or f"\n{_TITLE}\n\nSnapshot `".encode() in front.read():
        about = _metadata(manifest, f"snapshots/{snapshot.name}/")
        front.write(_with_header(text[text.index(_TITLE) :], about))


def _with_header(text: str, about: dict[str, Any]) -> bytes:
    return f"---\n{yaml.safe_dump(about, sort_keys=False)}---\n\n{text}".encode()


def _metadata(manifest: Manifest, folder: str) -> dict[str, Any]:
    rows = _rows_by_split(manifest).total()
    files = [
        {"split": split, "path": f"{folder}{split}-*.{manifest['format']}"}
        for split in _rows_by_split(manifest)
    ]
    return {
        "pretty_name": _TITLE[2:],
        "license": manifest["recipe"]["license"],
        "task_categories": ["text-generation"],
        "tags": ["security", "pseudonymized"],
        # `datasets` keeps a copy for as long as this is the same, and a drop changes no path.
        "configs": [{"config_name": "default", "description": f"{rows} rows", "data_files": files}],
        "dataset_info": {"features": _FEATURES},
    }


def _rows_by_split(manifest: Manifest) -> Counter[str]:
    splits: Counter[str] = Counter()
    for shard in manifest["shards"]:
        splits[shard["split"]] += shard["rows"]
    return splits


def _table(headings: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    cells = [
        [f"{cell:,}" if isinstance(cell, int) else _as_text(str(cell)) for cell in row]
        for row in rows
    ]
    lines = (headings, ["---"] * len(headings), *cells)
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if cells else "None."


def _as_text(text: str) -> str:
    """A source's name must not become a link, a picture or another cell."""
    return "".join(f"&#{ord(c)};" if c in "|[]`*\\\n\r" else c for c in html.escape(text, False))


def _sections(manifest: Manifest, change: Change | None) -> Iterator[str]:
    recipe, settings, sources = manifest["recipe"], manifest["settings"], manifest["sources"]
    yield _TITLE
    yield (
        f"Snapshot `{manifest['snapshot']}`, made by scanveil {manifest['scanveil']} from "
        f"{len(manifest['files']):,} sources. Licence: {recipe['license']}."
    )
    if change:
        yield f"Rows since `{change.since}`: {change.added:,} added, {change.removed:,} removed."
    yield f"## Rows\n\nThey are split by {recipe['split_by']}, and no near-copy crosses a split."
    yield _table(("Split", "Rows"), _rows_by_split(manifest).items())
    yield _table(
        (f"Tokens of {_as_text(recipe['tokenizer'])}", "Count"), manifest["lengths"].items()
    )
    yield _table(("Language", "Rows"), manifest["languages"].items())
    yield "## Left out"
    yield _table(("Reason", "Rows"), manifest["dropped"].items())
    yield (
        f"Also {manifest['rejected']:,} rejected inputs or records, {len(manifest['withheld']):,} "
        f"parts that could not be read and {manifest['boilerplate_lines']:,} lines of boilerplate."
    )
    largest = sorted(sources, key=lambda source: -source["tokens"])[:_MOST_SOURCES]
    yield f"## Sources\n\nThe largest {len(largest):,} of the {len(sources):,} that have rows."
    yield _table(("Source", "Rows", "Tokens"), (source.values() for source in largest))
    model = f", with the model {manifest['model']['name']}" if manifest["model"] else ""
    numbered = (
        "numbered within each row" if settings["preset"] == "training" else "the same in all rows"
    )
    yield (
        f"## What was replaced\n\nThe strategy was `{settings['strategy']}`{model}. Pseudonyms are "
        f"{numbered}, under the key with the fingerprint `{manifest['key_fingerprint']}`."
    )
    yield _table(("Type", "Occurrences in the sources"), manifest["entities"].items())
    kept = [f"The field {name}" for name in manifest["kept_fields"]]
    yield _table(("Left in clear",), ([line] for line in (*manifest["exemptions"], *kept)))
    yield f"## Limits\n\n{_LIMITS}"
