"""`scanveil reveal`."""

import os
import re
import shutil
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from .options import (
    REJECTED,
    KeyFile,
    Overwrite,
    Reason,
    StateFolder,
    is_file,
    open_state,
    printable,
    say,
)

app = typer.Typer()


@app.command()
def reveal(
    items: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="TOKEN...|FILE",
            help="Tokens, text with tokens in it, a file, or - for standard input (default).",
            show_default=False,
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="Default: standard output."),
    ] = None,
    run: Annotated[
        str | None,
        typer.Option(
            metavar="DIR|ID|any",
            help="The run whose surrogates and stand-ins the text has. Its own files need none.",
        ),
    ] = None,
    overwrite: Overwrite = False,
    reason: Reason = "",
    key_file: KeyFile = None,
    state: StateFolder = None,
) -> None:
    """Show the originals of tokens, or restore a text or a whole file. Each use is logged.

    Exit status 3 means that something could not be revealed, and was left as it is.
    """
    from ...schemas.errors import UsageError
    from ...transforms.io.sources import find_sources
    from ...transforms.io.storage import Location
    from ..common.cleartext import check_target
    from ..common.pipes import PIPE, standard_input
    from ..vault import reveal as job

    items = items or [PIPE]
    output = None if str(output) == PIPE else output
    if len(items) > 1 and (PIPE in items or is_file(items[0])):
        raise UsageError("Give tokens, or one file.")
    if os.path.isdir(items[0]):  # noqa: PTH112  A text may be too long for a Path.
        raise UsageError(f"{items[0]} is a folder. Reveal its files one by one.")
    store = open_state(key_file, state)
    if output:
        check_target(output, store.root, [key_file], overwrite=overwrite)
    with ExitStack() as stack:
        file = Location.of(items[0]) if _is_object(items) or is_file(items[0]) else None
        origin = job.origin_of(store, file, run)
        if items == [PIPE]:
            work = job.of_pipe(stack.enter_context(standard_input()))
        else:
            work = job.of_file(find_sources(items)[0], origin) if file else job.of_texts(items)
        content, problems = stack.enter_context(job.revealed(store, work, origin, reason))
        target = Location.of(output).writing(private=True) if output else None
        out = stack.enter_context(target) if target else sys.stdout.buffer
        shutil.copyfileobj(content, out)
        out.flush()
    for problem in problems:
        say(printable(problem))
    raise typer.Exit(REJECTED if problems else 0)


def _is_object(items: list[str]) -> bool:
    """A text may start with a bucket's address too, but then a token or a space is in it."""
    from ...schemas.errors import UsageError
    from ...transforms.io.storage import Location, is_on_s3

    if len(items) > 1 or not is_on_s3(items[0]) or re.search(r"[\s\[]", items[0]):
        return False
    if Location.of(items[0]).is_folder():
        raise UsageError(f"{items[0]} is a folder. Reveal its files one by one.")
    return True
