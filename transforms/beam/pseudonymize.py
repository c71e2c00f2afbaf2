"""`Pseudonymize`, the transform behind the command line and for a pipeline of one's own."""

from pathlib import Path
from typing import Any, NamedTuple, Self

import apache_beam as beam

from ...schemas.errors import UsageError
from ...schemas.settings import Settings
from ..engine.executor import Executor
from ..engine.files import InputFile
from ..engine.job import Job
from ..io.storage import Location
from ..pseudonyms.keys import KeyRef, load_key
from ..vault.state import State, state_folder
from .files import pseudonymize_files
from .records import pseudonymize_records


class Pseudonymized(NamedTuple):
    """The outputs of `Pseudonymize`."""

    records: Any
    """A PCollection of the same kind as the input: records, or files."""
    mapping: Any
    """The pseudonyms with their encrypted originals, for `WriteToVault` or `WriteMapping`."""
    rejects: Any
    """A PCollection of `Reject`: where and why something was left out, never its content."""


class Pseudonymize(beam.PTransform):
    """Replaces the identifiers in records, or in the files of `Read`.

    It starts from the names and review decisions in the vault, unless `in_memory`. A name that is
    found in one element is replaced in all elements, or in a stream from then on. What cannot be
    scanned reaches `rejects` only. Files need a `workspace` that all workers can reach.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        key: KeyRef,
        state: str | Path | None = None,
        in_memory: bool = False,
        workspace: str | Path | None = None,
    ) -> None:
        super().__init__()
        folder = None if in_memory else state_folder(state)
        self._job = Job.of(settings or Settings(), key, folder)
        if folder and self._job.engine().settings.surrogates and not self._job.has_vault:
            State(folder, load_key(key)).create()
            self._job = Job.of(settings or Settings(), key, folder)
        space = self._job.workspace(Location.of(workspace)) if workspace else None
        if space:
            space.begin()
        self._executor = Executor(space)

    @classmethod
    def of(cls, job: Job, executor: Executor) -> Self:
        """For scanveil's own jobs, which have checked their settings before Beam is imported."""
        transform: Self = cls.__new__(cls)
        beam.PTransform.__init__(transform)
        transform._job, transform._executor = job, executor
        return transform

    @beam.typehints.no_annotations
    def expand(self, elements: Any) -> Pseudonymized:
        if not isinstance(elements, beam.PCollection):
            raise UsageError("Pseudonymize takes a PCollection. For files, put Read before it.")
        of_files = elements.element_type is InputFile
        if of_files != bool(self._executor.workspace):
            raise UsageError("Give Pseudonymize a `workspace` for files, and none for records.")
        flow = pseudonymize_files if of_files else pseudonymize_records
        return Pseudonymized(*flow(elements, self._job, self._executor))
