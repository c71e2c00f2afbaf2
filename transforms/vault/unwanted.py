"""Those whose rows are dropped from every training set. The list holds digests only."""

import json
from collections.abc import Iterable
from pathlib import Path

from ..io.storage import Location
from .forgotten import Form
from .state import State

_VERSION = b"scanveil unwanted 1\n"

TYPED = "as typed"
"""The type of a form that also counts in clear, where detection has missed it."""


def read(state: State, folder: Path | None = None) -> tuple[Form, ...]:
    """`folder` is that of another vault of the same key."""
    if not (file := (folder or state.folder) / "unwanted").exists():
        return ()
    rows = json.loads(state.key.unseal(file.read_bytes().removeprefix(_VERSION), _VERSION))
    return tuple(map(Form.from_json, rows))


def add(state: State, forms: Iterable[Form]) -> None:
    if listed := sorted({*read(state), *forms}):
        sealed = _VERSION + state.key.seal(json.dumps(listed).encode(), _VERSION)
        Location.of(state.folder / "unwanted").write(sealed, durable=True, private=True)
