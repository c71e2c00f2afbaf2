"""`scanveil vault rotate`: a vault for a new key, and a table from old tokens to new."""

import csv
import io
from collections.abc import Mapping
from pathlib import Path

from ...schemas.errors import TokenCollision, UsageError
from ...schemas.records import MappingRow
from ...transforms.io.storage import Location
from ...transforms.pseudonyms.keys import Key
from ...transforms.pseudonyms.tokens import open_spelling, seal_spelling
from ...transforms.vault import unwanted
from ...transforms.vault.audit import audit
from ...transforms.vault.entries import Entry
from ...transforms.vault.forgotten import Suppression
from ...transforms.vault.mapping import distinct, read_table, to_table, write_table
from ...transforms.vault.rotation import Rotation
from ...transforms.vault.runs import read_record, write_record
from ...transforms.vault.state import State
from .forget import erase

_COLUMNS = ("type", "old_token", "new_token", "old_hash", "new_hash")


def rotate(old: State, key: Key, table: Path, slug_length: int | None, reason: str) -> State:
    """The old vault stays as it is. Running it again adds what that has gained since."""
    if key.fingerprint == old.key.fingerprint:
        raise UsageError("The new key is the old one. Give --new-key-file another file.")
    new = State(old.root, key)
    with old.vault() as source:
        new.create(beside_others=True)
        with source.entries() as entries:
            keys = {"old_key": old.key.fingerprint, "new_key": key.fingerprint}
            for state in (old, new):
                audit(state, "rotate", reason, (), count=len(entries), **keys)
        with new.vault() as target, new.alone(), Location.of(table).writing(private=True) as file:
            rotation = Rotation(old.key, source.atoms(), key, target.atoms())
            look_alikes: dict[tuple[str, str], Entry] = {}
            with source.entries() as entries:
                target.add_atoms(rotation.allot(entries))
                text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="")
                rows = csv.writer(text)
                rows.writerow(_COLUMNS)
                with target.entries() as successors:
                    ambiguous = successors.ambiguous()
                    target.forgotten.add(source.forgotten, asked=True)
                    for entry in entries:
                        for token, made in rotation.successors(entry, slug_length):
                            successors.put(made, entries.spellings(entry))
                            if made.stand_ins:
                                look_alikes[entry.hash, token] = made
                            rows.writerow((entry.type, token, *made.tokens, entry.hash, made.hash))
                    if successors.ambiguous() > ambiguous:
                        raise TokenCollision(
                            "Under the new key, two values share a token. Nothing was rotated. "
                            "Give a larger --slug-length."
                        )
                    text.detach()
            with source.review() as decided, target.review() as review:
                review.put(decided.items())
                target.add_names(source.names)
            unwanted.add(new, unwanted.read(old))
            for folder in old.runs.children():
                _carry_over(folder, old, new, look_alikes)
            if target.forgotten:
                erase(new, target)
    return new


def _carry_over(
    folder: Location, old: State, new: State, look_alikes: Mapping[tuple[str, str], Entry]
) -> None:
    """A run's look-alikes under the new key, so that `reveal --run` knows translated data."""
    if not (look_alikes and (run := read_record(folder, old.key))):
        return
    rows = []
    for row in (row for batch in read_table(run.mapping) for row in batch.to_pylist()):
        if made := look_alikes.get((row["hash"], row["token"])):
            spelling = open_spelling(old.key, row["original"], row["hash"])
            sealed = seal_spelling(new.key, made.hash, spelling)
            token, plain = made.stand_ins[0], row["canonical"]
            rows.append(MappingRow(row["type"], token, made.slug, made.hash, sealed, plain))
    if rows:
        target = new.runs / folder.name
        Path(target.path).mkdir(mode=0o700, exist_ok=True)
        with (target / "mapping.parquet").writing(durable=True, private=True) as out:
            write_table([distinct(to_table(rows))], out)
        write_record(target, new.key, run, Suppression(()))
