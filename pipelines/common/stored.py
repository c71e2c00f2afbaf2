"""Finds what the state folder keeps of the run that wrote an output folder."""

from pathlib import Path

from ...schemas.errors import UsageError
from ...transforms.vault.runs import RunRecord, read_record
from ...transforms.vault.state import State
from .manifest import Manifest, read_manifest


def stored_run(folder: Path, state: State) -> tuple[Path, Manifest, RunRecord]:
    """For a training set's folder, that of its latest snapshot."""
    folder = folder / "latest" if (folder / "latest").is_symlink() else folder
    manifest = read_manifest(folder)
    if manifest["key_fingerprint"] != state.key.fingerprint:
        raise UsageError(f"Wrong key: {folder} was made with {manifest['key_fingerprint']}.")
    if not (run := read_record(state.runs / Path(manifest["run"]).name, state.key)):
        raise UsageError(
            f"{state.root} has no record of this run. Give the run's state folder with --state. "
            "A run with --in-memory leaves none."
        )
    return folder, manifest, run
