"""Finds the files that have arrived in a stream's folders, or have changed."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from ...schemas.groups import grouped
from ...schemas.settings import Settings
from ...transforms.io.sources import NoSuchInput, Source
from ...transforms.pseudonyms.keys import Key
from ...transforms.stream.growth import Published, ends_in_mid_line
from .progress import Arrived, Progress

FILE = "file "

_ROUND_BYTES, _ROUND_FILES = 256 << 20, 256
_SECONDS_FOR_A_LINE = 60


class Folders:
    """Polls, since file events do not cross a network. A file is finished once it stands still."""

    def __init__(
        self,
        inputs: Sequence[str],
        look: Callable[[str], list[Source]],
        key: Key,
        settings: Settings,
    ) -> None:
        self._inputs, self._look, self._key, self._settings = inputs, look, key, settings
        self._due: dict[Source, float] = {}
        self._moved: list[str] = []
        """The lanes whose files are gone or changed, and may be there under another name."""
        self.is_settled = not inputs
        """Whether the last look found no file that is still being written."""

    def listed(self, progress: Progress) -> dict[str, Source]:
        listed = {self._lane(s.given, s.path): s for sources in self._each() for s in sources}
        versions = {lane: (source.size, source.modified) for lane, source in listed.items()}
        self._moved = [n for n in progress.published if versions.get(n) != progress.done[n]]
        return listed

    def _each(self) -> Iterator[list[Source]]:
        for given in self._inputs:
            with suppress(NoSuchInput):
                yield [source for source in self._look(given) if "/." not in f"/{source.name}"]

    def _lane(self, given: str, path: str) -> str:
        return f"{self._prefix(given)} {self._key.digest(os.fsencode(path))[:24]}"

    def _prefix(self, given: str) -> str:
        return FILE + self._key.digest(os.fsencode(given))[:8]

    def earlier(self, lane: str, progress: Progress) -> list[Published]:
        lanes = {lane, *self._moved[-_ROUND_FILES:]} if lane.startswith(FILE) else ()
        return [progress.published[each] for each in lanes if each in progress.published]

    def arrived(self, progress: Progress) -> Arrived:
        listed = self.listed(progress)
        new = {n: s for n, s in listed.items() if progress.done.get(n) != (s.size, s.modified)}
        # An input without any file may be a share that is not mounted, so its files stay done.
        present = tuple({self._prefix(source.given) for source in listed.values()})
        for lane in (
            [] if new else [n for n in progress.done.keys() - listed if n.startswith(present)]
        ):
            del progress.done[lane]
            progress.published.pop(lane, None)
        now = time.time()
        still = [(lane, s) for lane, s in new.items() if s in self._due and self._due[s] <= now]
        self._due = {s: self._due.get(s) or self._when_due(s, now) for s in new.values()}
        self.is_settled = len(still) == len(new)
        taken = next(grouped(still[:_ROUND_FILES], lambda each: each[1].size, _ROUND_BYTES), [])
        return Arrived(taken, len(taken) < len(still))

    def _when_due(self, source: Source, now: float) -> float:
        # The clock of a share may be ahead.
        patience = min(source.modified / 1e9, now) + _SECONDS_FOR_A_LINE
        return patience if patience > now and ends_in_mid_line(source, self._settings) else now
