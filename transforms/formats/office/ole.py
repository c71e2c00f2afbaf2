"""Takes the file out of an OLE object, which is how Office wraps whatever is attached."""

import io
import struct
from contextlib import suppress
from pathlib import PureWindowsPath

import olefile

_NATIVE = "\x01Ole10Native"
_WHOLE_FILES = ("Package", "CONTENTS")
DAMAGE = (OSError, ValueError, IndexError, struct.error)


def unwrapped(data: bytes) -> tuple[str, bytes] | None:
    """The name and content of the file in an object. None if only its program can read it."""
    if not data.startswith(olefile.MAGIC):
        return "", data
    with suppress(*DAMAGE), olefile.OleFileIO(io.BytesIO(data)) as storage:
        if storage.exists(_NATIVE):
            return _packaged(storage.openstream(_NATIVE).read()[4:])
        for name in filter(storage.exists, _WHOLE_FILES):
            return "", storage.openstream(name).read()
    return None


def unwrapped_from_rtf(data: bytes) -> tuple[str, bytes] | None:
    """RTF adds the header of OLE 1: a version, a kind, the class's name and two more strings."""
    stream = io.BytesIO(data[8:])
    with suppress(*DAMAGE):
        kind, _, _, native = (_counted(stream) for _ in range(4))
        if native.startswith(olefile.MAGIC):
            return unwrapped(native)
        return _packaged(native) if kind.lower() == b"package\x00" else None
    return None


def _packaged(data: bytes) -> tuple[str, bytes]:
    """After a flag come the label, the source path, a kind, a temporary path and the content."""
    _, path, rest = data[2:].split(b"\x00", 2)
    stream = io.BytesIO(rest[4:])
    _counted(stream)
    return PureWindowsPath(path.decode("cp1252", "replace")).name, _counted(stream)


def _counted(stream: io.BytesIO) -> bytes:
    (size,) = struct.unpack("<I", stream.read(4))
    if len(data := stream.read(size)) < size:
        raise ValueError
    return data
