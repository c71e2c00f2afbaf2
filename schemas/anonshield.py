"""AnonShield's `--anonymization-config` files, read as policies."""

import re

from pydantic import BaseModel

from .paths import literal_pattern
from .policy import FieldRule, Policy, Strict, TypeName

KEYS = frozenset({"force_anonymize", "fields_to_anonymize", "fields_to_exclude"})


class _Forced(BaseModel):
    entity_type: TypeName | list[TypeName]


class AnonShieldConfig(Strict):
    force_anonymize: dict[str, _Forced] | None = None
    fields_to_anonymize: list[str] | None = None
    fields_to_exclude: tuple[str, ...] = ()

    def as_policy(self) -> Policy:
        rules: dict[str, FieldRule] = {}
        for path, forced in (self.force_anonymize or {}).items():
            rules.setdefault(
                _pattern(path), FieldRule.model_validate({"force": forced.entity_type})
            )
        excluded = [_pattern(path) for path in self.fields_to_exclude]
        for pattern in excluded:
            rules.setdefault(pattern, FieldRule(action="keep"))
        for pattern in map(_pattern, self.fields_to_anonymize or ()):
            # There an exclusion beats a more exact `fields_to_anonymize`; here the nearest wins.
            if not any(pattern.startswith(f"{parent}.") for parent in excluded):
                rules.setdefault(pattern, FieldRule(action="detect"))
        lists_fields = self.force_anonymize is not None or self.fields_to_anonymize is not None
        return Policy(
            name="anonshield",
            default="keep" if lists_fields else "detect",
            fields=rules,
            force_covers_children=False,
        )


def _pattern(path: str) -> str:
    # `a.*.b` and `a[0].b` speak of array elements. Here arrays add no step, so a rule for one
    # element covers them all.
    path = re.sub(r"\[\d+\]|\.\*(?=\.|$)", "", path).lstrip(".")
    xml = re.fullmatch(r"(?P<steps>.*?)(?:\[@(?P<attribute>[^\]]+)\]|/tail\(\))?", path, re.DOTALL)
    assert xml
    steps = re.sub(r"\{[^}]*\}", "", xml["steps"])
    if "/" not in steps or not re.fullmatch(r"[\w.:/-]+", steps):
        return literal_pattern(path)
    # An XML path lists the ancestors nearest first, and then the tag.
    *ancestors, tag = filter(None, steps.split("/"))
    natural = [*reversed(ancestors), *([] if path.endswith("/tail()") else [tag])]
    if xml["attribute"]:
        natural.append("@" + re.sub(r"\{[^}]*\}", "", xml["attribute"]))
    return "/".join(natural)
