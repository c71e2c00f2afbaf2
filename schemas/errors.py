"""Errors. Each says where, what happened and what to do next, and never quotes the data."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class ScanveilError(Exception):
    """An error whose message is safe to show and to log."""


class UsageError(ScanveilError):
    """Wrong usage or settings, found before any work."""


class RunFailed(ScanveilError):
    """The job could not finish, and nothing was published."""


class TokenCollision(RunFailed):
    """Two values share a token. Trying again with the same settings is no use."""


class UnreadableInput(ScanveilError):
    """One input cannot be read or scanned. The others go on."""

    def __init__(self, cause: str, place: str = "") -> None:
        super().__init__(cause, place)
        self.cause = cause
        self.place = place

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}" if self.place else self.cause


def describe(error: BaseException) -> str:
    """Words for any error. A library's own message may quote the data, so it is left out."""
    if isinstance(error, ScanveilError):
        return str(error)
    if isinstance(error, OSError) and error.errno and error.strerror:
        return error.strerror
    frames = traceback.extract_tb(error.__traceback__)
    where = f" at {Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
    return f"unexpected {type(error).__name__}{where}"


def is_transient(cause: str) -> bool:
    """Whether a reject's cause may be gone the next time, as a lack of memory or time is."""
    return cause.startswith(("unexpected ", "Tesseract "))


def sanitized(error: BaseException) -> ScanveilError:
    """An error to raise in place of this one, outside its `except` block."""
    kind = type(error) if isinstance(error, UsageError | RunFailed) else RunFailed
    return kind(describe(error))


@contextmanager
def blamed_on_input() -> Iterator[None]:
    """Whatever goes wrong in reading one file, be it a bug, rejects that file and no other."""
    try:
        yield
    except (UnreadableInput, RunFailed, UsageError):
        raise
    except Exception as error:
        raise UnreadableInput(describe(error)) from None
