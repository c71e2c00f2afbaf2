"""`scanveil fetch`: models on disk ahead of time, and in a folder for an air-gapped site."""

from pathlib import Path

from ..schemas.errors import UsageError
from ..transforms.dataset import tokenizer
from ..transforms.detect.ner.models import fetch as folder_of
from ..transforms.io.storage import Location


def fetch(name: str, folder: Path | None) -> Path:
    """The copy is of plain files, since the links of Hugging Face's cache do not survive a trip."""
    if Path(name).is_dir():
        raise UsageError(f"{name} is a folder already. Give a model's name.")
    if folder and folder.is_file():
        raise UsageError(f"{folder} is a file. Give a folder with -o.")
    cached = folder_of(name, "Check the name and the network.")
    if folder is None:
        return cached
    (copy := folder / name).mkdir(parents=True, exist_ok=True)
    # The weights come last, so that a folder which has them is whole.
    for path in sorted(filter(Path.is_file, cached.iterdir()), key=lambda p: p.stat().st_size):
        Location.of(path).copy_to(Location.of(copy / path.name))
    return copy


def fetch_tokenizer(name: str, folder: Path | None) -> Path:
    file = tokenizer.find(name)
    if folder is None:
        return file.parent
    (copy := folder / name).mkdir(parents=True, exist_ok=True)
    Location.of(file).copy_to(Location.of(copy / tokenizer.FILE))
    return copy
