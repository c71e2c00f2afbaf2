"""Field paths, and the patterns by which a policy names them."""

import re
from collections.abc import Mapping
from functools import lru_cache

FieldPath = tuple[str, ...]
"""A column's header, the keys down to a JSON value, or the XML elements down to a text.

Arrays add no step. An XML attribute adds `@name`.
"""

_STEP = "\x1f"
_CONDITION = re.compile(r"(?P<path>.*)\[@?(?P<name>[^=\[\]]+)=(?P<values>[^\[\]]*)\]", re.DOTALL)
_WILDCARDS = {
    # A dot or slash also matches itself, so `id.orig_h` names a nested key and a dotted one alike.
    ".": f"[./{_STEP}]",
    "/": f"[./{_STEP}]",
    "*": f"[^{_STEP}]*",
    "**": ".*",
    "**.": f"(?:.*[./{_STEP}])?",
    "**/": f"(?:.*[./{_STEP}])?",
}


class PathPattern:
    """`a.b`, `a.*.c` or `**.c`, optionally ending in a condition such as `[name=host-*|fqdn]`."""

    def __init__(self, text: str) -> None:
        self.depends_on: str | None = None
        self._values: re.Pattern[str] | None = None
        if condition := _CONDITION.fullmatch(text):
            text = condition["path"]
            self.depends_on = condition["name"].strip().lower()
            choices = (_translate(value.strip("\"' ")) for value in condition["values"].split("|"))
            self._values = re.compile("|".join(choices), re.IGNORECASE)
        self._path = re.compile(_translate(text.strip()), re.IGNORECASE | re.DOTALL)

    def names(self, path: FieldPath) -> bool:
        """Whether the path fits, whatever the condition."""
        return self._path.fullmatch(_STEP.join(step.strip() for step in path)) is not None

    def holds(self, context: Mapping[str, str]) -> bool:
        """Whether the condition is met by these attributes and siblings, named in lower case."""
        if self._values is None or self.depends_on is None:
            return True
        value = context.get(self.depends_on)
        return value is not None and self._values.fullmatch(value.strip()) is not None


path_pattern = lru_cache(maxsize=4096)(PathPattern)


def _translate(text: str) -> str:
    pieces = re.findall(r"\\.|\*\*[./]?|.", text, re.DOTALL)
    return "".join(_WILDCARDS.get(piece) or re.escape(piece[-1]) for piece in pieces)


def literal_pattern(text: str) -> str:
    """A pattern in which `*` and brackets mean themselves."""
    return re.sub(r"[\\*\[\]]", r"\\\g<0>", text)
