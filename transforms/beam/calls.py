"""How a DoFn calls a step, so that no error can carry data into a runner's logs."""

import contextlib
import secrets
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from ...schemas.errors import RunFailed, ScanveilError, TokenCollision, UsageError, sanitized

T = TypeVar("T")

Execute = Callable[..., Any]
"""Calls `function(*arguments)` somewhere, as in another process. It has to be picklable."""


def in_place(function: Callable[..., T], *arguments: Any) -> T:
    return function(*arguments)


@dataclass(frozen=True)
class Caller:
    execute: Execute = in_place
    failure: Path | None = None
    """Where to leave the first error for the driver. Runners bury it in their own."""
    times: Path | None = None
    """A folder for how long each call took."""

    def __call__(self, function: Callable[..., T], *arguments: Any) -> T:
        if self.failure and self.failure.exists():
            raise RunFailed("Another step has failed.")
        try:
            result: T = self.execute(_sanitized, self.times, function, *arguments)
            return result
        except Exception as error:
            safe = sanitized(error)
        if self.failure and not self.failure.exists():
            with contextlib.suppress(OSError):
                self.failure.write_text(f"{type(safe).__name__}\n{safe}")
        # Raised out here, it has no context that a log could print.
        raise safe


def recorded_failure(path: Path) -> ScanveilError | None:
    name, _, message = (path.read_text() if path.exists() else "").partition("\n")
    kinds = {kind.__name__: kind for kind in (UsageError, TokenCollision)}
    return kinds.get(name, RunFailed)(message) if message else None


def recorded_times(folder: Path) -> dict[str, float]:
    """The seconds in each function, summed over all workers."""
    seconds: dict[str, float] = defaultdict(float)
    for mark in folder.iterdir():
        name, took, _ = mark.name.split()
        seconds[name] += float(took)
    return seconds


def _sanitized(times: Path | None, function: Callable[..., T], *arguments: Any) -> T:
    started = time.monotonic()
    try:
        return function(*arguments)
    except Exception as error:
        safe = sanitized(error)
    finally:
        if times:
            mark = f"{function.__name__} {time.monotonic() - started:.4f} {secrets.token_hex(4)}"
            with contextlib.suppress(OSError):
                (times / mark).touch()
    raise safe
