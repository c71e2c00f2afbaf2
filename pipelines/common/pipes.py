"""Standard input and output as a run's ends."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ...schemas.errors import RunFailed, UsageError
from ...transforms.io.sources import Source
from ...transforms.io.storage import Location

PIPE = "-"


@contextmanager
def standard_input() -> Iterator[Source]:
    """Two passes need a file. It has no name, so even a crash leaves nothing of it."""
    if sys.stdin.isatty():
        raise UsageError("`-` reads standard input, and nothing is piped to it.")
    with tempfile.TemporaryFile() as spool:
        try:
            shutil.copyfileobj(sys.stdin.buffer, spool)
            spool.flush()
        except OSError as error:
            raise RunFailed(f"Cannot hold standard input in TMPDIR: {error.strerror}.") from None
        yield source_of(spool, "stdin")


def source_of(file: IO[bytes], name: str) -> Source:
    """For an open file without a name, which this machine's workers can read."""
    folder = Path(f"/proc/{os.getpid()}/fd")
    found = os.fstat(file.fileno())
    path = (folder if folder.is_dir() else Path("/dev/fd")) / str(file.fileno())
    return Source(str(path), name, found.st_size, found.st_mtime_ns)


def to_standard_output(file: Location) -> None:
    with file.open() as output:
        shutil.copyfileobj(output, sys.stdout.buffer)
    sys.stdout.buffer.flush()
