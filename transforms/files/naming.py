"""The names of outputs."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from ...schemas.spans import apply_edits
from ..editors.base import Pass
from ..editors.finder import FILE_NAME
from .sources import REPORT_FOLDER

# An extension that is also a domain's suffix stays with the name: `acme.com`, `acme.io`.
_EXTENSIONS = re.compile(
    r"(?i)(?:\.(?:[ct]sv|(?:nd)?jsonl?|xml|txt|log|nessus|pdf|docx|xlsx|pptx|parquet|eml|mbox|md"
    r"|html?|png|jpe?g|tiff?|gz|bz2|xz|zst|zip|tar|tgz))++\Z"
)
_LONGEST = 240


def edited_name(name: str, editor: Pass) -> str:
    """A relative path with the identifiers in each of its parts replaced."""
    parts = []
    for part in name.split("/"):
        extensions = _EXTENSIONS.search(part)
        stem = part[: extensions.start()] if extensions else part
        new = apply_edits(stem, editor.treat(FILE_NAME, stem, 0, ("#file name",))).replace("/", "_")
        if new != stem:
            new = new[: _LONGEST - len(part) + len(stem)]
        parts.append(new + part[len(stem) :])
    return "/".join(parts)


def distinct_names(names: Iterable[str]) -> Iterator[str]:
    """Numbers the names that an earlier one has taken, in any case, as a file or as a folder."""
    names = list(names)
    taken = {str(folder).lower() for name in names for folder in PurePosixPath(name).parents}
    taken.add(REPORT_FOLDER)
    for name in names:
        extensions = _EXTENSIONS.search(name)
        cut = extensions.start() if extensions else len(name)
        chosen, number = name, 1
        while chosen.lower() in taken:
            number += 1
            chosen = f"{name[:cut]}-{number}{name[cut:]}"
        taken.add(chosen.lower())
        yield chosen
