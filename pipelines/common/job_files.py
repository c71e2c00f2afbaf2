"""What a refresh and a stream both make of their job file."""

import re
from collections.abc import Iterable, Sequence

from ...schemas.jobs import JobFile
from ...transforms.formats.charset import readable
from ...transforms.io.kafka_client import SCHEME
from ...transforms.io.sources import REPORT_FOLDER, Source
from ...transforms.io.storage import Location, is_on_s3
from ...transforms.pseudonyms.keys import KeyRef
from ...transforms.vault.state import State, state_folder
from .cleartext import checked_sources

# How copying and downloading programs name a file until it is whole. The last is rsync's.
_UNFINISHED = re.compile(
    r"(?i).*\.(?:part(?:ial)?|filepart|tmp|(?:cr|op)?download|_COPYING_)|(?:.*/)?\.[^/]+\.\w+\.\w{6}"
)


def output_of(job: JobFile) -> str:
    return job.output if job.output.startswith(SCHEME) else Location.of(job.output).real().path


def finished_files(
    job: JobFile, paths: Sequence[str], key: KeyRef, skip: Sequence[Location] = ()
) -> tuple[list[Source], int]:
    """With a count of the clutter and the unfinished files, which are left out."""
    output = None if job.output.startswith(SCHEME) else Location.of(job.output)
    own = [*skip, *map(Location.of, filter(None, [job.workspace]))]
    found, skipped = checked_sources(paths, output, key, state_folder(job.state), job.site, own)
    sources = [s for s in found if s.path == s.given or not _UNFINISHED.fullmatch(s.name)]
    return with_readable_names(sources), skipped + len(found) - len(sources)


def with_readable_names(sources: Iterable[Source]) -> list[Source]:
    """A name that is not UTF-8 could not stand in a table or a ZIP file."""
    return [source._replace(name=readable(source.name)) for source in sources]


def kept_workspace(job: JobFile, state: State) -> Location:
    """In the state folder, unless a cluster without a shared folder has to reach it."""
    name = output_of(job)
    if job.workspace:
        # The folder may hold more than this job's work, which gets erased.
        own = f"work-{state.key.digest(ascii(name).encode())[:16]}"
        return state.workspace(name, Location.of(job.workspace) / own)
    if is_on_s3(name) and "flink" in job.runner.lower():
        return state.workspace(name, Location.of(name) / REPORT_FOLDER / "work")
    return state.workspace(name)
