"""What a stream has published of a file, so that one that grows or is renamed is not doubled.

The file is still read from its start, since the earlier lines tell what the new ones mean.
"""

from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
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


def compared(
    file: File, records: int, rejects: int, earlier: Iterable[Published]
) -> tuple[Published, int, int]:
    """The file as it is now, and how many of its records and rejects are out already."""
    size, name, digest, lines = file.source.size, file.format.name, sha256(), 0
    reading = ascii((name, vars(file.format.core))).encode()
    dialect = sha256(reading).hexdigest()[:16] if name in _OF_LINES else ""
    earlier, digests = sorted(each for each in earlier if each.size <= size), {}
    with blamed_on_input(), file.source.open() as stream:
        for end in (*(each.size for each in earlier), size):
            while block := stream.read(min(end - stream.tell(), MIB)):
                digest.update(block)
                lines += block.count(b"\n")
            digests[end] = digest.hexdigest()
        is_cut = _is_cut(stream, size, name)
    now = Published(size, digests[size], dialect, lines, is_cut, records, rejects)
    for start in (each for each in reversed(earlier) if digests[each.size] == each.sha256):
        if start.size == size:
            return now, records, rejects
        if dialect and start.dialect == dialect:
            # Half a line of JSON has given a reject, and half of any other line a record.
            old = start.records - (start.is_cut and name != "jsonl")
            if name in _RUNNING_TEXT:
                # A name that was learnt since may have joined two of the old lines.
                old = min(old, records - (lines + is_cut - start.lines))
            old_rejects = min(start.rejects - start.is_cut, rejects)
            return now, max(min(old, records), 0), max(old_rejects, 0)
    return now, 0, 0
