"""Pandas data frames: columns and index levels are fields, and the other columns their siblings."""

from collections.abc import Hashable, Iterator
from typing import Any

import pandas as pd

from ...schemas.errors import UnreadableInput
from ...schemas.paths import FieldPath
from ...schemas.spans import apply_edits
from .base import Editor
from .charset import readable
from .values import edit_value

# After `agg`, a column under one of these still holds values of the field above it.
_SELECTIONS = ("", "first", "last", "min", "max", "unique", "list", "set", "tuple", "<lambda>")


def paths_of_frame(frame: pd.DataFrame) -> frozenset[FieldPath]:
    columns = (_column_path(label, frame.columns) for label in frame.columns)
    return frozenset((*columns, *map(_path, (*frame.index.names, *frame.columns.names))))


def rows_of_frame(frame: pd.DataFrame) -> Iterator[dict[str, Any]]:
    names = list(map(str, (frame.index.name, *frame.columns)))
    for row, missing in zip(frame.itertuples(name=None), frame.isna().to_numpy(), strict=True):
        cells = zip(names, row, (False, *missing), strict=True)
        yield {name: value for name, value, is_missing in cells if not is_missing}


def edit_frame(frame: pd.DataFrame, editor: Editor) -> pd.DataFrame:
    """A new frame. A column in which nothing is replaced keeps its type."""
    columns = [frame.iloc[:, at].reset_index(drop=True) for at in range(frame.shape[1])]
    siblings = {str(column.name).lower(): column for column in columns}
    edited = {}
    for at, column in enumerate(columns):
        if not editor.field(path := _column_path(column.name, frame.columns)).dropped:
            edited[at] = _edited(column, path, editor, siblings, f"column {at}")
    result = pd.DataFrame(edited, index=pd.RangeIndex(len(frame)))
    stay = frame.columns if len(edited) == len(columns) else frame.columns[list(edited)]
    result.columns = _axis(stay, editor, {}, of_fields=True)
    result.index = _axis(frame.index, editor, siblings, of_fields=False)
    return result


def _path(label: Hashable) -> FieldPath:
    steps = label if isinstance(label, tuple) else () if label is None else (label,)
    return tuple(readable(str(step)) for step in steps)


def _column_path(label: Hashable, axis: Any) -> FieldPath:
    """After a pivot, a level with a name holds that field's values, and names no field."""
    steps = _path(label)
    if len(steps) > 1 and len(steps) == axis.nlevels:
        steps = tuple(s for s, name in zip(steps, axis.names, strict=True) if name is None) or steps
    return steps[:-1] if len(steps) > 1 and steps[-1] in _SELECTIONS else steps


def _name(label: Any, editor: Editor) -> Any:
    if isinstance(label, tuple):
        return tuple(_name(step, editor) for step in label)
    if label is None or editor.field(_path(label)).kept:
        return label
    edits = editor.edit_name(str(label))
    return apply_edits(str(label), edits) if edits else label


def _axis(axis: Any, editor: Editor, siblings: dict[str, Any], *, of_fields: bool) -> Any:
    if isinstance(axis, pd.RangeIndex) and axis.name is None:
        return axis
    levels, same = [], axis.nlevels == 1
    for at, name in enumerate(axis.names):
        given = level = pd.Series(axis.get_level_values(at))
        if of_fields and name is None:
            names = [_name(label, editor) for label in given]
            level = given if names == given.tolist() else pd.Series(names)
        elif editor.field(_path(name)).dropped and not of_fields:
            continue
        else:
            level = _edited(given, _path(name), editor, siblings, "the labels")
        same = same and level is given
        levels.append(level.rename(_name(name, editor)))
    # Made anew, since one with several levels remembers values that it no longer shows.
    if len(levels) > 1:
        return pd.MultiIndex.from_arrays(levels)
    if not levels:
        return pd.RangeIndex(len(axis))
    return axis.rename(levels[0].name) if same else pd.Index(levels[0])


def _edited(
    column: Any, path: FieldPath, editor: Editor, siblings: dict[str, Any], place: str
) -> Any:
    """The column itself, if nothing in it changes."""
    field = editor.field(path)
    if column.dtype.kind in "bmM" and not (field.forced or field.needs):
        return column
    needed = {name: siblings[name].tolist() for name in field.needs if name in siblings}
    values, changed = column.tolist(), False
    for row, missing in enumerate(column.isna().tolist()):
        if not missing:
            context = {name: str(cells[row]) for name, cells in needed.items()}
            try:
                value = edit_value(values[row], editor, path, context)
            except UnreadableInput as error:
                raise UnreadableInput(error.cause, f"{place}, row {row}") from None
            values[row], changed = value, changed or value is not values[row]
    if isinstance(column.dtype, pd.CategoricalDtype):
        unused = column.cat.categories.difference(column.dropna(), sort=False)
        hides_one = any(edit_value(value, editor, path) is not value for value in unused)
        return pd.Series(values, dtype="category") if changed or hides_one else column
    holds_text = pd.api.types.is_string_dtype(column.dtype) and column.dtype.kind != "S"
    return pd.Series(values, dtype=column.dtype if holds_text else object) if changed else column
