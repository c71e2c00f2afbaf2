"""Edits Arrow columns of any nesting, each distinct value once."""

import re
from collections import Counter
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
"""The index of a column, followed by the index of each nested field."""


class _Rule(NamedTuple):
    path: FieldPath
    context: dict[str, str]
    field: Field


class _Rules(NamedTuple):
    """The policy's decision for each value of an array. Siblings and map keys make them differ."""

    choices: list[_Rule]
    codes: Any
    fixed: bool = True
    """Whether the choices follow from the schema alone."""

    @property
    def all_kept(self) -> bool:
        return all(rule.field.kept for rule in self.choices)


def children(kind: Any) -> list[Any]:
    return [kind.field(n) for n in range(kind.num_fields)]


def _is_number(kind: Any) -> bool:
    checks = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_date)
    return any(check(kind) for check in checks)


def _is_fixed_width(kind: Any) -> bool:
    """Whether its values can be identifiers although the type cannot hold a token."""
    return _is_number(kind) or pa.types.is_fixed_size_binary(kind) or kind == pa.uuid()


def _fits(text: str, kind: Any) -> bool:
    """Whether an integer column can hold a replacement exactly, as it can a port's stand-in."""
    if not (pa.types.is_integer(kind) and re.fullmatch("0|[1-9][0-9]{0,19}", text)):
        return False
    return bool(int(text) <= np.iinfo(kind.to_pandas_dtype()).max)


def _value_text(value: Any, at: Position) -> str:
    if not isinstance(value, bytes):
        return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    if (text := as_text(value)) is None:
        problem = "holds binary data, which cannot be scanned. Drop or keep the field in a policy"
        raise UnreadableInput(problem, f"column {at[0] + 1}")
    return text


def _distinct(array: Any) -> tuple[Any, Any]:
    """The distinct values, and each row's index into them. A null's is one past the last."""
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
    """Call `survey` on every batch first, since a column has one type in the whole file."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._surveying = False
        self._as_strings: set[Position] = set()
        self._as_integers: set[Position] = set()
        self._counted: Counter[tuple[Position, FieldPath, str]] = Counter()
        """Replacements that the survey has counted, which the edit must not count again."""
        self._fields: dict[Position, Any] = {}
        self.reshaped = False

    def survey(self, batch: Any) -> None:
        self._surveying = True
        self._columns(batch)
        self._surveying = False

    def edited(self, batch: Any) -> Any:
        fields, arrays = self._columns(batch)
        return pa.RecordBatch.from_arrays(arrays, schema=pa.schema(fields))

    def _columns(self, batch: Any) -> tuple[list[Any], list[Any]]:
        rules = _Rules([], np.zeros(batch.num_rows, np.int64))
        return self._members(batch.schema, batch.columns, rules, ())

    def _rule(self, parent: _Rule | None, name: str, context: dict[str, str] | None) -> _Rule:
        if parent and (parent.field.covers_children or parent.field.dropped):
            return parent
        path = (*parent.path, name) if parent else (name,)
        return _Rule(path, context or {}, self._editor.field(path, context))

    def _members(
        self, schema: Any, arrays: Sequence[Any], rules: _Rules, at: Position
    ) -> tuple[list[Any], list[Any]]:
        parents: Sequence[_Rule | None] = rules.choices if at else [None]
        siblings = {field.name.lower(): array for field, array in zip(schema, arrays, strict=True)}
        fields, edited, names = [], [], set()
        for number, (field, array) in enumerate(zip(schema, arrays, strict=True)):
            choices = [self._rule(parent, field.name, None) for parent in parents]
            own = _Rules(choices, rules.codes, rules.fixed)
            if needs := {need for rule in choices for need in rule.field.needs}:
                wanted = {name: siblings[name] for name in sorted(needs & siblings.keys())}
                own = self._by_siblings(parents, rules, field.name, wanted)
            if own.fixed and own.choices[0].field.dropped and len(arrays) > 1:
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
        self, parents: Sequence[_Rule | None], rules: _Rules, name: str, siblings: dict[str, Any]
    ) -> _Rules:
        found = {n: _distinct(a) for n, a in siblings.items() if _can_be_context(a.type)}
        if not found:
            return rules._replace(choices=[self._rule(parent, name, {}) for parent in parents])
        values = {n: [*dictionary.to_pylist(), None] for n, (dictionary, _) in found.items()}
        rows, codes = _combinations([rules.codes, *(indices for _, indices in found.values())])
        choices = []
        for parent, *indices in rows:
            given = ((n, values[n][index]) for n, index in zip(values, indices, strict=True))
            context = {n: str(value) for n, value in given if value is not None}
            choices.append(self._rule(parents[parent], name, context))
        return _Rules(choices, codes, False)

    def _member(self, field: Any, array: Any, rules: _Rules, at: Position) -> tuple[Any, Any]:
        array = self._array(array, rules, at)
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

    def _array(self, array: Any, rules: _Rules, at: Position) -> Any:
        kind = array.type
        if isinstance(kind, pa.BaseExtensionType) and kind != pa.uuid():
            storage = self._array(array.storage, rules, at)
            return kind.wrap_array(storage) if storage.type == kind.storage_type else storage
        if pa.types.is_struct(kind):
            fields, arrays = self._members(kind, array.flatten(), rules, at)
            if not fields:
                return pa.nulls(len(array))
            return pa.StructArray.from_arrays(arrays, fields=fields, mask=array.is_null())
        if pa.types.is_map(kind):
            return self._map(array, rules, at)
        if children(kind):
            return self._list(array, rules, at)
        dropped = np.array([rule.field.dropped for rule in rules.choices], bool)
        if dropped.any():
            rows = pa.array(np.arange(len(array)), mask=dropped[rules.codes])
            array = array.take(rows)
            if pa.types.is_dictionary(kind):
                array = array.dictionary_decode().dictionary_encode().cast(kind)
        if self._surveying:
            forced = pa.types.is_temporal(kind) and any(rule.field.forced for rule in rules.choices)
            if (forced or _is_fixed_width(kind)) and at not in self._as_strings:
                self._survey_leaf(array, rules, at)
            return array
        plain = kind.value_type if pa.types.is_dictionary(kind) else kind
        if at in self._as_strings:
            return self._leaf(array, rules, at, pa.string())
        if at in self._as_integers or (plain in _STRINGS + _BINARIES and not rules.all_kept):
            return self._leaf(array, rules, at, kind)
        return array

    def _list(self, array: Any, rules: _Rules, at: Position) -> Any:
        kind, mask = array.type, array.is_null()
        if pa.types.is_fixed_size_list(kind):
            size = kind.list_size
            items = array.values.slice(array.offset * size, len(array) * size)
            inner = rules._replace(codes=np.repeat(rules.codes, size))
            field, items = self._member(kind.value_field, items, inner, (*at, 0))
            return pa.FixedSizeListArray.from_arrays(items, type=pa.list_(field, size), mask=mask)
        lengths = pc.list_value_length(array).fill_null(0).to_numpy()
        inner = rules._replace(codes=np.repeat(rules.codes, lengths))
        field, items = self._member(kind.value_field, array.flatten(), inner, (*at, 0))
        offsets = np.append(0, np.cumsum(lengths))
        if pa.types.is_list(kind):
            return pa.ListArray.from_arrays(offsets, items, pa.list_(field), mask=mask)
        return pa.LargeListArray.from_arrays(offsets, items, pa.large_list(field), mask=mask)

    def _map(self, array: Any, rules: _Rules, at: Position) -> Any:
        """A key is a step of its value's path, as in JSON, and is edited as a name."""
        kind, offsets = array.type, array.offsets.to_numpy()
        keys, items = array.values.slice(offsets[0], offsets[-1] - offsets[0]).flatten()
        if children(keys.type):
            raise UnreadableInput("has a map whose keys are nested", f"column {at[0] + 1}")
        parents = np.repeat(rules.codes, np.diff(offsets))
        distinct, indices = _distinct(keys)
        names = [_value_text(key, at) for key in distinct.to_pylist()]
        rows, codes = _combinations([parents, indices])
        choices = [self._rule(rules.choices[parent], names[key], {}) for parent, key in rows]
        stays = np.array([not rule.field.dropped for rule in choices], bool)[codes]
        if not stays.all():
            keys, items = keys.filter(stays), items.filter(stays)
        inner = _Rules(choices, codes[stays], False)
        item_field, items = self._member(kind.item_field, items, inner, (*at, 1))
        if keys.type not in _STRINGS:
            outer = _Rules(rules.choices, parents[stays], False)
            keys = self._array(keys, outer, (*at, 0))
        elif not self._surveying:
            names = [renamed(name, self._editor) for name in names]
            keys = pa.array(names, keys.type).take(indices[stays])
        new = pa.map_(keys.type, item_field.with_name("value"))
        ends = np.append(0, np.cumsum(stays))[offsets - offsets[0]].astype(np.int32)
        return pa.MapArray.from_arrays(ends, keys, items, new, mask=array.is_null())

    def _texts(
        self, values: Any, pairs: Any, rules: _Rules, at: Position
    ) -> Iterator[tuple[Any, FieldPath, Field, str | None]]:
        """For each pair of value and rule: the value, its path, its field and its text."""
        fields = [
            self._editor.field(rule.path, rule.context, number=True)
            if _is_number(values.type) and not rule.field.covers_children
            else rule.field
            for rule in rules.choices
        ]
        known = [*values.to_pylist(), None]
        for pair in pairs.tolist():
            index, code = divmod(pair, len(fields))
            value, field = known[index], fields[code]
            # NaN, the one value that differs from itself, is treated as missing.
            skipped = value is None or field.kept or value != value
            text = None if skipped else _value_text(value, at)
            yield value, rules.choices[code].path, field, text

    def _survey_leaf(self, array: Any, rules: _Rules, at: Position) -> None:
        if rules.all_kept:
            return
        values, indices = _distinct(array)
        pairs = np.unique(indices * len(rules.choices) + rules.codes)
        for _, path, field, text in self._texts(values, pairs, rules, at):
            if text and (edits := self._editor.edit(field, text)):
                self._counted[at, path, text] += 1
                if _fits(apply_edits(text, edits), array.type):
                    self._as_integers.add(at)
                    continue
                self._as_strings.add(at)
                self.reshaped = True
                return

    def _leaf(self, array: Any, rules: _Rules, at: Position, kind: Any) -> Any:
        values, indices = _distinct(array)
        coded = pa.types.is_dictionary(kind)
        used = indices * len(rules.choices) + rules.codes
        # Categories that no row uses are written too, and their order can matter.
        unused = np.arange(len(values) if coded and len(rules.choices) == 1 else 0)
        pairs, places = np.unique(np.concatenate((used, unused)), return_inverse=True)
        places = places[: len(used)]
        counts = np.bincount(places, minlength=len(pairs)).tolist()
        new = []
        texts = self._texts(values, pairs, rules, at)
        for (value, path, field, text), count in zip(texts, counts, strict=True):
            if text is not None:
                if self._counted and self._counted[at, path, text]:
                    self._counted[at, path, text] -= 1
                    count -= 1
                value = apply_edits(text, self._editor.edit(field, text, count))
            elif value is not None and at in self._as_strings:
                value = _value_text(value, at) if value == value else None
            new.append(value)
        if pa.types.is_integer(kind):
            new = [None if value is None else int(value) for value in new]
        if not coded:
            return pa.array(new, _VIEWS.get(kind, kind)).take(places).cast(kind)
        encoded = pa.array(new, kind.value_type).dictionary_encode()
        codes = encoded.indices.take(places).cast(kind.index_type)
        return pa.DictionaryArray.from_arrays(codes, encoded.dictionary, ordered=kind.ordered)


def _can_be_context(kind: Any) -> bool:
    return bool(kind in _STRINGS or pa.types.is_dictionary(kind) or pa.types.is_integer(kind))
