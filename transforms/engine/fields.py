"""Applies a policy to the paths that a format comes across."""

from collections.abc import Mapping
from typing import NamedTuple

from ...schemas.paths import FieldPath, path_pattern
from ...schemas.policy import Action, Policy
from ..detect.labels import type_of_label

# In `{"name": "password", "value": "x"}` it is the sibling that names the value.
_VALUE_NAMES = frozenset(
    """value values val data tag elem item param parameter property attribute entry string
    content text indicator valor setting option""".split()
)
_LABEL_NAMES = ("name", "key", "type", "datatype", "k", "field", "label", "nome", "campo", "tipo")
_MOST_FIELDS = 50_000


class Handling(NamedTuple):
    """All that decides how a field's text is treated. Fields that share it share their results."""

    action: Action
    types: tuple[str, ...] = ()
    label: str | None = None
    number: bool = False
    brackets: bool = True
    unique: bool = False
    """A key or name: two that differ must still differ afterwards."""
    blurred: bool = False
    """Read from a page or picture, so its characters may be slightly off."""
    stand_ins: frozenset[str] = frozenset()
    """The types whose replacements must keep their shape."""


class PolicyField(NamedTuple):
    path: FieldPath
    handling: Handling
    kept: bool
    dropped: bool
    needs: frozenset[str]
    covers_children: bool
    rule: int | None
    """The position in the policy of the rule that decided."""

    @property
    def forced(self) -> bool:
        return self.handling.action == "force"

    @property
    def labelled(self) -> bool:
        return self.handling.label is not None


class Fields:
    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.matched_rules: set[int] = set()
        self.kept: set[FieldPath] = set()
        self._fields: dict[tuple[object, ...], PolicyField] = {}

    def get(
        self,
        path: FieldPath,
        context: Mapping[str, str] | None = None,
        *,
        markup: bool = False,
        number: bool = False,
        blurred: bool = False,
    ) -> PolicyField:
        if blurred:
            field = self.get(path, context, markup=markup, number=number)
            return field._replace(handling=field.handling._replace(blurred=True))
        key: tuple[object, ...] = (path, markup, number)
        field = self._fields.get(key) or self._decide(key, path, None, markup, number)
        if context is None or not field.needs:
            return field
        key = (*key, *map(context.get, field.needs))
        return self._fields.get(key) or self._decide(key, path, context, markup, number)

    def kept_leaves(self) -> set[FieldPath]:
        """The kept paths that hold values, and do not only lead to others."""
        return self.kept - {path[:n] for path in self.paths() for n in range(len(path))}

    def paths(self) -> list[FieldPath]:
        return list(dict.fromkeys(field.path for field in self._fields.values()))

    def _decide(
        self,
        key: tuple[object, ...],
        path: FieldPath,
        context: Mapping[str, str] | None,
        markup: bool,
        number: bool,
    ) -> PolicyField:
        rule, position = self.policy.decide(path, context or {}, markup=markup)
        needs = self.policy.depends_on(path)
        label = rule.types[0] if rule.action == "expect" else None
        if rule.action in ("detect", "rules"):
            label = type_of_label(path)
            if path and path[-1].lstrip("@").lower() in _VALUE_NAMES:
                needs = needs | set(_LABEL_NAMES)
                given = (context[name] for name in _LABEL_NAMES if context and name in context)
                label = next(filter(None, (type_of_label((text,)) for text in given)), label)
        if len(self._fields) > _MOST_FIELDS:
            self._fields.clear()
        if position is not None:
            self.matched_rules.add(position)
        kept = rule.action == "keep"
        if kept and len(self.kept) < _MOST_FIELDS and not (needs and context is None):
            self.kept.add(path)
        field = self._fields[key] = PolicyField(
            path,
            Handling(rule.action, rule.types, label, number, stand_ins=self.policy.stand_ins),
            kept,
            rule.action == "drop",
            frozenset(needs if context is None else ()),
            position is not None
            and rule.action in ("force", "keep")
            and path_pattern(list(self.policy.fields)[position]).depends_on is not None,
            position,
        )
        return field
