"""The sinks. Each file appears whole, and a retry writes the same one again."""

import secrets
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import apache_beam as beam
from apache_beam.utils.windowed_value import WindowedValue

from ...schemas.errors import UsageError
from ...schemas.records import MappingRow
from ..engine import merging, records, sinks
from ..engine.executor import Executor
from ..engine.files import InputFile, OutputFile
from ..engine.job import expect
from ..io.storage import Location
from ..pseudonyms.keys import KeyRef, load_key
from ..vault.mapping import MappingParts
from ..vault.state import State, state_folder
from .memory import in_one_window
from .steps import Gather, Spread, run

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
        ends = elements.is_bounded or not elements.windowing.is_default()
        return elements | (_EachWindow if ends else _EachBundle)(
            sinks.write_records, folder / f"records.{form}", form
        )


class WriteJson(WriteFiles):
    """Writes JSON Lines: one file for each input file, or for each window of records."""

    form = "jsonl"


class WriteParquet(WriteFiles):
    """As `WriteJson`, in Parquet. The schema is made from all of a file's records."""

    form = "parquet"


class WriteMapping(beam.PTransform):
    """Writes a job's mapping table as Parquet, with the originals encrypted. Gives its path."""

    def __init__(self, path: str | Path) -> None:
        super().__init__()
        self._target = Location.of(path)

    def expand(self, mapping: Any) -> Any:
        if _checked(mapping, self) is MappingParts:
            merged = mapping | MergeMapping(_IN_PLACE) | beam.Map(lambda table: [table])
            return merged | run(sinks.write_mapping, _IN_PLACE, None, self._target, gives=str)
        # Grouping would drop the rows of a late record.
        each = _EachWindow if mapping.is_bounded else _EachBundle
        return mapping | each(sinks.write_mapping, self._target)


class MergeMapping(beam.PTransform):
    """Takes `MappingParts`, and gives the one table in the workspace that has all their rows."""

    def __init__(self, executor: Executor) -> None:
        super().__init__()
        self._on = (executor, None)

    def expand(self, parts: Any) -> Any:
        for plan, merge in (
            (merging.plan_groups, merging.merge_group),
            (merging.plan_ranges, merging.merge_range),
        ):
            tasks = parts | f"For {merge.__name__}" >> Gather(partial(_numbered, plan))
            parts = tasks | f"Spread {merge.__name__}" >> Spread() | run(merge, *self._on)
        return parts | Gather(min)


def _numbered(
    plan: Callable[[list[Any]], list[Any]], given: Iterable[Any]
) -> list[tuple[str, Any]]:
    return [(str(number), task) for number, task in enumerate(plan(list(given)))]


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
        job, learned, batches = getattr(mapping, "origin", (None, None, None))
        if job and (job.key.fingerprint != key.fingerprint or job.state not in (None, state)):
            raise UsageError("Give Pseudonymize and WriteToVault the same `key` and `state`.")
        job = job and replace(job, state=state, has_vault=True)
        if batches:
            return batches | run(records.store, _IN_PLACE, job)
        # SQLite takes one writer at a time.
        if mapping.is_bounded:
            gathered = mapping | in_one_window() | Gather()
        else:
            gathered = mapping | beam.BatchElements(1000, 100_000)
        if learned:
            return gathered | run(sinks.store, _IN_PLACE, job, learned)
        return gathered | run(sinks.add_to_vault, _IN_PLACE, None, *self._where)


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
        ) -> Iterator[str]:
            if any(True for _ in group):
                own = _file_of(file, window, f"-{pane.index}" * (pane.index > 0))
                yield _IN_PLACE.call(write, group, own, *arguments)

        return elements | Gather(into=lambda group: group) | "Write" >> beam.FlatMap(one)


class _EachBundle(_EachWindow):
    """For what no window's end would write. A retry may write some of it twice."""

    def expand(self, elements: Any) -> Any:
        return elements | "Write" >> beam.ParDo(_BundleFn(*self._call))


class _BundleFn(beam.DoFn):
    def __init__(self, write: Callable[..., str], file: Location, arguments: Any) -> None:
        self._call = (write, file, arguments)

    def start_bundle(self) -> None:
        self._held: dict[Any, list[Any]] = {}

    def process(self, element: Any, window: Any = beam.DoFn.WindowParam) -> None:
        self._held.setdefault(window, []).append(element)

    def finish_bundle(self) -> Iterator[Any]:
        write, file, arguments = self._call
        for window, held in self._held.items():
            own = _file_of(file, window, f"-{secrets.token_hex(8)}")
            path = _IN_PLACE.call(write, held, own, *arguments)
            yield WindowedValue(path, window.max_timestamp(), [window])


def _file_of(file: Location, window: Any, ending: str) -> Location:
    stem, dot, suffix = file.name.partition(".")
    if isinstance(window, beam.window.IntervalWindow):
        stem += window.start.to_utc_datetime().strftime("-%Y%m%dT%H%M%S.%fZ")
    return file.parent / f"{stem}{ending}{dot}{suffix}"
