"""Measures what an input unpacks to before any of it is scanned, which is far slower."""

from contextlib import suppress
from functools import partial

from ....schemas.errors import UnreadableInput
from ..base import Stream
from ..common.streams import View, budget_of
from ..limits import FILES_IN_FILES, Budget
from . import tars, zips
from .compressions import marked_compression


def check_expansion(stream: Stream) -> None:
    """Raises `TooLarge`. Other faults are left for the readers, which know their place."""
    if not (isinstance(stream, View) and stream.measured):
        budget = budget_of(stream)
        with budget.on_trial():
            _unpack(stream, budget, 2 * FILES_IN_FILES)


def _unpack(stream: Stream, budget: Budget, depth: int) -> None:
    with suppress(UnreadableInput):
        stream.seek(0)
        head = stream.read(512)
        stream.seek(0)
        if depth and (compression := marked_compression(head)):
            _drain(View(partial(compression.unpack_all, stream, budget), budget), budget, depth)
        elif depth and (head.startswith(b"PK\x03\x04") or head[257:262] == b"ustar"):
            for entry in (zips if head.startswith(b"PK\x03\x04") else tars).read(stream, budget):
                if entry.kind == "file":
                    _drain(View(entry.chunks, budget), budget, depth)
    budget.check()


def _drain(view: View, budget: Budget, depth: int) -> None:
    with view, suppress(UnreadableInput):
        _unpack(view, budget, depth - 1)
        view.finish()
    budget.check()
