"""`scanveil stream`."""

import signal
import threading
from pathlib import Path
from typing import Annotated

import typer

from .options import REJECTED, KeyFile, RunnerName, StateFolder, Workers, say

app = typer.Typer()


@app.command(context_settings={"ignore_unknown_options": True})
def stream(
    job_file: Annotated[Path, typer.Argument(metavar="JOB.yaml")],
    beam_options: Annotated[list[str] | None, typer.Argument(hidden=True)] = None,
    drain: Annotated[
        bool, typer.Option("--drain", help="End once all that has arrived is published.")
    ] = False,
    key_file: KeyFile = None,
    state: StateFolder = None,
    workers: Workers = None,
    runner: RunnerName = "",
) -> None:
    """Pseudonymize what arrives in topics or folders, into a topic or rolling files.

    Ctrl-C or SIGTERM ends it after the current round, and the same command goes on from there.
    Options given here overrule the job file.
    """
    from ...schemas.jobs import StreamJob
    from ...transforms.pseudonyms.keys import KeyRef
    from ..common.summary import counted
    from ..stream.job import Stream
    from .runners import choose

    given = {"key_file": key_file, "state": state, "workers": workers, "runner": runner}
    file = StreamJob.load(job_file).model_copy(update={k: v for k, v in given.items() if v})
    options = [*file.beam_options, *(beam_options or ())]
    start = choose(file.runner, file.settings(), file.workers, options, streaming=True)
    job, stop = Stream(file, KeyRef.find(file.key_file, create=True), say), threading.Event()

    def end(number: int, _: object) -> None:
        stop.set()
        signal.signal(number, usual[number])  # A second one does not wait.

    usual = {int(n): signal.signal(n, end) for n in (signal.SIGINT, signal.SIGTERM)}
    try:
        job.run(lambda: start(()), stop, drain)
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
    say(f"Published {counted(job.total.records, 'record')}, and rejected {job.total.rejected:,}.")
    raise typer.Exit(REJECTED if drain and job.total.rejected else 0)
