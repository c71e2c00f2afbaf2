"""ZIP and tar. Only names, times, the executable bit and edited contents reach the new archive."""

import io
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ....schemas.errors import UnreadableInput
from ....schemas.settings import Settings
from ..base import Editor, Format, Member, Piece, Record, Stream
from ..common.streams import View, budget_of
from ..limits import Budget
from ..sniff import sniff
from . import tars, zips
from .members import Entry, MemberNames, relative

_CONTAINERS = {"zip": zips, "tar": tars}
_FINDER_DATA = re.compile(r"(?:.*/)?\.DS_Store\Z")
_APPLE_DOUBLE = b"\x00\x05\x16\x07"
_LONGEST_NAME = 4096


def recognize(stream: Stream, name: str, settings: Settings) -> Format | None:
    head = stream.read(512)
    dialect = Settings(
        encoding=settings.encoding, delimiter=settings.delimiter, header_row=settings.header_row
    )
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return Archive("zip", dialect)
    return Archive("tar", dialect) if head[257:].startswith((b"ustar\0", b"ustar  \0")) else None


@dataclass(frozen=True)
class Archive(Format):
    kind: str
    dialect: Settings

    @property
    def name(self) -> str:
        return self.kind

    def sample(self, stream: Stream, editor: Editor) -> None:
        """Each member is recognized on its own."""

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        yield from _CONTAINERS[self.kind].write(self._members(stream, editor))

    def records(self, stream: Stream) -> Iterator[Record]:
        budget = Budget(math.inf)
        for entry in _CONTAINERS[self.kind].read(stream, budget):
            if entry.kind == "file":
                with View(entry.chunks, budget) as view:
                    file_format = sniff(view, entry.name, self.dialect)
                    view.seek(0)
                    for record in file_format.records(view):
                        yield {"member": entry.name, "record": record}

    def _members(self, stream: Stream, editor: Editor) -> Iterator[tuple[Entry, Member]]:
        budget, names = budget_of(stream), MemberNames()
        for number, entry in enumerate(_CONTAINERS[self.kind].read(stream, budget), 1):
            name = relative(entry.name)
            if len(name) > _LONGEST_NAME:
                editor.reject(f"member {number}", f"its name has over {_LONGEST_NAME} characters")
            elif entry.kind in ("link", "device"):
                editor.note(editor.edit_file_name(name), f"a {entry.kind} was left out")
            elif entry.kind == "folder":
                if name:
                    yield entry, Member(names.folder(editor.edit_file_name(name)), io.BytesIO(), 0)
            elif member := _edited(entry, name or "unnamed", budget, editor):
                with member.content:
                    yield entry, member._replace(name=names.file(member.name))
            # A member that exceeds the budget must reject the whole archive, not only itself.
            budget.check()


def _edited(entry: Entry, name: str, budget: Budget, editor: Editor) -> Member | None:
    with View(entry.chunks, budget) as view:
        if _is_finder_data(name, view):
            editor.note(editor.edit_file_name(name), "macOS file attributes were left out")
            return None
        if member := editor.edit_file(name, view):
            try:
                view.finish()
            except UnreadableInput as error:
                member.content.close()
                editor.reject(member.name, error.cause)
                return None
        return member


def _is_finder_data(name: str, view: View) -> bool:
    try:
        hidden = name.rpartition("/")[2].startswith("._")
        return bool(_FINDER_DATA.match(name)) or (hidden and view.peek().startswith(_APPLE_DOUBLE))
    except UnreadableInput:
        return False
