"""Expands the grammars in `grammars/`.

A line `## name` starts a rule, and each line below it is an alternative; `3* ` before one makes it
thrice as likely. `{name}` expands a rule or draws from a pool, `{name:upper}` restyles the result,
`⟨a¦b¦⟩` picks one, and `{#3}`, `{A3}`, `{a3}`, `{x3}`, `{X3}` and `{b3}` are that many digits,
capitals, small letters, and digits of base 16, 36 and 62. ⏎ is a line end and ⇥ a tab.
"""

import random
import re
import string
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from ..phrases import fold
from .pools import pools

_FOLDER = Path(__file__).with_name("grammars")
_CHOICE = re.compile(r"⟨([^⟨⟩]*)⟩")
_SLOT = re.compile(r"\{(?:([#AaxXb])(\d+)|([a-z_.]+)(?::([a-z]+))?)\}")
_OUTSIDE_MARKS = re.compile(r"(«[A-Z_]+:|»)")
_ALPHABETS = {
    "#": string.digits,
    "A": string.ascii_uppercase,
    "a": string.ascii_lowercase,
    "x": "0123456789abcdef",
    "b": string.digits + string.ascii_letters,
    "X": string.digits + string.ascii_uppercase,
}


def _capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


STYLES: dict[str, Callable[[str], str]] = {
    "plain": str,
    "lower": str.lower,
    "upper": str.upper,
    "title": lambda text: " ".join(map(_capitalized, text.split(" "))),
    "sentence": _capitalized,
    "ascii": fold,
    "initial": lambda text: fold(text[:1]),
    "short": lambda text: fold(text[:3]),
    "snake": lambda text: text.replace(" ", "_"),
    "constant": lambda text: text.upper().replace(" ", "_"),
    "kebab": lambda text: text.replace(" ", "-"),
    "train": lambda text: "-".join(map(_capitalized, text.split(" "))),
    "dotted": lambda text: text.replace(" ", "."),
    "glued": lambda text: text.replace(" ", ""),
    "pascal": lambda text: "".join(map(_capitalized, text.split(" "))),
    "camel": lambda text: re.sub(" (.)", lambda letter: letter[1].upper(), text),
}


class Grammar:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self._pools = pools(rng)
        self.rules: dict[str, list[str]] = defaultdict(list)
        for file in sorted(_FOLDER.glob("*.txt")):
            for section in file.read_text().split("\n## ")[1:]:
                name, *lines = section.split("\n")
                for line in filter(None, lines):
                    weighted = re.fullmatch(r"(\d+)\* (.*)", line)
                    count, text = (int(weighted[1]), weighted[2]) if weighted else (1, line)
                    self.rules[name] += [text.replace("⏎", "\n").replace("⇥", "\t")] * count

    def alternative(self, rule: str) -> str:
        """With its choices made and its slots still open, so that it can be filled many times."""
        return self.chosen(self.rng.choice(self.rules[rule]))

    def chosen(self, text: str) -> str:
        while "⟨" in text:
            text = _CHOICE.sub(lambda choice: self.rng.choice(choice[1].split("¦")), text)
        return text

    def expand(self, text: str) -> str:
        return _SLOT.sub(self._filled, self.chosen(text))

    def _filled(self, slot: re.Match[str]) -> str:
        alphabet, count, name, style = slot.groups()
        if alphabet:
            return "".join(self.rng.choices(_ALPHABETS[alphabet], k=int(count)))
        if name in self._pools:
            text = self._pools[name]()
            text = self.expand(text) if name == "real_message" else text
        else:
            text = self.expand(self.alternative(name))
        if not style:
            return text
        pieces = _OUTSIDE_MARKS.split(text)
        pieces[::2] = map(STYLES[style], pieces[::2])
        return "".join(pieces)
