"""One user's work: the inputs, the plan, and the result, which is redone as decisions come."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Self, TypeVar

from ...schemas.errors import UsageError, describe
from ...schemas.jobs import RefreshJob
from ...schemas.settings import Settings
from ...transforms.io.sources import Source
from ...transforms.io.storage import Location
from ...transforms.io.workspace import Workspace
from ...transforms.pseudonyms.keys import KeyRef
from ...transforms.vault.state import State
from ..common.cleartext import checked_sources
from ..common.execution import StartRunner
from ..common.job_files import with_readable_names
from ..common.manifest import MANIFEST
from ..common.progress import position
from ..refresh.job import refresh
from ..run import run
from .inputs import Inputs
from .plan import Plan
from .result import Result

T = TypeVar("T")

# Decisions come in bursts, and one run serves them all.
_PAUSE_SECONDS = 0.7
_HELD_OUT = 0.05
_PLAN = b"scanveil plan 1\n"


class Session:
    """An engine serves one thread, so all its work waits in one queue."""

    def __init__(
        self,
        inputs: Inputs,
        options: Settings,
        key: KeyRef,
        state: State,
        output: Path | None,
        runner_for: Callable[[Settings], StartRunner],
    ) -> None:
        self.inputs, self.key, self.state, self.runner_for = inputs, key, state, runner_for
        self._options, self._output = options, Location.of(output).real() if output else None
        self._engine_thread = ThreadPoolExecutor(1)
        self._lock = threading.RLock()
        self._timer: threading.Timer | None = None
        self._asked = self._done = 0
        self._running: tuple[Workspace, int] | None = None
        self._name = ""
        self._used: set[Location] = set()
        self._drafts: set[Location] = set()
        """The records of runs whose output nobody has been given."""
        self.plan = Plan.from_options(options)
        self.result: Result | None = None
        self.version, self.error = 0, ""
        self.sources: list[Source] = []
        self.look()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._engine_thread.shutdown(wait=False, cancel_futures=True)
        self.inputs.clear()
        # Work on uploads cannot serve again, since they are gone.
        for folder in () if self.inputs.folder else self._used:
            folder.remove()

    def look(self) -> None:
        """Lists the inputs anew. The same ones get the project and the plan that they had."""
        with self._lock:
            folder, self.sources = self.inputs.folder, self.inputs.uploads()
            if folder:
                where = (self._output, self.key, self.state.root, self._options.site)
                found = with_readable_names(checked_sources([str(folder)], *where)[0])
                # A link may lead out of the folder, and the page would show what is there.
                inside = Location.of(folder)
                self.sources = [s for s in found if Location.of(s.path).real().is_within(inside)]
            if self.result and self.sources:
                return
            same = (
                str(folder) if folder else [(source.name, source.size) for source in self.sources]
            )
            first = (
                folder.name if folder else "".join(s.name for s in self.sources[:1]).split("/")[0]
            )
            self._name = f"{first[:60]} {self.state.key.digest(ascii(same).encode())[:8]}"
            self.plan = self._saved_plan() or self.plan

    @property
    def project(self) -> str:
        return self.plan.project or self._name

    @property
    def _home(self) -> Location:
        return self.state.workspace(f"ui {self._name}")

    def _saved_plan(self) -> Plan | None:
        if not (file := self._home / "plan").exists():
            return None
        return Plan.model_validate_json(self.state.key.unseal(file.read(), _PLAN))

    def settings(self) -> Settings:
        return self.plan.settings(self._options, self._name)

    def choose(self, plan: Plan) -> None:
        plan.settings(self._options, self._name)
        with self._lock:
            self.plan = plan
            if self.sources:
                self._home.make_folder()
                (self._home / "plan").write(
                    self.state.key.seal(plan.model_dump_json().encode(), _PLAN)
                )

    def start_over(self) -> None:
        with self._lock:
            if self.is_busy:
                raise UsageError("A run is under way. Wait for it to end.")
            self.inputs.clear()
            self.result, self.error, self.version = None, "", self.version + 1
            self.plan = Plan.from_options(self._options)
            self.look()

    def with_engine(self, work: Callable[[], T]) -> T:
        return self._engine_thread.submit(work).result()

    @property
    def is_busy(self) -> bool:
        return self._done < self._asked

    @property
    def is_current(self) -> bool:
        """Whether the result is of these inputs, this plan and all decisions so far."""
        made_of = self.result and (self.result.plan, self.result.sources)
        return made_of == (self.plan, self.sources) and not (self.is_busy or self.error)

    def progress(self) -> tuple[str, float]:
        running = self._running
        return position(*running) if running and running[0].marks() else ("Starting", 0)

    def run(self, *, soon: bool = False) -> None:
        with self._lock:
            self._asked += 1
            if self._timer:
                self._timer.cancel()
            self._timer = threading.Timer(_PAUSE_SECONDS * soon, self._submit)
            self._timer.daemon = True
            self._timer.start()

    def _submit(self) -> Future[None]:
        return self._engine_thread.submit(self._run)

    def _run(self) -> None:
        if (asked := self._asked) == self._done:
            return
        try:
            self.look()
            earlier = set(self.state.runs.children())
            self.result, self.error = self._result(self.plan, self.sources), ""
            self._drop_drafts(self.result.record, earlier)
        except Exception as error:
            self.error = describe(error)
        self._running, self._done, self.version = None, asked, self.version + 1

    def _drop_drafts(self, latest: Location, earlier: set[Location]) -> None:
        """Or each decision would leave a copy of the mapping table."""
        with self._lock:
            for record in self._drafts - {latest}:
                record.remove()
            self._drafts &= {latest}
            if not self._output and latest not in earlier:
                self._drafts.add(latest)

    def hand_out(self) -> Result:
        """The result, for someone who may want to verify or reveal it later."""
        with self._lock:
            if not (self.is_current and self.result):
                raise UsageError(
                    "The output does not have the latest choices yet. Let a run finish first."
                )
            self._drafts.clear()
            return self.result

    def _result(self, plan: Plan, sources: list[Source]) -> Result:
        settings, is_set = plan.settings(self._options, self._name), plan.purpose == "training"
        output = self._output or self._home / ("set" if is_set else "out")
        work = self.state.workspace(output.path) if is_set else self._home / "work"
        self._used |= {work, self._home / "set", self._home / "out"}
        (work / "job").remove()
        self._running = Workspace(work, self.key, ""), sum(source.size for source in sources)
        start = self.runner_for(settings)
        if is_set:
            given = {
                "inputs": [sources[0].given if sources else "."],
                "output": output.path,
                "state": self.state.root,
                "format": "parquet",
                "validation": _HELD_OUT,
                "retention": 1,
            }
            job = RefreshJob.model_validate(dict(settings) | given)
            outcomes = refresh(job, self.key, start, sources, accept_loss=True).outcomes
        else:
            # A folder that the user has named may only lose an earlier run.
            again = not self._output or (output / MANIFEST).exists()
            outcomes = run(
                sources,
                output,
                settings,
                key=self.key,
                state=self.state.root,
                start_runner=start,
                overwrite=again,
                kept=work,
            ).outcomes
        return Result(output, outcomes, self.state, plan, sources)
