"""The steps that write: exports, folders of files, mapping tables, and rows for the vault."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa

from ...schemas.entities import entity_type
from ...schemas.errors import RunFailed, UnreadableInput, blamed_on_input
from ...schemas.records import MappingRow
from ..formats.base import Record, Stream
from ..formats.export import write_jsonl, write_parquet
from ..formats.values import is_record, plain
from ..io.naming import distinct_names
from ..io.storage import Location
from ..pseudonyms.keys import KeyRef, load_key
from ..pseudonyms.tokens import open_spelling
from ..vault.mapping import MappingParts, distinct, merge_parts, read_table, to_table, write_table
from ..vault.state import State
from .engine import Engine
from .files import Outcome, OutputFile
from .learned import Learned

Export = Literal["jsonl", "parquet"]

WRITERS: dict[Export, Callable[[Callable[[], Iterable[Record]], Stream], None]] = {
    "jsonl": write_jsonl,
    "parquet": write_parquet,
}


def records_of(outcome: Outcome) -> Iterator[Record]:
    assert outcome.output and outcome.format
    with blamed_on_input(), outcome.output.open() as stream:
        yield from outcome.format.records(stream)


def export(file: OutputFile, form: Export, must_succeed: bool) -> OutputFile:
    """Writes the file's records beside it in the workspace."""
    outcome = file.open()
    if not (outcome.output and outcome.format):
        return file
    target = outcome.output.parent / f"{outcome.stems[-1]}.{form}"
    try:
        with target.writing() as out:
            WRITERS[form](lambda: records_of(outcome), out)
    except UnreadableInput as error:
        if must_succeed:
            raise RunFailed(f"Cannot write {outcome.shown} as {form}: {error}.") from None
        return OutputFile(file.key, outcome.rejected(error))
    name = outcome.format.exported_name(outcome.shown, form)
    return OutputFile(file.key, outcome._replace(name=name, output=target))


def with_distinct_names(files: Iterable[OutputFile], reserved: str = "") -> list[Outcome]:
    """In the order of their sources."""
    outcomes = sorted((f.open() for f in files), key=lambda o: (o.source.name, o.source.path))
    names = distinct_names((outcome.name for outcome in outcomes), reserved)
    return [outcome._replace(name=next(names)) for outcome in outcomes]


def copy_out(files: list[OutputFile], folder: Location) -> list[str]:
    written = [(o.output, folder / o.name) for o in with_distinct_names(files) if o.output]
    for output, target in written:
        target.parent.make_folder()
        output.copy_to(target)
    return [target.path for _, target in written]


def write_records(elements: Iterable[Any], target: Location, form: Export) -> str:
    """`elements` are read twice for Parquet."""
    target.parent.make_folder()
    with target.writing() as out:
        WRITERS[form](lambda: map(_as_record, elements), out)
    return target.path


def _as_record(element: Any) -> Record:
    if not is_record(element):
        is_pair = isinstance(element, tuple) and len(element) == 2
        element = {"key": element[0], "value": element[1]} if is_pair else {"text": element}
    record: Record = plain(element, _python_value)
    return record


def _python_value(value: Any) -> Any:
    """Beam's rows have a type of their own for times."""
    return value.to_utc_datetime(has_tz=True) if hasattr(value, "to_utc_datetime") else value


def write_mapping(mapping: Iterable[Location | MappingRow], target: Location) -> str:
    """One row for each value, from rows or from a merged table."""
    given = list(mapping)
    merged = [table for table in given[:1] if isinstance(table, Location)]
    tables = map(pa.table, read_table(merged[0])) if merged else _tables(given)
    target.parent.make_folder()
    with target.writing(private=True) as out:
        write_table(_one_spelling(tables), out)
    return target.path


def _one_spelling(tables: Iterable[Any]) -> Iterator[Any]:
    """The rows of one value may lie in two tables."""
    last = to_table([])
    for table in tables:
        table = distinct(pa.concat_tables([last, table]), spellings=False)
        yield table.slice(0, max(len(table) - 1, 0))
        last = table.slice(max(len(table) - 1, 0))
    yield last


def store(engine: Engine, mapping: list[MappingParts | MappingRow], learned: Learned) -> None:
    engine.store(_tables(mapping), learned.to_store())


def add_to_vault(mapping: Iterable[MappingParts | MappingRow], key: KeyRef, state: Path) -> None:
    """For rows that come without their job's names, which are then made from the values."""
    secret = load_key(key)
    with State(state, secret).vault() as vault, vault.transaction():
        for table in _tables(mapping):
            vault.merge([table])
            columns = (table[name].to_pylist() for name in ("type", "hash", "original"))
            vault.add_names_of(
                (kind, open_spelling(secret, sealed, digest).value)
                for kind, digest, sealed in zip(*columns, strict=True)
                if kind == "URL" or entity_type(kind).spreads
            )


def _tables(mapping: Iterable[Location | MappingParts | MappingRow]) -> Iterator[Any]:
    given = list(mapping)
    if rows := [row for row in given if isinstance(row, MappingRow)]:
        return iter([distinct(to_table(rows))])
    parts = (part for item in given if isinstance(item, MappingParts) for part in item.locations)
    return merge_parts(sorted(parts))
