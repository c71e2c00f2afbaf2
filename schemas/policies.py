"""Finds policies: the built-in templates, and users' files."""

import re
from collections.abc import Collection, Mapping
from functools import cache, lru_cache
from pathlib import Path

from . import anonshield
from .documents import Document
from .errors import UsageError
from .paths import FieldPath, path_pattern
from .policy import FieldRule, Policy, Treatment

AUTO = "auto"
_TEMPLATES = Path(__file__).parent / "templates"


@cache
def template_names() -> list[str]:
    return sorted(path.stem for path in _TEMPLATES.glob("*.yaml"))


@cache
def template(name: str) -> Policy:
    return Document(_TEMPLATES / f"{name}.yaml").parse(Policy)


def is_template(policy: Policy) -> bool:
    return policy.name in template_names() and policy.fields == template(policy.name).fields


def unmatched_rules(policy: Policy, matched: Collection[int]) -> list[str]:
    """A template's rules, also when copied, cover all forms of an export, so most meet nothing."""
    idle = [item for at, item in enumerate(policy.fields.items()) if at not in matched]
    templates = map(template, template_names() if idle and not is_template(policy) else ())
    copied = [item for known in templates for item in known.fields.items()]
    return [] if is_template(policy) else [item[0] for item in idle if item not in copied]


def public_name(policy: Policy) -> str:
    """A user's own name for a policy may say whose it is."""
    return policy.name if is_template(policy) or policy.name == "anonshield" else "custom"


def recognize(paths: Collection[FieldPath]) -> Policy:
    """The template for an export with these fields, or the one that scans every field."""
    candidates = map(template, template_names()) if any(paths) else ()
    return next((policy for policy in candidates if policy.recognizes(paths)), template("generic"))


def keeps_templates(policy: Policy) -> bool:
    """A user's policy that says nothing of fields leaves them to the templates, as `auto` does."""
    usual = policy.default == "detect" and policy.scope == "all"
    return usual and not (policy.fields or is_template(policy))


def with_types(found: Policy, given: Policy | str) -> Policy:
    """A template, with the treatments of a policy that `keeps_templates`."""
    types = tuple(given.types.items()) if isinstance(given, Policy) else ()
    return _with_types(found.name, types) if types else found


@lru_cache(maxsize=64)
def _with_types(name: str, types: tuple[tuple[str, Treatment], ...]) -> Policy:
    found = template(name)
    return Policy.model_validate(found.model_dump() | {"types": found.types | dict(types)})


def with_fields(found: Policy, fields: Mapping[str, FieldRule]) -> Policy:
    """A template, with these rules before its own."""
    return _with_fields(found.name, tuple(fields.items())) if fields else found


@lru_cache(maxsize=64)
def _with_fields(name: str, fields: tuple[tuple[str, FieldRule], ...]) -> Policy:
    found = template(name)
    return found.model_copy(update={"fields": dict(fields) | found.fields | dict(fields)})


@cache
def telling_keys() -> frozenset[str]:
    """The keys that templates are recognized by."""
    paths = (p for name in template_names() for paths in template(name).recognize for p in paths)
    return frozenset(key for p in paths for key in (p, *p.split(".")) if "*" not in key)


@cache
def deep_signatures() -> list[frozenset[str]]:
    """The steps of each list of paths that a template is recognized by at any depth."""
    lists = (paths for name in template_names() for paths in template(name).recognize)
    return [
        frozenset(step for path in paths for step in path.split(".") if "*" not in step)
        for paths in lists
        if all(path.startswith("**") for path in paths)
    ]


def borrowed_rules(path: FieldPath) -> Policy | None:
    """The templates' rules for this field that hold in any file, whichever policy it is under."""
    return _rules_ending_in(re.split(r"[./]", path[-1])[-1].strip().lower()) if path else None


@lru_cache(maxsize=4096)
def _rules_ending_in(step: str) -> Policy | None:
    fields = {
        text: rule
        for last, text, rule in _unmistakable_rules()
        if path_pattern(last).names((step,))
    }
    return Policy(fields=fields) if fields else None


@cache
def _unmistakable_rules() -> list[tuple[str, str, FieldRule]]:
    """Those that replace a field named by two steps or a condition, each after its last step."""
    rules = (item for name in template_names() for item in template(name).fields.items())
    return [
        (text.partition("[")[0].rpartition(".")[2], text, rule)
        for text, rule in rules
        if rule.types and re.search(r"[.\[]", text.removeprefix("**."))
    ]


def load_policy(name_or_file: str | Path) -> Policy:
    if isinstance(name_or_file, str) and name_or_file in template_names():
        return template(name_or_file)
    path = Path(name_or_file)
    if not path.is_file():
        choices = ", ".join([AUTO, *template_names()])
        raise UsageError(f"The policy {path} is neither a file nor one of: {choices}.")
    document = Document(path)
    if isinstance(document.data, dict) and anonshield.KEYS & document.data.keys():
        return document.parse(anonshield.AnonShieldConfig).as_policy()
    return document.parse(Policy)
