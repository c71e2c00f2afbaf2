"""`Pseudonymize` on files. Its elements are small, because the data goes from file to file."""

from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsSingleton

from ...schemas.records import Reject
from ..engine import files, learning
from ..engine.executor import Executor
from ..engine.job import Job
from ..engine.learned import Learned
from ..io.workspace import LEARNED, MODEL_USE
from ..vault.mapping import MappingParts
from .names import LearnNames
from .steps import Gather, Group, Origin, Spread, count, measure, pick, run, save_for_driver, typed


def pseudonymize_files(inputs: Any, job: Job, executor: Executor) -> tuple[Any, Any, Any]:
    """The files, their mapping and the rejects."""
    on, space, settings = (executor, job), executor.workspace, job.engine().settings
    units = inputs | run(files.plan, *on, space) | Spread()
    if settings.detects or settings.surrogates:
        discovered = units | run(files.discover, *on, space)
        units = discovered | pick("unit")
        known = _known(discovered | pick("found_names"), units, job, executor)
        rewritten = units | run(files.rewrite, *on, space, known)
    else:
        rewritten = units | run(files.rewrite, *on, space, Learned())
        known = _known(rewritten | pick("found_names"), units, job, executor)
    assembled = (
        rewritten
        | "Parts" >> beam.Map(_by_file).with_output_types(tuple[str, Any])
        | Group()
        | run(files.assemble, *on, space, known)
    )
    _ = assembled | pick("tally") | beam.Map(count)
    mapping = typed(assembled | pick("mapping"), MappingParts)
    mapping.origin = Origin(job, known)
    return (
        typed(assembled | pick("file"), files.OutputFile),
        mapping,
        typed(assembled | pick("rejects", many=True), Reject),
    )


def _known(found_names: Any, units: Any, job: Job, executor: Executor) -> Any:
    space = executor.workspace
    known, use = found_names | LearnNames(job, executor, job.model_cache())
    if use:
        _ = (
            use
            | "Uses" >> Gather()
            | run(save_for_driver, Executor(space), None, space, MODEL_USE, label="Keep uses")
        )
    if job.engine().settings.surrogates:
        known = (
            units
            | run(files.survey, executor, job, space, AsSingleton(known))
            | "Surveys" >> Gather()
            | run(learning.allot, executor, job, AsSingleton(known))
        )
    return AsSingleton(known | run(save_for_driver, Executor(space), None, space, LEARNED))


def _by_file(unit: files.RewrittenUnit) -> Any:
    measure("batch_size", unit.records)
    return unit.file_id, unit.part
