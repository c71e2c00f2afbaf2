"""A folder as a ZIP file, made while it is being sent."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

from ...transforms.formats.limits import MIB
from ...transforms.io.storage import Location


class _Sent(io.RawIOBase):
    def __init__(self) -> None:
        self.waiting = bytearray()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.waiting += data
        return len(data)

    def take(self) -> bytes:
        taken, self.waiting = bytes(self.waiting), bytearray()
        return taken


def zipped(folder: Location, names: list[str]) -> Iterator[bytes]:
    with zipfile.ZipFile(sent := _Sent(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in names:
            with (
                (folder / name).open() as file,
                archive.open(name, "w", force_zip64=True) as member,
            ):
                while block := file.read(MIB):
                    member.write(block)
                    yield sent.take()
    yield sent.take()
