"""What a stream has published of a file, so that one that grows or is renamed is not doubled.

The file is still read from its start, since the earlier lines tell what the new ones mean.
"""

from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import PurePath
from typing import NamedTuple

from ...schemas.errors import UnreadableInput, blamed_on_input
from ...schemas.settings import Settings
from ..engine.batches import File
from ..formats.base import Stream
from ..formats.limits import MIB
from ..formats.sniff import sniff
from ..io.sources import Source

_RUNNING_TEXT = ("text", "syslog")
_OF_LINES = (*_RUNNING_TEXT, "zeek", "w3c", "csv", "jsonl")
# Editors and exporters leave the last line of these without an end.
_SAVED_FORMATS, _SAVED_SUFFIXES = ("text", "csv"), (".txt", ".md", ".csv", ".tsv")
# A program that writes through a buffer stops at a multiple of this.
_BUFFER_BYTES = 1024


class Published(NamedTuple):
    """The first `size` bytes of a file, and what they gave."""

    size: int
    sha256: str
    dialect: str
    """A digest of how its lines were read. Empty for a format that cannot grow."""
    lines: int
    is_cut: bool
    """Its last line had no end."""
    records: int
    rejects: int


class Growth(NamedTuple):
    now: Published
    old_records: int
    old_rejects: int
    """How many of each are out already."""
    withholds_last: bool = False
    """The last record may be half written, so it waits for its end."""


def _is_cut(stream: Stream, size: int, format_name: str) -> bool:
    stream.seek(max(size - 16, 0))
    end = stream.read().replace(b"\0", b"")
    whole = (b"\n", b"\r", b"}") if format_name == "jsonl" else (b"\n", b"\r")
    return format_name in _OF_LINES and bool(end) and not end.endswith(whole)


def ends_in_mid_line(source: Source, settings: Settings) -> bool:
    """A detector would miss half an address. A fault is left for a worker to find."""
    with suppress(UnreadableInput), blamed_on_input(), source.open() as stream:
        return _is_cut(stream, source.size, sniff(stream, source.name, settings).name)
    return False


def _looks_saved(file: File) -> bool:
    """Whether it was written in one go, unlike a log."""
    return (
        file.format.name in _SAVED_FORMATS
        and PurePath(file.source.name).suffix.lower() in _SAVED_SUFFIXES
        and file.source.size % _BUFFER_BYTES > 0
    )


def compared(file: File, records: int, rejects: int, earlier: Iterable[Published]) -> Growth:
    size, name, digest, lines = file.source.size, file.format.name, sha256(), 0
    reading = ascii((name, vars(file.format.core))).encode()
    dialect = sha256(reading).hexdigest()[:16] if name in _OF_LINES else ""
    earlier, digests = sorted(each for each in earlier if 0 < each.size <= size), {}
    with blamed_on_input(), file.source.open() as stream:
        for end in (*(each.size for each in earlier), size):
            while block := stream.read(min(end - stream.tell(), MIB)):
                digest.update(block)
                lines += block.count(b"\n")
            digests[end] = digest.hexdigest()
        is_cut = _is_cut(stream, size, name)
    now = Published(size, digests[size], dialect, lines, is_cut, records, rejects)
    ends_in_half = is_cut and name != "jsonl" and records > 0
    starts = [each for each in reversed(earlier) if digests[each.size] == each.sha256]
    for start in starts:
        if start.size == size:
            return Growth(now, records, rejects)
        if dialect and start.dialect == dialect:
            # Half a line of JSON has given a reject, and half of any other line a record.
            old = start.records - (start.is_cut and name != "jsonl")
            if name in _RUNNING_TEXT:
                # A name that was learnt since may have joined two of the old lines.
                old = min(old, records - (lines + is_cut - start.lines))
            old_rejects = min(start.rejects - start.is_cut, rejects)
            old = max(min(old, records - ends_in_half), 0)
            return Growth(now, old, max(old_rejects, 0), ends_in_half)
    return Growth(now, 0, 0, ends_in_half and (bool(starts) or not _looks_saved(file)))
