"""What the state folder keeps of a run, for `verify` and `reveal`: tables, settings and names."""

import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ...schemas.errors import UsageError
from ...schemas.settings import Settings
from ...schemas.site import LISTS
from ...schemas.suspects import Suspect
from ..detect.known import KnownName, Reach
from ..detect.names import Name
from ..io.storage import Location
from ..pseudonyms.keys import Key
from .forgotten import Suppression
from .mapping import distinct, read_table, without_forgotten, write_table
from .written import Written

_VERSION = b"scanveil run record 1\n"
_NAMES_PER_FILE = 100_000


class RunRecord(NamedTuple):
    settings: Settings
    known: Iterable[KnownName]
    mapping: Location
    suspects: Sequence[Suspect] = ()
    notes: Sequence[Name] = ()


def write_run(
    folder: Location,
    key: Key,
    run: RunRecord,
    suppression: Suppression,
    files: Mapping[str, Sequence[Location]],
) -> None:
    """Stores a run without what was forgotten. `files` has each output's mapping parts.

    Where the run has several spellings of a value, each file gets a table of its own ones.
    """
    mapping = folder / "mapping.parquet"
    _write(mapping, without_forgotten(read_table(run.mapping), key, suppression))
    for table in folder.children():
        if table.name.startswith("file-"):
            _write(table, without_forgotten(read_table(table), key, suppression))
    if len(contested := _contested(mapping) if len(files) > 1 else ()):
        for name, parts in files.items():
            batches = (batch for part in parts for batch in read_table(part))
            own = [b.filter(pc.is_in(b["hash"], contested)) for b in batches]
            if any(map(len, own)):
                tables = [distinct(pa.Table.from_batches(own))]
                _write(_of_file(folder, key, name), without_forgotten(tables, key, suppression))
    write_record(folder, key, run, suppression)


def _write(target: Location, tables: Iterable[Any]) -> None:
    with target.writing(durable=True, private=True) as out:
        write_table(tables, out)


def _of_file(folder: Location, key: Key, name: str) -> Location:
    return folder / f"file-{key.digest(ascii(name).encode())[:24]}.parquet"


def _contested(mapping: Location) -> Any:
    """The hashes that have more than one row. The table is in order of hash."""
    found, last = [], pa.array([], pa.string())
    for batch in filter(len, read_table(mapping)):
        hashes = pa.concat_arrays([last, batch["hash"]])
        found.append(hashes[1:].filter(pc.equal(hashes[1:], hashes[:-1])))
        last = hashes[-1:]
    return pc.unique(pa.chunked_array(found, pa.string()))


def written_by(run: RunRecord, key: Key, name: str | None) -> Written:
    """What a run wrote, with the spellings of the output of this name."""
    written = Written(key)
    own = _of_file(run.mapping.parent, key, name or "")
    for table in (run.mapping, own) if own.exists() else (run.mapping,):
        for batch in read_table(table):
            written.add(batch, in_file=table == own)
    return written


def _unlisted(settings: Settings, suppression: Suppression) -> Settings:
    def without(texts: Iterable[str], kind: str = "CUSTOM") -> tuple[str, ...]:
        return tuple(text for text in texts if not suppression.holds(kind, text))

    patterns = (p for p in settings.custom_patterns if not suppression.mentioned_in(p.pattern))
    if site := settings.site:
        values = {kind: without(texts, kind) for kind, texts in site.values.items()}
        update = {name: without(getattr(site, name)) for name in LISTS} | {"values": values}
        site = site.model_copy(update=update)
    return settings.model_copy(
        update={
            "site": site,
            "allow_list": without(settings.allow_list),
            "brand": without(settings.brand),
            "word_list": {kind: without(terms, kind) for kind, terms in settings.word_list.items()},
            "pins": {text: settings.pins[text] for text in without(settings.pins)},
            "custom_patterns": tuple(patterns),
        }
    )


def write_record(folder: Location, key: Key, run: RunRecord, suppression: Suppression) -> None:
    known, files = iter(run.known), 0
    first = _listed(list(islice(known, _NAMES_PER_FILE)), suppression)
    while more := list(islice(known, _NAMES_PER_FILE)):
        _save(folder / f"known-{(files := files + 1)}", key, _listed(more, suppression))
    record = {
        "settings": _unlisted(run.settings, suppression).model_dump(mode="json"),
        "known": first,
        "known_files": files,
        "notes": [note[:2] for note in run.notes if not suppression.holds(note.type, note.text)],
        "suspects": [
            suspect._replace(context="") if suppression.mentioned_in(suspect.context) else suspect
            for suspect in run.suspects
            if not suppression.mentioned_in(suspect.value)
        ],
    }
    _save(folder / "record", key, record)
    while (surplus := folder / f"known-{(files := files + 1)}").exists():
        surplus.remove()


def _listed(known: Sequence[KnownName], suppression: Suppression) -> list[list[object]]:
    stored = set(suppression.split([name for name, _ in known])[0])
    return [
        [name.text, name.type, name.inferred, reach.name]
        for name, reach in known
        if name in stored and not name.suspect
    ]


def _save(file: Location, key: Key, value: object) -> None:
    sealed = _VERSION + key.seal(json.dumps(value).encode(), _VERSION)
    file.write(sealed, durable=True, private=True)


def _load(file: Location, key: Key) -> Any:
    if not (stored := file.read()).startswith(_VERSION):
        raise UsageError(f"{file.parent} is from a newer scanveil. Upgrade to read it.")
    return json.loads(key.unseal(stored.removeprefix(_VERSION), _VERSION))


def read_record(folder: Location, key: Key) -> RunRecord | None:
    """None for a run that never began, or was cut off before it published anything."""
    if not (folder / "record").exists():
        return None
    record = _load(folder / "record", key)
    more = (_load(folder / f"known-{n + 1}", key) for n in range(record.get("known_files", 0)))
    known = [
        KnownName(Name(text, kind, inferred), Reach[reach])
        for rows in chain([record["known"]], more)
        for text, kind, inferred, reach in rows
    ]
    settings = Settings.model_validate(record["settings"])
    suspects = [Suspect._make((*row[:-1], tuple(row[-1]))) for row in record.get("suspects", ())]
    notes = [Name(*note) for note in record.get("notes", ())]
    return RunRecord(settings, known, folder / "mapping.parquet", suspects, notes)
