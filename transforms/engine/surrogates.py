"""The two steps that surrogates add to a run: survey each unit, and allot."""

import contextlib
from collections import deque
from collections.abc import Iterable
from typing import Any

import numpy as np

from ...schemas.errors import UnreadableInput
from ...schemas.policies import template
from ..detect.relevance import hashed
from ..io.storage import load_sealed
from ..io.workspace import Workspace
from ..pseudonyms.surrogates.atoms import Atom
from .job import Knowledge
from .steps import Unit, edit_unit, surroundings
from .survey import Survey

EARLIER = "earlier-surrogates"
"""Where the driver leaves what the vault has allotted."""


def survey(space: Workspace, name: str, sealed_unit: bytes, known: bytes | None) -> bytes:
    """The unit's atoms and hashed words."""
    tools = space.job.tools()
    unit: Unit = tools.unseal(sealed_unit)
    surrogates = tools.surrogates({})
    # A replacer of its own: one that remembers a text would not ask for its atoms again.
    editor = Survey(unit.policy or template("generic"), tools.new_replacer(known, surrogates))
    editor.surroundings = surroundings(space, name)
    editor.edit_file_name(unit.source.name)
    with contextlib.suppress(UnreadableInput):
        deque(edit_unit(unit, editor), maxlen=0)
    return tools.seal((surrogates.atoms.used, hashed(editor.words)))


def allot_surrogates(space: Workspace, surveys: Iterable[bytes], known: bytes | None) -> bytes:
    """The run's knowledge, with its surrogates."""
    tools = space.job.tools()
    wanted: set[Atom] = set()
    words: Any = hashed(())
    for atoms, own in map(tools.unseal, surveys):
        wanted |= atoms
        words = np.union1d(words, own)
    earlier = load_sealed(space.path(EARLIER), tools.key) or {}
    return tools.seal(Knowledge(tools.known(known), tools.allot(wanted, words, earlier)))
