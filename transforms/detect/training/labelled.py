"""Training examples from labelled text. A log's identifiers give way to invented ones."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ....schemas.settings import Settings
from ..scanner import Scanner
from ..scorer.features import is_vocabulary
from ..scorer.network import TYPES
from ..shapes import digits_masked
from .examples import ANY, DOUBTED, UNKNOWN, Example, parse
from .generator import Generator

_RULES = {"host": "{sure_host}", "account": "{sure_account}", "serial": "{serial}"}
_COPIES = 6
_LINES = 14


def is_set_aside(row: dict[str, Any]) -> bool:
    """A third of the products or documents, which nothing is trained or tuned on."""
    product = row["id"]
    if "kinds" in row:
        # A log's id starts with its product, or with a device's platform before its command.
        of_device = re.fullmatch(r"[a-z\d_]+-\w*_[\w-]*", product)
        product = re.split("-" if of_device else "[-_]", product.lower())[0]
    return hashlib.sha256(product.encode()).digest()[0] % 3 == 0


def _rows(file: Path) -> Iterator[dict[str, Any]]:
    """Labelled logs as JSON Lines, or the tests' cases, which mark what goes and stays."""
    for line in filter(None, file.read_text().split("\n")):
        if file.suffix == ".jsonl":
            yield from () if is_set_aside(row := json.loads(line)) else [row]
        elif not line.startswith("## "):
            line = line.replace("⏎", "\n").replace("⇥", "\t")
            gone, stay = (re.findall(marked, line) for marked in ("(?s)«(.*?)»", "(?s)‹(.*?)›"))
            yield {"text": re.sub("[«»‹›]", "", line), "kinds": dict.fromkeys(gone), "stay": stay}


def _marks(row: dict[str, Any], scanner: Scanner) -> list[tuple[int, int, str]]:
    """The labelled values, what the rules find besides, and the unlabelled odd words."""
    text, marks = row["text"], []
    by_rules = scanner.scan(text)
    by_shape = {span.value_in(text) for span in by_rules if span.type not in TYPES}
    for value, kind in row["kinds"].items():
        found = list(re.finditer(rf"(?<![\w./-]){re.escape(value)}(?![\w-]|\.\w)", text))
        # A plain word is a host or an account in only some of its places.
        plain = value.isalpha() and is_vocabulary(value)
        mark = _RULES.get(kind, UNKNOWN)
        if plain or (kind is None and value not in by_shape):
            mark = ANY if len(found) == 1 and kind != "secret" else UNKNOWN
        marks += [(*at.span(), mark) for at in found]
    kept = "\n".join(row["stay"])
    marks += [(*span[:2], UNKNOWN) for span in by_rules if span.value_in(text) not in kept]
    for word in re.finditer(r"\w+(?:[-.]\w+)*", text):
        if not any(word[0] in value for value in row["stay"]):
            odd = not is_vocabulary(digits_masked(word[0])) or not word[0].isalpha()
            marks += [(*word.span(), DOUBTED)] if odd else []
    taken, disjoint = bytearray(len(text)), []
    for start, end, kind in marks:
        if not any(taken[start:end]) and "\n" not in text[start:end]:
            taken[start:end] = b"\1" * (end - start)
            disjoint.append((start, end, kind))
    return sorted(disjoint)


def labelled_examples(files: Sequence[Path], generator: Generator) -> Iterator[Example]:
    scanner = Scanner(Settings(strategy="regex"))
    for row in (row for file in files for row in _rows(file)):
        text = row["text"] = re.sub("[«»]", '"', "\n".join(row["text"].split("\n")[: 3 * _LINES]))
        marks = _marks(row, scanner)
        for _ in range(_COPIES):
            pieces: list[str] = []
            done = 0
            for start, end, kind in marks:
                new = (
                    generator.grammar.expand(kind) if "{" in kind else f"«{kind}:{text[start:end]}»"
                )
                # In an aligned table, the next column stays where it is.
                spaces = len(text[end:]) - len(text[end:].lstrip(" "))
                longer = len(parse(new).text) - (end - start)
                padding = max(spaces - longer, 2) if spaces > 1 else spaces
                pieces += (text[done:start], new, " " * padding)
                done = end + spaces
            lines = ("".join(pieces) + text[done:]).split("\n")
            if len(text) > 100 * len(lines):
                lines = generator.rng.sample(lines, min(len(lines), 4))
            yield parse("\n".join(lines))
