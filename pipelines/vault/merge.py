"""`scanveil vault merge`: takes in all that another state folder has under the same key."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ...schemas.errors import TokenCollision, UsageError
from ...transforms.vault import pictures, unwanted
from ...transforms.vault.audit import audit
from ...transforms.vault.review import Review
from ...transforms.vault.state import State
from ...transforms.vault.vault import Vault
from .forget import erase


class Merged(NamedTuple):
    values: int
    new_values: int
    new_runs: int
    other_surrogates: int
    """The atoms for which the two vaults differ, and this one's choice stays."""


def merge(state: State, other: Path, reason: str) -> Merged:
    """The other folder is only read. After a crash, the same command finishes the work."""
    source = _folder_of_the_key(other, state)
    state.create()
    with state.vault() as ours, state.alone(), TemporaryDirectory() as scratch:
        copy = _copied(source, State(Path(scratch), state.key))
        with copy.vault() as theirs:
            with theirs.entries() as entries:
                values = len(entries)
            audit(state, "merge", reason, count=values, source=str(source))
            if ours.forgotten:
                with theirs.transaction():
                    theirs.forgotten.add(ours.forgotten, asked=True)
                erase(copy, theirs)
            new_values, other_surrogates = _merge_vaults(ours, theirs)
        unwanted.add(state, unwanted.read(state, source))
        pictures.merge(state, pictures.read(source))
        new_runs = _move_runs(copy, state)
        if ours.forgotten:
            erase(state, ours)
    return Merged(values, new_values, new_runs, other_surrogates)


def _folder_of_the_key(other: Path, state: State) -> Path:
    """It may be named as a state folder, as the key's folder in one, or by its vault."""
    other = other.resolve()
    choices = (other / state.key.fingerprint, other, other.parent if other.is_file() else other)
    source = next((folder for folder in choices if (folder / "vault.sqlite").is_file()), None)
    if source is None and any(other.glob("*/vault.sqlite")):
        raise UsageError(
            f"Wrong key: {other} has no vault for {state.key.fingerprint}. Only vaults of one key "
            "can be merged. `scanveil vault rotate` moves a vault to another key."
        )
    if source is None:
        raise UsageError(f"There is no vault in {other}. Give the other state folder.")
    if source == state.folder.resolve():
        raise UsageError(f"{other} is this vault itself. Give the other state folder.")
    return source


def _copied(source: Path, copy: State) -> State:
    """An older vault is migrated when it is opened, which must not change the other's own."""
    copy.folder.mkdir(mode=0o700)
    try:
        with (
            closing(
                sqlite3.connect(f"{(source / 'vault.sqlite').as_uri()}?mode=ro", uri=True)
            ) as a,
            closing(sqlite3.connect(copy.folder / "vault.sqlite")) as b,
        ):
            a.backup(b)
            if b.execute("SELECT * FROM about").fetchall() != [(copy.key.fingerprint,)]:
                raise UsageError(f"Wrong key: the vault in {source} was made with another one.")
    except sqlite3.Error as error:
        raise UsageError(f"Cannot read the vault in {source}: {error}.") from None
    if (source / "runs").is_dir():
        shutil.copytree(source / "runs", copy.runs.path, copy_function=shutil.copyfile)
    return copy


def _merge_vaults(ours: Vault, theirs: Vault) -> tuple[int, int]:
    """All or nothing."""
    with ours.entries() as entries, theirs.entries() as others:
        before, ambiguous = len(entries), entries.ambiguous() + others.ambiguous()
        entries.add_all(others)
        if entries.ambiguous() > ambiguous:
            raise TokenCollision(
                "The two vaults have one token for different values, so it could not be revealed. "
                "Nothing was merged. Run one side's inputs again with a larger --slug-length."
            )
        ours.forgotten.add(theirs.forgotten, asked=True)
        ours.add_names(theirs.names)
        with ours.review() as review, theirs.review() as decided:
            _merge_decisions(review, decided)
        return len(entries) - before, ours.merge_atoms(theirs.atoms())


def _merge_decisions(ours: Review, theirs: Review) -> None:
    """Where one side has a value replaced and the other keeps it, it is replaced."""
    decided = list(ours.items(decided=True))
    ids = set(map(ours.id_of, decided))
    replaced = {item.text.lower() for item in decided if item.decision == "replace"}
    new = [item for item in theirs.items() if item.text.lower() not in replaced]
    ours.put(item for item in new if item.decision != "replace" and ours.id_of(item) not in ids)
    ours.replace(item for item in new if item.decision == "replace")


def _move_runs(copy: State, state: State) -> int:
    """A run's record comes last, since only with it does the run count."""
    moved = 0
    for run in copy.runs.children():
        target = state.runs / run.name
        if (run / "record").exists() and not (target / "record").exists():
            Path(target.path).mkdir(mode=0o700, exist_ok=True)
            for file in sorted(run.children(), key=lambda file: file.name == "record"):
                file.copy_to(target / file.name, durable=True, private=True)
            moved += 1
    return moved
