"""The input files of a job."""

import glob
import os
import re
import stat
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from ...schemas.clutter import is_clutter
from ...schemas.errors import UnreadableInput, UsageError
from .kafka import TopicRange
from .storage import Location, Version, refuse_url

REPORT_FOLDER = "_scanveil"


class Source(NamedTuple):
    path: str
    name: str
    """Its path below the folder that was given."""
    size: int = 0
    modified: int = 0
    problem: str = ""
    topic: TopicRange | None = None
    changed: int = 0
    """The inode's time, which shows an edit that has kept the size and the other time."""
    given: str = ""
    """The file, folder, glob or topic that it was found through."""

    def open(self) -> IO[bytes]:
        """Both passes must read the same bytes, or the second would meet unknown names."""
        if self.problem:
            raise UnreadableInput(self.problem)
        if self.topic:
            return self.topic.open()
        stream = Location(self.path).open()
        if Location(self.path).version() != Version(self.size, self.modified):
            stream.close()
            raise UnreadableInput("changed while it was being read. Run on a copy")
        stream.seek(0)  # Under /dev/fd, every open file shares one position.
        return stream


def find_sources(
    inputs: Sequence[str], skip: Collection[Path] = (), clutter: list[Path] | None = None
) -> list[Source]:
    """Files, folders and globs. A walk leaves out the paths in `skip`, which are resolved.

    With `clutter`, it leaves that out too, and lists it there, unless the user has named it.
    """
    found: dict[str, Source] = {}
    for given in inputs:
        if os.path.lexists(given):
            matches, base = (
                [Path(given)],
                Path(given) if Path(given).is_dir() else Path(given).parent,
            )
        else:
            matches = sorted(map(Path, glob.glob(given, recursive=True)))  # noqa: PTH207
            if not matches:
                refuse_url(given)
                raise UsageError(f"{given}: no such file or folder.")
            base = Path(re.split(r"[*?\[]", given)[0] + "_").parent
            matches = [m for m in matches if not _is_within(m.resolve(), skip)]
            if clutter is not None:
                clutter += (m for m in matches if is_clutter(m.relative_to(base).as_posix()))
                matches = sorted(set(matches) - set(clutter))
            if "**" in given:
                # A glob skips the folders that it cannot list, and these have to be rejected.
                unlisted: list[OSError] = []
                deque(os.walk(base, onerror=unlisted.append), maxlen=0)
                matches += [Path(error.filename) for error in unlisted]
        for match in matches:
            for path in _walk(match, skip, clutter, ()):
                source = _source(path, path.relative_to(base).as_posix())
                found.setdefault(source.path, source._replace(given=given))
    return sorted(found.values(), key=lambda source: (source.name, source.path))


def _is_within(path: Path, folders: Collection[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def _is_report(path: Path) -> bool:
    return path.name == REPORT_FOLDER and any(
        (path / name).exists() for name in ("manifest.json", "work")
    )


def _walk(
    path: Path, skip: Collection[Path], clutter: list[Path] | None, above: tuple[Path, ...]
) -> Iterator[Path]:
    try:
        children = sorted(path.iterdir())
    except OSError:
        yield path  # A file, or a folder that cannot be listed and will be rejected.
        return
    if (real := path.resolve()) not in above:
        for child in children:
            if clutter is not None and is_clutter(child.name):
                clutter.append(child)
            elif not _is_report(child) and Path(os.path.realpath(child)) not in skip:
                yield from _walk(child, skip, clutter, (*above, real))


def _source(path: Path, name: str) -> Source:
    absolute = os.path.abspath(path)  # noqa: PTH100
    name = "/".join(part for part in PurePosixPath(name).parts if part != "..") or path.name
    try:
        found = path.stat()
    except OSError as error:
        return Source(absolute, name, problem=str(error.strerror))
    if not stat.S_ISREG(found.st_mode):
        folder = stat.S_ISDIR(found.st_mode)
        problem = (
            "a folder that cannot be listed" if folder else "not a regular file. Pipe it to `-`"
        )
        return Source(absolute, name, problem=problem)
    return Source(absolute, name, found.st_size, found.st_mtime_ns, changed=found.st_ctime_ns)
