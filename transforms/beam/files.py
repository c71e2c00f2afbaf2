"""The graph of a job on files. Its elements are small: the data goes from file to file."""

from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam

from ..dataset.steps import verified_rows
from ..engine import steps, surrogates
from ..engine.learning import Discovered
from ..io.storage import save_sealed
from ..io.workspace import Workspace
from .calls import Caller
from .names import Gather, LearnNames

_Named = tuple[str, bytes]


class PseudonymizeFiles(beam.PTransform):
    """Takes sealed `Source`s. Leaves outputs, the mapping table and a report in the workspace."""

    def __init__(self, space: Workspace, call: Caller) -> None:
        super().__init__()
        self._arguments = (space, call)

    def expand(self, sources: Any) -> Any:
        space, _ = arguments = self._arguments
        units = (
            sources
            | "Plan" >> beam.FlatMap(_plan, *arguments).with_output_types(_Named)
            # Flink may ignore a Reshuffle in batch, and cannot ignore this.
            | "Spread" >> beam.GroupByKey()
            | "Unit" >> beam.MapTuple(_only).with_output_types(_Named)
        )
        settings = space.job.tools().settings
        detects = settings.detects or settings.surrogates
        known: Any = []
        if detects:
            discovered = units | "Discover" >> beam.Map(_discover, *arguments).with_output_types(
                Any
            )
            known = self._learn(discovered, units if settings.surrogates else None)
        rewritten = units | "Rewrite" >> beam.FlatMap(_rewrite, known, *arguments).with_outputs(
            "forced", main="parts"
        )
        if not detects:
            known = self._learn(rewritten.forced)
        files = (
            rewritten.parts
            | "Key" >> beam.Map(tuple).with_output_types(_Named)
            | "ByFile" >> beam.GroupByKey()
            | "Assemble"
            >> beam.FlatMap(_assemble, known, *arguments).with_outputs("mapping", main="outcomes")
        )
        table = (
            files.mapping
            | "Mapping" >> Gather()
            | "WriteMapping" >> beam.Map(_write_mapping, *arguments)
        )
        _ = table | "KeepDigest" >> beam.Map(_save, "digest", *arguments)
        outcomes = files.outcomes
        if space.lasting:
            outcomes |= "Verify" >> beam.Map(
                _verify, known, beam.pvalue.AsSingleton(table), *arguments
            )
        return (
            outcomes | "Outcomes" >> Gather() | "Report" >> beam.Map(_save, "outcomes", *arguments)
        )

    def _learn(self, discovered: Any, to_survey: Any = None) -> Any:
        space, call = arguments = self._arguments
        learnt = discovered | LearnNames(space.job, call)
        known = learnt.known
        if to_survey is not None:
            names = beam.pvalue.AsList(known)
            known = (
                to_survey
                | "Survey" >> beam.Map(_survey, names, *arguments)
                | "Surveys" >> Gather()
                | "Allot" >> beam.Map(_allot, names, *arguments).with_output_types(bytes)
            )
        _ = known | "KeepNames" >> beam.Map(_save, "known", *arguments)
        if learnt.model_use:
            _ = learnt.model_use | "ModelUse" >> Gather() | beam.Map(_save, "model", *arguments)
        return beam.pvalue.AsList(known)


def _plan(source: bytes, space: Workspace, call: Caller) -> list[_Named]:
    return call(steps.plan, space, source)


def _only(name: str, group: Iterable[bytes]) -> _Named:
    return name, next(iter(group))


def _discover(unit: _Named, space: Workspace, call: Caller) -> Discovered:
    return call(steps.discover, space, *unit)


def _survey(unit: _Named, known: list[bytes], space: Workspace, call: Caller) -> bytes:
    return call(surrogates.survey, space, *unit, next(iter(known), None))


def _allot(surveys: list[Any], known: list[bytes], space: Workspace, call: Caller) -> bytes:
    return call(surrogates.allot_surrogates, space, surveys, next(iter(known), None))


def _rewrite(unit: _Named, known: list[bytes], space: Workspace, call: Caller) -> Iterator[Any]:
    part, forced = call(steps.rewrite, space, *unit, next(iter(known), None))
    yield part
    yield beam.pvalue.TaggedOutput("forced", forced)


def _assemble(
    file: tuple[str, Iterable[bytes]], known: list[bytes], space: Workspace, call: Caller
) -> Iterator[Any]:
    outcome, mapping = call(steps.assemble, space, file[0], list(file[1]), next(iter(known), None))
    yield outcome
    yield beam.pvalue.TaggedOutput("mapping", mapping)


def _write_mapping(parts: list[Any], space: Workspace, call: Caller) -> str:
    return call(steps.write_mapping, space, [part for of_file in parts for part in of_file])


def _verify(
    outcome: bytes, known: list[bytes], table: str, space: Workspace, call: Caller
) -> bytes:
    return call(verified_rows, space, outcome, next(iter(known), None), table)


def _save(value: Any, name: str, space: Workspace, call: Caller) -> None:
    Caller(failure=call.failure)(
        lambda: save_sealed(space.path(name), space.job.tools().key, value)
    )
