"""A stream's memory, in Beam's state. It is in the global window, where nothing is late."""

import secrets
from collections.abc import Iterator
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.coders import PickleCoder
from apache_beam.options.pipeline_options import DebugOptions
from apache_beam.pvalue import TaggedOutput
from apache_beam.transforms import trigger, userstate, window
from apache_beam.transforms.core import CallableWrapperDoFn, Windowing
from apache_beam.transforms.timeutil import TimeDomain
from apache_beam.utils.timestamp import MIN_TIMESTAMP, Timestamp
from apache_beam.utils.windowed_value import WindowedValue

from ..engine import memory
from ..engine.executor import Executor
from ..engine.memory import Answered, Asked, Memory, Question
from ..io.sealed import Sealed
from .steps import Group

_IN_PLACE = Executor()
_A_CENTURY = 100 * 365 * 86_400


class Remember(beam.PTransform):
    """Takes `Asked` batches, and gives them `Answered`, each in its window.

    In windows that end once, a batch waits for its window's end, and so hears of all the names up
    to then. In any others it is answered at once, with the names that have arrived.
    """

    def expand(self, asked: Any) -> Any:
        # Prism splits a slow bundle within a key, runs both halves at once, and loses one's state.
        asked.pipeline.options.view_as(DebugOptions).add_experiment("prism_disable_sdf_split")
        windowing = asked.windowing
        waits = (
            isinstance(windowing.triggerfn, trigger.DefaultTrigger)
            and not windowing.windowfn.is_merging()
            and windowing.windowfn != window.GlobalWindows()
        )
        sent = asked | "Ask" >> beam.ParDo(_AskFn(waits)).with_outputs("batches", main="questions")
        questions = sent.questions | "Alone" >> beam.MapTuple(lambda n, query: (n, [query]))
        if waits and type(asked.pipeline.runner).__name__.endswith("DirectRunner"):
            questions, waits = sent.questions | "Wait" >> _WaitInGroups(), False
        answers = questions | "Questions" >> _Keyed(int) | "Memory" >> beam.ParDo(_MemoryFn(waits))
        arrivals = (sent.batches | "Batches" >> _Keyed(str), answers) | beam.Flatten()
        collected = arrivals | "Arrivals" >> _Keyed(str) | "Collect" >> beam.ParDo(_CollectFn())
        return collected | "Windows" >> _Windowed(_WindowFn(), windowing)


def in_one_window() -> Any:
    """Whatever windows, trigger and lateness the elements had."""
    return beam.WindowInto(window.GlobalWindows())


class _Keyed(beam.PTransform):
    def __init__(self, key_type: type) -> None:
        super().__init__()
        self._type = tuple[key_type, Any]  # type: ignore[valid-type]

    def expand(self, pairs: Any) -> Any:
        return pairs | in_one_window() | beam.Map(lambda pair: pair).with_output_types(self._type)


class _WaitInGroups(beam.PTransform):
    """Beam's direct runner does not hold the watermark for a timer, so all it gave would be late.

    A grouping holds it, but has to keep a little state for every window, or it would drop the late.
    """

    def expand(self, questions: Any) -> Any:
        forever = Windowing(questions.windowing.windowfn, allowed_lateness=_A_CENTURY)
        held = questions | _Windowed(CallableWrapperDoFn(lambda pair: [pair]), forever)
        groups = held | beam.Map(lambda pair: pair).with_output_types(tuple[int, Any]) | Group()
        # Windows that end together come in any order, so their names go ahead.
        names = questions | beam.MapTuple(lambda n, query: (n, [query._replace(arrivals=0)]))
        return (names | "Names" >> in_one_window(), groups | in_one_window()) | beam.Flatten()


class _Query(NamedTuple):
    batch: str
    arrivals: int
    """How many the batch has to collect, with itself. With none, it wants no answer."""
    question: Sealed[Question]
    now: int


class _AskFn(beam.DoFn):
    def __init__(self, waits: bool) -> None:
        self._waits = waits

    def process(
        self,
        asked: Asked[Any],
        at: Any = beam.DoFn.TimestampParam,
        own: Any = beam.DoFn.WindowParam,
    ) -> Iterator[Any]:
        batch, arrivals = secrets.token_hex(12), len(asked.questions) + 1
        now = (own.max_timestamp() if self._waits else at).micros
        for partition, question in asked.questions.items():
            yield partition, _Query(batch, arrivals, question, now)
        waiting = Answered(asked.batch, asked.names, [], now), at.micros, own
        yield TaggedOutput("batches", (batch, (arrivals, waiting)))


class _Head(NamedTuple):
    version: str = ""
    """Tells a worker whether its own copy of the memory is the one in the state."""
    logged: int = 0
    answered: int = MIN_TIMESTAMP.micros
    """The end of the last window that has passed."""


class _MemoryFn(beam.DoFn):
    HEAD = userstate.ReadModifyWriteStateSpec("head", PickleCoder())
    LOG = userstate.BagStateSpec("log", PickleCoder())
    WAITING = userstate.BagStateSpec("waiting", PickleCoder())
    END = userstate.TimerSpec("end", TimeDomain.WATERMARK)

    def __init__(self, waits: bool) -> None:
        self._waits = waits

    def setup(self) -> None:
        self._copies: dict[int, tuple[str, Memory]] = {}

    def process(
        self,
        element: tuple[int, list[_Query]],
        head: Any = beam.DoFn.StateParam(HEAD),  # noqa: B008
        log: Any = beam.DoFn.StateParam(LOG),  # noqa: B008
        waiting: Any = beam.DoFn.StateParam(WAITING),  # noqa: B008
        end: Any = beam.DoFn.TimerParam(END),  # noqa: B008
    ) -> Iterator[Any]:
        partition, queries = element
        state = head.read() or _Head()
        own = self._memory(partition, state, log)
        for query in queries:
            if news := _IN_PLACE.call(own.learn, query.question, query.now):
                logged = state.logged + len(news)
                if logged > 2 * memory.NAMES_PER_PARTITION:
                    log.clear()
                    logged = len(news := own.entries())
                log.add((logged, Sealed(query.question.key, news)))
                head.write(state := state._replace(version=secrets.token_hex(8), logged=logged))
        self._copies[partition] = state.version, own
        for query in queries:
            if self._waits and query.now > state.answered:
                waiting.add(query)
                end.set(Timestamp(micros=query.now), dynamic_timer_tag=str(query.now))
            elif query.arrivals:
                yield query.batch, (query.arrivals, _IN_PLACE.call(own.answer, query.question))

    @userstate.on_timer(END)
    def window_has_ended(
        self,
        partition: Any = beam.DoFn.KeyParam,
        tag: Any = beam.DoFn.DynamicTimerTagParam,
        head: Any = beam.DoFn.StateParam(HEAD),  # noqa: B008
        log: Any = beam.DoFn.StateParam(LOG),  # noqa: B008
        waiting: Any = beam.DoFn.StateParam(WAITING),  # noqa: B008
    ) -> Iterator[Any]:
        state, queries = head.read() or _Head(), list(waiting.read())
        own = self._memory(partition, state, log)
        head.write(state._replace(answered=max(state.answered, int(tag))))
        waiting.clear()
        for query in queries:
            if query.now > int(tag):
                waiting.add(query)
            else:
                answer = _IN_PLACE.call(own.answer, query.question, query.now)
                yield query.batch, (query.arrivals, answer)
        self._copies[partition] = state.version, own

    def _memory(self, partition: int, state: _Head, log: Any) -> Memory:
        """The copy is taken out, so that a step which fails leaves no changed one behind."""
        version, own = self._copies.pop(partition, (None, None))
        if own is None or version != state.version:
            chunks = sorted(log.read(), key=lambda chunk: chunk[0])
            own = _IN_PLACE.call(Memory, (entry for _, news in chunks for entry in news.open()))
        return own


class _CollectFn(beam.DoFn):
    COUNT = userstate.CombiningValueStateSpec("count", sum)
    ARRIVED = userstate.BagStateSpec("arrived", PickleCoder())

    def process(
        self,
        element: tuple[str, tuple[int, Any]],
        count: Any = beam.DoFn.StateParam(COUNT),  # noqa: B008
        arrived: Any = beam.DoFn.StateParam(ARRIVED),  # noqa: B008
    ) -> Iterator[Any]:
        _, (expected, arrival) = element
        if count.read() + 1 < expected:
            count.add(1)
            arrived.add(arrival)
            return
        arrivals = [arrival, *arrived.read()]
        count.clear()
        arrived.clear()
        answers = [each for each in arrivals if isinstance(each, Sealed)]
        batch, micros, own = next(each for each in arrivals if not isinstance(each, Sealed))
        yield batch._replace(answers=answers), micros, own


class _Windowed(beam.ParDo):
    """As `WindowInto` does, it tells Beam the windowing of what its DoFn has put in windows."""

    def __init__(self, fn: Any, windowing: Any) -> None:
        super().__init__(fn)
        self._own = windowing

    def get_windowing(self, _: Any) -> Any:
        return self._own


class _WindowFn(beam.DoFn):
    def process(self, element: tuple[Any, int, Any]) -> Iterator[Any]:
        batch, micros, own = element
        yield WindowedValue(batch, Timestamp(micros=micros), [own])
