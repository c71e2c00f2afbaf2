"""`OUTPUT/snapshots/NUMBER-ID/`, and the link `OUTPUT/latest`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from ...schemas.errors import RunFailed, UsageError
from ...transforms.io.storage import Location
from ..common.manifest import MANIFEST, Manifest, read_manifest


def snapshots_in(output: Location) -> list[Location]:
    return [each for each in (output / "snapshots").children() if re.match("[0-9]{6}-", each.name)]


class Snapshots:
    """Whatever happens, `latest` leads to a whole snapshot. Use it under the output's lock."""

    def __init__(self, output: Location) -> None:
        self._folder = output / "snapshots"
        self._link = output / "latest"
        self._scratch = output / ".unfinished"
        if self._link.exists() and not self._link.linked():
            raise UsageError(f"{self._link} is not a symbolic link. Move it away.")
        self._scratch.remove()
        output.remove_drafts()
        latest = self.latest()
        for snapshot in self._all():
            # One that is newer than `latest` is from a refresh that was cut off.
            newer = latest and snapshot.name > latest.name
            if snapshot != latest and (newer or not (snapshot / MANIFEST).exists()):
                self._remove(snapshot)

    def _all(self) -> list[Location]:
        return snapshots_in(self._folder.parent)

    def latest(self) -> Location | None:
        linked = self._link.linked()
        return linked if linked and linked.exists() else None

    def latest_manifest(self) -> Manifest | None:
        return read_manifest(latest) if (latest := self.latest()) else None

    @contextmanager
    def publishing(self, snapshot_id: str) -> Iterator[Location]:
        """Gives a folder to fill, with the manifest last, and then makes it the latest snapshot."""
        number = max((int(snapshot.name[:6]) for snapshot in self._all()), default=0) + 1
        final = self._folder / f"{number:06}-{snapshot_id}"
        # A store cannot rename a folder.
        staged = self._scratch if final.is_local else final
        try:
            staged.make_folder()
            yield staged
            if staged != final:
                staged.move_to(final)
            self._link.link_to(f"snapshots/{final.name}")
        except OSError as error:
            raise RunFailed(f"Cannot publish in {self._link.parent}: {error.strerror}.") from None
        finally:
            self._scratch.remove()

    def retain(self, count: int) -> None:
        for snapshot in self._all()[:-count]:
            self._remove(snapshot)

    def _remove(self, snapshot: Location) -> None:
        """It leaves its place in one step, or loses its manifest first."""
        if snapshot.is_local:
            snapshot.move_to(self._scratch)
            snapshot = self._scratch
        (snapshot / MANIFEST).remove()
        snapshot.remove()
