"""A progress bar, fed by the marks that steps leave in the workspace."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ...transforms.io.workspace import Workspace

_QUIET_SECONDS = 1.0


@contextmanager
def showing_progress(space: Workspace, total: int, *, discovers: bool) -> Iterator[None]:
    done = threading.Event()
    thread = threading.Thread(target=_show, args=(space, total, discovers, done), daemon=True)
    if sys.stderr.isatty():
        thread.start()
    try:
        yield
    finally:
        done.set()
        if thread.is_alive():
            thread.join()


def _show(space: Workspace, total: int, discovers: bool, done: threading.Event) -> None:
    if done.wait(_QUIET_SECONDS):
        return
    from rich.console import Console
    from rich.progress import Progress, TimeElapsedColumn

    columns = (*Progress.get_default_columns()[:-1], TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Planning", total=1)
        while not done.wait(0.3):
            stage, share = position(space, total, discovers=discovers)
            bar.update(task, completed=share, description=stage)


def position(space: Workspace, total: int, *, discovers: bool = True) -> tuple[str, float]:
    """The stage, and the share of the work that is done."""
    marks = space.marks()
    size = sum(mark.size for mark in marks)
    if any(mark.step == "rewrite" for mark in marks) or not discovers:
        stage = "Rewriting"
    else:
        stage = "Looking for names" if size < total - len(marks) else "Reading prose"
    return stage, min(size / max(total * (1 + discovers), 1), 1)
