"""What a detection rule is, and how a set of them is run."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import re2

from ...schemas.spans import Evidence, Span
from .shapes import any_digits, digits_masked, shape_of
from .slots import is_noting, note

BLANK = "\ufffc"
"""Stands over text that is dealt with already, such as a token. No rule reads it as a letter."""

Match = re.Match[str]
Found = tuple[int, int, str] | tuple[int, int, str, str]
"""Start, end, type and, where it differs from the text, the value."""

_CONTEXT_BEFORE, _CONTEXT_AFTER = 300, 100
_LONG_TRIGGER, _TRIGGERS_TOGETHER = 1000, 20
_RULES: dict[str, "Rule"] = {}


class Detector(Protocol):
    """One that goes by the values of digits has to note them as slots."""

    def find(self, text: str) -> Iterable[Span]: ...


@dataclass(frozen=True)
class Rule:
    """A pattern proposes and a function confirms.

    Groups named for an entity type, such as `USERNAME` or `USERNAME_2`, mark what is found.
    To take linear time, a pattern must not start again inside text that it failed on: guard its
    start with a look-behind, and make its repeats possessive or bounded.

    Each match is a slot, so the functions may go by its digits. For those of the text around it,
    they have to call `judged`.
    """

    id: str
    trigger: str
    """RE2 syntax, any case, ASCII. The pattern only runs on text that holds this, in any digits."""
    pattern: str
    examples: tuple[str, ...]
    """Text with exactly what this rule finds marked as «TYPE:value»."""
    confirm: Callable[[Match], object] | None = None
    read: Callable[[Match], Iterable[Found]] | None = None
    """Takes the place of the groups, where the span or its type has to be worked out."""
    evidence: Evidence = Evidence.CONTEXT
    by_shape: bool = False
    """The functions call `judged` for the digits of the match too. It is quicker on logs."""

    def __post_init__(self) -> None:
        _RULES[self.id] = self

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.MULTILINE | re.VERBOSE)

    @cached_property
    def _with_any_digits(self) -> re.Pattern[str] | None:
        """For a pattern that tells digits apart."""
        relaxed = any_digits(self.pattern)
        return re.compile(relaxed, self._compiled.flags) if relaxed != self.pattern else None

    def reaches(self, text: str, position: int) -> bool:
        """Whether it starts before a position of the text, and reads on past it."""
        if (first := self._compiled.search(text)) is None or first.start() >= position:
            return False
        matches = self._compiled.finditer(text)
        return any(match.start() < position < match.end() for match in matches) or any(
            span.end > position for span in self.find(text)
        )

    def _note(self, text: str, start: int, end: int) -> None:
        left, right = (
            text[max(start - _CONTEXT_BEFORE, 0) : start],
            text[end : end + _CONTEXT_AFTER],
        )
        note(text, start, end, _found_between, self.id, shape_of(left), shape_of(right))

    def find(self, text: str) -> Iterator[Span]:
        notes = is_noting()
        if notes and self._with_any_digits:
            for match in self._with_any_digits.finditer(digits_masked(text)):
                self._note(text, *match.span())
        for match in self._compiled.finditer(text):
            if notes and (self.confirm or self.read) and not self.by_shape:
                self._note(text, *match.span())
            if self.confirm is None or self.confirm(match):
                for start, end, entity_type, *value in (self.read or groups)(match):
                    yield Span(
                        start, end, entity_type, self.id, self.evidence, next(iter(value), None)
                    )


def _found_between(rule: str, left: str, right: str, value: str) -> tuple[Span, ...]:
    found = _RULES[rule].find(left + value + right)
    return tuple(span._replace(value=span.value and "") for span in found)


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
    """A few automata over all the triggers pick the rules worth running."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        # RE2 builds its states as the text needs them. One automaton for all triggers would have a
        # state for each mix of theirs, and spend ten times as long on building them.
        long = [n for n, rule in enumerate(rules) if len(rule.trigger) > _LONG_TRIGGER]
        short = [n for n in range(len(rules)) if n not in long]
        count = -(-len(short) // _TRIGGERS_TOGETHER)
        parts = [long, *(short[first::count] for first in range(count))]
        self._automata = [(part, _automaton(rules[n] for n in part)) for part in parts if part]

    def triggered(self, text: str) -> list[Rule]:
        data, hits = digits_masked(text).encode(), []
        for numbers, automaton in self._automata:
            found = automaton.Match(data) or range(len(numbers))
            hits += [numbers[n] for n in found if n < len(numbers)]
        return [self._rules[n] for n in sorted(hits)]

    def find(self, text: str) -> list[Span]:
        return [span for rule in self.triggered(text) for span in rule.find(text)]


def _automaton(rules: Iterable[Rule]) -> Any:
    options = re2.Options()
    options.case_sensitive = False
    options.encoding = re2.Options.Encoding.LATIN1
    options.max_mem = 24 << 20
    options.log_errors = False
    triggers = re2.Set.SearchSet(options)
    for rule in rules:
        triggers.Add(any_digits(rule.trigger).encode())
    # RE2 reports running out of memory as "no match". This always matches, so it tells.
    triggers.Add(b"^")
    triggers.Compile()
    return triggers
