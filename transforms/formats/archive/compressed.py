"""A compression around any other format."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from ....schemas.errors import UnreadableInput
from ....schemas.settings import Settings
from ..base import Editor, Format, Piece, Record, Stream
from ..common.streams import View, budget_of
from ..limits import FILES_IN_FILES, Budget
from ..sniff import sniff
from .compressions import COMPRESSIONS, marked_compression
from .expansion import check_expansion

_SUFFIX = re.compile(r"(?i)\.(?:gz|gzip|bz2|xz|zstd?|(?P<tar>tgz|tbz2?|txz|tzst))\Z")


def recognize(stream: Stream, name: str, settings: Settings) -> Format | None:
    if not (compression := marked_compression(stream.read(8))):
        return None
    check_expansion(stream)
    with _unpacked(stream, compression.name) as view:
        return Compressed(sniff(view, _inner_name(name), settings), compression.name)


@dataclass(frozen=True)
class Compressed(Format):
    inner: Format
    compression: str

    @property
    def name(self) -> str:
        return f"{self.inner.name}+{self.compression}"

    @property
    def has_fields(self) -> bool:
        return self.inner.has_fields

    @property
    def core(self) -> Format:
        return self.inner.core

    @contextmanager
    def unwrapped(self, stream: Stream) -> Iterator[Stream]:
        with _unpacked(stream, self.compression) as view, self.inner.unwrapped(view) as core:
            yield core

    def rewrapped(self, output: Iterator[bytes]) -> Iterator[bytes]:
        """Each piece is a member of its own. The readers of all four take those as one file."""
        return COMPRESSIONS[self.compression].pack(self.inner.rewrapped(output))

    def output_name(self, name: str) -> str:
        suffix = _SUFFIX.search(name)
        cut = suffix.start() if suffix else len(name)
        return self.inner.output_name(name[:cut]) + name[cut:]

    def exported_name(self, name: str, export: str) -> str:
        return self.inner.exported_name(_inner_name(name), export)

    def sample(self, stream: Stream, editor: Editor) -> None:
        with _unpacked(stream, self.compression) as view:
            self.inner.sample(view, editor)

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        with _unpacked(stream, self.compression) as view, editor.unpacking(budget_of(view)):
            yield from COMPRESSIONS[self.compression].pack(self.inner.edit(view, Piece(), editor))
            view.finish()
            # What its texts hold in base64 may have overdrawn it.
            budget_of(view).check()

    def records(self, stream: Stream) -> Iterator[Record]:
        with _unpacked(stream, self.compression, Budget(math.inf)) as view:
            yield from self.inner.records(view)


def _inner_name(name: str) -> str:
    return _SUFFIX.sub(lambda suffix: ".tar" if suffix["tar"] else "", name)


def _unpacked(stream: Stream, compression: str, given: Budget | None = None) -> View:
    budget = given or budget_of(stream)
    layers = stream.layers + 1 if isinstance(stream, View) else 1
    if layers > FILES_IN_FILES:
        raise UnreadableInput(f"is compressed more than {FILES_IN_FILES} times over")
    source = partial(COMPRESSIONS[compression].unpack_all, stream, budget)
    return View(source, budget, layers, measured=True)
