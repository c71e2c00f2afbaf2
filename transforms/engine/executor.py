"""Calls a step so that no error can carry data into a runner's logs."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from ...schemas.errors import RunFailed, ScanveilError, sanitized
from ..io.workspace import Mark, Workspace
from .job import Job

T = TypeVar("T")


@dataclass(frozen=True)
class Executor:
    workspace: Workspace | None = None
    """Gets the first error, and a mark for each call."""
    pool: Callable[..., Any] | None = None
    """Makes a call in another process. The local runner has one."""
    model_pool: Callable[..., Any] | None = None

    def for_model(self) -> "Executor":
        return Executor(self.workspace, self.model_pool or self.pool)

    def call(self, step: Callable[..., T], *arguments: Any) -> T:
        """In this process."""
        space, started = self.workspace, time.monotonic()
        if space and space.failure():
            raise RunFailed("Another step has failed.")
        try:
            result = step(*arguments)
        except Exception as error:
            safe = sanitized(error)
        else:
            if space:
                size = getattr(result, "size", 0)
                space.mark(Mark(step.__name__, time.monotonic() - started, size))
            return result
        if space:
            space.fail(safe)
        # Raised out here, it has no context that a log could print.
        raise safe

    def submit(self, job: Job | None, step: Callable[..., T], *arguments: Any) -> T:
        """In the pool, where the step gets the process's own engine for the job."""
        assert self.pool
        try:
            result: T = self.pool(_in_pool, self.workspace, job, step, arguments)
        except ScanveilError as error:
            if self.workspace:
                self.workspace.fail(error)
            raise
        return result


def _in_pool(
    space: Workspace | None, job: Job | None, step: Callable[..., T], arguments: tuple[Any, ...]
) -> T:
    engine = [Executor().call(job.engine)] if job else []
    return Executor(space).call(step, *engine, *arguments)
