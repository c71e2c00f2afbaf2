"""`scanveil reveal`: originals back in place of tokens."""

from collections.abc import Iterator
from pathlib import Path

from ..schemas.settings import Settings
from ..transforms.editors.reveal import Revealing
from ..transforms.files.steps import blamed_on_input
from ..transforms.formats.base import Piece
from ..transforms.formats.sniff import sniff


def reveal_file(path: Path, revealing: Revealing) -> Iterator[bytes]:
    """Goes through the file's format, so that originals are quoted and escaped as it needs."""
    with blamed_on_input(), path.open("rb") as stream:
        file_format = sniff(stream, path.name, Settings())
        stream.seek(0)
        yield from file_format.edit(stream, Piece(), revealing)
