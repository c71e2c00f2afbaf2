"""Edits Arrow columns of any nesting, each distinct value once."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ....schemas.errors import UnreadableInput
from ....schemas.paths import FieldPath
from ....schemas.spans import apply_edits
from ..base import Editor, Field
from .metadata import as_text, edited_metadata, renamed

_STRINGS = (pa.string(), pa.large_string(), pa.string_view())
_BINARIES = (pa.binary(), pa.large_binary(), pa.binary_view())
_VIEWS = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}

Position = tuple[int, ...]
"""A column's index, and then its children's."""


class _Option(NamedTuple):
    path: FieldPath
    context: dict[str, str]
    field: Field


class _Slots(NamedTuple):
    """The policy's decision for each value of an array. Siblings and map keys make them differ."""

    options: list[_Option]
    codes: Any
    fixed: bool = True
    """The options are the same whatever the data."""


def children(kind: Any) -> list[Any]:
    return [kind.field(n) for n in range(kind.num_fields)]


def _is_number(kind: Any) -> bool:
    checks = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_date)
    return any(check(kind) for check in checks)


def _is_rigid(kind: Any) -> bool:
    """Whether its values can identify, while the type has no room for a token."""
    return _is_number(kind) or pa.types.is_fixed_size_binary(kind) or kind == pa.uuid()


def _spelling(value: Any, at: Position) -> str:
    if not isinstance(value, bytes):
        return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    if (text := as_text(value)) is None:
        problem = "holds binary data, which cannot be scanned. Drop or keep the field in a policy"
        raise UnreadableInput(problem, f"column {at[0] + 1}")
    return text


def _distinct(array: Any) -> tuple[Any, Any]:
    """The values, and each row's index into them. That of a null is their number."""
    if not pa.types.is_dictionary(array.type):
        if array.type == pa.uuid():
            array = pa.array([value and str(value) for value in array.to_pylist()], pa.string())
        wider = pa.float32() if pa.types.is_float16(array.type) else _VIEWS.get(array.type)
        if pa.types.is_decimal32(array.type) or pa.types.is_decimal64(array.type):
            wider = pa.decimal128(array.type.precision, array.type.scale)
        array = (array.cast(wider) if wider else array).dictionary_encode()
    indices = array.indices.cast(pa.int64()).fill_null(len(array.dictionary))
    return array.dictionary, indices.to_numpy()


def _combinations(columns: Sequence[Any]) -> tuple[list[list[int]], Any]:
    rows, codes = np.unique(np.column_stack(columns), axis=0, return_inverse=True)
    return rows.tolist(), codes.ravel()


class Columns:
    """`survey` every batch of a file first: that settles which columns become strings."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._surveying = False
        self._as_strings: set[Position] = set()
        self._counted: set[tuple[Position, FieldPath, str]] = set()
        self._fields: dict[Position, Any] = {}
        self.reshaped = False

    def survey(self, batch: Any) -> None:
        self._surveying = True
        self._members(batch.schema, batch.columns, self._root(batch), ())
        self._surveying = False

    def edited(self, batch: Any) -> Any:
        fields, arrays = self._members(batch.schema, batch.columns, self._root(batch), ())
        return pa.RecordBatch.from_arrays(arrays, schema=pa.schema(fields))

    def _root(self, batch: Any) -> _Slots:
        return _Slots([], np.zeros(batch.num_rows, np.int64))

    def _option(self, parent: _Option | None, name: str, context: dict[str, str] | None) -> _Option:
        if parent and (parent.field.covers_children or parent.field.dropped):
            return parent
        path = (*parent.path, name) if parent else (name,)
        return _Option(path, context or {}, self._editor.field(path, context))

    def _members(
        self, schema: Any, arrays: Sequence[Any], slots: _Slots, at: Position
    ) -> tuple[list[Any], list[Any]]:
        parents: Sequence[_Option | None] = slots.options if at else [None]
        siblings = {field.name.lower(): array for field, array in zip(schema, arrays, strict=True)}
        fields, edited, names = [], [], set()
        for number, (field, array) in enumerate(zip(schema, arrays, strict=True)):
            options = [self._option(parent, field.name, None) for parent in parents]
            own = _Slots(options, slots.codes, slots.fixed)
            if needs := {need for option in options for need in option.field.needs}:
                wanted = {name: siblings[name] for name in sorted(needs & siblings.keys())}
                own = self._by_siblings(parents, slots, field.name, wanted)
            if own.fixed and own.options[0].field.dropped and len(arrays) > 1:
                self.reshaped = True
                continue
            field, array = self._member(field, array, own, (*at, number))
            names.add(schema[number].name)
            fields.append(field)
            edited.append(array)
        if len({field.name for field in fields}) < len(names):
            raise UnreadableInput("two columns get the same token, so one would be lost")
        return fields, edited

    def _by_siblings(
        self, parents: Sequence[_Option | None], slots: _Slots, name: str, siblings: dict[str, Any]
    ) -> _Slots:
        found = {n: _distinct(a) for n, a in siblings.items() if _can_label(a.type)}
        if not found:
            return slots._replace(options=[self._option(parent, name, {}) for parent in parents])
        values = {n: [*dictionary.to_pylist(), None] for n, (dictionary, _) in found.items()}
        rows, codes = _combinations([slots.codes, *(indices for _, indices in found.values())])
        options = []
        for parent, *indices in rows:
            given = ((n, values[n][index]) for n, index in zip(values, indices, strict=True))
            context = {n: str(value) for n, value in given if value is not None}
            options.append(self._option(parents[parent], name, context))
        return _Slots(options, codes, False)

    def _member(self, field: Any, array: Any, slots: _Slots, at: Position) -> tuple[Any, Any]:
        array = self._array(array, slots, at)
        if self._surveying:
            return field, array
        if at not in self._fields:
            metadata = {} if at in self._as_strings else field.metadata or {}
            name = renamed(field.name, self._editor)
            self.reshaped |= name != field.name
            metadata = edited_metadata(metadata, self._editor) or None
            self._fields[at] = pa.field(name, array.type, field.nullable, metadata)
        if array.null_count and not field.nullable and not children(array.type):
            # A dropped value has to leave something in a column that allows no null.
            blank = pa.scalar("" if array.type in _STRINGS + _BINARIES else 0)
            array = array.fill_null(blank.cast(array.type))
        return self._fields[at], array

    def _array(self, array: Any, slots: _Slots, at: Position) -> Any:
        kind = array.type
        if isinstance(kind, pa.BaseExtensionType) and kind != pa.uuid():
            storage = self._array(array.storage, slots, at)
            return kind.wrap_array(storage) if storage.type == kind.storage_type else storage
        if pa.types.is_struct(kind):
            fields, arrays = self._members(kind, array.flatten(), slots, at)
            if not fields:
                return pa.nulls(len(array))
            return pa.StructArray.from_arrays(arrays, fields=fields, mask=array.is_null())
        if pa.types.is_map(kind):
            return self._map(array, slots, at)
        if children(kind):
            return self._list(array, slots, at)
        dropped = np.array([option.field.dropped for option in slots.options], bool)
        if dropped.any():
            rows = pa.array(np.arange(len(array)), mask=dropped[slots.codes])
            array = array.take(rows)
            if pa.types.is_dictionary(kind):
                array = array.dictionary_decode().dictionary_encode().cast(kind)
        if self._surveying:
            forced = pa.types.is_temporal(kind) and any(o.field.forced for o in slots.options)
            if (forced or _is_rigid(kind)) and at not in self._as_strings:
                self._survey_leaf(array, slots, at)
            return array
        plain = kind.value_type if pa.types.is_dictionary(kind) else kind
        if at in self._as_strings:
            return self._leaf(array, slots, at, pa.string())
        if plain in _STRINGS + _BINARIES and not all(o.field.kept for o in slots.options):
            return self._leaf(array, slots, at, kind)
        return array

    def _list(self, array: Any, slots: _Slots, at: Position) -> Any:
        kind, mask = array.type, array.is_null()
        if pa.types.is_fixed_size_list(kind):
            size = kind.list_size
            items = array.values.slice(array.offset * size, len(array) * size)
            inner = slots._replace(codes=np.repeat(slots.codes, size))
            field, items = self._member(kind.value_field, items, inner, (*at, 0))
            return pa.FixedSizeListArray.from_arrays(items, type=pa.list_(field, size), mask=mask)
        lengths = pc.list_value_length(array).fill_null(0).to_numpy()
        inner = slots._replace(codes=np.repeat(slots.codes, lengths))
        field, items = self._member(kind.value_field, array.flatten(), inner, (*at, 0))
        offsets = np.append(0, np.cumsum(lengths))
        if pa.types.is_list(kind):
            return pa.ListArray.from_arrays(offsets, items, pa.list_(field), mask=mask)
        return pa.LargeListArray.from_arrays(offsets, items, pa.large_list(field), mask=mask)

    def _map(self, array: Any, slots: _Slots, at: Position) -> Any:
        """A key is a step of its value's path, as in JSON, and is edited as a name."""
        kind, offsets = array.type, array.offsets.to_numpy()
        keys, items = array.values.slice(offsets[0], offsets[-1] - offsets[0]).flatten()
        if children(keys.type):
            raise UnreadableInput("has a map whose keys are nested", f"column {at[0] + 1}")
        parents = np.repeat(slots.codes, np.diff(offsets))
        distinct, indices = _distinct(keys)
        names = [_spelling(key, at) for key in distinct.to_pylist()]
        rows, codes = _combinations([parents, indices])
        options = [self._option(slots.options[parent], names[key], {}) for parent, key in rows]
        stays = np.array([not option.field.dropped for option in options], bool)[codes]
        if not stays.all():
            keys, items = keys.filter(stays), items.filter(stays)
        inner = _Slots(options, codes[stays], False)
        item_field, items = self._member(kind.item_field, items, inner, (*at, 1))
        if keys.type not in _STRINGS:
            outer = _Slots(slots.options, parents[stays], False)
            keys = self._array(keys, outer, (*at, 0))
        elif not self._surveying:
            names = [renamed(name, self._editor) for name in names]
            keys = pa.array(names, keys.type).take(indices[stays])
        new = pa.map_(keys.type, item_field.with_name("value"))
        ends = np.append(0, np.cumsum(stays))[offsets - offsets[0]].astype(np.int32)
        return pa.MapArray.from_arrays(ends, keys, items, new, mask=array.is_null())

    def _texts(
        self, values: Any, pairs: Any, slots: _Slots, at: Position
    ) -> Iterator[tuple[Any, FieldPath, Field, str | None]]:
        """For each pair of value and option, value, its path, its field and any text to scan."""
        fields = [
            self._editor.field(o.path, o.context, number=True)
            if _is_number(values.type) and not o.field.covers_children
            else o.field
            for o in slots.options
        ]
        known = [*values.to_pylist(), None]
        for pair in pairs.tolist():
            index, code = divmod(pair, len(fields))
            value, field = known[index], fields[code]
            # NaN differs from itself, and stands for no value.
            skipped = value is None or field.kept or value != value
            yield value, slots.options[code].path, field, None if skipped else _spelling(value, at)

    def _survey_leaf(self, array: Any, slots: _Slots, at: Position) -> None:
        if all(option.field.kept for option in slots.options):
            return
        values, indices = _distinct(array)
        pairs = np.unique(indices * len(slots.options) + slots.codes)
        for _, path, field, text in self._texts(values, pairs, slots, at):
            if text and self._editor.edit(field, text):
                self._as_strings.add(at)
                self._counted.add((at, path, text))
                self.reshaped = True
                return

    def _leaf(self, array: Any, slots: _Slots, at: Position, kind: Any) -> Any:
        values, indices = _distinct(array)
        coded = pa.types.is_dictionary(kind)
        used = indices * len(slots.options) + slots.codes
        # Categories that no row uses are written too, and their order can matter.
        unused = np.arange(len(values) if coded and len(slots.options) == 1 else 0)
        pairs, places = np.unique(np.concatenate((used, unused)), return_inverse=True)
        places = places[: len(used)]
        counts = np.bincount(places, minlength=len(pairs)).tolist()
        new = []
        texts = self._texts(values, pairs, slots, at)
        for (value, path, field, text), count in zip(texts, counts, strict=True):
            if text is not None:
                if self._counted and (at, path, text) in self._counted:
                    self._counted.remove((at, path, text))
                    count -= 1
                value = apply_edits(text, self._editor.edit(field, text, count))
            elif value is not None and at in self._as_strings:
                value = _spelling(value, at) if value == value else None
            new.append(value)
        if not coded:
            return pa.array(new, _VIEWS.get(kind, kind)).take(places).cast(kind)
        encoded = pa.array(new, kind.value_type).dictionary_encode()
        codes = encoded.indices.take(places).cast(kind.index_type)
        return pa.DictionaryArray.from_arrays(codes, encoded.dictionary, ordered=kind.ordered)


def _can_label(kind: Any) -> bool:
    return bool(kind in _STRINGS or pa.types.is_dictionary(kind) or pa.types.is_integer(kind))
