"""Writes records as JSON Lines or Parquet."""

import datetime
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from .base import Record, Stream
from .charset import decode, readable

_BATCH_VALUES = 200_000
_BATCH_CHARACTERS = 1 << 24
# An object with more keys than this is keyed by data, and would make a column of each key.
_MOST_COLUMNS = 2000
# Parquet readers refuse a schema that is nested much deeper.
_MOST_LEVELS = 24


def to_json(value: Any) -> str:
    """Like `json.dumps`, but a Decimal keeps all its digits."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{to_json(str(k))}:{to_json(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(to_json, value)) + "]"
    if isinstance(value, Decimal):
        return str(value)
    if isinstance(value, np.generic | bytes):
        return to_json(decode(value) if isinstance(value, bytes) else value.item())
    if not isinstance(value, str | int | float | None):
        value = value.isoformat() if hasattr(value, "isoformat") else str(value)
    return json.dumps(value, ensure_ascii=isinstance(value, str) and readable(value) != value)


def write_jsonl(records: Callable[[], Iterable[Record]], out: Stream) -> None:
    out.writelines(f"{to_json(record)}\n".encode() for record in records())


def write_parquet(records: Callable[[], Iterable[Record]], out: Stream) -> None:
    """Reads the records twice, so that the schema has seen every field before a row is written."""
    shape = _Shape()
    for record in records():
        shape.add(record)
    as_struct = shape.kind() == "struct"
    columns = list(shape.arrow_type()) if as_struct else [pa.field("record", pa.string())]
    schema = pa.schema(columns)
    with pq.ParquetWriter(out, schema, compression="zstd") as writer:
        for batch in _batches(records()):
            rows = [shape.fit(r) if as_struct else {"record": to_json(r)} for r in batch]
            writer.write_table(pa.Table.from_pylist(rows, schema))


def _batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    batch: list[Record] = []
    values = characters = 0
    for record in records:
        batch.append(record)
        values += len(record) + 1
        characters += sum(len(v if isinstance(v, str) else repr(v)) for v in record.values())
        if values > _BATCH_VALUES or characters > _BATCH_CHARACTERS:
            yield batch
            batch, values, characters = [], 0, 0
    if batch:
        yield batch


@dataclass
class _Shape:
    """All that was seen at one place. Values that share no exact type are kept as JSON text."""

    kinds: set[str] = field(default_factory=set)
    members: dict[str, "_Shape"] = field(default_factory=dict)
    items: "_Shape | None" = None

    def add(self, value: Any, level: int = 0) -> None:
        if level > _MOST_LEVELS and isinstance(value, dict | list | tuple):
            self.kinds.add("text")
        elif isinstance(value, dict):
            self.kinds.add("struct" if len(self.members) <= _MOST_COLUMNS else "text")
            for key, member in value.items() if "text" not in self.kinds else ():
                shape = self.members.get(key) or self.members.setdefault(key, _Shape())
                shape.add(member, level + 1)
        elif isinstance(value, list | tuple):
            self.kinds.add("list")
            self.items = self.items or _Shape()
            for item in value:
                self.items.add(item, level + 1)
        elif value is not None:
            self.kinds.add(_scalar_kind(value))

    def kind(self) -> str:
        if self.kinds == {"int", "float"}:
            return "float"
        if self.kinds == {"int", "long"}:
            return "long"
        # Parquet has no struct without fields.
        usable = self.kinds != {"struct"} or 0 < len(self.members) <= _MOST_COLUMNS
        return next(iter(self.kinds)) if len(self.kinds) == 1 and usable else "text"

    def arrow_type(self) -> Any:
        kind = self.kind()
        if kind == "struct":
            return pa.struct(
                {readable(str(k)): shape.arrow_type() for k, shape in self.members.items()}
            )
        if kind == "list" and self.items:
            return pa.list_(self.items.arrow_type())
        return _SCALARS[kind]

    def fit(self, value: Any) -> Any:
        if value is None or isinstance(value, str):
            return value and readable(value)
        kind = self.kind()
        if kind == "struct":
            return {readable(str(key)): self.members[key].fit(item) for key, item in value.items()}
        if kind == "list" and self.items:
            return list(map(self.items.fit, value))
        return to_json(value) if kind == "text" else float(value) if kind == "float" else value


_SCALARS = {
    "bool": pa.bool_(),
    "int": pa.int64(),
    "long": pa.int64(),
    "float": pa.float64(),
    "text": pa.string(),
    "bytes": pa.binary(),
    "date": pa.date32(),
    "local time": pa.timestamp("us"),
    "instant": pa.timestamp("us", "UTC"),
}


def _scalar_kind(value: Any) -> str:
    """`long` is an integer that a float would round."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, bool):
        return "bool"
    if isinstance(value, int):
        return "int" if abs(value) <= 2**53 else "long" if -(2**63) <= value < 2**63 else "text"
    if isinstance(value, Decimal):
        return "float" if Decimal(repr(float(value))) == value else "text"
    if isinstance(value, datetime.datetime):
        return "instant" if value.tzinfo else "local time"
    return {float: "float", bytes: "bytes", datetime.date: "date"}.get(type(value), "text")
