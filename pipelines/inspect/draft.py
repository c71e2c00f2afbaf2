"""A commented policy to start from. As it stands, it does what the inspected one did."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ...schemas.paths import FieldPath, literal_pattern
from ...schemas.policy import FieldRule, Policy
from ...transforms.engine.passes.preview import Seen
from .job import Inspection

_HEAD = """\
# A policy to start from, for `scanveil run --policy`. The first rule that names a field decides.
#
#   detect          rules, known names and the model
#   rules           the same without the model: faster, for a vendor's text
#   {expect: TYPE}  as rules, and the value goes if it can be of that type
#   {force: TYPE}   the whole value goes
#   keep            stays in clear, unread
#   drop            is removed
"""
_TYPES = """\
# types:                          # what is written for a type; `scanveil entities` lists them
#   CVE_ID: keep
#   EMAIL_ADDRESS: redact
#   IP_ADDRESS: prefix-preserving"""
_AS_THEY_ARE = {"scope", "style", "force_covers_children"}


def draft_policy(inspection: Inspection) -> str:
    policy = inspection.policy
    lines = [_HEAD, f"default: {policy.default}  # for fields that are not listed"]
    for name, value in policy.model_dump(include=_AS_THEY_ARE, exclude_defaults=True).items():
        lines.append(f"{name}: {_scalar(value)}")
    fields = list(_fields(inspection))
    has_rule = any(not line.lstrip().startswith("#") for line in fields)
    lines += ["", "fields:" if has_rule else "# fields:", *fields, "", *_types(policy)]
    return "\n".join(lines) + "\n"


def _fields(inspection: Inspection) -> Iterator[str]:
    by_rule: dict[int, list[Seen]] = defaultdict(list)
    others: dict[str, tuple[str, list[Seen]]] = {}
    for place, seen in inspection.fields.items():
        if place.policy == inspection.policy.name and place.rule is not None:
            by_rule[place.rule].append(seen)
        elif place.policy == inspection.policy.name and place.path:
            others.setdefault(_pattern(place.path), (place.action, []))[1].append(seen)
    for position, (pattern, rule) in enumerate(inspection.policy.fields.items()):
        line = f"{_scalar(pattern)}: {_action(rule)}"
        met = by_rule.get(position)
        yield f"  {line}{_remark(met, rule.action) if met else '  # not in this file'}"
    for pattern, (action, seen_here) in others.items():
        if pattern not in inspection.policy.fields:
            # A wildcard would overrule the lines below it.
            off = "# " * bool(re.search(r"(?<!\\)\*", pattern))
            yield f"  {off}{_scalar(pattern)}: {action}{_remark(seen_here, action)}"


def _remark(fields: Sequence[Seen], action: str) -> str:
    if action in ("keep", "drop"):
        return ""
    values = sum(seen.values for seen in fields)
    types: Counter[str] = Counter()
    for seen in fields:
        for (kind, _), count in seen.found.items():
            types[kind] += count
    found = ", ".join(f"{count:,} {kind}" for kind, count in types.most_common(4)) or "nothing"
    remark = f"  # {found}{' and more' * (len(types) > 4)} in {values:,} value{'s' * (values != 1)}"
    for kind, count in sum((seen.whole for seen in fields), Counter()).most_common(1):
        if action in ("detect", "rules") and count >= 0.9 * values:
            remark += f"; consider {{force: {kind}}}"
    return remark


def _types(policy: Policy) -> Iterator[str]:
    yield "types:" if policy.types else _TYPES
    for kind, how in policy.types.items():
        bits = f"{{mask: {{ipv4: {how.ipv4_bits}, ipv6: {how.ipv6_bits}}}}}"
        yield f"  {kind}: {bits if how.method == 'mask' else how.method}"


def _action(rule: FieldRule) -> str:
    types = rule.types[0] if len(rule.types) == 1 else f"[{', '.join(rule.types)}]"
    return f"{{{rule.action}: {types}}}" if rule.types else rule.action


def _pattern(path: FieldPath) -> str:
    """Brackets would read as a condition."""
    return ".".join("*" if re.search(r"\A\*\Z|[\[\]]", s) else literal_pattern(s) for s in path)


def _scalar(value: object) -> str:
    """JSON is YAML too."""
    plain = isinstance(value, str) and re.fullmatch(r"[A-Za-z_](?:[\w .@-]*\w)?", value)
    text = str(value) if plain else json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in text)
