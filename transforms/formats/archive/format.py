"""ZIP and tar. Only names, times, the executable bit and edited contents reach the new archive."""

import io
import math
import os
from collections.abc import Iterator
from dataclasses import dataclass

from ....schemas.clutter import is_clutter
from ....schemas.errors import UnreadableInput
from ....schemas.settings import Settings
from ..base import Editor, Format, Member, Piece, Record, Stream
from ..common.streams import View, budget_of
from ..limits import Budget
from ..sniff import sniff
from . import tars, zips
from .expansion import check_expansion
from .members import Entry, MemberNames, relative

_CONTAINERS = {"zip": zips, "tar": tars}
_LONGEST_NAME = 4096
_UNREAD = "a file that cannot be read"


def recognize(stream: Stream, name: str, settings: Settings) -> Format | None:
    head = stream.read(512)
    dialect = Settings(
        encoding=settings.encoding, delimiter=settings.delimiter, header_row=settings.header_row
    )
    zipped = head.startswith((b"PK\x03\x04", b"PK\x05\x06"))
    if not (zipped or head[257:].startswith((b"ustar\0", b"ustar  \0"))):
        return None
    check_expansion(stream)
    return Archive("zip" if zipped else "tar", dialect)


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
        budget, files = Budget(math.inf), dict[str, Entry]()
        for entry in _CONTAINERS[self.kind].read(stream, budget):
            if file := entry if entry.kind == "file" else files.get(entry.target):
                files[entry.name] = file
                with View(file.chunks, budget, measured=True) as view:
                    file_format = sniff(view, file.name, self.dialect)
                    view.seek(0)
                    for record in file_format.records(view):
                        yield {"member": entry.name, "record": record}

    def _members(self, stream: Stream, editor: Editor) -> Iterator[tuple[Entry, Member]]:
        budget, names = budget_of(stream), MemberNames()
        written: dict[str, str] = {}
        clutter = 0
        for number, entry in enumerate(_CONTAINERS[self.kind].read(stream, budget), 1):
            name, linked = relative(entry.name), relative(entry.target)
            if len(name) > _LONGEST_NAME:
                editor.reject(f"member {number}", f"its name has over {_LONGEST_NAME} characters")
                entry = entry._replace(kind="file", target="")
                member = _withheld(f"member {number}", _UNREAD, editor)
            elif is_clutter(name):
                clutter += entry.kind != "folder"
                continue
            elif entry.kind == "folder":
                if name:
                    yield entry, Member(names.folder(editor.edit_file_name(name)), io.BytesIO(), 0)
                continue
            elif entry.kind == "hard link" and linked in written:
                entry = entry._replace(target=written[linked])
                became_text = entry.target.endswith(".txt") and not linked.endswith(".txt")
                member = Member(editor.edit_file_name(name) + ".txt" * became_text, io.BytesIO(), 0)
            elif entry.kind == "file":
                member = _edited(entry, name or "unnamed", budget, editor)
            else:
                member = _withheld(editor.edit_file_name(name), f"a {entry.kind}", editor)
                entry = entry._replace(kind="file", target="")
            # A member that exceeds the budget must reject the whole archive, not only itself.
            budget.check()
            written[name] = names.file(member.name)
            with member.content:
                yield entry, member._replace(name=written[name])
        if clutter:
            editor.note("", f"lock files, .git and other clutter were skipped ({clutter:,})")


def _edited(entry: Entry, name: str, budget: Budget, editor: Editor) -> Member:
    with View(entry.chunks, budget, measured=True) as view, editor.unpacking(budget):
        if member := editor.edit_file(name, view):
            try:
                view.finish()
                return member
            except UnreadableInput as error:
                member.content.close()
                editor.reject(member.name, error.cause)
    # Its content was not searched, so its name may hold an identifier that nothing else shows.
    return _withheld(f"unread-{editor.digest(os.fsencode(name))[:8]}", _UNREAD, editor)


def _withheld(shown: str, what: str, editor: Editor) -> Member:
    """A text file that stands in a member's place."""
    marker = f"{editor.withhold(shown, what)}\n".encode()
    return Member(f"{shown}.withheld.txt", io.BytesIO(marker), len(marker))
