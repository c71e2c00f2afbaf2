"""The input files of a job."""

import glob
import os
import re
import stat
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from itertools import filterfalse
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from ...schemas.clutter import is_clutter
from ...schemas.errors import UnreadableInput, UsageError
from .kafka import TopicRange
from .storage import Location, Version, is_on_s3, refuse_url

REPORT_FOLDER = "_scanveil"


class NoSuchInput(UsageError):
    """For a stream it is only empty, since a glob or a prefix has nothing until a file arrives."""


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

    @classmethod
    def of_range(cls, part: TopicRange, given: str) -> "Source":
        name = f"{part.name}/{part.start:012}.jsonl"
        return cls(f"{given} {name}", name, part.end - part.start, topic=part, given=given)

    def open(self) -> IO[bytes]:
        """Both passes must read the same bytes, or the second would meet unknown names."""
        if self.problem:
            raise UnreadableInput(self.problem)
        if self.topic:
            return self.topic.open()
        stream = (file := Location.of(self.path)).open()
        if file.version() != Version(self.size, self.modified):
            stream.close()
            raise UnreadableInput("changed while it was being read. Run on a copy")
        stream.seek(0)  # Under /dev/fd, every open file shares one position.
        return stream


def find_sources(
    inputs: Sequence[str], skip: Collection[Path | Location] = (), clutter: list[Path] | None = None
) -> list[Source]:
    """Files, folders and globs. A walk leaves out the paths in `skip`, which are resolved.

    With `clutter`, it leaves that out too, and lists it there, unless the user has named it.
    """
    found: dict[str, Source] = {}
    for given in filter(is_on_s3, inputs):
        for source in _objects(given, [s for s in skip if isinstance(s, Location)], clutter):
            found.setdefault(source.path, source)
    paths = [Path(str(path)) for path in skip]
    for given in filterfalse(is_on_s3, inputs):
        if os.path.lexists(given):
            matches, base = (
                [Path(given)],
                Path(given) if Path(given).is_dir() else Path(given).parent,
            )
        else:
            matches = sorted(map(Path, glob.glob(given, recursive=True)))  # noqa: PTH207
            if not matches:
                refuse_url(given, "a local path or s3://BUCKET/PATH")
                raise NoSuchInput(f"{given}: no such file or folder.")
            base = Path(re.split(r"[*?\[]", given)[0] + "_").parent
            matches = [m for m in matches if not _is_within(m.resolve(), paths)]
            if clutter is not None:
                clutter += (m for m in matches if is_clutter(m.relative_to(base).as_posix()))
                matches = sorted(set(matches) - set(clutter))
            if "**" in given:
                # A glob skips the folders that it cannot list, and these have to be rejected.
                unlisted: list[OSError] = []
                deque(os.walk(base, onerror=unlisted.append), maxlen=0)
                matches += [Path(error.filename) for error in unlisted]
        for match in matches:
            for path in _walk(match, paths, clutter, ()):
                source = _source(path, path.relative_to(base).as_posix())
                found.setdefault(source.path, source._replace(given=given))
    return sorted(found.values(), key=lambda source: (source.name, source.path))


def _objects(
    given: str, skip: Collection[Location], clutter: list[Path] | None
) -> Iterator[Source]:
    from .objects import Objects

    asked = Objects(Location.of(given).path)
    if not (matches := asked.matching()):
        raise NoSuchInput(f"{given}: no such object, or no such bucket.")
    base = asked.parent if asked in matches else asked
    if not all(match.is_within(base) for match in matches):
        base = Location.of(re.split(r"[*?\[]", asked.path)[0] + "_").parent
    for match, version in matches.items():
        parts = match.path.removeprefix(base.path).split("/")
        name = "/".join(part for part in parts if part not in ("", ".", ".."))
        if match != asked and (REPORT_FOLDER in parts or any(map(match.is_within, skip))):
            continue
        if match != asked and clutter is not None and is_clutter(name):
            clutter.append(Path(match.path))
        else:
            yield Source(match.path, name, *version, given=given)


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
