"""Cues: for each language, a table of the words that say what a value is."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import yaml

FOLDER = Path(__file__).parent
LANGUAGES = tuple(sorted(path.stem for path in FOLDER.glob("*.yaml")))


@cache
def table(language: str) -> dict[str, Any]:
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    cues: dict[str, Any] = yaml.load((FOLDER / f"{language}.yaml").read_bytes(), loader)
    return cues


@cache
def labels() -> dict[str | None, list[str]]:
    """By type. All languages count, since a label that is not read leaves its value in clear."""
    by_type: dict[str | None, list[str]] = {}
    for language in LANGUAGES:
        for kind, listed in table(language).get("labels", {}).items():
            by_type.setdefault(kind, []).extend(listed.split(", "))
    return by_type


@cache
def sharing(what: str) -> re.Pattern[str]:
    """All languages' words for one kind of evidence, in lower case. `*` stands for any ending."""
    listed = (table(language).get("sharing", {}).get(what, "") for language in LANGUAGES)
    words = sorted({word for words in listed for word in words.split(", ") if word})
    spelt = (re.escape(w).replace(r"\*", r"\w*").replace(r"\ ", r"\W{0,2}") for w in words)
    return re.compile(rf"\b(?:{'|'.join(spelt)})\b")
