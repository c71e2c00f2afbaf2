"""The commands that write pseudonymized data."""

import time
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from .options import REJECTED, KeyFile, StateFolder, say, with_settings

if TYPE_CHECKING:
    from ...runners.local import Runner
    from ...schemas.settings import Settings
    from ...transforms.files.sources import Source
    from ..run import StartRunner

app = typer.Typer()

Workers = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Processes. Default: one per core.")
]

# Below this, starting processes costs more than they save.
_SMALL_JOB_BYTES = 1 << 19
# Each worker holds its own copy of the model.
_MOST_DEFAULT_WORKERS = 8


@app.command()
@with_settings
def run(
    inputs: Annotated[
        list[str], typer.Argument(metavar="INPUT...", help="Files, folders or globs.")
    ],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="Where to write.")],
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
    runner: Annotated[Literal["direct"], typer.Option(help="Where the job runs.")] = "direct",
) -> None:
    """Pseudonymize files.

    Exit status: 0, all done; 3, something was rejected and the rest is written; 2, wrong usage;
    1, failed.
    """
    started = time.monotonic()
    from ...transforms.pseudonyms.keys import KeyRef
    from ...transforms.pseudonyms.state import state_folder
    from .. import run as job
    from ..summary import summary

    outcomes, manifest = job.run(
        inputs,
        output,
        settings,
        key=KeyRef.find(key_file, create=True),
        state=None if in_memory else state_folder(state),
        start_runner=_local(settings, workers),
        overwrite=overwrite,
    )
    for line in summary(outcomes, settings, str(output), time.monotonic() - started):
        say(line)
    raise typer.Exit(REJECTED if manifest["rejected"] else 0)


def _local(settings: "Settings", workers: int | None) -> "StartRunner":
    from ...runners.local import available_cores, local_runner
    from ...transforms.detect.ner.engine import choose_device
    from ...transforms.files import steps

    if settings.uses_model and settings.device == "cuda":
        choose_device("cuda")

    def start(sources: Sequence["Source"]) -> AbstractContextManager["Runner"]:
        small = sum(source.size for source in sources) < _SMALL_JOB_BYTES
        usual = 1 if small else min(available_cores(), _MOST_DEFAULT_WORKERS)
        return local_runner(workers or usual, preload=[steps.__name__])

    return start
