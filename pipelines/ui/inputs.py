"""What was opened: a folder, or the files that were dropped on the page."""

import os
import resource
import tempfile
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from ...schemas.clutter import is_clutter
from ...schemas.errors import RunFailed, UsageError
from ...transforms.io.sources import Source
from ..common.manifest import MANIFEST
from ..common.pipes import source_of

MOST_FILES = 5000

_LONGEST_NAME = 1000


class TooLarge(UsageError):
    pass


class Inputs:
    """An upload is held in a file without a name, so that even a crash leaves nothing of it."""

    def __init__(self, folder: Path | None, most_bytes: int) -> None:
        if folder and not folder.is_dir():
            raise UsageError(f"{folder} is not a folder.")
        if folder and (folder / MANIFEST).exists():
            raise UsageError(f"{folder} is a run's output. Give the folder of its inputs.")
        self.folder = folder and folder.resolve()
        self.most_bytes = most_bytes
        self._files: dict[str, IO[bytes]] = {}
        self._taken = 0
        with suppress(ValueError, OSError):
            soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 2 * MOST_FILES)), hard))

    def uploads(self) -> list[Source]:
        return [
            source_of(file, name)._replace(given="uploads")
            for name, file in sorted(self._files.items())
        ]

    async def add(self, name: str, announced: int, content: AsyncIterator[bytes]) -> None:
        steps = name.replace("\\", "/").split("/")
        if len(name) > _LONGEST_NAME or "\0" in name or {"", ".", ".."} & set(steps):
            raise UsageError("That is no file's name.")
        if self.folder:
            raise UsageError("A folder is open. To drop files, start `scanveil ui` without one.")
        if is_clutter(name := "/".join(steps)):
            return
        if len(self._files) >= MOST_FILES:
            raise TooLarge(f"The page takes {MOST_FILES:,} files. For more, use `scanveil ui DIR`.")
        self._refuse_more_than(announced)
        file, size = tempfile.TemporaryFile(), 0  # noqa: SIM115
        try:
            async for chunk in content:
                self._refuse_more_than(len(chunk))
                self._taken, size = self._taken + len(chunk), size + len(chunk)
                file.write(chunk)
            file.flush()
        except BaseException as error:
            self._taken -= size
            with suppress(OSError):
                file.close()
            if isinstance(error, OSError):
                raise RunFailed(f"Cannot hold an upload in TMPDIR: {error.strerror}.") from None
            raise
        self._remove(name)
        self._files[name] = file

    def _refuse_more_than(self, size: int) -> None:
        if self._taken + size > self.most_bytes:
            raise TooLarge(
                f"The page takes {self.most_bytes >> 20:,} MB in all. For more, open the folder "
                "itself: `scanveil ui DIR`."
            )

    def _remove(self, name: str) -> None:
        if file := self._files.pop(name, None):
            self._taken -= os.fstat(file.fileno()).st_size
            file.close()

    def clear(self) -> None:
        for name in list(self._files):
            self._remove(name)
