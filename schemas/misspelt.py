"""Tells a rule that is misspelt from one whose field is simply not in the data."""

import re
import unicodedata
from collections.abc import Collection
from difflib import SequenceMatcher

from .errors import UsageError
from .paths import FieldPath, path_pattern
from .policies import unmatched_rules
from .policy import Policy

_ALIKE = 0.8


def near_misses(policy: Policy, matched: Collection[int], paths: Collection[FieldPath]) -> set[str]:
    """The rules that name no field, while a field that no rule names has nearly their name."""
    idle = unmatched_rules(policy, matched)
    prefixes = {path[:n] for path in paths for n in range(1, len(path) + 1)} if idle else ()
    patterns = list(map(path_pattern, policy.fields))
    unnamed = {path for path in prefixes if not any(pattern.names(path) for pattern in patterns)}
    return {
        rule
        for rule in idle
        if not any(map(path_pattern(rule).names, prefixes))
        and any(_is_near(re.sub(r"\[[^\]]*=.*\]\Z", "", rule), path) for path in unnamed)
    }


def refuse_misspelt(policy: Policy, matched: Collection[int], near: Collection[str]) -> None:
    """`near` has the near misses of all batches. One that another batch has matched is none."""
    for rule in unmatched_rules(policy, matched):
        if rule in near:
            raise UsageError(
                f"The rule for `{rule}` matches no field, and a field has nearly that name, so "
                "nothing was written. `scanveil inspect` lists the fields. Correct the rule, or "
                "give that field a rule of its own."
            )


def _is_near(rule: str, path: FieldPath) -> bool:
    steps = re.split(r"[./]", rule)
    if "*" in steps[-1]:
        return False
    last, whole = (
        (_letters(steps[-1]), _letters(path[-1])),
        (_letters(rule), _letters("".join(path))),
    )
    # A long path that two fields share must not make their own names look alike.
    pairs = [last, whole] if len(path) == 1 or whole[0] == whole[1] else [last]
    return any(a == b != "" or SequenceMatcher(None, a, b).ratio() >= _ALIKE for a, b in pairs)


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))
