"""Splits RTF into its groups, so that each story can be handed to the text reader alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ....schemas.errors import UnreadableInput
from .. import limits

_BOUNDARY = re.compile(r"\\bin(?P<size>\d{1,10}) ?|\\[\\{}]|(?P<brace>[{}])")
_NAME = re.compile(r"\s*(?P<star>\\\*\s*)?\\(?P<word>[A-Za-z]{1,32})(?:-?\d{1,10})? ?")
_CONTROL_WORD = re.compile(r"\\[A-Za-z]{1,32}(?:-?\d{1,10})? ?|\\\*")
_MOST_GROUPS = 2_000_000


@dataclass
class Group:
    items: list["str | bytes | Group"] = field(default_factory=list)
    """RTF source, the data of `\\bin`, and inner groups."""

    @cached_property
    def _start(self) -> re.Match[str] | None:
        return _NAME.match(self.items[0]) if isinstance(self.items[0], str) else None

    @property
    def name(self) -> str:
        """Its first control word."""
        return self._start["word"] if self._start else ""

    @property
    def is_optional(self) -> bool:
        """Whether it is marked as no part of the running text."""
        return bool(self._start and self._start["star"])

    def content(self) -> list["str | bytes | Group"]:
        """Its items without its name."""
        start = self._start
        return [start.string[start.end() :], *self.items[1:]] if start else self.items

    def find(self, *names: str) -> Iterator["Group"]:
        """The outermost groups inside it that have these names."""
        for item in self.items:
            if isinstance(item, Group):
                yield from [item] if item.name in names else item.find(*names)

    def data(self) -> bytes:
        """Of a picture or object, or nothing if it is damaged."""
        raw = b"".join(item for item in self.items if isinstance(item, bytes))
        source = " ".join(item for item in self.items if isinstance(item, str))
        try:
            return raw or bytes.fromhex("".join(_CONTROL_WORD.sub("", source).split()))
        except ValueError:
            return b""


def parse(source: str) -> tuple[Group, str]:
    """The document, and what follows it. `source` has a character for each byte."""
    stack, start, at, count = [Group()], 0, 0, 0
    while match := _BOUNDARY.search(source, at):
        at = match.end()
        if not (match["size"] or match["brace"]):
            continue
        stack[-1].items.append(source[start : match.start()])
        if match["size"]:
            at += int(match["size"])
            stack[-1].items.append(source[match.end() : at].encode("latin-1"))
        elif match["brace"] == "{":
            stack[-1].items.append(group := Group())
            stack.append(group)
            count += 1
            if len(stack) > limits.NESTING:
                raise limits.too_deep(source.count("\n", 0, at) + 1)
            if count > _MOST_GROUPS:
                raise UnreadableInput(f"has more than the limit of {_MOST_GROUPS:,} groups")
        elif len(stack) == 2:
            return stack[1], source[at:]
        elif len(stack) > 2:
            stack.pop()
        start = at
    raise UnreadableInput("this RTF file is damaged or cut short")
