"""Which review decisions can change a unit's output, so that a kept workspace redoes no other."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from ...schemas.settings import Settings
from ..detect.names import Name
from ..detect.occurrence import Occurrence, Words
from ..io.sealed import Sealed
from ..io.workspace import Workspace
from ..vault.review import Item

_MAY_BE_A_PATTERN = re.compile(r"[*?/]|\d-\d")


def on_unit(space: Workspace, words: Words | None, images: Collection[str]) -> list[object]:
    """All of them, for a unit whose words are not known."""
    if not isinstance(space.decisions, Sealed):
        return []
    items, pictures, occurrence, everywhere = _opened(space.decisions)
    if words is None:
        return [*items, *pictures.items()]
    own = sorted({*occurrence.among(words), *everywhere})
    # A picture can also be named by its plain digest, which the unit does not know.
    return [*(items[n] for n in own), *(pictures.items() if images else ())]


def of_job(items: Sequence[Item], settings: Settings) -> tuple[list[Item], dict[str, str]]:
    pictures = {name: how.model_dump_json() for name, how in settings.image_decisions.items()}
    return [item._replace(context="", project="") for item in items], pictures


@lru_cache(maxsize=1)
def _opened(
    sealed: Sealed[tuple[list[Item], dict[str, str]]],
) -> tuple[list[Item], dict[str, str], Occurrence, list[int]]:
    items, pictures = sealed.open()
    # A pin carries to other forms, and a decision to keep a brand is about its whole words only.
    names = [Name(i.text, i.type if i.decision == "replace" else "CUSTOM") for i in items]
    wide = [n for n, i in enumerate(items) if i.substitute or _MAY_BE_A_PATTERN.search(i.text)]
    return items, pictures, Occurrence(names), wide
