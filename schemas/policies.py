"""Finds policies: the built-in templates, and users' files."""

from collections.abc import Collection
from functools import cache, lru_cache
from pathlib import Path

from . import anonshield
from .documents import Document
from .errors import UsageError
from .paths import FieldPath
from .policy import Policy, Treatment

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
    return not (policy.fields or is_template(policy)) and (policy.default, policy.scope) == (
        "detect",
        "all",
    )


def template_for(paths: Collection[FieldPath], given: Policy | str) -> Policy:
    """The template that fits, with the treatments of a policy that `keeps_templates`."""
    found = recognize(paths)
    types = tuple(given.types.items()) if isinstance(given, Policy) else ()
    return _with_types(found.name, types) if types else found


@lru_cache(maxsize=64)
def _with_types(name: str, types: tuple[tuple[str, Treatment], ...]) -> Policy:
    return Policy(
        **dict(template(name).model_dump()) | {"types": template(name).types | dict(types)}
    )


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
