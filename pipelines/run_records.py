"""What the state folder keeps of a run: its mapping table, settings and known names."""

import json
import shutil
from pathlib import Path
from typing import NamedTuple

from ..schemas.errors import UsageError
from ..schemas.settings import Settings
from ..transforms.detect.known import Reach, Settled
from ..transforms.detect.names import Name
from ..transforms.io.storage import DRAFT_SUFFIX, writing
from ..transforms.vault.decisions import uncertain
from ..transforms.vault.mapping import read_table
from ..transforms.vault.state import State
from .execution import Results

_VERSION = b"scanveil run record 1\n"


class RunRecord(NamedTuple):
    settings: Settings
    known: Settled
    mapping: Path


def store_run(state: State, run_id: str, settings: Settings, results: Results) -> None:
    """Comes before publishing, so that no published token lacks its original."""
    with state.vault() as vault:
        if results.surrogates:
            vault.add_atoms(results.surrogates)
        vault.merge(read_table(results.mapping))
        with vault.review() as review:
            review.put(uncertain(results.known))
        # Under the vault's lock, a draft can only be what a crash has left.
        with vault.transaction():
            for leftover in state.folder.glob(f"runs/*/.*{DRAFT_SUFFIX}"):
                leftover.unlink()
            _write_mapping(state.run_folder(run_id), results)
            write_record(state, run_id, settings, results.known)


def _write_mapping(folder: Path, results: Results) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    with (
        results.mapping.open("rb") as table,
        writing(folder / "mapping.parquet", durable=True, mode=0o600) as out,
    ):
        shutil.copyfileobj(table, out)


def write_record(state: State, run_id: str, settings: Settings, known: Settled) -> None:
    record = {
        "settings": settings.model_dump(mode="json"),
        "known": [[name.text, name.type, name.inferred, reach.name] for name, reach in known],
    }
    with writing(state.run_folder(run_id) / "record", durable=True, mode=0o600) as out:
        out.write(_VERSION + state.key.seal(json.dumps(record).encode(), _VERSION))


def load_run(state: State, run_id: str) -> RunRecord:
    folder = state.run_folder(Path(run_id).name)
    try:
        stored = (folder / "record").read_bytes()
    except OSError:
        raise UsageError(
            f"{state.root} has no record of this run. Give the run's state folder with --state. "
            "A run with --in-memory leaves none."
        ) from None
    if not stored.startswith(_VERSION):
        raise UsageError(f"{folder} is from a newer scanveil. Upgrade to read it.")
    record = json.loads(state.key.unseal(stored.removeprefix(_VERSION), _VERSION))
    known = [
        (Name(text, kind, inferred), Reach[reach])
        for text, kind, inferred, reach in record["known"]
    ]
    return RunRecord(Settings.model_validate(record["settings"]), known, folder / "mapping.parquet")
