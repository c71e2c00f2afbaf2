"""Cuts an XML document between its records, without reading it token by token."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base import Piece, Stream
from ..limits import NESTING, RECORD_BYTES
from .grid import is_cell
from .syntax import TOKEN, Surroundings

_LONGEST_PROLOG = 1 << 16
_CUTS_TRIED = 20
_OPAQUE = re.compile(rb"<(?:!--.*?(?:-->|\Z)|!\[CDATA\[.*?(?:\]\]>|\Z)|\?.*?(?:\?>|\Z))", re.S)
_EMPTY = re.compile(rb"""<[^/!?](?:[^<>"']++|"[^"<]*+"|'[^'<]*+')*+(?<=/)>""")
_NAME = re.compile(rb"</?([^\s/>]*+)")

Positions = NDArray[np.intp]


class _Tags(NamedTuple):
    starts: Positions
    steps: Positions
    """1 for a start tag, -1 for an end tag, and 0 for all else."""
    depths: Positions
    """How many elements are open before each."""


def pieces(stream: Stream, size: int) -> Iterator[Piece]:
    """A wrong cut in a document that is not well-formed shows when its pieces are checked."""
    held = stream.read(_LONGEST_PROLOG)
    prolog = _prolog(held)
    piece = Piece(state=Surroundings())
    at, line, held = (
        len(prolog or b""),
        1 + (prolog or b"").count(b"\n"),
        held[len(prolog or b"") :],
    )
    opened: tuple[bytes, ...] = ()
    while prolog is not None and len(held) < RECORD_BYTES and (more := stream.read(size)):
        tags = _tags(held := held + more, len(opened))
        if (
            len(more) < size
            or not 0 <= tags.depths.min(initial=0) <= tags.depths.max(initial=0) <= NESTING
        ):
            break
        if not len(tags.starts):
            continue
        cut = _between_records(held, tags)
        # The last tag may be incomplete.
        last = len(tags.starts) - 1 if cut is None else cut
        opened, end = _open_before(last, held, tags, opened), int(tags.starts[last])
        at, line, held = at + end, line + held.count(b"\n", 0, end), held[end:]
        if cut is not None:
            yield piece._replace(end=at, state=piece.state._replace(left_open=opened))
            piece = Piece(at, None, line, Surroundings(prolog, opened))
    yield piece


def _prolog(head: bytes) -> bytes | None:
    """None if it is too long, or declares entities, which every piece would need."""
    done = 0
    while token := TOKEN.match(head, done):
        if token["open"] or token["leaf"]:
            return None if b"<!ENTITY" in head[:done] else head[:done]
        done = token.end()
    return None


def _tags(data: bytes, depth: int) -> _Tags:
    signs = np.frombuffer(data, np.uint8)
    starts = np.flatnonzero(signs[:-1] == ord("<"))
    second = signs[starts + 1]
    steps = np.where(second == ord("/"), -1, 1)
    if b"/>" in data:
        steps[np.isin(starts, [tag.start() for tag in _EMPTY.finditer(data)])] = 0
    if np.isin(second, list(b"!?")).any() and (
        opaque := [m.span() for m in _OPAQUE.finditer(data)]
    ):
        first, last = np.array(opaque).T
        before = np.searchsorted(first, starts, "right") - 1
        steps[starts == first[before]] = 0
        outside = (before < 0) | (starts == first[before]) | (starts >= last[before])
        starts, steps = starts[outside], steps[outside]
    return _Tags(starts, steps, depth + np.cumsum(steps) - steps)


def _between_records(data: bytes, tags: _Tags) -> int | None:
    """An outermost tag that starts a record like the one before. A value needs its siblings."""
    late = np.flatnonzero((tags.starts > len(data) // 2) & (tags.steps >= 0) & (tags.depths > 0))
    late = late[(late > 1) & (late < len(tags.starts) - 2)]
    if not len(late):
        return None
    for n in late[tags.depths[late] == tags.depths[late].min()][: -_CUTS_TRIED - 1 : -1].tolist():
        before, own, child = (_name(data, start) for start in tags.starts[n - 1 : n + 2].tolist())
        has_children = tags.steps[n - 1] < 0 and tags.steps[n - 2] <= 0
        is_text = data.startswith((b"<!", b"<?"), tags.starts[n - 2])
        is_record = tags.steps[n - 1] == 0 or (has_children and not is_text)
        if own == before and own[:1] not in b"!?" and is_record and not _is_row(own, child):
            return int(n)
    return None


def _is_row(name: bytes, child: bytes) -> bool:
    """A table's cells need its header, and the cells before them."""
    own, inner = (each.rpartition(b":")[2].decode("latin-1") for each in (name, child))
    return is_cell((own, inner)) or is_cell(("row", own))


def _name(data: bytes, start: int) -> bytes:
    name = _NAME.match(data, start)
    return name[1] if name else b""


def _open_before(n: int, data: bytes, tags: _Tags, opened: tuple[bytes, ...]) -> tuple[bytes, ...]:
    """The start tags of the elements that are open before a tag."""
    lowest_since = np.minimum.accumulate(tags.depths[n::-1])[::-1]
    still_open = np.flatnonzero((tags.steps[:n] > 0) & (tags.depths[:n] < lowest_since[1:]))
    found = (TOKEN.match(data, start) for start in tags.starts[still_open].tolist())
    return (*opened[: lowest_since[0]], *(_start_tag(tag) for tag in found if tag))


def _start_tag(token: re.Match[bytes]) -> bytes:
    return b"<%b>" % token["leaf"] if token["leaf"] else token[0]
