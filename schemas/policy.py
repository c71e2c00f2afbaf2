"""Field policies: what happens to each field, and to each type of entity."""

import re
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, BaseModel, ConfigDict, model_validator

from .entities import TYPE_PATTERN
from .paths import FieldPath, path_pattern

Action = Literal["force", "expect", "detect", "rules", "keep", "drop"]


def type_name(name: str) -> str:
    name = re.sub(r"[\s-]+", "_", name.strip()).upper()
    if not re.fullmatch(TYPE_PATTERN, name):
        raise ValueError("an entity type is made of ASCII letters, digits and underscores")
    return name


def _path(text: str) -> str:
    if re.search(r"(?<!\\)\[[^\]]*=(?![^\[\]]*\]$)", text):
        raise ValueError("a condition is written [name=value] and ends the path")
    return text


TypeName = Annotated[str, AfterValidator(type_name)]


class Strict(BaseModel):
    """Immutable, refuses unknown keys, and keeps values out of its errors."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)


class FieldRule(Strict):
    action: Action
    types: tuple[TypeName, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _from_short_form(cls, given: Any) -> Any:
        match given:
            case "detect" | "rules" | "keep" | "drop":
                return {"action": given}
            case {"action": _}:
                return given
            case {"force": types} | {"expect": types} if len(given) == 1 and types:
                listed = types if isinstance(types, list) else [types]
                return {"action": next(iter(given)), "types": listed}
        raise ValueError("expected detect, rules, keep, drop, {force: TYPE} or {expect: TYPE}")

    @model_validator(mode="after")
    def _typed(self) -> "FieldRule":
        if bool(self.types) != (self.action in ("force", "expect")):
            raise ValueError("force and expect take a type, and the other actions none")
        return self


FieldRules = dict[Annotated[str, AfterValidator(_path)], FieldRule]


class Treatment(Strict):
    """What is written in place of an entity."""

    method: Literal["token", "redact", "keep", "prefix-preserving", "mask", "stand-in"]
    ipv4_bits: int = 8
    ipv6_bits: int = 80

    @model_validator(mode="before")
    @classmethod
    def _from_short_form(cls, given: Any) -> Any:
        match given:
            case str():
                return {"method": given}
            case {"mask": dict(bits)} if len(given) == 1:
                return {"method": "mask"} | {f"{family}_bits": n for family, n in bits.items()}
            case {"mask": bits} if len(given) == 1:
                return {"method": "mask", "ipv4_bits": bits}
        return given

    @model_validator(mode="after")
    def _in_range(self) -> "Treatment":
        if not (1 <= self.ipv4_bits <= 32 and 1 <= self.ipv6_bits <= 128):
            raise ValueError("mask 1 to 32 bits of an IPv4 address and 1 to 128 of an IPv6 address")
        return self


def _fitting_their_types(types: dict[str, Treatment]) -> dict[str, Treatment]:
    for name, treatment in types.items():
        if name != "IP_ADDRESS" and treatment.method in ("prefix-preserving", "mask"):
            raise ValueError(f"{treatment.method} is for IP_ADDRESS, not for {name}")
        if treatment.method == "stand-in" and name not in ("UUID", "HASH", "PORT"):
            raise ValueError(f"stand-in is for UUID, HASH and PORT, not for {name}")
    return types


class Decision(NamedTuple):
    rule: FieldRule
    position: int | None = None
    """Of the rule among the policy's, unless it is the default."""


class Policy(Strict):
    version: Literal[1, "1"] = 1
    name: str = "custom"
    description: str = ""
    recognize: tuple[tuple[str, ...], ...] = ()
    """`auto` picks a template when all the paths of one of these lists occur in a file."""
    scope: Literal["all", "customer"] = "all"
    """`customer` leaves what is private, reserved or public, and looks for brands."""
    style: Literal["token", "surrogate"] = "token"
    default: Literal["detect", "rules", "keep"] = "detect"
    fields: FieldRules = {}
    types: Annotated[dict[TypeName, Treatment], AfterValidator(_fitting_their_types)] = {}
    force_covers_children: bool = True

    def recognizes(self, paths: Collection[FieldPath]) -> bool:
        return any(
            all(any(map(path_pattern(text).names, paths)) for text in signature)
            for signature in self.recognize
        )

    def depends_on(self, path: FieldPath) -> set[str]:
        """The attributes and siblings that the decision on this field can depend on."""
        patterns = map(path_pattern, self.fields)
        return {p.depends_on for p in patterns if p.depends_on and p.names(path)}

    def decide(self, path: FieldPath, context: Mapping[str, str], *, markup: bool) -> Decision:
        """The first rule that names the field, else the rule of its nearest ancestor.

        In markup, children and attributes are other facts than an element's text, so they do not
        inherit its type.
        """
        for depth in range(len(path), 0, -1):
            inherited = depth < len(path)
            for position, (text, rule) in enumerate(self.fields.items()):
                if inherited and rule.types and (markup or not self.force_covers_children):
                    continue
                pattern = path_pattern(text)
                if pattern.holds({} if inherited else context) and pattern.names(path[:depth]):
                    return Decision(rule, position)
        # A policy that keeps the fields it does not list has said nothing of text without fields.
        outside = not path or path[0].startswith("#")
        scanned = outside and self.default == "keep" and self.detects
        return Decision(FieldRule(action="detect" if scanned else self.default))

    @cached_property
    def stand_ins(self) -> frozenset[str]:
        return frozenset(name for name, how in self.types.items() if how.method == "stand-in")

    @property
    def drops(self) -> bool:
        return any(rule.action == "drop" for rule in self.fields.values())

    @cached_property
    def detects(self) -> bool:
        """Whether any field can be searched, as opposed to forced, kept or dropped whole."""
        return self.default != "keep" or any(
            rule.action in ("expect", "detect", "rules") or len(rule.types) > 1
            for rule in self.fields.values()
        )
