"""An output as rows of cells, a window at a time, so that its size does not matter."""

import re
from collections.abc import Iterator, Mapping
from itertools import count, islice
from typing import Any, NamedTuple

from ...schemas.errors import blamed_on_input
from ...schemas.settings import Settings
from ...transforms.dataset.blocks import text_of
from ...transforms.dataset.documents import documents
from ...transforms.dataset.shards import read_shard
from ...transforms.formats.base import Format, Stream
from ...transforms.formats.charset import decode, readable
from ...transforms.formats.export import to_json
from ...transforms.formats.limits import MIB
from ...transforms.formats.sniff import sniff
from ...transforms.vault import links
from .result import Output, Result

ROWS = 80

_LONGEST_ROW = 4000
_WINDOW_CHARACTERS = 40_000
_LARGEST_TABLE = 16 * MIB
_TABLES = ("csv", "xlsx", "ods", "parquet")
_PLAIN = ("text", "json", "jsonl", "xml", "csv")
_GOOD_END = re.compile(rb"(?s).*[\s,>}]")

Links = Mapping[str, str]


class Row(NamedTuple):
    at: int
    """A byte's offset in plain text, and else the number of the row or page."""
    cells: list[str]
    links: Links
    columns: tuple[str, ...] = ()


class View:
    """Its kind is `text`, `lines`, `table`, `pages` or `picture`."""

    def __init__(self, result: Result, output: Output) -> None:
        self._result, self.output = result, output
        self.size = output.file.version().size
        with blamed_on_input(), output.file.open() as stream:
            self._format: Format = sniff(stream, output.name, Settings(keep_layout=True))
        name, is_bare = self._format.core.name, self._format.core is self._format
        if is_bare and name in _PLAIN and (name != "csv" or self.size > _LARGEST_TABLE):
            self.kind = "text"
        else:
            pages = {"pdf": "pages", "image": "picture"} if is_bare else {}
            self.kind = "table" if name in _TABLES else pages.get(name, "lines")
        self.links: Links = links.of_file(result.record, output.name) if output.source else {}

    def rows(self, at: int = 0) -> Iterator[Row]:
        with blamed_on_input(), self.output.file.open() as stream:
            if self.kind == "text":
                yield from self._plain(stream, at)
            elif not self.output.source:
                yield from self._of_shard(at)
            elif self.kind != "picture":
                yield from islice(self._of_records(stream), at, None)

    def _plain(self, stream: Stream, at: int) -> Iterator[Row]:
        """From the start of the line that has this offset. A long line comes in parts."""
        stream.seek(start := max(at - _LONGEST_ROW // 2, 0))
        before = stream.read(at - start)
        if (
            not (skip := before.rfind(b"\n") + 1)
            and start
            and (good := re.search(rb"[\s,>}]", before))
        ):
            skip = good.end()
        at = stream.seek(start + skip)
        while line := stream.readline(_LONGEST_ROW):
            if (
                not line.endswith(b"\n")
                and len(line) == _LONGEST_ROW
                and (good := _GOOD_END.match(line))
            ):
                line = good[0]
                stream.seek(at + len(line))
            yield Row(at, [readable(decode(line)).rstrip("\r\n")], self.links)
            at += len(line)

    def _of_records(self, stream: Stream) -> Iterator[Row]:
        if self.kind == "pages":
            from ...transforms.formats.pdf.preview import texts_of

            yield from (Row(n, [text], self.links) for n, text in enumerate(texts_of(stream)))
        elif self.kind == "table":
            for number, record in enumerate(self._format.records(stream)):
                cells = [
                    readable(v) if isinstance(v, str) else "" if v is None else to_json(v)
                    for v in record.values()
                ]
                yield Row(number, cells, self.links, tuple(record))
        else:
            made = documents(self._format.records(stream), (), by_line=True)
            lines = (text_of([block]) for each in made for block in each.blocks)
            yield from (Row(n, [readable(line)], self.links) for n, line in enumerate(lines))

    def _of_shard(self, at: int) -> Iterator[Row]:
        result, numbers = self._result, count()
        for group in read_shard(self.output.file, ["id", "source", "text"]):
            if rows := [(n, row) for row, n in zip(group, numbers, strict=False) if n >= at]:
                ids = [row["id"] for _, row in rows]
                own = dict(links.links_of(result.record, result.manifest["snapshot"], ids))
                for number, row in rows:
                    yield Row(
                        number,
                        [row["source"], row["text"]],
                        own.get(row["id"], {}),
                        ("source", "text"),
                    )

    def window(self, at: int) -> dict[str, Any]:
        rows, size, following = list[Row](), 0, None
        for row in self.rows(at):
            if len(rows) == ROWS or size > _WINDOW_CHARACTERS:
                following = row.at
                break
            rows.append(row)
            size += sum(map(len, row.cells))
        first, segments = rows[0].at if rows else 0, self._result.segments
        step = (
            max((following or first) - first, 4000)
            if self.kind == "text"
            else max(len(rows), ROWS * (not following))
        )
        columns = list(dict.fromkeys(column for row in rows for column in row.columns))
        return {
            "kind": self.kind,
            "columns": [segments(column, self.links) for column in columns],
            "rows": [
                [segments(cell[:_WINDOW_CHARACTERS], row.links) for cell in _in(columns, row)]
                for row in rows
            ],
            "previous": max(first - step, 0) if first else None,
            "next": following,
            "where": f"{first / max(self.size, 1):.0%}"
            if self.kind == "text"
            else f"Row {first + 1:,}",
        }


def _in(columns: list[str], row: Row) -> list[str]:
    cells = dict(zip(row.columns, row.cells, strict=False))
    return [cells.get(column, "") for column in columns] if columns else row.cells
