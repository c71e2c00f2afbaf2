"""The DoFns that run a step of the engine, and the small transforms around them."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.metrics import Metrics
from apache_beam.transforms.window import GlobalWindows

from ...schemas.records import Tally
from ..engine.engine import Engine
from ..engine.executor import Executor
from ..engine.job import Job
from ..io.workspace import Workspace

NAMESPACE = "scanveil"

_CALLS_IN_FLIGHT = 256


class EngineFn(beam.DoFn):
    """Calls `step(engine, element, *arguments)`. Without a job the step gets no engine."""

    def __init__(self, step: Callable[..., Any], executor: Executor, job: Job | None) -> None:
        self._step = step
        self._executor = executor
        self._job = job

    def setup(self) -> None:
        """The key is read here, on the worker, so it is never a part of the job graph."""
        self._engine: list[Engine] = []
        # On Flink an error from `setup` hangs the job, so the first element has to raise it.
        with suppress(Exception):
            self._engine = [self._job.engine()] if self._job else []

    def process(self, element: Any, *arguments: Any) -> Iterator[Any]:
        if self._job and not self._engine:
            self._engine = [self._executor.call(self._job.engine)]
        yield self._executor.call(self._step, *self._engine, element, *arguments)


class PooledFn(beam.DoFn):
    """Hands a bundle's elements to the local runner's processes, where a free one takes the next.

    Beam's own workers would each get a fixed share, and each set up every stage anew.
    """

    def __init__(self, step: Callable[..., Any], executor: Executor, job: Job | None) -> None:
        self._step = step
        self._executor = executor
        self._job = job

    def start_bundle(self) -> None:
        self._calls: list[tuple[Any, ...]] = []

    def process(self, element: Any, *arguments: Any) -> None:
        self._calls.append((element, *arguments))

    def finish_bundle(self) -> Iterator[Any]:
        waiting = ThreadPoolExecutor(_CALLS_IN_FLIGHT)
        try:
            submit = partial(self._executor.submit, self._job, self._step)
            results = waiting.map(lambda call: submit(*call), self._calls)
            yield from map(GlobalWindows.windowed_value, results)
        finally:
            waiting.shutdown(wait=False, cancel_futures=True)


def run(
    step: Callable[..., Any],
    executor: Executor,
    job: Job | None,
    *arguments: Any,
    gives: Any = Any,
    label: str = "",
) -> Any:
    """A transform that is named for its step, unless it has a `label`."""
    fn = PooledFn if executor.pool else EngineFn
    transform = beam.ParDo(fn(step, executor, job), *arguments).with_output_types(gives)
    return (label or step.__name__.title().replace("_", "")) >> transform


def typed(elements: Any, element_type: Any) -> Any:
    """Transforms tell records from files by this, and Beam infers no types if checks are off."""
    elements.element_type = element_type
    return elements


class Origin(NamedTuple):
    """Hangs on `Pseudonymize`'s mapping, so that `WriteToVault` can store the job's names too."""

    job: Job
    learned: Any = None
    """A side input."""
    batches: Any = None
    """In a stream, where each has its own names."""


def pick(name: str, of_type: Any = Any, *, many: bool = False) -> Any:
    """One attribute of each element, or with `many` the items of that."""
    get = attrgetter(name)
    picked = beam.FlatMap(lambda element: get(element) if many else [get(element)])
    return f"Pick {name}" >> picked.with_output_types(of_type)


class Group(beam.PTransform):
    """`GroupByKey` with lists for values, which can be sent to another process."""

    def expand(self, pairs: Any) -> Any:
        return pairs | beam.GroupByKey() | beam.MapTuple(lambda key, group: (key, list(group)))


class Spread(beam.PTransform):
    """Takes lists of pairs with distinct keys, and gives their values to all workers."""

    def expand(self, lists: Any) -> Any:
        pairs = lists | beam.FlatMap(lambda pairs: pairs).with_output_types(tuple[str, Any])
        # Flink may ignore a Reshuffle in batch, and cannot ignore this.
        return pairs | beam.GroupByKey() | beam.MapTuple(lambda _, group: next(iter(group)))


class Gather(beam.PTransform):
    """All of a window's elements as one iterable, and nothing for an empty window."""

    def __init__(self, into: Callable[[Any], Any] = list) -> None:
        super().__init__()
        self._into = into

    def expand(self, elements: Any) -> Any:
        into = self._into
        keyed = elements | beam.Map(lambda element: (0, element)).with_output_types(tuple[int, Any])
        return keyed | beam.GroupByKey() | beam.MapTuple(lambda _, group: into(group))


def save_for_driver(value: Any, space: Workspace, name: str) -> Any:
    """Leaves a result for the driver, and passes it on."""
    space.save(name, value)
    return value


def count(tally: Tally) -> None:
    counts = {
        "records": tally.records,
        "rejects": tally.rejected,
        "texts": tally.texts,
        "cache_hits": tally.texts - tally.searched,
        **{f"entities_{kind}": number for kind, number in tally.entities.items()},
    }
    for name, number in counts.items():
        Metrics.counter(NAMESPACE, name).inc(number)


def measure(name: str, size: int) -> None:
    Metrics.distribution(NAMESPACE, name).update(size)
