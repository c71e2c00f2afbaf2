"""Invents formats of logs, tables and configurations, and writes labelled text in them."""

import random
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..rule import BLANK
from .examples import Example, parse, unmarked
from .grammar import STYLES, Grammar

_MACHINE_STYLES = "snake snake snake camel camel pascal pascal kebab dotted glued constant".split()
_HUMAN_STYLES = "title title title sentence sentence upper plain train".split()
_LONE_WORD = re.compile(r"(?<![\w./@-])[^\W\d][\w-]{2,}+(?![/@=]|\.\w|\"?:)")


class _Field(NamedTuple):
    key: str
    value: str
    """A grammar's text, which gives values of one pattern."""


class Generator:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.grammar = Grammar(rng)

    def examples(self, count: int) -> Iterator[Example]:
        makers: dict[Callable[[], Example], float] = {
            self._from("{log_line}"): 20,
            self._from("{command_line}"): 5,
            self._from("{device_line}"): 4,
            self._from("{english}"): 15,
            self._from("{portuguese}"): 9,
            self._from("{spanish}"): 6,
            self._from("{other_text}"): 10,
            self._pairs: 7,
            self._block: 5,
            self._table: 4,
            self._headerless: 1,
            self._cell: 14,
        }
        for make in self.rng.choices(list(makers), list(makers.values()), k=count):
            example = self._planted(make()) if self.rng.random() < 0.14 else make()
            yield self._with_tokens(example) if self.rng.random() < 0.08 else example

    def _planted(self, example: Example) -> Example:
        """With a word in place of any other, so that a telling shape counts where no cue does."""
        text, spans = example.text, example.spans
        free = [
            word.span()
            for word in _LONE_WORD.finditer(text)
            if all(word.end() + 1 < start or end + 1 < word.start() for start, end, _ in spans)
        ]
        if not free:
            return example
        start, end = self.rng.choice(free)
        planted = parse(self.grammar.expand("{planted}"))
        longer = len(planted.text) - (end - start)
        moved = [
            (a + longer, b + longer, kind) if a > start else (a, b, kind) for a, b, kind in spans
        ]
        own = [(a + start, b + start, kind) for a, b, kind in planted.spans]
        return Example(
            text[:start] + planted.text + text[end:], sorted(moved + own), example.heading
        )

    def _with_tokens(self, example: Example) -> Example:
        """As a second run sees it, or one after a run for other types."""
        text, spans = example.text, []
        for start, end, kind in example.spans:
            if self.rng.random() < 0.8:
                text = text[:start] + BLANK * (end - start) + text[end:]
            else:
                spans.append((start, end, kind))
        return Example(text, spans, example.heading)

    def _from(self, text: str) -> Callable[[], Example]:
        return lambda: parse(self.grammar.expand(text))

    def _fields(self, count: int, styles: list[str]) -> list[_Field]:
        """A format's fields. A rule's lines are `key → value`."""
        style = STYLES[self.rng.choice(styles)]
        rule = self.rng.choice(["log_field", "log_field", "device_field"])
        lines = (self.grammar.alternative(rule).split(" → ") for _ in range(count))
        return [_Field(style(self.grammar.expand(key)), value) for key, value in lines]

    def _pairs(self) -> Example:
        """One line of `key=value`, CEF, LEEF, JSON, XML or their like."""
        opening, pair, separator, closing = self.grammar.alternative("pair_syntax").split("…")
        styles = _HUMAN_STYLES + _MACHINE_STYLES if pair.startswith("KEY:") else _MACHINE_STYLES
        pairs = (
            self.grammar.expand(pair.replace("KEY", key).replace("VALUE", value))
            for key, value in self._fields(self.rng.randint(2, 9), styles)
        )
        prefix = self.grammar.expand("⟨{log_prefix}¦{log_prefix}{message} ¦⟩" + opening)
        return parse(prefix + separator.join(pairs) + closing)

    def _block(self) -> Example:
        """A pair on each line, as in YAML, INI and what a device shows."""
        title, line = self.grammar.alternative("block_syntax").split("…")
        width, lines = self.rng.randint(12, 40), []
        styles = _MACHINE_STYLES if "KEY" in line else _HUMAN_STYLES
        for key, value in self._fields(self.rng.randint(2, 8), styles):
            filled = line.replace("PADDED", key.ljust(width)).replace(
                "DOTTED", key.ljust(width, ".")
            )
            filled = filled.replace("SPACED", f"{key}:".ljust(width)).replace("LABEL", key)
            lines.append(self.grammar.expand(filled.replace("KEY", key).replace("VALUE", value)))
        return parse(self.grammar.expand(title) + "\n".join(lines))

    def _rows(self, fields: list[_Field]) -> list[list[str]]:
        def cell(value: str) -> str:
            return self.grammar.expand(value if self.rng.random() > 0.06 else "⟨-¦¦N/A¦--¦none⟩")

        return [[cell(value) for _, value in fields] for _ in range(self.rng.randint(1, 5))]

    def _table(self) -> Example:
        fields = self._fields(self.rng.randint(2, 7), [*_HUMAN_STYLES, "snake", "pascal"])
        rows = [[key for key, _ in fields], *self._rows(fields)]
        if self.rng.random() < 0.12:
            return parse("\n".join(map(self.rng.choice(",;\t|:").join, rows)))
        gap = self.rng.choice([" ", "  ", "  ", "   ", "     ", " | "])
        widths = [max(len(unmarked(row[n])) for row in rows) for n in range(len(fields))]
        if ruler := self.rng.choice(["", "", "-", "-", "="]):
            rows.insert(1, [ruler * width for width in widths])
        lines = [
            gap.join(c + " " * (w - len(unmarked(c))) for c, w in zip(row, widths, strict=True))
            for row in rows
        ]
        if ruler and self.rng.random() < 0.4:
            lines[1] = ruler * len(lines[1])
        # A long table's header may be far above, or of a kind that is not recognized.
        lines = lines[1 + bool(ruler) :] if self.rng.random() < 0.1 else lines
        edge = "| " if "|" in gap else self.rng.choice(["", "", " ", "  "])
        return parse("\n".join(edge + line for line in lines))

    def _headerless(self) -> Example:
        delimiter = self.rng.choice([",", ",", "|", ";", "\t", " ", '","', " | ", '" "'])
        rows = self._rows(self._fields(self.rng.randint(4, 14), ["plain"]))[:2]
        prefix = self.grammar.chosen("⟨{log_prefix}¦{stamp}" + delimiter.replace("|", "\0") + "¦⟩")
        lines = (self.grammar.expand(prefix) + delimiter.join(row) for row in rows)
        return parse("\n".join(lines).replace("\0", "|"))

    def _cell(self) -> Example:
        """A field of a table or of JSON, whose name is its heading."""
        ((key, value),) = self._fields(1, _MACHINE_STYLES + _HUMAN_STYLES)
        if self.rng.random() < 0.25:
            key = self.grammar.expand(
                "⟨text¦message¦description¦notes¦comment¦body¦{message_word}⟩"
            )
            value = "⟨{message}¦{log_line}¦{english}¦{portuguese}¦{spanish}⟩"
        parent = self.grammar.expand("⟨¦¦¦{message_word} ⟩")
        return parse(self.grammar.expand(value), parent + key)
