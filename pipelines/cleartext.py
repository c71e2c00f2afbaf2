"""Where files may go that hold originals, or lead to them."""

from collections.abc import Iterable
from pathlib import Path

from ..schemas.errors import UsageError
from ..transforms.io.sources import REPORT_FOLDER
from ..transforms.pseudonyms.keys import KeyRef, default_key_file

NER_DATA = "ner_data.jsonl"


def refuse_output_folder(path: Path) -> None:
    if "-" in path.parts[:1]:
        raise UsageError("This is not written to standard output. Give a path.")
    real = path.resolve()
    if any((folder / REPORT_FOLDER).is_dir() for folder in (real, *real.parents)):
        raise UsageError(f"{path} is in a run's output folder, which gets sent. Write elsewhere.")


def check_target(
    path: Path, state: Path, key_files: Iterable[Path | None], *, overwrite: bool
) -> None:
    """A slip here could destroy the only way back from the tokens."""
    refuse_output_folder(path)
    keys = [default_key_file(), *(KeyRef.find(given).file for given in key_files)]
    if path.resolve() in {Path(file).resolve() for file in keys if file}:
        raise UsageError(f"{path} is a key. Write elsewhere.")
    if any(path.resolve().is_relative_to(vault.parent) for vault in state.glob("*/vault.sqlite")):
        raise UsageError(f"{path} is in a vault's folder. Write elsewhere.")
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Give a file.")
    if path.exists() and not overwrite:
        raise UsageError(f"{path} exists. Give --overwrite, or another file.")


def refuse_ner_data(output: Path) -> None:
    """The other way round: a run's output must not join an export of that kind."""
    if not (output / REPORT_FOLDER).exists() and (
        (output / NER_DATA).exists() or any(output.glob(f"*/{NER_DATA}"))
    ):
        raise UsageError(f"{output} holds a {NER_DATA}, which has originals. Give another folder.")
