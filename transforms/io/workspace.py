"""The folder in which a job's steps leave their results.

A result is named by a keyed digest of all that it depends on, and appears whole or not at all. So
a retry, or the next run after a crash, finds the work that is done. Nothing in it is in clear but
pseudonymized output.
"""

import contextlib
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ..engine.job import Job
from .storage import load_sealed, save_sealed

T = TypeVar("T")


@dataclass(frozen=True)
class Workspace:
    job: Job
    folder: str
    lasting: bool = False
    """A refresh keeps its workspace, and makes the rows of a training set in it."""

    def name(self, step: str, *inputs: object) -> str:
        job = self.job
        described = ascii((job.settings, job.code, job.model, inputs))
        return f"{step}-{job.tools().key.digest(described.encode())[:24]}"

    def path(self, name: str) -> Path:
        return Path(self.folder, name)

    def once(
        self, name: str, work: Callable[[], T], usable: Callable[[T], bool] = lambda _: True
    ) -> T:
        """The stored result if there is a usable one, and else that of `work`, which is stored."""
        key = self.job.tools().key
        stored: tuple[T] | None = load_sealed(self.path(name), key)
        if stored and usable(stored[0]):
            return stored[0]
        result = work()
        save_sealed(self.path(name), key, (result,))
        return result

    def keep_only(self, stems: Collection[str]) -> None:
        """Removes the results whose names, up to the first dot, are not among these."""
        for path in Path(self.folder).iterdir():
            if path.is_file() and path.name.partition(".")[0] not in stems:
                path.unlink()

    def advance(self, name: str, size: int) -> None:
        """Tells whoever shows progress. Runners report metrics only at the end."""
        with contextlib.suppress(OSError):
            self.path(f"progress/{name}-{size}").touch()

    @property
    def failure(self) -> Path:
        """Holds why the job failed. Once it exists, steps that have not begun give up."""
        return self.path("progress/failure")

    @property
    def times(self) -> Path:
        return self.path("progress/times")
