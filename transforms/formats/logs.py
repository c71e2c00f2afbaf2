"""Logs with columns: W3C and Zeek logs, which name them in a comment, and syslog."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ...schemas.paths import FieldPath
from ...schemas.spans import apply_edits
from .base import Editor, Format, Piece, Record, Stream
from .charset import decode, encode, readable, refuse_utf16
from .common.blocks import last_line_end, read_blocks
from .common.tabular import unique_names
from .text import Text

_HEADER = re.compile(rb"(?mi)^#fields:?[ \t]+([^\r\n]*)")
_W3C_CELL = re.compile(r'("[^"]*"(?![^ \t])|[^ \t]+)')
_ZEEK_CELL = re.compile(r"(?:^|(?<=\t))([^\t]*)")
_SYSLOG_LINE = re.compile(
    r"""^((?:<\d{1,3}>(?:1[ ])?)?
          (?: [A-Z][a-z]{2}[ ][ \d]?\d[ ]\d\d:\d\d:\d\d(?:\.\d{1,9})?
            | \d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:?\d\d) )[ ])
        (?!(?i:trace|debug|info|notice|warn(?:ing)?|error|fatal)[ ])([A-Za-z0-9][\w.:-]{0,253}+)
        (?=[ ](?:[^\s:]{1,100}+:[ ]|\S{1,48}+[ ](?:\d+|-)[ ]\S{1,32}+[ ][-\[]))""",
    re.MULTILINE | re.VERBOSE,
)

Columns = tuple[str, ...]


def recognize(start: bytes, suffix: str) -> Format | None:
    if start.startswith(b"#"):
        return ColumnLog(zeek=start.startswith(b"#separator")) if _HEADER.search(start) else None
    lines = decode(start[:8192]).splitlines()[:20]
    entries = sum(bool(_SYSLOG_LINE.match(line)) for line in lines)
    return Syslog() if entries * 2 > len(lines) else None


class Syslog(Text):
    """Hands out hosts and messages apart from their times, so that repeats are scanned once."""

    name = "syslog"

    def edit_text(self, text: str, editor: Editor) -> str:
        # The parts are the text before the first entry, then a time, host and message for each.
        parts = _SYSLOG_LINE.split(text)
        parts[0::3] = _edit_column(parts[0::3], ("#syslog", "message"), editor)
        parts[2::3] = _edit_column(parts[2::3], ("#syslog", "host"), editor, "-")
        return "".join(parts)


@dataclass(frozen=True)
class ColumnLog(Format):
    """The columns can change anywhere, as they do when a server restarts."""

    zeek: bool

    @property
    def name(self) -> str:
        return "zeek" if self.zeek else "w3c"

    def split(self, stream: Stream, size: int, *, drops: bool = False) -> Iterator[Piece]:
        columns: Columns = ()
        for block in read_blocks(stream, Piece(), last_line_end, size):
            yield block.piece(columns)
            for header in _HEADER.findall(block.data)[-1:]:
                columns = tuple(readable(decode(header)).split())

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        for bom, lines in self._lines(stream, piece):
            places: dict[FieldPath, list[tuple[list[str], int]]] = {}
            for columns, parts in lines:
                for number, column in enumerate(columns):
                    places.setdefault((column,), []).append((parts, 2 * number + 1))
                if not columns and not parts[0].lower().startswith(("#fields", "#types")):
                    places.setdefault(("#comment",), []).append((parts, 0))
                elif not columns:
                    parts[0] = apply_edits(parts[0], editor.edit_name(parts[0]))
            editor.count_records(sum(bool(columns) for columns, _ in lines))
            for path, cells in places.items():
                edited = _edit_column([parts[at] for parts, at in cells], path, editor, "-")
                for (parts, at), text in zip(cells, edited, strict=True):
                    parts[at] = text
            yield bom + encode("".join(part for _, parts in lines for part in parts))

    def records(self, stream: Stream) -> Iterator[Record]:
        return self.events(stream, Piece())

    def events(self, stream: Stream, piece: Piece) -> Iterator[Record]:
        for _, lines in self._lines(stream, piece):
            for columns, parts in lines:
                if columns:
                    yield dict(zip(unique_names(columns), map(readable, parts[1::2]), strict=True))
                elif parts[0].strip() and not parts[0].startswith("#"):
                    yield {"text": readable(parts[0])}

    def _lines(
        self, stream: Stream, piece: Piece
    ) -> Iterator[tuple[bytes, list[tuple[Columns, list[str]]]]]:
        """Each line's columns, and its cells with the gaps around them.

        A line that does not fit the columns has none, and is read as text.
        """
        columns: Columns = piece.state or ()
        for block in read_blocks(stream, piece, last_line_end):
            refuse_utf16(block.data, block.line)
            lines: list[tuple[Columns, list[str]]] = []
            for line in block.data.splitlines(keepends=True):
                body = line.rstrip(b"\r\n")
                text, ending = decode(body), line[len(body) :].decode()
                if header := _HEADER.match(body):
                    columns = tuple(readable(decode(header[1])).split())
                parts = (_ZEEK_CELL if self.zeek else _W3C_CELL).split(text)
                if text.startswith("#") or len(parts) != 2 * len(columns) + 1 or not columns:
                    lines.append(((), [text, ending]))
                else:
                    lines.append((columns, [*parts[:-1], parts[-1] + ending]))
            yield block.bom, lines


def _edit_column(
    values: list[str], path: FieldPath, editor: Editor, empty: str = "\n"
) -> list[str]:
    """A dropped value becomes `empty`, so that the other columns stay where they are."""
    field = editor.field(path, {})
    if field.dropped:
        return [empty if value else value for value in values]
    counts = Counter(values)
    edited = dict(
        zip(counts, editor.edit_all(field, list(counts), list(counts.values())), strict=True)
    )
    return [edited[value] or value for value in values]
