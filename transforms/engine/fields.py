"""Applies a policy to the paths that a format comes across."""

from collections.abc import Mapping
from typing import NamedTuple

from ...schemas.labels import (
    CAPTION,
    DOUBTFUL,
    FAINT,
    KEY_HEADINGS,
    SEVERAL,
    SURE,
    VALUE_HEADINGS,
    VERSION,
    surely,
    type_of_field,
    type_of_label,
)
from ...schemas.paths import FieldPath, path_pattern
from ...schemas.policies import borrowed_rules
from ...schemas.policy import Action, Policy

# In `{"name": "password", "value": "x"}` it is the sibling that names the value.
_VALUE_NAMES = VALUE_HEADINGS | frozenset(
    """val data tag elem item param parameter property attribute entry string
    content text indicator setting option""".split()
)
_LABEL_NAMES = (
    *"name key type datatype k field label nome campo tipo".split(),
    *sorted(KEY_HEADINGS),
)
_LONGEST_HEADING = 60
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
    heading: str = ""
    """The field's name, which the scorer weighs."""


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
        return self.handling.action == "force" or self.handling.label == "DATE_OF_BIRTH"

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
        if context and CAPTION in context:
            siblings = {name: text for name, text in context.items() if name != CAPTION}
            field = self.get(path, siblings, markup=markup, number=number)
            return self._captioned(field, context[CAPTION])
        key: tuple[object, ...] = (path, markup, number)
        field = self._fields.get(key) or self._decide(key, path, None, markup, number)
        if context is None or not field.needs:
            return field
        key = (*key, *map(context.get, field.needs))
        return self._fields.get(key) or self._decide(key, path, context, markup, number)

    def _captioned(self, field: PolicyField, caption: str) -> PolicyField:
        """A caption adds to what a column's header says, and never lifts the column's rule."""
        if field.handling.action in ("force", "drop"):
            return field
        name = caption.lstrip(DOUBTFUL)
        rule, position = self.policy.decide((name,), {}, markup=False)
        if position is not None and rule.action in ("force", "drop"):
            return self.get((name,), {}, number=field.handling.number)
        if field.kept:
            return field
        own, kind = field.handling.label, type_of_field((name,))
        labels: list[str | None]
        if kind == VERSION:
            labels = [own or kind] if name != caption else [kind]
        elif name == caption:
            labels = [kind and surely(kind, name), *map(_doubted, (own or "").split())]
        else:
            likely = kind == "PASSWORD" and not caption.startswith(FAINT)
            labels = [own, kind and _doubted(SURE * likely + kind)]
        return field._replace(handling=field.handling._replace(label=_either(*labels)))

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
        heading = " ".join(step for step in path[-2:] if not step.startswith(("#", "[")))
        if rule.action in ("detect", "rules"):
            label, named_by = type_of_field(path), "".join(path[-1:])
            if path and path[-1].lstrip("@").lower() in _VALUE_NAMES:
                # A field that could hold a name or a value does not name itself.
                names = [name for name in _LABEL_NAMES if name != path[-1].lower()]
                needs = needs | set(names)
                given = (context[name] for name in names if context and name in context)
                if name := next((text for text in given if type_of_label((text,))), None):
                    label, named_by, heading = type_of_label((name,)), name, name
            label = surely(label, named_by) if label and not number else label
            if position is None and (borrowed := borrowed_rules(path)):
                needs = needs | borrowed.depends_on(path)
                other = borrowed.decide(path, context or {}, markup=markup).rule
                rule = other if other.action == "force" else rule
                if other.types and other.types[0] != (label or "").lstrip(SURE):
                    label = _either(label, other.types[0])
            if number and label and label[0] in (SEVERAL, DOUBTFUL):
                label = None
        if len(self._fields) > _MOST_FIELDS:
            self._fields.clear()
        if position is not None:
            self.matched_rules.add(position)
        kept = rule.action == "keep"
        if kept and len(self.kept) < _MOST_FIELDS and not (needs and context is None):
            self.kept.add(path)
        field = self._fields[key] = PolicyField(
            path,
            Handling(
                rule.action,
                rule.types,
                label,
                number,
                stand_ins=self.policy.stand_ins,
                heading=heading[-_LONGEST_HEADING:] if rule.action == "detect" else "",
            ),
            kept,
            rule.action == "drop",
            frozenset(needs if context is None else ()),
            position is not None
            and rule.action in ("force", "keep")
            and path_pattern(list(self.policy.fields)[position]).depends_on is not None,
            position,
        )
        return field


def _doubted(label: str) -> str:
    return DOUBTFUL + label.lstrip(DOUBTFUL + SEVERAL)


def _either(*labels: str | None) -> str | None:
    return " ".join(filter(None, labels)) or None
