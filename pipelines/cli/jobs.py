"""The commands that write pseudonymized data."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from .options import REJECTED, KeyFile, StateFolder, Workers, say, with_settings

if TYPE_CHECKING:
    from ...schemas.settings import Settings

app = typer.Typer()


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
    from .runners import local

    outcomes, manifest = job.run(
        inputs,
        output,
        settings,
        key=KeyRef.find(key_file, create=True),
        state=None if in_memory else state_folder(state),
        start_runner=local(settings, workers),
        overwrite=overwrite,
    )
    for line in summary(outcomes, settings, str(output), time.monotonic() - started):
        say(line)
    raise typer.Exit(REJECTED if manifest["rejected"] else 0)
