"""Reads and writes the entries of a ZIP archive."""

import calendar
import contextlib
import copy
import lzma
import shutil
import stat
import struct
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from typing import cast

from ....schemas.errors import UnreadableInput
from ..base import Member, Stream
from ..common.streams import CHUNK_BYTES, chunks_of, metered
from ..limits import MEMBERS, MIB, WINDOW_BYTES, Budget, too_many_members
from .compressions import BZIP2, XZ, ZSTD, window_too_large
from .members import BoundedReader, Entry

_ENCRYPTED, _UTF8_NAME = 0x41, 0x800
_UNIX = 3
_METHODS = {zipfile.ZIP_BZIP2: BZIP2, 93: ZSTD, 95: XZ}
_EARLIEST = calendar.timegm((1980, 1, 1, 0, 0, 0))
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error, EOFError, ValueError)


def read(stream: Stream, budget: Budget) -> Iterator[Entry]:
    damaged = UnreadableInput("the ZIP archive is cut short, or its directory is corrupt")
    bounded = BoundedReader(stream, MIB + 300 * MEMBERS, too_many_members())
    try:
        archive = zipfile.ZipFile(cast(Stream, bounded))
    except (*_DAMAGE, OSError, NotImplementedError):
        raise damaged from None
    with archive:
        infos = archive.infolist()
        # In a cut archive, the directory that is found may be that of an archive stored in it.
        if min((info.header_offset for info in infos), default=stream.tell()) != 0:
            stream.seek(0)
            if stream.read(4) != b"PK\x05\x06":
                raise damaged
        budget.spend(members=len(infos))
        budget.check(sum(info.file_size for info in infos))
        for info in infos:
            yield _entry(archive, info, budget)


def _entry(archive: zipfile.ZipFile, info: zipfile.ZipInfo, budget: Budget) -> Entry:
    name, seconds = info.filename, _EARLIEST
    if not info.flag_bits & _UTF8_NAME:
        # Many tools write UTF-8 without saying so.
        with contextlib.suppress(UnicodeError):
            name = name.encode("cp437").decode()
    with contextlib.suppress(ValueError):
        seconds = min(max(calendar.timegm(info.date_time), _EARLIEST), 1 << 32)
    mode = info.external_attr >> 16 if info.create_system == _UNIX else 0
    chunks = partial(_chunks, archive, info, budget)
    entry = Entry(name, "file", seconds, bool(mode & 0o100), chunks)
    if stat.S_ISLNK(mode):
        return entry._replace(kind="symbolic link")
    if stat.S_ISCHR(mode) or stat.S_ISBLK(mode):
        return entry._replace(kind="device")
    is_folder = name.endswith(("/", "\\")) and not info.file_size
    return entry._replace(kind="folder") if is_folder else entry


def _chunks(archive: zipfile.ZipFile, info: zipfile.ZipInfo, budget: Budget) -> Iterator[bytes]:
    if info.flag_bits & _ENCRYPTED:
        raise UnreadableInput("is encrypted. Unpack it with its password first")
    size = checksum = 0
    try:
        for chunk in metered(_unpacked(archive, info), budget):
            size, checksum = size + len(chunk), zlib.crc32(chunk, checksum)
            yield chunk
    except NotImplementedError:
        raise UnreadableInput("uses a ZIP method that cannot be read. Unpack it first") from None
    except (*_DAMAGE, OSError):
        size = -1
    if (size, checksum) != (info.file_size, info.CRC):
        raise UnreadableInput("is corrupt")


def _unpacked(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Iterator[bytes]:
    if info.compress_type not in (*_METHODS, zipfile.ZIP_LZMA):
        with archive.open(info) as content:
            yield from chunks_of(content)
        return
    # `zipfile` unpacks these methods without a bound, so it is asked only for the raw bytes.
    stored = copy.copy(info)
    stored.compress_type, stored.file_size = zipfile.ZIP_STORED, info.compress_size
    del stored.CRC
    with archive.open(stored) as packed:
        if method := _METHODS.get(info.compress_type):
            yield from method.unpack(packed)
        else:
            yield from _read_lzma(packed, info.file_size)


def _read_lzma(packed: Stream, size: int) -> Iterator[bytes]:
    bits, window = struct.unpack("<4xBI", packed.read(9))
    if window > WINDOW_BYTES:
        raise window_too_large()
    options = {"lc": bits % 9, "lp": bits // 9 % 5, "pb": bits // 45, "dict_size": window}
    filters = [{"id": lzma.FILTER_LZMA1, **options}]
    with lzma.LZMAFile(packed, format=lzma.FORMAT_RAW, filters=filters) as content:
        # An LZMA stream in a ZIP may lack an end marker, so the declared size ends it.
        while size and (chunk := content.read1(min(size, CHUNK_BYTES))):
            size -= len(chunk)
            yield chunk


def write(members: Iterable[tuple[Entry, Member]]) -> Iterator[bytes]:
    # On a seekable file the sizes go in front of the data, where every reader finds them.
    with tempfile.SpooledTemporaryFile(8 * MIB) as out:
        with zipfile.ZipFile(out, "w") as archive:
            for entry, member in members:
                info = zipfile.ZipInfo(member.name, time.gmtime(entry.time)[:6])
                info.create_system, info.file_size = _UNIX, member.size
                kind = stat.S_IFDIR if entry.kind == "folder" else stat.S_IFREG
                info.external_attr = (kind | entry.mode) << 16
                info.compress_type = zipfile.ZIP_DEFLATED if member.size else zipfile.ZIP_STORED
                with archive.open(info, "w") as content:
                    shutil.copyfileobj(member.content, content, CHUNK_BYTES)
        out.seek(0)
        yield from chunks_of(out)
