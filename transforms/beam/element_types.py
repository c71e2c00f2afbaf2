"""The type of `Pseudonymize`'s output. Only this module uses Beam's internals for schemas."""

import datetime
import typing
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

import apache_beam as beam
import numpy as np
from apache_beam.typehints import typehints
from apache_beam.typehints.row_type import GeneratedClassRowTypeConstraint, RowTypeConstraint
from apache_beam.typehints.schemas import named_fields_from_element_type
from apache_beam.utils.timestamp import Timestamp

from ...schemas.errors import UnreadableInput, UsageError
from ...schemas.paths import FieldPath
from ...schemas.settings import Settings
from ..engine.batches import policy_for
from ..engine.fields import Fields
from ..formats.values import NAME_IN_SCHEMA

Build = Callable[[Any], Any]
"""Makes a value of the output's type from an edited one."""

_NUMBERS = (np.number, int, float, Decimal)
_TIMES = (Timestamp, datetime.date)


def output_type(given: Any, settings: Settings) -> tuple[Any, Build | None]:
    """With a `Build` for elements that have a schema, which are edited as dicts."""
    if _columns(given) is not None:
        fields = Fields(policy_for(settings, set(_paths(given, ()))))
        return _Schema(fields, settings).row(given, ())
    if given is str and not settings.detects:
        raise UsageError("This policy only forces fields, so strings would stay in clear.")
    if isinstance(given, typehints.TupleConstraint) and len(given.tuple_types) == 2:
        key, value = (kind if kind is str else Any for kind in given.tuple_types)
        return typehints.KV[key, value], None
    if given in (int, float, bool, bytes) or isinstance(
        given, typehints.TupleConstraint | typehints.ListConstraint
    ):
        raise UsageError(
            f"Pseudonymize takes dicts, rows, named tuples, strings, pairs or files, not {given}."
        )
    return (str if given is str else typehints.Any), None


def _columns(hint: Any) -> list[tuple[str, Any]] | None:
    if isinstance(hint, RowTypeConstraint) or hasattr(hint, "_fields"):
        columns: list[tuple[str, Any]] = named_fields_from_element_type(hint)
        return columns
    return None


def _paths(hint: Any, path: FieldPath) -> list[FieldPath]:
    if (columns := _columns(hint)) is not None:
        return [found for name, inner in columns for found in _paths(inner, (*path, name))]
    inner = [part for part in typing.get_args(hint) if part is not type(None)]
    return _paths(inner[-1], path) if inner else [path]


class _Schema:
    """A column of numbers or dates becomes one of strings if the policy can replace its values."""

    def __init__(self, fields: Fields, settings: Settings) -> None:
        self._fields = fields
        self._settings = settings

    def row(self, hint: Any, path: FieldPath) -> tuple[Any, Build]:
        given = _columns(hint) or []
        columns = {
            name: self._column(inner, (*path, name))
            for name, inner in given
            if not self._is_dropped((*path, name))
        }
        hints = [(name, inner) for name, (inner, _) in columns.items()]
        made = hint if hints == given else RowTypeConstraint.from_fields(hints)
        is_row = isinstance(hint, GeneratedClassRowTypeConstraint)
        make = beam.Row if is_row else getattr(made, "user_type", made)

        def build(record: Mapping[str, Any]) -> Any:
            if not record.keys() <= columns.keys():
                raise UnreadableInput(NAME_IN_SCHEMA)
            return make(**{name: built(record.get(name)) for name, (_, built) in columns.items()})

        return made, build

    def _is_dropped(self, path: FieldPath) -> bool:
        field = self._fields.get(path)
        return field.dropped and not field.needs

    def _column(self, hint: Any, path: FieldPath) -> tuple[Any, Build]:
        made, build = self._value(hint, path)
        if self._fields.policy.depends_on(path) and self._fields.policy.drops:
            made = typing.Optional[made]  # noqa: UP045  Beam reads no other spelling.
        return made, lambda value: None if value is None else build(value)

    def _value(self, hint: Any, path: FieldPath) -> tuple[Any, Build]:
        origin, parts = typing.get_origin(hint), typing.get_args(hint)
        if _columns(hint) is not None:
            return self.row(hint, path)
        if origin is None:
            return self._scalar(hint, path)
        if origin is typing.Union:
            inner, build = self._value(parts[0], path)
            return typing.Optional[inner], build  # noqa: UP045
        if len(parts) == 1:
            inner, build = self._column(parts[0], path)
            return hint.copy_with((inner,)), lambda items: list(map(build, items))
        # A map's keys name its values, so any of its integers may be a port or an id.
        values = str if _is(parts[1], (np.integer, int)) else parts[1]
        inner, build = self._column(values, (*path, "*"))
        key = self._scalar(parts[0], ("#key",))[1]
        # Beam reads a Parquet map as a list of pairs.
        return hint.copy_with((parts[0], inner)), lambda m: {
            key(k): build(v) for k, v in dict(m).items()
        }

    def _scalar(self, hint: Any, path: FieldPath) -> tuple[Any, Build]:
        if not _is(hint, _NUMBERS + _TIMES):
            return hint, str if hint is str else lambda value: value
        field = self._fields.get(path, number=True)
        kinds = set(field.handling.types if field.forced else [field.handling.label])
        labelled = _is(hint, _NUMBERS) and bool(field.needs or kinds & self._settings.known_types())
        if kinds == {"PORT"} <= self._fields.policy.stand_ins and _is(hint, (np.integer,)):
            return hint, _as_port
        if kinds == {"PORT"} and self._settings.surrogates and not field.forced:
            return hint, _unchanged
        return (str, str) if field.forced or labelled else (hint, _unchanged)


def _is(hint: Any, kinds: tuple[type, ...]) -> bool:
    return isinstance(hint, type) and issubclass(hint, kinds) and hint is not bool


def _as_port(value: Any) -> Any:
    return int(value) if str(value).isdecimal() else _unchanged(value)


def _unchanged(value: Any) -> Any:
    if isinstance(value, str):
        raise UnreadableInput(
            "has text where its schema has a number, as when that number had to be replaced. "
            "Force that field in the policy"
        )
    return value
