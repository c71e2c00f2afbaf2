"""Mapping tables: the parts that workers write, and the one table that a run keeps."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...schemas.errors import RunFailed, TokenCollision
from ...schemas.records import MappingRow
from ...schemas.tables import MAPPING, MAPPING_VERSION, VERSION_KEY
from ..io.storage import Location
from ..pseudonyms.keys import Key
from ..pseudonyms.tokens import open_spelling, without_value
from .forgotten import Suppression

_ROWS_IN_MEMORY = 60_000
_ROW_GROUP = 2048


class MappingParts(NamedTuple):
    """The rows for one file, which are too many to cross the runner."""

    locations: list[Location]
    rows: int
    slug_length: int
    folder: Location
    """Where the job may put what it merges."""


class Ranges(NamedTuple):
    bounds: list[str]
    """The first digits of hashes. Each range has about as many rows as fit in memory."""
    divisible: bool = True


def ranges_for(rows: int) -> Ranges:
    count = min(rows // _ROWS_IN_MEMORY + 1, 4096)
    return Ranges([f"{4096 * n // count:03x}" for n in range(count)] + ["g"])


def rows_in(parts: Iterable[Location]) -> int:
    return sum(_footer(part).num_rows for part in parts)


def to_table(rows: Sequence[MappingRow]) -> Any:
    columns = list(zip(*rows, strict=True)) or [() for _ in MAPPING]
    arrays = [pa.array(column, field.type) for column, field in zip(columns, MAPPING, strict=True)]
    return pa.Table.from_arrays(arrays, schema=MAPPING)


def write_part(table: Any, out: IO[bytes]) -> None:
    """Sorted and in small groups, so that `merge_parts` can read one range of hashes at a time."""
    pq.write_table(
        table.sort_by("hash"),
        out,
        row_group_size=_ROW_GROUP,
        compression="none",
        use_dictionary=["type"],
        write_statistics=["hash"],
    )


def merge_parts(parts: Sequence[Location], ranges: Ranges | None = None) -> Iterator[Any]:
    """The distinct rows in order of hash, as tables of bounded size.

    Raises `RunFailed` if two values share a token.
    """
    footers = {part: _footer(part) for part in parts}
    ranges = ranges or ranges_for(sum(footer.num_rows for footer in footers.values()))
    last = to_table([])
    for low, high in pairwise(ranges.bounds):
        tables = [_read_range(part, footer, low, high) for part, footer in footers.items()]
        table = distinct(pa.concat_tables([to_table([]), *tables]))
        # A short slug can span two ranges, so each type's last row is carried over.
        tokens = pa.concat_tables([last, table.filter(pc.not_equal(table["slug"], ""))])
        refuse_collisions(tokens)
        if len(tokens):
            last = tokens.filter(pc.equal(tokens["slug"], tokens["slug"][-1]))
        yield table


def _footer(part: Location) -> Any:
    with part.open() as stream:
        return pq.read_metadata(stream)


def _read_range(part: Location, footer: Any, low: str, high: str) -> Any:
    column = MAPPING.get_field_index("hash")
    limits = (footer.row_group(n).column(column).statistics for n in range(footer.num_row_groups))
    groups = [n for n, held in enumerate(limits) if held and held.max >= low and held.min < high]
    with part.open() as stream, pq.ParquetFile(stream, metadata=footer) as file:
        table = file.read_row_groups(groups, use_threads=False)
    hashes = table["hash"]
    return table.filter(pc.and_(pc.greater_equal(hashes, low), pc.less(hashes, high)))


def distinct(table: Any, *, spellings: bool = True) -> Any:
    """One row per value, token and spelling, in an order that does not depend on that of work."""
    keys = ["hash", "token", "type"]
    order = [(key, "ascending") for key in keys]
    table = table.sort_by([*order, ("canonical", "descending"), ("original", "ascending")])
    first = np.zeros(len(table), bool)
    first[:1] = True
    for key in keys + ["original"] * spellings:
        first[1:] |= pc.not_equal(table[key][1:], table[key][:-1]).to_numpy()
    return table.filter(first)


def forgotten_rows(table: Any, key: Key, suppression: Suppression) -> list[bool]:
    columns = (table[name].to_pylist() for name in ("type", "hash", "original"))
    return [
        suppression.holds(kind, *open_spelling(key, sealed, digest)[:2])
        for kind, digest, sealed in zip(*columns, strict=True)
    ]


def tokens_on(suppression: Suppression, table: Any, key: Key) -> set[str]:
    """Without their brackets. One that stands for many values, as `[PERSON]` does, is none."""
    listed = (
        table.filter(forgotten_rows(table, key, suppression))
        if suppression and len(table)
        else table[:0]
    )
    return {row["token"].strip("[]") for row in listed.to_pylist() if row["slug"]}


def without_forgotten(tables: Iterable[Any], key: Key, suppression: Suppression) -> Iterator[Any]:
    """A look-alike keeps a row without its original, by which `verify` and `reveal` know it."""
    for table in map(pa.table, tables):
        if suppression and any(gone := forgotten_rows(table, key, suppression)):
            rows = table.filter(gone).to_pylist()
            blanks = {
                without_value(key, r["type"], r["token"]) for r in rows if r["token"][0] != "["
            }
            table = pa.concat_tables([table.filter(np.logical_not(gone)), to_table(sorted(blanks))])
        yield table


def refuse_collisions(table: Any) -> None:
    """Expects rows in order of hash. A surrogate may stand for one value under two types."""
    table = table.filter(pc.not_equal(table["slug"], ""))
    if len(table) > 1:
        changes = [pc.not_equal(table[name][1:], table[name][:-1]) for name in ("hash", "token")]
        table = table.filter(np.concatenate(([True], pc.or_(*changes).to_numpy())))
    counted = pc.value_counts(table["token"])
    shared = counted.field("values").filter(pc.greater(counted.field("counts"), 1))
    if len(shared):
        raise collision(shared[0].as_py(), "in this run")


def collision(token: str, where: str) -> TokenCollision:
    if not token.startswith("["):
        return TokenCollision(
            f"Collision: two different values {where} got the substitute {token}, so it could not "
            "be reversed. Nothing was published. Pin another for one of them with --pins."
        )
    return TokenCollision(
        f"Token collision: two different values {where} share the token {token}, so it could not "
        "be reversed. Nothing was published. Run again with a larger --slug-length: the default "
        "of 16 suits hundreds of millions of values."
    )


def write_table(tables: Iterable[Any], out: IO[bytes], *, as_part: bool = False) -> None:
    with pq.ParquetWriter(
        out, MAPPING, compression="snappy", use_dictionary=["type"], write_statistics=["hash"]
    ) as writer:
        for table in tables:
            writer.write_table(table, _ROW_GROUP if as_part else None)


def read_table(table: Location) -> Iterator[Any]:
    """A stored table, in batches. In a workspace it is a folder of files."""
    for part in files_of(table):
        with part.open() as stream, pq.ParquetFile(stream) as file:
            if (file.schema_arrow.metadata or {}).get(VERSION_KEY) != MAPPING_VERSION:
                raise RunFailed(f"{table.path} is from a newer scanveil. Upgrade to read it.")
            yield from file.iter_batches(20_000, use_threads=False)


def files_of(table: Location) -> list[Location]:
    return [f for f in table.children() if f.name.isdecimal()] if table.is_folder() else [table]
