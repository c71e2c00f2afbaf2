"""Keeps what holds originals, or leads to them, apart from the output that gets sent."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ...schemas.errors import UsageError
from ...schemas.site import Site, default_site_file
from ...transforms.io.sources import REPORT_FOLDER, Source, find_sources
from ...transforms.io.storage import Location, refuse_url
from ...transforms.pseudonyms.keys import KeyRef, default_key_file

NER_DATA = "ner_data.jsonl"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_text_cell(cell: str) -> str:
    """An attacker can choose a name that a spreadsheet would run."""
    return "'" * cell.startswith(_FORMULA_STARTS) + cell


def refuse_output_folder(path: Path) -> None:
    refuse_url(path)
    if "-" in path.parts[:1]:
        raise UsageError("This is not written to standard output. Give a path.")
    real = path.resolve()
    if any((folder / REPORT_FOLDER).is_dir() for folder in (real, *real.parents)):
        raise UsageError(f"{path} is in a run's output folder, which gets sent. Write elsewhere.")


def check_target(
    path: Path, state: Path, key_files: Iterable[Path | None], *, overwrite: bool
) -> None:
    """Refuses to overwrite the key or the vault, without which no token can be revealed."""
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


def checked_sources(
    inputs: Sequence[str | Source],
    output: Location | None,
    key: KeyRef,
    state: Path | None,
    site: Site | None,
    skip: Sequence[Location] = (),
) -> tuple[list[Source], int]:
    """The files to read and a count of the clutter, if the output folder is fit to be sent."""
    paths = [given for given in inputs if isinstance(given, str)]
    secrets = (state, key.file and Path(key.file), site.file if site else default_site_file())
    private = [Location.of(path).real() for path in secrets if path]
    if output:
        _check_output(output.real(), paths, private)
    clutter: list[Path] = []
    sources = find_sources(paths, [s.real() for s in (output, *private, *skip) if s], clutter)
    return [*sources, *(s for s in inputs if isinstance(s, Source))], len(set(clutter))


def _check_output(output: Location, inputs: Sequence[str], private: Sequence[Location]) -> None:
    if any(path.is_within(output) for path in private):
        raise UsageError(
            "The key, the site profile and the state folder must lie outside the output folder, "
            "which gets sent."
        )
    if output.is_local:
        _refuse_ner_data(Path(output.path))
    if any(Location.of(given).real() == output for given in inputs):
        raise UsageError(f"{output} is both an input and the output. Give another folder with -o.")


def _refuse_ner_data(output: Path) -> None:
    """A run's output gets sent, so it must not be written beside training data in clear."""
    if not (output / REPORT_FOLDER).exists() and (
        (output / NER_DATA).exists() or any(output.glob(f"*/{NER_DATA}"))
    ):
        raise UsageError(f"{output} holds a {NER_DATA}, which has originals. Give another folder.")
