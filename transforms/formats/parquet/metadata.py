"""The keys and values that a Parquet file and its columns carry beside the data."""

import json
import re
from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from ....schemas.errors import UnreadableInput
from ....schemas.spans import apply_edits
from ..base import Editor
from ..values import edit_value

Metadata = Mapping[bytes, bytes]

_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
# Writers' own copies of the schema, which readers would trust over the columns.
_SCHEMA_COPIES = (b"org.apache.spark.sql.parquet.row.metadata", b"parquet.avro.schema")


def as_text(data: bytes) -> str | None:
    """None for bytes that are not text."""
    try:
        return None if _CONTROL.search(data) else data.decode()
    except UnicodeDecodeError:
        return None


def renamed(name: str, editor: Editor) -> str:
    return apply_edits(name, editor.edit_name(name))


def edited_metadata(metadata: Metadata, editor: Editor) -> dict[bytes, bytes]:
    edited = {}
    for number, (raw_key, raw) in enumerate(metadata.items(), 1):
        key, text = as_text(raw_key), as_text(raw)
        if key is None or text is None:
            editor.reject(f"metadata entry {number}", "binary data, which cannot be scanned")
            continue
        path = ("#metadata", key)
        if editor.field(path, {}).dropped:
            continue
        if (value := _json(text)) is None:
            text = edit_value(text, editor, path)
        else:
            new = edit_value(value, editor, path)
            text = text if new == value else json.dumps(new)
        edited[renamed(key, editor).encode()] = text.encode()
    return edited


def file_metadata(
    metadata: Metadata, editor: Editor, schema: Any, reshaped: bool
) -> dict[bytes, bytes]:
    """`schema` is the new one, and `reshaped` says that it differs from the input's."""
    rest = dict(metadata)
    for key in (b"ARROW:schema", *(_SCHEMA_COPIES if reshaped else ())):
        rest.pop(key, None)
    edited = {}
    if isinstance(pandas := _json(as_text(rest.get(b"pandas", b"")) or ""), dict):
        raw = rest.pop(b"pandas")
        try:
            new = _pandas(pandas, editor, schema)
            edited[b"pandas"] = raw if new == pandas else json.dumps(new).encode()
        except (KeyError, TypeError):
            raise UnreadableInput("the metadata of pandas is damaged", "footer") from None
    return edited | edited_metadata(rest, editor)


def _json(text: str) -> Any:
    """The parsed object or array, or None for other text and for JSON with repeated keys."""

    def whole(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(members := dict(pairs)) < len(pairs):
            raise ValueError
        return members

    try:
        return json.loads(text, object_pairs_hook=whole) if text[:1] in "{[" else None
    except (ValueError, RecursionError):
        return None


def _pandas(layout: dict[str, Any], editor: Editor, schema: Any) -> Any:
    """Pandas repeats the columns' names and types, which must match the new schema."""
    names, texts = schema.names, {field.name for field in schema if field.type == pa.string()}

    def as_names(value: Any) -> Any:
        if isinstance(value, dict):
            return {renamed(key, editor): as_names(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(as_names, value))
        return renamed(value, editor) if isinstance(value, str) else value

    new = {
        renamed(key, editor): edit_value(value, editor, ("#metadata", key))
        if key == "attributes"
        else as_names(value)
        for key, value in layout.items()
    }
    new["columns"] = [c for c in new["columns"] if c.get("field_name", c["name"]) in names]
    new["index_columns"] = [c for c in new["index_columns"] if isinstance(c, dict) or c in names]
    for column in new["columns"]:
        textual = column["numpy_type"] in ("object", "str", "string")
        if column.get("field_name") in texts and column["pandas_type"] != "unicode" and not textual:
            column.update(pandas_type="unicode", numpy_type="object", metadata=None)
    return new
