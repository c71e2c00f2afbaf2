"""Runs both passes on a text of its own, without Beam."""

import json
import random
import re
from pathlib import Path
from typing import NamedTuple

from scanveil.schemas import Settings
from scanveil.transforms import Veil


class Case(NamedTuple):
    text: str
    gone: list[str]
    stay: list[str]


def read_cases(path):
    lines = Path(path).read_text().split("\n")
    if Path(path).suffix == ".jsonl":
        return [Case(c["text"], c["gone"], c["stay"]) for c in map(json.loads, filter(None, lines))]
    marked = (
        line.replace("⏎", "\n").replace("⇥", "\t") for line in lines if line[:3] not in ("", "## ")
    )
    return [
        Case(re.sub("[«»‹›]", "", m), re.findall("(?s)«(.*?)»", m), re.findall("(?s)‹(.*?)›", m))
        for m in marked
    ]


def veil_record(record, **settings):
    return Veil(Settings(**{"strategy": "regex", **settings}), in_memory=True).record(record)


def veil(text, **settings):
    return veil_record({"text": text}, **settings)["text"]


def with_suspects(count=60, seed=1):
    """Made-up words, and a log in which the scorer is unsure of them."""
    rng = random.Random(seed)
    words = [
        "".join(rng.choice("bdfgklmnprtvz") + rng.choice("aeiou") for _ in "1234")
        for _ in range(count)
    ]
    frames = "sync with {} done|handed over to {}|queue {} drained|{} is ready|see {} log".split(
        "|"
    )
    return words, "".join(frames[n % 5].format(word) + "\n" for n, word in enumerate(words))
