"""Reads and writes the entries of a tar archive, front to back."""

import math
import tarfile
from collections.abc import Iterable, Iterator
from functools import partial
from typing import cast

from ....schemas.errors import UnreadableInput
from ..base import Member, Stream
from ..common.streams import chunks_of, metered
from ..limits import MIB, Budget
from .members import BoundedReader, Entry

_END = bytes(tarfile.BLOCKSIZE)
_TYPES = {"folder": tarfile.DIRTYPE, "hard link": tarfile.LNKTYPE}
_DAMAGED = "the tar archive is cut short or corrupt"


def read(stream: Stream, budget: Budget) -> Iterator[Entry]:
    bounded = BoundedReader(stream, MIB, UnreadableInput("a tar header is longer than 1 MiB"))
    count = 0
    try:
        with tarfile.TarFile(fileobj=cast(Stream, bounded), encoding="utf-8") as archive:
            while info := archive.next():
                count += 1
                budget.spend(members=1)
                # `tarfile` keeps every header that it has read, which would grow without bound.
                vars(archive)["members"].clear()
                if info.size < 0:
                    raise tarfile.ReadError
                yield _entry(archive, info, budget)
    except (tarfile.TarError, ValueError, IndexError, RecursionError):
        raise UnreadableInput(_DAMAGED, f"after member {count}") from None
    # `tarfile` takes a missing or damaged header for the end.
    if bounded.last_read != _END or any(chunk.strip(b"\0") for chunk in chunks_of(stream)):
        raise UnreadableInput(_DAMAGED, f"after member {count}")


def _entry(archive: tarfile.TarFile, info: tarfile.TarInfo, budget: Budget) -> Entry:
    seconds = min(max(int(info.mtime), 0), 8**11 - 1) if math.isfinite(info.mtime) else 0
    chunks = partial(_chunks, archive, info, budget)
    entry = Entry(info.name, "file", seconds, bool(info.mode & 0o100), chunks)
    if info.islnk():
        return entry._replace(kind="hard link", target=info.linkname)
    if info.issym():
        return entry._replace(kind="symbolic link")
    if info.isdev():
        return entry._replace(kind="device")
    return entry._replace(kind="folder") if info.isdir() else entry


def _chunks(archive: tarfile.TarFile, info: tarfile.TarInfo, budget: Budget) -> Iterator[bytes]:
    content = archive.extractfile(info)
    assert content
    try:
        # A sparse file expands as compressed data does, so it draws on the budget.
        yield from metered(chunks_of(content), budget) if info.issparse() else chunks_of(content)
    except tarfile.TarError:
        raise UnreadableInput(_DAMAGED) from None


def write(members: Iterable[tuple[Entry, Member]]) -> Iterator[bytes]:
    written = 0
    for entry, member in members:
        info = tarfile.TarInfo(member.name)
        info.type, info.linkname = _TYPES.get(entry.kind, tarfile.REGTYPE), entry.target
        info.size, info.mtime, info.mode = member.size, entry.time, entry.mode
        header = info.tobuf(tarfile.GNU_FORMAT, "utf-8")
        padding = bytes(-member.size % tarfile.BLOCKSIZE)
        yield header
        yield from chunks_of(member.content)
        yield padding
        written += len(header) + member.size + len(padding)
    yield 2 * _END + bytes(-(written + 2 * len(_END)) % tarfile.RECORDSIZE)
