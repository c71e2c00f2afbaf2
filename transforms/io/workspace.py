"""The folder in which a job's steps leave their results.

A result is named by a keyed digest of all that it depends on, and appears whole or not at all. So
a retry, or the next run after a crash, finds the work that is done. Nothing in it is in clear but
pseudonymized output.
"""

import secrets
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...schemas.errors import RunFailed, ScanveilError, TokenCollision, UsageError
from ..pseudonyms.keys import KeyRef, load_key
from .sealed import Sealed, load_sealed, save_sealed
from .storage import Location

# What a job leaves for its driver.
LEARNED, MODEL_USE, FILES, MAPPING = (f"job/{n}" for n in ("learned", "model", "files", "mapping"))


class Mark(NamedTuple):
    """A finished call of a step. Runners report metrics only when the job has ended."""

    step: str
    seconds: float
    size: int
    """The bytes of input that it covered."""


@dataclass(frozen=True)
class Workspace:
    folder: Location
    key: KeyRef
    job: str
    """A digest of the settings, the model and the code."""
    incremental: bool = False
    """It is kept for later jobs, which rewrite a unit only if the names in it have changed."""
    decisions: Sealed[Any] | None = None
    """Those that `job` leaves out, since each bears on some units only."""

    def __truediv__(self, name: str) -> Location:
        return self.folder / name

    def name(self, step: str, *inputs: object) -> str:
        return f"{step}-{load_key(self.key).digest(ascii((self.job, inputs)).encode())[:24]}"

    def load(self, name: str) -> Any:
        return load_sealed(self / name, self.key)

    def save(self, name: str, value: object) -> None:
        save_sealed(self / name, self.key, value)

    def begin(self) -> None:
        """Clears what only concerned the last job."""
        self.folder.remove_drafts()
        (self / "job").remove()
        (self / "job/marks").make_folder()

    def keep_only(self, stems: Collection[str]) -> None:
        """Removes the results whose names, up to the first dot, are not among these.

        The model's answers stay.
        """
        for result in self.folder.children():
            if result.name.partition(".")[0] not in stems and not result.name.startswith("model-"):
                result.remove()

    def mark(self, mark: Mark) -> None:
        with suppress(RunFailed):
            name = f"{mark.step} {mark.seconds:.4f} {mark.size} {secrets.token_hex(4)}"
            (self / f"job/marks/{name}").write(b"")

    def marks(self) -> list[Mark]:
        names = (mark.name.split() for mark in (self / "job/marks").children())
        return [Mark(name[0], float(name[1]), int(name[2])) for name in names if len(name) == 4]

    def fail(self, error: ScanveilError) -> None:
        """Leaves the first error for the driver, because runners bury it in their own."""
        with suppress(RunFailed):
            if not self.failure():
                (self / "job/failure").write(f"{type(error).__name__}\n{error}".encode())

    def failure(self) -> ScanveilError | None:
        if not (self / "job/failure").exists():
            return None
        name, _, message = (self / "job/failure").read().decode().partition("\n")
        kinds = {kind.__name__: kind for kind in (UsageError, TokenCollision)}
        return kinds.get(name, RunFailed)(message)
