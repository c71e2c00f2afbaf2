"""`scanveil dataset`."""

import json
import shutil
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from .options import REJECTED, KeyFile, ListAsJson, Reason, StateFolder, open_state, printable, say

if TYPE_CHECKING:
    from ..refresh.people import Found

app = typer.Typer(name="dataset", help="Look into a training set.", no_args_is_help=True)

Folder = Annotated[str, typer.Argument(metavar="DIR", help="The `output` of a refresh.")]
Values = Annotated[list[str], typer.Argument(metavar="VALUE|TOKEN...")]
Containing = Annotated[
    bool, typer.Option("--containing", help="Also the values that have one of these inside.")
]


@app.command()
def find(
    folder: Folder,
    values: Values,
    containing: Containing = False,
    as_json: ListAsJson = False,
    reason: Reason = "",
    key_file: KeyFile = None,
    state: StateFolder = None,
) -> None:
    """List the rows, in all snapshots, that hold a value or a person in any form."""
    from ...transforms.io.storage import Location
    from ..refresh import people

    store = open_state(key_file, state)
    found = people.find(Location.of(folder), values, store, reason, containing=containing)
    if as_json:
        print(json.dumps([row._asdict() for row in found], indent=1))
    for row in () if as_json else found:
        print("\t".join(map(printable, row)))
    say(f"Found {_counted(found)}.")


@app.command()
def drop(
    folder: Folder,
    values: Values,
    containing: Containing = False,
    reason: Reason = "",
    key_file: KeyFile = None,
    state: StateFolder = None,
) -> None:
    """Take the rows that `find` lists out of all snapshots, and keep them out of later ones."""
    from ...transforms.io.storage import Location
    from ..refresh import people

    store = open_state(key_file, state)
    found = people.drop(Location.of(folder).real(), values, store, reason, containing=containing)
    say(f"Dropped {_counted(found)}.")
    say("The vault still has the originals. `scanveil vault forget` erases those.")


@app.command()
def reveal(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="A training set, or a snapshot.")],
    ids: Annotated[list[str], typer.Argument(metavar="ID...")],
    reason: Reason = "",
    key_file: KeyFile = None,
    state: StateFolder = None,
) -> None:
    """Print the text of these rows with its originals. Each use is logged."""
    from ...schemas.errors import UsageError
    from ..common.stored import stored_run
    from ..refresh import people
    from ..vault import reveal as job

    store = open_state(key_file, state)
    snapshot, manifest, run = stored_run(folder, store)
    if "shards" not in manifest:
        raise UsageError(f"{folder} is a run's output. Use `scanveil reveal FILE`.")
    groups = people.rows_with_tokens(snapshot, manifest, run.mapping.parent, ids=set(ids))
    texts = {row["id"]: row["text"] for group in groups for row in group}
    if missing := [n for n, row in enumerate(ids, 1) if row not in texts]:
        raise UsageError(f"Id {missing[0]} of {len(ids)} is not in {snapshot}.")
    work = job.of_rows(texts[row] for row in ids)
    with job.revealed(store, work, job.Origin(run), reason) as (content, problems):
        shutil.copyfileobj(content, sys.stdout.buffer)
        sys.stdout.flush()
    for problem in problems:
        say(problem)
    raise typer.Exit(REJECTED if problems else 0)


def _counted(rows: Sequence["Found"]) -> str:
    from ..common.summary import counted

    return f"{counted(len(rows), 'row')} in {counted(len({r.snapshot for r in rows}), 'snapshot')}"
