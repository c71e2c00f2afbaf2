"""Takes a round through the steps: in this machine's processes, or in a job on Flink."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, Protocol

from ...runners.flink import FlinkRunner, Submitted
from ...runners.local import Runner
from ...schemas.errors import RunFailed
from ...transforms.engine import memory
from ...transforms.engine.executor import Executor
from ...transforms.engine.job import Job
from ...transforms.engine.memory import Answered, Memory
from ...transforms.io.sealed import Sealed
from ...transforms.io.workspace import Workspace
from ...transforms.stream import steps
from ...transforms.stream.rounds import Output, Slot, folder_of

_POLL_SECONDS = 0.05
_CHECK_SECONDS = 1
_CALLS_IN_FLIGHT = 64

Take = Callable[[Sequence[Slot]], None]


class Workers(Protocol):
    def work(self, slots: Sequence[Slot], store: Take, finish: Take) -> None:
        """Has the driver `store` each slot before it is published, and `finish` it after."""

    def check(self) -> None:
        """Between rounds. Raises if the workers have failed."""


class _OnThisMachine:
    def __init__(self, runner: Runner, job: Job, output: Sealed[Output]) -> None:
        self._executor = Executor(None, runner.execute, runner.execute_model)
        self._job, self._output = job, output
        self._memory: dict[int, Memory] = defaultdict(Memory)

    def _map(
        self,
        on: Executor,
        job: Job | None,
        step: Callable[..., Any],
        each: Iterable[Any],
        *more: Any,
    ) -> Iterator[Any]:
        if not on.pool:
            engine = [job.engine()] if job else []
            yield from (on.call(step, *engine, x, *more) for x in each)
            return
        with ThreadPoolExecutor(_CALLS_IN_FLIGHT) as threads:
            yield from threads.map(lambda x: on.submit(job, step, x, *more), each)

    def work(self, slots: Sequence[Slot], store: Take, finish: Take) -> None:
        on, job, output, now = self._executor, self._job, self._output, slots[0].round
        discovered = self._map(on, job, steps.discover, slots, output)
        asked = list(self._map(on.for_model(), job, memory.ask, discovered))
        for partition, question in (item for each in asked for item in each.questions.items()):
            self._memory[partition].learn(question, now)
        answered = [
            Answered(slot, names, [self._memory[n].answer(q) for n, q in questions.items()], now)
            for slot, names, questions in asked
        ]
        for slot in self._map(on, job, steps.rewrite, answered, output):
            store([slot])
        finish(list(self._map(on, None, steps.publish, slots, output)))
        folder_of(slots[0].space, now).remove()

    def check(self) -> None:
        pass


class _OnFlink:
    def __init__(self, job: Submitted, space: Workspace) -> None:
        self._job, self._space, self._checked = job, space, 0.0
        self._finished: list[int] = []
        self._kept: deque[tuple[int, int]] = deque()

    def work(self, slots: Sequence[Slot], store: Take, finish: Take) -> None:
        left, number = list(slots), slots[0].round
        while left:
            time.sleep(_POLL_SECONDS)
            self.check()
            there = set(folder_of(self._space, number).children())
            store([s for s in left if s / "result" in there and s / "stored" not in there])
            if done := [slot for slot in left if slot / "done" in there]:
                finish(done)
                left = [slot for slot in left if slot not in done]
        self._finished.append(number)

    def check(self) -> None:
        """A round stays in the workspace until no checkpoint can lead back to it."""
        if time.monotonic() - self._checked < _CHECK_SECONDS:
            return
        self._checked = time.monotonic()
        if self._job.has_finished():
            raise RunFailed("The job on Flink has ended, though a stream has no end.")
        with suppress(RunFailed):
            begun, complete = self._job.checkpoints()
            # Flink's answer may be some seconds old, so one more has to pass.
            self._kept.extend((number, begun + 1) for number in self._finished)
            self._finished.clear()
            while self._kept and self._kept[0][1] < complete:
                folder_of(self._space, self._kept.popleft()[0]).remove()


@contextmanager
def workers(
    runner: Runner, job: Job, space: Workspace, output: Sealed[Output]
) -> Iterator[Workers]:
    if not isinstance(runner, FlinkRunner):
        yield _OnThisMachine(runner, job, output)
        return
    # Surrogates are allotted in the vault itself, which the workers then have to share.
    theirs = job if job.engine().settings.surrogates else job.with_copy(space)

    def build(pipeline: Any) -> None:
        from ...transforms.beam.stream_job import build_stream_job

        build_stream_job(pipeline, theirs, space, output)

    with runner.running(build) as submitted:
        yield _OnFlink(submitted, space)
