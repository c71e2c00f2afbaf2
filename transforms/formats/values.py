"""Records that are Python values already: dicts, lists and scalars."""

import datetime
import ipaddress
import re
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from pathlib import PurePath
from typing import Any

import numpy as np

from ...schemas.errors import UnreadableInput
from ...schemas.paths import FieldPath
from ...schemas.spans import apply_edits
from .base import Editor, Field
from .charset import decode, encode, readable
from .common.arrays import HEADER_DEPTH, NAME_KEYS, ArrayTable, may_hold_header
from .common.layout import captioned
from .limits import NESTING

_BINARY = re.compile(rb"[\x00-\x06\x0e-\x19\x1c-\x1f]")
_TIMES = (datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64)
# By name, since pandas and Beam are slow to import.
_MISSING, _OTHER_TIMES = ("NAType", "NaTType"), ("Period", "Interval", "Timestamp")
_COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)
_NUMBERS = (int, float, Decimal, np.number)
_SPELT = (
    uuid.UUID,
    PurePath,
    ipaddress.IPv4Address,
    ipaddress.IPv6Address,
    ipaddress.IPv4Network,
    ipaddress.IPv6Network,
)


NAME_IN_SCHEMA = "a field's name holds an identifier, and a schema's names cannot be replaced"


def is_record(value: Any) -> bool:
    """A mapping, a named tuple or a Beam row."""
    return isinstance(value, Mapping) or hasattr(value, "_asdict")


def plain(value: Any, scalar: Callable[[Any], Any] = lambda value: value) -> Any:
    """With dicts in place of named tuples and rows, and lists in place of sets and arrays."""
    if is_record(value):
        members = value if isinstance(value, Mapping) else value._asdict()
        return {key: plain(member, scalar) for key, member in members.items()}
    if isinstance(value, _COLLECTIONS):
        return (tuple if isinstance(value, tuple) else list)(plain(v, scalar) for v in value)
    return scalar(value)


def edit_value(
    value: Any, editor: Editor, path: FieldPath = (), siblings: dict[str, str] | None = None
) -> Any:
    """An edited copy. A replaced number becomes a string."""
    return _edited(value, editor, path, editor.field(path, siblings or {}), siblings or {}, 0)


def _edited(
    value: Any,
    editor: Editor,
    path: FieldPath,
    field: Field,
    context: dict[str, str],
    depth: int,
    holder: Mapping[Any, Any] | None = None,
) -> Any:
    if depth > NESTING:
        raise UnreadableInput(f"nested deeper than the limit of {NESTING} levels")
    if type(value) is not str and is_record(value):
        covering = field if field.covers_children else None
        if isinstance(value, Mapping):
            return _members(value, editor, path, depth, covering)
        members = _members(given := value._asdict(), editor, path, depth, covering)
        if not members.keys() <= given.keys():
            raise UnreadableInput(NAME_IN_SCHEMA)
        return type(value)(**dict.fromkeys(given) | members)
    if type(value) is tuple and len(value) == 2 and isinstance(value[0], str) and path:
        # An entry of a map, as Arrow gives it. Its key may say what its value is.
        own = editor.field(child := (*path, readable(value[0])), {})
        if own.kept or own.dropped or own.forced or own.labelled:
            content = None if own.dropped else _edited(value[1], editor, child, own, {}, depth + 1)
            return _edited(value[0], editor, path, field, context, depth + 1), content
    tabular = type(value) is list and not field.covers_children
    if tabular and (rows := [row for row in value if _is_row(row, holder)]):
        table = ArrayTable(list(map(_texts, rows)), list(_headers(holder or {}, HEADER_DEPTH)))
        return [
            _row(item, table, editor, path, context, depth + 2)
            if _is_row(item, holder)
            else _edited(item, editor, path, field, context, depth + 1)
            for item in value
        ]
    if isinstance(value, _COLLECTIONS):
        items = [_edited(item, editor, path, field, context, depth + 1) for item in value]
        kind = next((kind for kind in (tuple, set, frozenset) if isinstance(value, kind)), list)
        return kind(items)
    class_name = type(value).__name__
    missing = value is None or class_name in _MISSING
    if field.kept or missing or isinstance(value, bool | np.bool_):
        return value
    if isinstance(value, _TIMES) or class_name in _OTHER_TIMES:
        edits = editor.edit(field, str(value)) if field.forced else ()
        return apply_edits(str(value), edits) if edits else value
    if isinstance(value, bytes):
        if _BINARY.search(value):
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


def _is_row(value: Any, holder: Mapping[Any, Any] | None) -> bool:
    """A pair with no header nearby is an entry of a map."""
    if type(value) is tuple:
        return len(value) != 2 or any(_headers(holder or {}, HEADER_DEPTH))
    return type(value) is list


def _texts(row: Sequence[Any]) -> list[str]:
    return [
        readable(str(cell)) if isinstance(cell, (str, *_NUMBERS, *_TIMES)) else "" for cell in row
    ]


def _headers(record: Mapping[Any, Any], depth: int) -> Iterator[list[str]]:
    for key, value in record.items():
        if isinstance(value, Mapping) and depth > 1:
            yield from _headers(value, depth - 1)
        elif isinstance(value, list | tuple) and may_hold_header(str(key)):
            for inner in NAME_KEYS:
                names = [item.get(inner) if isinstance(item, Mapping) else item for item in value]
                if names and all(isinstance(name, str) for name in names):
                    yield _texts(names)


def _row(
    row: Any,
    table: ArrayTable,
    editor: Editor,
    path: FieldPath,
    context: dict[str, str],
    depth: int,
) -> Any:
    captions, cells = dict(table.captions(_texts(row))), []
    for at, cell in enumerate(row):
        field = editor.field(path, own := captioned(captions.get(at, ""), context))
        cells.append(None if field.dropped else _edited(cell, editor, path, field, own, depth))
    return type(row)(cells)


def _members(
    record: Mapping[Any, Any], editor: Editor, path: FieldPath, depth: int, covering: Field | None
) -> Any:
    edited = {}
    for number, (key, value) in enumerate(record.items()):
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
        try:
            edited[key] = _edited(value, editor, child, field, context, depth + 1, record)
        except UnreadableInput as error:
            # By number, because a key can be an identifier.
            inner = error.place.replace("field ", ".")
            raise UnreadableInput(error.cause, f"field {number}{inner}") from None
    return edited


def paths_of(value: Any, path: FieldPath = ()) -> set[FieldPath]:
    if type(value) is not str and is_record(value) and len(path) < 8:
        members = value if isinstance(value, Mapping) else value._asdict()
        return {p for k, v in members.items() for p in paths_of(v, (*path, str(k)))}
    if isinstance(value, list) and value and is_record(value[0]):
        return paths_of(value[0], path)
    return {path}
