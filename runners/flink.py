"""The Flink runner: checks a cluster, submits a graph to it, and waits.

Beam's own `FlinkRunner` starts a job server, whose ports take jobs from anyone on any interface.
This puts the graph into a copy of the runner's jar and uploads that, as Beam's "uber jar" mode
does, but without that mode's artifact port. So it listens on nothing, and needs no Java.
"""

import logging
import re
import secrets
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, ClassVar

from ..schemas.errors import RunFailed, TokenCollision, UsageError
from . import flink_options
from .flink_jar import ENTRY_CLASS, RunnerJar
from .flink_rest import ENDED, Cluster, root_cause
from .local import Runner, quiet_beam

_POLL_SECONDS = 0.5
# Time for a standby JobManager to take over.
_SILENCE_SECONDS = 60
_ADDRESS = re.compile(r"(https?://)?((?:[\w.-]+|\[\S*:\S*\])(?::\d+)?(?:/\S*)?)")
_OUR_ERROR = re.compile(r"scanveil\.schemas\.errors\.(\w+): (.*?)(?: \[while running .*)?$", re.M)
_OUR_KINDS = {kind.__name__: kind for kind in (UsageError, TokenCollision)}
_WORKERS = "Look at the output of the worker pools, and at their memory."
_ADVICE = {
    "ExternalEnvironmentFactory": (
        "A TaskManager could not start a Python worker. Run "
        "`python -m scanveil.runners.flink_workers` beside each, at --environment_config."
    ),
    "NoResourceAvailableException": "The cluster has no slot left. Start a TaskManager.",
    "Insufficient number of network buffers": (
        "Set `taskmanager.network.sort-shuffle.min-buffers: 32` on the cluster."
    ),
    "maximum permitted memory-backed state": "Set `execution.checkpointing.dir` on the cluster.",
    "Metaspace": "Restart the cluster, and raise its jvm-metaspace.size.",
    "Error received from SDK harness": f"A Python worker failed. {_WORKERS}",
    "org.apache.beam.vendor.grpc": f"A Python worker was lost. {_WORKERS}",
}

_log = logging.getLogger("scanveil")


@dataclass(frozen=True, kw_only=True)
class FlinkRunner(Runner):
    cluster: Cluster
    jar: RunnerJar
    values: Mapping[str, Any]
    """Beam's options, by name."""
    is_cluster: ClassVar[bool] = True

    def run(self, build: Callable[[Any], object]) -> None:
        with self.running(build) as job:
            while not job.has_finished():
                time.sleep(_POLL_SECONDS)

    @contextmanager
    def running(self, build: Callable[[Any], object]) -> Iterator["Submitted"]:
        """The job does not outlast the block, nor this process."""
        from .flink_beam import job_as_json

        jar = self.jar.with_job(*job_as_json(build, self.values, flink_options.versions()))
        job = secrets.token_hex(16)
        if not self.cluster.restarts_tasks():
            _log.warning(
                "The cluster has no restart-strategy.type, so a lost machine will fail the job."
            )
        if not self.jar.binds_loopback:
            _log.warning(
                "With this jar, TaskManagers open Beam's ports on all interfaces. "
                "One from `make flink-jar` keeps them on loopback."
            )
        with self.cluster.cancel_at_end(job):
            self.cluster.submit(jar, ENTRY_CLASS, job)
            yield Submitted(self.cluster, job)


class Submitted:
    def __init__(self, cluster: Cluster, job: str) -> None:
        self._cluster, self._job = cluster, job
        self._last_answer, self._reported = time.monotonic(), set[str]()

    def has_finished(self) -> bool:
        """Raises if the job has failed."""
        job = self._job
        try:
            if (state := self._cluster.state(job)) == "FINISHED":
                return True
            failures = self._cluster.failures(job)
            self._last_answer = time.monotonic()
        except RunFailed as error:
            if time.monotonic() - self._last_answer > _SILENCE_SECONDS:
                raise RunFailed(f"Lost touch with job {job}. {error}") from None
            state, failures = "", []
        # A step would fail in the same way on each of Flink's retries.
        if ours := _OUR_ERROR.search("\n".join(failures)):
            raise _OUR_KINDS.get(ours[1], RunFailed)(f"On a Flink worker: {ours[2]}")
        if state == "CANCELED":
            raise Cancelled(f"Job {job} was cancelled on the cluster.")
        if state in ENDED:
            raise RunFailed(f"Job {job} failed on Flink. {_explain(failures)}")
        if failures and (why := _explain(failures)) not in self._reported:
            self._reported.add(why)
            _log.warning("Flink is retrying part of the job. %s", why)
        return False

    def checkpoints(self) -> tuple[int, int]:
        """The numbers of the last one that has begun, and of the last that is complete."""
        found = self._cluster.get(f"jobs/{self._job}/checkpoints")
        begun = max((checkpoint["id"] for checkpoint in found["history"]), default=0)
        return begun, (found["latest"]["completed"] or {"id": 0})["id"]


class Cancelled(RunFailed):
    """An operator has ended the job, so a stream does not start it again."""


def flink_runner(
    arguments: Sequence[str], workers: int | None = None, *, streaming: bool = False
) -> FlinkRunner:
    """Raises `UsageError` for all that can be seen to be wrong before a job is submitted."""
    quiet_beam()
    given = flink_options.split(arguments)
    cluster = _cluster_at(dict(given).get("flink_master"))
    jar = RunnerJar.find(dict(given).get("flink_job_server_jar"))
    check_beam(jar)
    values = flink_options.parse(given, jar.options)
    slots = _free_slots(cluster, jar)
    if workers and "parallelism" in values:
        raise UsageError("--workers sets --parallelism on Flink. Give only one of them.")
    blocking = not streaming and values["execution_mode_for_batch"] == flink_options.BLOCKING
    values = {
        "parallelism": workers or sum(slots),
        # A process for each slot, and one bundle at a time in each, so that none share the GIL.
        "sdk_worker_parallelism": max(slots),
        # Stages that stream into each other would wait for each other's worker.
        "load_balance_bundles": blocking,
        **(flink_options.STREAMING if streaming else {}),
        **values,
        # The jar runs on the JobManager, which would otherwise submit it to itself once more.
        "flink_master": "[auto]",
    }
    if not blocking and values["parallelism"] > sum(slots):
        raise UsageError(
            f"The job needs {values['parallelism']} slots at once, and {sum(slots)} are free. "
            f"Lower --parallelism{', or drop --execution_mode_for_batch' * (not streaming)}."
        )
    return FlinkRunner(options=arguments, cluster=cluster, jar=jar, values=values)


def check_beam(jar: RunnerJar) -> None:
    if jar.beam != (sdk := version("apache-beam")):
        raise UsageError(
            f"{jar.path} holds Beam {jar.beam}, and Python has Beam {sdk}. "
            "Build the jar again with `make flink-jar`."
        )


def _cluster_at(address: str | None) -> Cluster:
    if not (match := _ADDRESS.fullmatch(address or "")):
        raise UsageError(
            "--runner flink needs the JobManager's REST address, as in --flink_master=HOST:8081."
        )
    return Cluster(f"{match[1] or 'http://'}{match[2].rstrip('/')}")


def _free_slots(cluster: Cluster, jar: RunnerJar) -> list[int]:
    """The free slots of each TaskManager. Refuses a cluster that cannot run this jar."""
    advice = "Check --flink_master, and that the JobManager is running."
    try:
        config = cluster.get("config")
        flink = ".".join(config["flink-version"].split(".")[:2])
        slots = [manager["freeSlots"] for manager in cluster.get("taskmanagers")["taskmanagers"]]
    except RunFailed as error:
        raise UsageError(f"{error} {advice}") from None
    except (KeyError, TypeError):
        raise UsageError(f"What answers at {cluster.url} is not Flink. {advice}") from None
    if jar.flink and jar.flink != flink:
        raise UsageError(
            f"The cluster runs Flink {flink}, and {jar.path} is for Flink {jar.flink}. "
            f"Build one that matches with `make flink-jar FLINK_MINOR={flink}`."
        )
    if not config.get("features", {}).get("web-submit", True):
        raise UsageError("The cluster takes no uploads. Set `web.submit.enable: true` on it.")
    if not slots:
        raise UsageError(f"The cluster at {cluster.url} has no TaskManager. Start one.")
    if not any(slots):
        raise UsageError(
            f"The cluster at {cluster.url} has no free slot. "
            "Wait for its jobs to end, or start another TaskManager."
        )
    return slots


def _explain(failures: Sequence[str]) -> str:
    """Flink sees no data in clear, so its messages are safe to show."""
    trace = failures[0] if failures else ""
    advice = next((text for sign, text in _ADVICE.items() if sign in trace), "")
    return f"{advice} Cause: {root_cause(trace)}".strip()
