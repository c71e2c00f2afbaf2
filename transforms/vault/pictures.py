"""What a reviewer has decided for pictures, which are named by their keyed ids."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path

from ...schemas.images import ImageDecision
from ...schemas.settings import Settings
from ..io.storage import Location
from .state import State

COVER = "cover"

Decided = dict[str, list[str]]
"""For each id, `COVER`, which holds everywhere, or the projects in which it has been passed."""


def _file(folder: Path) -> Location:
    return Location.of(folder / "pictures.json")


def read(folder: Path) -> Decided:
    """From a key's folder."""
    return dict(json.loads(_file(folder).read())["pictures"]) if _file(folder).exists() else {}


def merge(state: State, other: Decided) -> None:
    own = read(state.folder)
    if other:
        update(state, {name: sorted({*how, *own.get(name, ())}) for name, how in other.items()})


def update(state: State, changed: Mapping[str, list[str]]) -> None:
    decided = {name: how for name, how in (read(state.folder) | dict(changed)).items() if how}
    content = json.dumps({"format_version": 1, "pictures": decided})
    _file(state.folder).write(content.encode(), durable=True, private=True)


def passed_in(state: State, project: str) -> str:
    return state.key.digest(f"project {project!a}".encode())[:16]


def looked_at(state: State, project: str) -> Collection[str]:
    mark = passed_in(state, project)
    return {name for name, how in read(state.folder).items() if COVER in how or mark in how}


def with_covers(settings: Settings, state: State) -> Settings:
    """They come after the job's own decisions, and so win."""
    covered = [
        name for name, how in read(state.folder).items() if COVER in how and settings.keep_layout
    ]
    covers = dict.fromkeys(covered, ImageDecision.model_validate("blackout"))
    return (
        settings.model_copy(update={"image_decisions": settings.image_decisions | covers})
        if covers
        else settings
    )
