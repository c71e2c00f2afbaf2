"""What ZIP and tar have in common: their entries, and names that are safe to unpack."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from ....schemas.errors import UnreadableInput
from ..base import Stream


class Entry(NamedTuple):
    name: str
    kind: Literal["file", "folder", "hard link", "symbolic link", "device"]
    time: int
    """Seconds since 1970."""
    executable: bool
    chunks: Callable[[], Iterable[bytes]]
    target: str = ""
    """The earlier member whose content a hard link shares."""

    @property
    def mode(self) -> int:
        return 0o755 if self.executable or self.kind == "folder" else 0o644


class BoundedReader:
    """Refuses large reads, since zipfile and tarfile read a header of any size at once."""

    def __init__(self, stream: Stream, most: int, refusal: UnreadableInput) -> None:
        self._stream, self._most, self._refusal = stream, most, refusal
        self.seek, self.tell, self.seekable = stream.seek, stream.tell, stream.seekable
        self.last_read = b""

    def read(self, size: int = -1) -> bytes:
        if size > self._most:
            raise self._refusal
        self.last_read = self._stream.read(size)
        return self.last_read


def relative(name: str) -> str:
    """Drops the root, the drive and steps of only dots and spaces, which can lead upwards."""
    steps = re.split(r"[/\\]", re.sub(r"\A(?:[/\\]{2}[?.][/\\])?[A-Za-z]:", "", name))
    return "/".join(step for step in steps if step.strip(". "))


class MemberNames:
    """Hands out relative paths that stay distinct on a file system that ignores case."""

    def __init__(self) -> None:
        self._folders: dict[str, str] = {}
        self._taken: set[str] = set()
        self._numbers: Counter[str] = Counter()

    def folder(self, name: str) -> str:
        """The folder's path, with a trailing slash."""
        path = ""
        for step in self._steps(name):
            if (key := path + step) not in self._folders:
                self._folders[key] = self._free(path, step) + "/"
            path = self._folders[key]
        return path

    def file(self, name: str) -> str:
        *folders, last = self._steps(name)
        return self._free(self.folder("/".join(folders)) if folders else "", last)

    @staticmethod
    def _steps(name: str) -> list[str]:
        return re.sub(r"[\x00-\x1f:]", "_", relative(name) or "unnamed").split("/")

    def _free(self, folder: str, name: str) -> str:
        stem, dot, extensions = name[1:].partition(".")
        path = wanted = folder + name
        while path.casefold() in self._taken:
            self._numbers[wanted] += 1
            path = f"{folder}{name[0]}{stem}-{self._numbers[wanted] + 1}{dot}{extensions}"
        self._taken.add(path.casefold())
        return path
