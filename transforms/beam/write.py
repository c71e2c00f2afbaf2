"""The sinks. Each file appears whole, and a retry writes the same one again."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import apache_beam as beam

from ...schemas.errors import UsageError
from ...schemas.records import MappingRow
from ..engine import sinks
from ..engine.executor import Executor
from ..engine.files import InputFile, OutputFile
from ..engine.job import expect
from ..io.storage import Location
from ..pseudonyms.keys import KeyRef, load_key
from ..vault.mapping import MappingParts
from ..vault.state import State, state_folder
from .steps import Gather, run

_IN_PLACE = Executor()


class WriteFiles(beam.PTransform):
    """Writes pseudonymized files into a folder, each in its own format. Gives their paths."""

    form: sinks.Export | None = None

    def __init__(self, folder: str | Path | None, *, executor: Executor = _IN_PLACE) -> None:
        """scanveil's own jobs give no folder. They get the files, and publish those themselves."""
        super().__init__()
        self._folder = Location.of(folder) if folder else None
        self._executor = executor

    def expand(self, elements: Any) -> Any:
        folder, form = self._folder, self.form
        if elements.element_type is OutputFile:
            if form:
                elements |= run(sinks.export, self._executor, None, form, bool(folder))
            if folder is None:
                return elements | "Files" >> beam.Map(lambda file: file)
            copied = elements | Gather() | run(sinks.copy_out, self._executor, None, folder)
            return copied | beam.FlatMap(lambda paths: paths).with_output_types(str)
        if not (form and folder) or elements.element_type in (InputFile, MappingParts, MappingRow):
            takes = "records or files" if form else "files"
            raise UsageError(f"{type(self).__name__} takes the {takes} of Pseudonymize.")
        return elements | _EachWindow(sinks.write_records, folder / f"records.{form}", form)


class WriteJson(WriteFiles):
    """Writes JSON Lines: one file for each input file, or for each window of records."""

    form = "jsonl"


class WriteParquet(WriteFiles):
    """As `WriteJson`, in Parquet. The schema is made from all of a file's records."""

    form = "parquet"


class WriteMapping(beam.PTransform):
    """Writes a job's mapping table as Parquet, with the originals encrypted. Gives its path."""

    def __init__(self, path: str | Path, *, executor: Executor = _IN_PLACE) -> None:
        super().__init__()
        self._target = Location.of(path)
        self._executor = executor

    def expand(self, mapping: Any) -> Any:
        if _checked(mapping, self) is MappingParts:
            # scanveil's own jobs have a workspace here, and need each spelling for `reveal`.
            arguments = (self._target, bool(self._executor.workspace))
            write = run(sinks.write_mapping, self._executor, None, *arguments, gives=str)
            return mapping | Gather() | write
        return mapping | _EachWindow(sinks.write_mapping, self._target)


class WriteToVault(beam.PTransform):
    """Adds a job's mapping to the vault, so that it can be revealed and later jobs know it."""

    def __init__(self, *, key: KeyRef, state: str | Path | None = None) -> None:
        super().__init__()
        expect(key, KeyRef, "a KeyRef, from KeyRef.find")
        self._where = (key, state_folder(state))
        State(state_folder(state), load_key(key)).create()

    def expand(self, mapping: Any) -> Any:
        _checked(mapping, self)
        key, state = self._where
        job, known = getattr(mapping, "origin", (None, None))
        if job and (job.key.fingerprint != key.fingerprint or job.state not in (None, state)):
            raise UsageError("Give Pseudonymize and WriteToVault the same `key` and `state`.")
        # SQLite takes one writer at a time.
        if job and known:
            job = replace(job, state=state, has_vault=True)
            return mapping | Gather() | run(sinks.store, _IN_PLACE, job, known)
        return mapping | Gather() | run(sinks.add_to_vault, _IN_PLACE, None, *self._where)


def _checked(mapping: Any, sink: Any) -> Any:
    if mapping.element_type not in (MappingRow, MappingParts, beam.typehints.Any, None):
        raise UsageError(f"{type(sink).__name__} takes the `mapping` of Pseudonymize.")
    return mapping.element_type


class _EachWindow(beam.PTransform):
    """Calls `write(elements, file, *arguments)`. A window adds its start to the file's name."""

    def __init__(self, write: Callable[..., str], file: Location, *arguments: Any) -> None:
        super().__init__()
        self._call = (write, file, arguments)

    def expand(self, elements: Any) -> Any:
        write, file, arguments = self._call

        def one(
            group: Iterable[Any],
            window: Any = beam.DoFn.WindowParam,
            pane: Any = beam.DoFn.PaneInfoParam,
        ) -> str:
            stem, dot, suffix = file.name.partition(".")
            if isinstance(window, beam.window.IntervalWindow):
                stem += window.start.to_utc_datetime().strftime("-%Y%m%dT%H%M%S.%fZ")
            stem += f"-{pane.index}" if pane.index > 0 else ""
            return _IN_PLACE.call(write, group, file.parent / f"{stem}{dot}{suffix}", *arguments)

        return elements | Gather(into=lambda group: group) | "Write" >> beam.Map(one)
