"""Cues: for each language, a table of the words that say what a value is."""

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
