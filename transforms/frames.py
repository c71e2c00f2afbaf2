"""Pandas data frames: columns and index levels are fields, and the other columns their siblings."""

from collections.abc import Hashable, Sequence
from typing import Any

import pandas as pd

from ..schemas.errors import UnreadableInput
from ..schemas.paths import FieldPath
from ..schemas.spans import apply_edits
from .formats.base import Editor
from .formats.charset import readable
from .formats.values import edit_value

# These remember values that they no longer show.
_WITH_LEFTOVERS = (pd.MultiIndex, pd.CategoricalIndex)


def paths_of_frame(frame: pd.DataFrame) -> frozenset[FieldPath]:
    return frozenset(map(_path, (*frame.columns, *frame.index.names)))


def edit_frame(frame: pd.DataFrame, editor: Editor) -> pd.DataFrame:
    """A new frame. A column in which nothing is replaced keeps its type."""
    columns = [frame.iloc[:, at].reset_index(drop=True) for at in range(frame.shape[1])]
    siblings = {str(column.name).lower(): column for column in columns}
    stay = [column for column in columns if not editor.field(_path(column.name)).dropped]
    edited = pd.DataFrame(
        {at: _edited(column, editor, siblings) for at, column in enumerate(stay)},
        index=pd.RangeIndex(len(frame)),
    )
    labels = [_label(column.name, editor) for column in stay]
    if labels == frame.columns.tolist() and not isinstance(frame.columns, _WITH_LEFTOVERS):
        edited.columns = frame.columns
    else:
        edited.columns = pd.Index(labels)
    if edited.columns.nlevels == frame.columns.nlevels:
        edited.columns = edited.columns.set_names([_label(n, editor) for n in frame.columns.names])
    edited.index = _index(frame.index, editor, siblings)
    return edited


def _path(label: Hashable) -> FieldPath:
    steps = label if isinstance(label, tuple) else () if label is None else (label,)
    return tuple(readable(str(step)) for step in steps)


def _label(label: Any, editor: Editor) -> Any:
    if isinstance(label, tuple):
        return tuple(_label(step, editor) for step in label)
    if label is None or editor.field(_path(label)).kept:
        return label
    edits = editor.edit_name(str(label))
    return apply_edits(str(label), edits) if edits else label


def _index(index: Any, editor: Editor, siblings: dict[str, Any]) -> Any:
    if isinstance(index, pd.RangeIndex) and index.name is None:
        return index
    levels = [
        _edited(pd.Series(index.get_level_values(at), name=name), editor, siblings).rename(
            _label(name, editor)
        )
        for at, name in enumerate(index.names)
        if not editor.field(_path(name)).dropped
    ]
    if len(levels) > 1:
        return pd.MultiIndex.from_arrays(levels)
    return pd.Index(levels[0]) if levels else pd.RangeIndex(len(index))


def _edited(column: Any, editor: Editor, siblings: dict[str, Any]) -> Any:
    path = _path(column.name)
    categorical = isinstance(column.dtype, pd.CategoricalDtype)
    if categorical:
        column = column.cat.remove_unused_categories()
    if column.dtype.kind in "bmM":
        return column
    needed = {n: siblings[n].tolist() for n in editor.field(path).needs if n in siblings}
    values, changed = column.tolist(), False
    for row, missing in enumerate(column.isna().tolist()):
        if not missing:
            context = {name: str(cells[row]) for name, cells in needed.items()}
            try:
                value = edit_value(values[row], editor, path, context)
            except UnreadableInput as error:
                raise UnreadableInput(error.cause, f"row {row}") from None
            values[row], changed = value, changed or value is not values[row]
    if not changed:
        return column
    return _as_column(values, column, "category" if categorical else None)


def _as_column(values: Sequence[Any], like: Any, dtype: str | None) -> Any:
    holds_text = pd.api.types.is_string_dtype(like.dtype) and like.dtype.kind != "S"
    return pd.Series(values, name=like.name, dtype=dtype or (like.dtype if holds_text else object))
