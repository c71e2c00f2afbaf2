"""Tells when the inputs have changed and are finished."""

import time
from collections.abc import Callable, Iterator

from ...transforms.io.sources import Source


def changes(look: Callable[[], list[Source]], interval: float) -> Iterator[list[Source]]:
    """Polls, since file events do not cross a network. A file is finished once it stands still.

    While a file is being changed, its earlier version stays among the sources.
    """
    seen: set[Source] = set()
    finished: dict[str, Source] = {}
    while True:
        now = [source for source in look() if "/." not in f"/{source.name}"]
        current = {s.path: s if s in seen or s.topic else finished.get(s.path) for s in now}
        ready = {path: source for path, source in current.items() if source}
        seen = set(now)
        if ready != finished:
            finished = ready
            yield list(ready.values())
        time.sleep(interval)
