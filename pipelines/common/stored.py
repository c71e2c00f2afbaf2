"""Finds what the state folder keeps of the run that wrote an output folder."""

from pathlib import Path

from ...schemas.errors import UsageError
from ...transforms.io.storage import Location
from ...transforms.vault.runs import RunRecord, read_record
from ...transforms.vault.state import State
from .manifest import MANIFEST, Manifest, read_manifest


def latest_in(given: str | Path) -> Location:
    """An output folder, or the latest snapshot of a training set."""
    folder = Location.of(given)
    if folder.name == "latest" and (linked := folder.linked()):
        return linked
    return folder if (folder / MANIFEST).exists() else (folder / "latest").linked() or folder


def stored_run(given: str | Path, state: State) -> tuple[Location, Manifest, RunRecord]:
    manifest = read_manifest(folder := latest_in(given))
    if manifest["key_fingerprint"] != state.key.fingerprint:
        raise UsageError(f"Wrong key: {folder} was made with {manifest['key_fingerprint']}.")
    if not (run := read_record(state.runs / Path(manifest["run"]).name, state.key)):
        raise UsageError(
            f"{state.root} has no record of this run. Give the run's state folder with --state. "
            "A run with --in-memory leaves none."
        )
    return folder, manifest, run
