"""Records that are Python values already: dicts, lists and scalars."""

import datetime
import ipaddress
import uuid
from collections.abc import Mapping
from decimal import Decimal
from pathlib import PurePath
from typing import Any

import numpy as np

from ...schemas.errors import UnreadableInput
from ...schemas.paths import FieldPath
from ...schemas.spans import apply_edits
from .base import Editor, Field
from .charset import decode, encode, readable
from .limits import NESTING

_TIMES = (datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64)
# By name, since pandas is optional.
_PANDAS_MISSING, _PANDAS_RANGES = ("NAType", "NaTType"), ("Period", "Interval")
_NUMBERS = (int, float, Decimal, np.number)
_SPELT = (
    uuid.UUID,
    PurePath,
    ipaddress.IPv4Address,
    ipaddress.IPv6Address,
    ipaddress.IPv4Network,
    ipaddress.IPv6Network,
)


def edit_value(
    value: Any, editor: Editor, path: FieldPath = (), siblings: dict[str, str] | None = None
) -> Any:
    """An edited copy. A replaced number becomes a string."""
    return _edited(value, editor, path, editor.field(path, siblings or {}), siblings or {}, 0)


def _edited(
    value: Any, editor: Editor, path: FieldPath, field: Field, context: dict[str, str], depth: int
) -> Any:
    if depth > NESTING:
        raise UnreadableInput(f"nested deeper than the limit of {NESTING} levels")
    if isinstance(value, Mapping):
        return _members(value, editor, path, depth, field if field.covers_children else None)
    if isinstance(value, list | tuple | set | frozenset | np.ndarray):
        items = [_edited(item, editor, path, field, context, depth + 1) for item in value]
        kind = next((kind for kind in (tuple, set, frozenset) if isinstance(value, kind)), list)
        return kind(items)
    class_name = type(value).__name__
    missing = value is None or class_name in _PANDAS_MISSING
    if field.kept or missing or isinstance(value, bool | np.bool_):
        return value
    if isinstance(value, _TIMES) or class_name in _PANDAS_RANGES:
        edits = editor.edit(field, str(value)) if field.forced else ()
        return apply_edits(str(value), edits) if edits else value
    if isinstance(value, bytes):
        if b"\x00" in value:
            raise UnreadableInput(
                "holds binary data, which cannot be scanned. Drop or keep the field"
            )
        return encode(apply_edits(text := decode(value), editor.edit(field, text)))
    if isinstance(value, _NUMBERS):
        field = field if field.covers_children else editor.field(path, context, number=True)
        text = str(value).removesuffix(".0")
        if not text[-1].isdigit():
            return value
    elif isinstance(value, (str, *_SPELT)):
        text = str(value)
    else:
        raise UnreadableInput(f"holds a {type(value).__name__}, which cannot be scanned")
    edits = editor.edit(field, text)
    return apply_edits(text, edits) if edits else value


def _members(
    record: Mapping[Any, Any], editor: Editor, path: FieldPath, depth: int, covering: Field | None
) -> Any:
    edited = {}
    for key, value in record.items():
        name = str(key)
        child = (*path, readable(name))
        field, context = covering or editor.field(child), {}
        if field.needs:
            scalars = ((str(k).lower(), v) for k, v in record.items() if isinstance(v, str | int))
            context = {k: str(v) for k, v in scalars if k in field.needs}
            field = editor.field(child, context)
        if field.dropped:
            continue
        if not field.kept and (edits := editor.edit_name(name)):
            key = apply_edits(name, edits)
        if key in edited:
            raise UnreadableInput("two keys get the same token, so one value would be lost")
        edited[key] = _edited(value, editor, child, field, context, depth + 1)
    return edited


def paths_of(value: Any, path: FieldPath = ()) -> set[FieldPath]:
    if isinstance(value, Mapping) and len(path) < 8:
        return {p for k, v in value.items() for p in paths_of(v, (*path, str(k)))}
    if isinstance(value, list) and value and isinstance(value[0], Mapping):
        return paths_of(value[0], path)
    return {path}
