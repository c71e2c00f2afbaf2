"""Turns a file's pseudonymized records into rows of a training set."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import Any

import pyarrow as pa

from ...schemas.entities import TYPE_PATTERN
from ...schemas.tables import DATASET
from ..formats.base import Record, Stream
from ..formats.charset import readable
from ..formats.export import to_json
from ..pseudonyms.keys import Key

# A line or an XML element says little alone. They are grouped by number and not by length, so that
# a newly replaced name moves no boundary.
_GROUPED = 100
_BATCH_CHARACTERS = 1 << 22
_TOKEN = re.compile(rf"\[({TYPE_PATTERN})_[0-9a-f]+\]|\[([A-Z][A-Z_]+)\]")
_ELEMENT = {"path", "text", "attributes"}


def text_of(record: Any, name: str = "") -> str:
    """Running text as it is, and anything else as `name: value` lines."""
    if isinstance(record, dict):
        if not name and "text" in record and record.keys() <= {"text", "page", "heading"}:
            return str(record["text"])
        if not name and record.keys() == {"elements"}:
            return "\n".join(map(_element_text, record["elements"]))
        lines = (text_of(value, f"{name}.{key}".removeprefix(".")) for key, value in record.items())
    elif isinstance(record, list):
        lines = (text_of(item, name) for item in record)
    else:
        value = record if isinstance(record, str) else "" if record is None else to_json(record)
        return f"{name}: {value.strip()}" if value.strip() else ""
    return "\n".join(filter(None, lines))


def _element_text(element: Record) -> str:
    name = re.sub(r"\[\d+\]\Z", "", element["path"].rpartition("/")[2])
    attributes = "".join(f" {item['name']}={item['value']}" for item in element["attributes"])
    return f"{name}{attributes}: {element['text'].strip()}".removesuffix(": ")


def _grouped(records: Iterable[Record]) -> Iterator[Record]:
    for keys, run in groupby(records, lambda record: set(record)):
        if keys == {"text"} or keys == _ELEMENT:
            while group := list(islice(run, _GROUPED)):
                if keys == _ELEMENT:
                    yield {"elements": group}
                elif all(isinstance(record["text"], str) for record in group):
                    yield {"text": "\n".join(record["text"] for record in group)}
                else:
                    yield from group
        else:
            yield from run


def write_rows(
    records: Iterable[Record],
    out: Stream,
    *,
    key: Key,
    origin: str,
    first: int,
    types: set[str],
    by_line: bool,
) -> None:
    """Writes an Arrow stream with an empty `source`. An id depends on the record's place only."""
    batch: list[Record] = []
    size = 0
    with pa.ipc.new_stream(out, DATASET) as writer:
        for number, record in enumerate(_grouped(records) if by_line else records, first):
            if not (text := readable(text_of(record))).strip():
                continue
            found = _TOKEN.findall(text)
            counts = Counter(kind or bare for kind, bare in found if kind or bare in types)
            batch.append(
                {
                    "id": key.digest(ascii(("row", origin, number)).encode())[:24],
                    "source": "",
                    "text": text,
                    "record": to_json(record),
                    "entities": [{"type": t, "count": n} for t, n in sorted(counts.items())],
                }
            )
            if (size := size + len(text)) > _BATCH_CHARACTERS:
                writer.write_batch(pa.RecordBatch.from_pylist(batch, DATASET))
                batch, size = [], 0
        writer.write_batch(pa.RecordBatch.from_pylist(batch, DATASET))
