"""What each field of the inputs will get, from the start of a few files."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ...schemas.errors import UnreadableInput
from ...schemas.paths import literal_pattern
from ...transforms.engine.batches import File
from ...transforms.engine.engine import Engine
from ...transforms.io.sources import Source
from ..inspect.job import inspect_source

_MOST_FILES, _MOST_FIELDS = 12, 300
_SAMPLE_BYTES = 1 << 16
_LARGEST_WHOLE = 8 << 20


def fields_of(sources: Sequence[Source], engine: Engine) -> list[dict[str, Any]]:
    """One table for each set of fields. Files of a kind that is not among them yet go first."""
    tables: dict[tuple[str, ...], dict[str, Any]] = {}
    suffixes: Counter[str] = Counter()

    def turn(source: Source) -> int:
        suffixes[suffix := source.name.rpartition(".")[2].lower()] += 1
        return suffixes[suffix]

    files = (
        file for source in sorted(sources, key=turn)[:200] if (file := _with_fields(source, engine))
    )
    for file, _ in zip(files, range(_MOST_FILES), strict=False):
        with suppress(UnreadableInput):
            found = inspect_source(file.source, engine, _SAMPLE_BYTES)
            rows = {
                ".".join(step if step == "*" else literal_pattern(step) for step in place.path): {
                    "name": ".".join(place.path),
                    "action": place.action,
                    "found": _by_type(seen.found),
                    "examples": [text[:80] for texts in seen.examples.values() for text in texts][
                        :3
                    ],
                }
                for place, seen in list(found.fields.items())[:_MOST_FIELDS]
                if place.path and place.policy and not place.path[0].startswith("#")
            }
            if rows:
                listed = [row | {"path": path} for path, row in rows.items()]
                table = tables.setdefault(
                    tuple(rows), {"files": [], "policy": found.policy.name, "fields": listed}
                )
                table["files"].append(file.source.name)
    return list(tables.values())


def _with_fields(source: Source, engine: Engine) -> File | None:
    with suppress(UnreadableInput):
        file = File.open(source, engine.settings)
        is_quick = source.size < _LARGEST_WHOLE or file.format.name in ("csv", "jsonl")
        return file if file.format.has_fields and is_quick else None
    return None


def _by_type(found: Counter[tuple[str, str]]) -> list[tuple[str, int]]:
    types: Counter[str] = Counter()
    for (kind, _), count in found.items():
        types[kind] += count
    return types.most_common(4)
