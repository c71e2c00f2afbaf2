"""`OUTPUT/snapshots/NUMBER-ID/`, and the link `OUTPUT/latest`."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...schemas.errors import RunFailed, UsageError
from ..common.manifest import Manifest, read_manifest


class Snapshots:
    """Whatever happens, `latest` leads to a whole snapshot. Use it under the output's lock."""

    def __init__(self, output: Path) -> None:
        self._folder = output / "snapshots"
        self._latest = output / "latest"
        self._scratch = output / ".unfinished"
        if self._latest.exists() and not self._latest.is_symlink():
            raise UsageError(f"{self._latest} is not a symbolic link. Move it away.")
        shutil.rmtree(self._scratch, ignore_errors=True)
        # A snapshot that is newer than `latest` is from a refresh that was cut off.
        for snapshot in self._all():
            if self._latest.exists() and snapshot.name > self._latest.resolve().name:
                self._remove(snapshot)

    def _all(self) -> list[Path]:
        return sorted(self._folder.glob("[0-9]" * 6 + "-*"))

    def latest_manifest(self) -> Manifest | None:
        return read_manifest(self._latest) if self._latest.exists() else None

    @contextmanager
    def publishing(self, snapshot_id: str) -> Iterator[Path]:
        """Gives a folder to fill, and then makes it the latest snapshot."""
        number = max((int(snapshot.name[:6]) for snapshot in self._all()), default=0) + 1
        final, staged = self._folder / f"{number:06}-{snapshot_id}", self._scratch / "snapshot"
        try:
            staged.mkdir(parents=True)
            yield staged
            for folder in (staged, *filter(Path.is_dir, staged.iterdir())):
                _sync(folder)
            self._folder.mkdir(exist_ok=True)
            staged.rename(final)
            _sync(self._folder)
            link = self._scratch / "latest"
            link.symlink_to(final.relative_to(self._latest.parent))
            link.replace(self._latest)
            _sync(self._latest.parent)
        except OSError as error:
            raise RunFailed(f"Cannot publish in {self._latest.parent}: {error.strerror}.") from None
        finally:
            shutil.rmtree(self._scratch, ignore_errors=True)

    def retain(self, count: int) -> None:
        for snapshot in self._all()[:-count]:
            self._remove(snapshot)

    def _remove(self, snapshot: Path) -> None:
        """It leaves its place in one step, so that nobody finds half of it."""
        snapshot.rename(self._scratch)
        shutil.rmtree(self._scratch)


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
