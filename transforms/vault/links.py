"""Which token each short pseudonym stands for. It is kept with a run's record."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...schemas.tables import LINKS
from ..io.storage import Location

Links = dict[str, str]


def _file(run: Location, snapshot: str) -> Location:
    return run / f"links-{snapshot or 'files'}.parquet"


def exist(run: Location, snapshot: str) -> bool:
    return _file(run, snapshot).exists()


def _batches(file: Location) -> Iterator[Any]:
    if file.exists():
        with file.open() as stream:
            yield from pq.ParquetFile(stream).iter_batches(4096)


def _write(file: Location, batches: Iterable[Any]) -> None:
    with (
        file.writing(durable=True, private=True) as out,
        pq.ParquetWriter(out, LINKS, compression="zstd") as writer,
    ):
        for batch in batches:
            writer.write_batch(batch.cast(LINKS))


def store_for_files(run: Location, links: Mapping[str, Mapping[str, str]]) -> None:
    """By the name of the output."""
    rows = ([{"id": name, "links": list(own.items())}] for name, own in links.items())
    _write(_file(run, ""), (pa.RecordBatch.from_pylist(row, LINKS) for row in rows))


def store_for_rows(run: Location, snapshot: str, parts: Iterable[Location]) -> None:
    _write(_file(run, snapshot), (batch for part in parts for batch in _batches(part)))


def links_of(
    run: Location, snapshot: str, ids: Collection[str] | None = None
) -> Iterator[tuple[str, Links]]:
    """For a snapshot's rows by their ids, or without one for a run's files by their names."""
    for batch in _batches(_file(run, snapshot)):
        own = (
            batch
            if ids is None
            else batch.filter(pc.is_in(batch["id"], pa.array(ids, pa.string())))
        )
        yield from ((row["id"], dict(row["links"])) for row in own.to_pylist())


def of_file(run: Location, name: str) -> Links:
    return dict(links_of(run, "", [name])).get(name, {})


def remove(run: Location, snapshot: str, ids: Collection[str]) -> None:
    if (file := _file(run, snapshot)).exists():
        gone = pa.array(ids, pa.string())
        _write(file, (b.filter(pc.invert(pc.is_in(b["id"], gone))) for b in _batches(file)))
