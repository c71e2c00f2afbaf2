"""`scanveil reveal`: originals back in place of tokens."""

from collections.abc import Iterator
from pathlib import Path

from ..schemas.errors import blamed_on_input
from ..transforms.editors.reveal import Revealing


def reveal_file(path: Path, revealing: Revealing) -> Iterator[bytes]:
    """Goes through the file's format, so that originals are quoted and escaped as it needs."""
    with blamed_on_input(), path.open("rb") as stream:
        yield from revealing.edit_stream(path.name, stream)
