"""`scanveil site`."""

from pathlib import Path
from typing import Annotated

import typer

from .options import REJECTED, Overwrite, Workers, say

app = typer.Typer(name="site", help="Say once what is yours.", no_args_is_help=True)


@app.command()
def init(
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help="Files, folders, globs.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--output",
            "--site",
            metavar="FILE",
            help="Where to write, or - for standard output. Default: where every job looks.",
        ),
    ] = None,
    overwrite: Overwrite = False,
    workers: Workers = None,
) -> None:
    """Propose a site profile from your own logs, scans and mail. Edit it before you use it."""
    from ...schemas.errors import UsageError
    from ...schemas.site import default_site_file
    from ...transforms.io.sources import find_sources
    from ...transforms.io.storage import Location
    from ..common.cleartext import refuse_output_folder
    from ..site.job import SETTINGS, propose
    from .runners import local

    path = output or default_site_file()
    if not (piped := str(path) == "-"):
        refuse_output_folder(path)
        if path.is_dir() or (path.exists() and not overwrite):
            raise UsageError(f"{path} exists. Give --overwrite, or another file with -o.")
    text, rejects = propose(find_sources(inputs, [path.resolve()], []), local(SETTINGS, workers))
    for reject in rejects:
        say(f"Rejected {reject}.")
    if piped:
        print(text, end="")
    else:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        Location.of(path).write(text.encode(), private=True)
        use = "Every job now reads it" if path == default_site_file() else "Name it with --site"
        say(f"Wrote {path}. {use}. Guard it like the vault.")
    say("Check each entry, and add what is missing: under --preset share, unlisted outsiders stay.")
    raise typer.Exit(REJECTED if rejects else 0)
