"""The commands that go through whole sets of files."""

import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .anonshield import with_anonshield_options
from .options import (
    REJECTED,
    KeyFile,
    Overwrite,
    RunnerName,
    StateFolder,
    Workers,
    open_state,
    read_only_job,
    say,
)
from .settings import with_settings

if TYPE_CHECKING:
    from ...schemas.settings import Settings

app = typer.Typer()


@app.command(context_settings={"ignore_unknown_options": True})
@with_anonshield_options
@with_settings
def run(
    inputs: Annotated[
        list[str],
        typer.Argument(
            metavar="INPUT...", help="Files, folders, globs, s3://..., or - for a pipe."
        ),
    ],
    output: Annotated[
        str,
        typer.Option(
            "-o",
            "--output",
            "--output-dir",
            metavar="DIR",
            help="A folder, s3://BUCKET/PATH, or - for standard output.",
        ),
    ],
    settings: "Settings",
    key_file: KeyFile = None,
    state: StateFolder = None,
    in_memory: Annotated[
        bool, typer.Option("--in-memory", help="Store nothing: no vault, no way back.")
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an earlier run's output.")
    ] = False,
    workers: Workers = None,
    runner: RunnerName = "direct",
    no_report: Annotated[bool, typer.Option("--no-report", help="Write no HTML report.")] = False,
    generate_ner_data: Annotated[bool, typer.Option("--generate-ner-data", hidden=True)] = False,
    ner_include_all: Annotated[bool, typer.Option("--ner-include-all", hidden=True)] = False,
) -> None:
    """Pseudonymize files.

    With --runner flink, Beam's own options are passed on. Write them as --name=value.

    Exit status: 0 done, 3 some input rejected, 2 wrong usage, 1 failed.
    """
    if generate_ner_data:
        options = (ner_include_all, overwrite, key_file, state, workers)
        _export_ner_data(inputs, Path(output), settings, *options)
    started = time.monotonic()
    from ...schemas.errors import UsageError
    from ...transforms.io.storage import Location
    from ...transforms.pseudonyms.keys import KeyRef
    from ...transforms.vault.state import state_folder
    from .. import run as job
    from ..common.decisions import review_summary
    from ..common.manifest import REPORT
    from ..common.pipes import PIPE, standard_input, to_standard_output
    from ..common.summary import summary
    from .runners import choose, runner_kind

    beam_options = [given for given in inputs if given.startswith("--")]
    inputs = [given for given in inputs if given not in beam_options]
    piped, output = output == PIPE, output.rstrip("/") or output
    if runner_kind(runner) == "flink" and (piped or PIPE in inputs):
        raise UsageError("Flink's workers cannot use standard input or output. Give shared paths.")
    start_runner = choose(runner, settings, workers, beam_options)
    key = KeyRef.find(key_file, create=True)
    with ExitStack() as stack:
        given = [
            stack.enter_context(standard_input()) if i == PIPE else i for i in dict.fromkeys(inputs)
        ]
        if piped and (len(given) > 1 or not (inputs[0] == PIPE or Path(inputs[0]).is_file())):
            raise UsageError("`-o -` takes one file. For more, give a folder with -o.")
        folder = Location.of(
            stack.enter_context(tempfile.TemporaryDirectory()) if piped else output
        )
        outcomes, manifest, skipped = job.run(
            given,
            folder,
            settings,
            key=key,
            state=None if in_memory else state_folder(state),
            start_runner=start_runner,
            overwrite=overwrite,
            report=not (no_report or piped),
        )
        if piped and outcomes[0].output:
            to_standard_output(folder / outcomes[0].name)
    where = "standard output" if piped else output
    for line in summary(outcomes, manifest, skipped, settings, where, time.monotonic() - started):
        say(line)
    for line in () if in_memory else review_summary(settings, open_state(key_file, state)):
        say(line)
    ours = {name.partition("/")[0] for name in (REPORT, *(outcome.name for outcome in outcomes))}
    if not piped and any(path.name not in ours for path in folder.children()):
        say(f"Warning: {output} also holds files that this run did not write. Do not send those.")
    if not (no_report or piped):
        say(f"Report: {output}/{REPORT}")
    raise typer.Exit(REJECTED if manifest["rejected"] else 0)


@app.command(context_settings={"ignore_unknown_options": True})
def refresh(
    job_file: Annotated[Path, typer.Argument(metavar="JOB.yaml")],
    beam_options: Annotated[list[str] | None, typer.Argument(hidden=True)] = None,
    watch: Annotated[
        bool, typer.Option("--watch", help="Go on, and refresh as inputs change.")
    ] = False,
    interval: Annotated[
        float,
        typer.Option(min=0.1, metavar="SECONDS", help="How long a watched file must stand still."),
    ] = 5,
    accept_loss: Annotated[
        bool, typer.Option("--accept-loss", help="Publish even if sources or records were lost.")
    ] = False,
    key_file: KeyFile = None,
    state: StateFolder = None,
    workers: Workers = None,
    runner: RunnerName = "",
) -> None:
    """Bring a training set up to date, and publish it as OUTPUT/latest.

    Options given here overrule the job file. The exit status is as for `run`.
    """
    from ...schemas.errors import ScanveilError
    from ...schemas.jobs import RefreshJob
    from ...transforms.io.sources import Source
    from ...transforms.pseudonyms.keys import KeyRef
    from ..common.decisions import review_summary
    from ..common.summary import refresh_summary
    from ..refresh import job as refreshing
    from ..refresh.watch import changes
    from .runners import choose

    given = {"key_file": key_file, "state": state, "workers": workers, "runner": runner}
    job = RefreshJob.load(job_file).model_copy(update={k: v for k, v in given.items() if v})
    key = KeyRef.find(job.key_file, create=True)
    start_runner = choose(
        job.runner, job.settings(), job.workers, [*job.beam_options, *(beam_options or ())]
    )

    def once(sources: list[Source] | None) -> int:
        started = time.monotonic()
        refreshed = refreshing.refresh(job, key, start_runner, sources, accept_loss=accept_loss)
        for line in refresh_summary(*refreshed, job, time.monotonic() - started):
            say(line)
        for line in review_summary(job, open_state(job.key_file, job.state)):
            say(line)
        return REJECTED if refreshed.manifest["rejected"] else 0

    if not watch:
        raise typer.Exit(once(None))
    while True:
        try:
            for sources in changes(lambda: refreshing.list_sources(job, key)[0], interval):
                once(sources)
        except ScanveilError as error:
            say(f"Error: {error} Trying again.")
            time.sleep(interval * 6)


@app.command()
@with_settings
def ner_data(
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help="Files, folders, globs.")],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="DIR", help="Gets ner_data.jsonl.")
    ],
    settings: "Settings",
    include_all: Annotated[
        bool, typer.Option("--include-all", help="Also the texts in which nothing is found.")
    ] = False,
    overwrite: Overwrite = False,
    key_file: KeyFile = None,
    state: StateFolder = None,
    workers: Workers = None,
) -> None:
    """Export detections as training data for NER. It holds the originals."""
    _export_ner_data(inputs, output, settings, include_all, overwrite, key_file, state, workers)


def _export_ner_data(
    inputs: list[str],
    output: Path,
    settings: "Settings",
    include_all: bool,
    overwrite: bool,
    key_file: Path | None,
    state: Path | None,
    workers: int | None,
) -> None:
    from ..common.summary import counted
    from ..ner_data import WITHOUT_TOKENS, export
    from .runners import local

    with read_only_job(settings.model_copy(update=WITHOUT_TOKENS), key_file, state) as job:
        start = local(settings, workers)
        path, texts, rejects = export(
            inputs, output, job, start, include_all=include_all, overwrite=overwrite
        )
    for reject in rejects:
        say(f"Rejected {reject}.")
    say(f"Warning: {path} holds {counted(texts, 'text')} with the originals. Do not share it.")
    raise typer.Exit(REJECTED if rejects else 0)
