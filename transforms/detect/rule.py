"""What a detection rule is, and how a set of them is run."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import re2

from ...schemas.spans import Evidence, Span

BLANK = "\ufffc"
"""Stands over text that is dealt with already, such as a token. No rule reads it as a letter."""

Match = re.Match[str]
Found = tuple[int, int, str] | tuple[int, int, str, str]
"""Start, end, type and, where it differs from the text, the value."""


class Detector(Protocol):
    def find(self, text: str) -> Iterable[Span]: ...


@dataclass(frozen=True)
class Rule:
    """A pattern proposes and a function confirms.

    Groups named for an entity type, such as `USERNAME` or `USERNAME_2`, mark what is found.
    To take linear time, a pattern must not start again inside text that it failed on: guard its
    start with a look-behind, and make its repeats possessive or bounded.
    """

    id: str
    trigger: str
    """RE2 syntax, any case, ASCII. The pattern only runs on text that holds this."""
    pattern: str
    examples: tuple[str, ...]
    """Text with exactly what this rule finds marked as «TYPE:value»."""
    confirm: Callable[[Match], object] | None = None
    read: Callable[[Match], Iterable[Found]] | None = None
    """Takes the place of the groups, where the span or its type has to be worked out."""
    evidence: Evidence = Evidence.CONTEXT

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.MULTILINE | re.VERBOSE)

    def find(self, text: str) -> Iterator[Span]:
        for match in self._compiled.finditer(text):
            if self.confirm is None or self.confirm(match):
                for start, end, entity_type, *value in (self.read or groups)(match):
                    yield Span(
                        start, end, entity_type, self.id, self.evidence, next(iter(value), None)
                    )


def groups(match: Match) -> Iterator[Found]:
    for name, text in match.groupdict().items():
        if text and name.isupper():
            yield (*match.span(name), name.rstrip("0123456789").rstrip("_"))


def unless(test: Callable[[str], object], match: Match, found: Iterable[Found]) -> Iterator[Found]:
    """Leaves out the findings whose text passes the test."""
    return (item for item in found if not test(match.string[item[0] : item[1]]))


def before(match: Match, length: int = 60) -> str:
    return match.string[max(match.start() - length, 0) : match.start()]


def after(match: Match, length: int = 60) -> str:
    return match.string[match.end() : match.end() + length]


def each(pattern: str, match: Match, group: str, entity_type: str) -> Iterator[Found]:
    """The items of a list that one group holds."""
    for item in re.compile(pattern).finditer(match.string, *match.span(group)):
        yield item.start(), item.end(), entity_type


class RuleSet:
    """One pass of an automaton over all the triggers picks the rules worth running."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        options = re2.Options()
        options.case_sensitive = False
        options.encoding = re2.Options.Encoding.LATIN1
        options.max_mem = 64 << 20
        options.log_errors = False
        self._triggers = re2.Set.SearchSet(options)
        for rule in rules:
            self._triggers.Add(rule.trigger.encode())
        # RE2 reports running out of memory as "no match". This always matches, so it tells.
        self._triggers.Add(b"^")
        self._triggers.Compile()

    def find(self, text: str) -> list[Span]:
        rules = self._rules
        hits = self._triggers.Match(text.encode()) or range(len(rules))
        return [span for n in sorted(hits) if n < len(rules) for span in rules[n].find(text)]
