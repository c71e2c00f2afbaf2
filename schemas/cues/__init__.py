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
