"""The names of outputs."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import PurePosixPath

from ...schemas.spans import Edit, apply_edits

# An extension that is also a domain's suffix stays with the name: `acme.com`, `acme.io`.
_EXTENSIONS = re.compile(
    r"(?i)(?:\.(?:[ct]sv|(?:nd)?jsonl?|xml|txt|log|nessus|pdf|docx|xlsx|pptx|parquet|eml|mbox|md"
    r"|html?|png|jpe?g|tiff?|gz|bz2|xz|zst|zip|tar|tgz))++\Z"
)
# File systems allow 255, and an export or a number may still be added.
_LONGEST_BYTES = 230


def edited_name(name: str, edit: Callable[[str], Sequence[Edit]]) -> str:
    """A relative path with the identifiers in each of its parts replaced."""
    parts = []
    for parent, part in pairwise(["", *name.split("/")]):
        extensions = _EXTENSIONS.search(part)
        stem = part[: extensions.start()] if extensions else part
        # A folder under `home` is named for its user, which the rules know by the path.
        home = "/home/" if parent.lower() in ("home", "users") else ""
        edits = (
            Edit(s - len(home), e - len(home), text + _gap(text, (home + stem)[e : e + 1]))
            for s, e, text in edit(home + stem)
            if s >= len(home)
        )
        new = apply_edits(stem, edits).replace("/", "_")
        while len(os.fsencode(new + part[len(stem) :])) > _LONGEST_BYTES and new:
            new = re.sub(r"[A-Z_]+_[0-9a-f]+\Z|.\Z", "", new, count=1, flags=re.DOTALL)
        parts.append(new + part[len(stem) :])
    return "/".join(parts)


def _gap(replacement: str, following: str) -> str:
    """Without brackets, a token would run on into a digit."""
    return "-" if re.search(r"_[0-9a-f]+ [0-9A-Fa-f]\Z", f"{replacement} {following}") else ""


def distinct_names(names: Iterable[str], reserved: str = "") -> Iterator[str]:
    """Numbers the names that an earlier one has taken, in any case, as a file or as a folder."""
    names = list(names)
    taken = {str(folder).lower() for name in names for folder in PurePosixPath(name).parents}
    taken.add(reserved)
    for name in names:
        extensions = _EXTENSIONS.search(name)
        cut = extensions.start() if extensions else len(name)
        chosen, number = name, 1
        while chosen.lower() in taken:
            number += 1
            chosen = f"{name[:cut]}-{number}{name[cut:]}"
        taken.add(chosen.lower())
        yield chosen
