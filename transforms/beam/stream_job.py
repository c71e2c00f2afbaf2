"""The graph of `scanveil stream` on a cluster."""

import sys
from collections.abc import Iterator
from typing import Any

import apache_beam as beam
from apache_beam.io.restriction_trackers import OffsetRange, OffsetRestrictionTracker
from apache_beam.io.watermark_estimators import ManualWatermarkEstimator
from apache_beam.transforms.window import FixedWindows, TimestampedValue
from apache_beam.utils.timestamp import Duration, Timestamp

from ..engine import memory
from ..engine.executor import Executor
from ..engine.job import Job
from ..io.sealed import Sealed
from ..io.workspace import Workspace
from ..stream import steps
from ..stream.rounds import Output, slots_of
from .memory import Remember
from .steps import run

_ROUND_SECONDS = 86_400
# Flink takes this source's watermark in whole seconds.
_TICK = Duration(1)
_PAUSE = Duration(0.2)
_IN_PLACE = Executor()


def build_stream_job(pipeline: Any, job: Job, space: Workspace, output: Sealed[Output]) -> None:
    """Event time counts rounds, so that a window is a round."""
    _ = (
        pipeline
        | beam.Impulse()
        | "Rounds" >> beam.ParDo(_RoundsFn(space))
        | beam.WindowInto(FixedWindows(_ROUND_SECONDS))
        | beam.Reshuffle()
        | run(steps.discover, _IN_PLACE, job, output)
        | run(memory.ask, _IN_PLACE, job)
        | Remember()
        | run(steps.rewrite, _IN_PLACE, job, output)
        | run(steps.publish, _IN_PLACE, None, output)
    )


class _Tracker(OffsetRestrictionTracker):
    def try_split(self, fraction_of_remainder: float) -> Any:
        """Rounds come one after the other, so only a checkpoint may split them."""
        return None if fraction_of_remainder else super().try_split(0)

    def is_bounded(self) -> bool:
        return False


class _Numbers(beam.RestrictionProvider):
    def initial_restriction(self, _: Any) -> Any:
        return OffsetRange(0, sys.maxsize)

    def create_tracker(self, restriction: Any) -> Any:
        return _Tracker(restriction)

    def restriction_size(self, _: Any, __: Any) -> int:
        return 1


class _RoundsFn(beam.DoFn):
    """Follows the rounds that the driver plans. A checkpoint holds the number of the next."""

    def __init__(self, space: Workspace) -> None:
        self._space = space

    @beam.DoFn.unbounded_per_element()
    def process(
        self,
        _: Any,
        tracker: Any = beam.DoFn.RestrictionParam(_Numbers()),  # noqa: B008
        watermark: Any = beam.DoFn.WatermarkEstimatorParam(  # noqa: B008
            ManualWatermarkEstimator.default_provider()  # noqa: B008
        ),
    ) -> Iterator[Any]:
        number = tracker.current_restriction().start
        slots = _IN_PLACE.call(slots_of, self._space, number)
        if slots is not None:
            if not tracker.try_claim(number):
                return
            yield from (TimestampedValue(slot, _last_moment(number)) for slot in slots)
            number += 1
        # It has to creep on, since Flink fires a timer only at a watermark that follows it.
        start = Timestamp(number * _ROUND_SECONDS)
        crept = max(start, (watermark.current_watermark() or start) + _TICK)
        watermark.set_watermark(min(crept, _last_moment(number)))
        tracker.defer_remainder(_PAUSE)


def _last_moment(number: int) -> Any:
    return Timestamp((number + 1) * _ROUND_SECONDS - 1)
