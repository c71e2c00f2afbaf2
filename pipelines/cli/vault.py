"""`scanveil vault`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from .options import REJECTED, KeyFile, Overwrite, Reason, StateFolder, open_state, say

app = typer.Typer(name="vault", help="Look after the vault.", no_args_is_help=True)


@app.command()
def init(key_file: KeyFile = None, state: StateFolder = None) -> None:
    """Start a vault for another key in the same state folder. The first needs no command."""
    store = open_state(key_file, state, create=True)
    store.create(beside_others=True)
    say(f"The vault for this key is in {store.folder}.")


@app.command()
def stats(
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    key_file: KeyFile = None,
    state: StateFolder = None,
) -> None:
    """Count the values in the vault, by type."""
    from ..common.summary import counted

    store = open_state(key_file, state)
    with store.vault() as vault:
        with vault.entries() as entries:
            types = entries.by_type()
        with vault.review() as review:
            waiting = len(review.waiting())
    values, runs = sum(row.values for row in types), len(store.runs.children())
    if as_json:
        facts = {"folder": str(store.folder), "values": values, "runs": runs}
        print(json.dumps(facts | {"waiting": waiting, "types": [row._asdict() for row in types]}))
        return
    print(f"{'type':20}{'values':>10}  {'first seen':22}last seen")
    for row in types:
        print(f"{row.type:20}{row.values:10,}  {row.first_seen:22}{row.last_seen}")
    print(
        f"{counted(values, 'value')} from {counted(runs, 'run')}; {waiting:,} waiting for review."
    )
    print(f"Folder: {store.folder}")


@app.command()
def export(
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="A .csv, or else JSON Lines.")
    ],
    overwrite: Overwrite = False,
    reason: Reason = "",
    key_file: KeyFile = None,
    state: StateFolder = None,
) -> None:
    """Write every token with its original, in clear."""
    from ..common.cleartext import check_target
    from ..common.summary import counted
    from ..vault import export as job

    store = open_state(key_file, state)
    check_target(output, store.root, [key_file], overwrite=overwrite)
    values = job.export(store, output, reason)
    say(f"Warning: {output} holds {counted(values, 'original')} in clear. Guard it like the key.")


@app.command()
def forget(
    values: Annotated[list[str], typer.Argument(metavar="VALUE|TOKEN...")],
    containing: Annotated[
        bool,
        typer.Option(
            "--containing", help="Also the values that have one of these inside, as for a person."
        ),
    ] = False,
    reason: Reason = "",
    key_file: KeyFile = None,
    state: StateFolder = None,
) -> None:
    """Erase values, and a person in every form. Later jobs replace them, and never store them.

    It prints the tokens that can no longer be revealed. Exit status 3 means that one of the values
    was not in the vault.
    """
    from ..common.summary import counted
    from ..vault import forget as job

    store = open_state(key_file, state)
    tokens, unmatched, others = job.forget(store, values, reason, containing=containing)
    for token in tokens:
        print(token)
    say(f"Forgot {counted(len(tokens), 'token')}.")
    for position in unmatched:
        say(f"Value {position} of {len(values)} was not in the vault.")
    if others:
        say(
            f"Still there: {counted(others, 'related value')}, with it or a part of it inside. "
            "Name those too, or try --containing. `scanveil vault export` shows all values."
        )
    if len(list(store.root.glob("*/vault.sqlite"))) > 1:
        say(f"Warning: {store.root} has vaults for other keys too. Run this with each key.")
    raise typer.Exit(REJECTED if unmatched else 0)


@app.command()
def rotate(
    new_key_file: Annotated[Path, typer.Option(metavar="FILE", help="Made if it is not there.")],
    output: Annotated[
        Path,
        typer.Option("-o", "--output", metavar="FILE", help="For the table of tokens, as CSV."),
    ],
    slug_length: Annotated[
        int | None, typer.Option(min=1, max=64, metavar="N", help="Default: as before.")
    ] = None,
    overwrite: Overwrite = False,
    reason: Reason = "",
    key_file: KeyFile = None,
    state: StateFolder = None,
) -> None:
    """Make a vault for a new key, and a table from the old tokens to the new."""
    from ...transforms.pseudonyms.keys import KeyRef, load_key, make_key_file
    from ..common.cleartext import check_target, refuse_output_folder
    from ..vault import rotate as job

    old = open_state(key_file, state)
    refuse_output_folder(new_key_file)
    make_key_file(new_key_file)
    check_target(output, old.root, [key_file, new_key_file], overwrite=overwrite)
    new = job.rotate(old, load_key(KeyRef.find(new_key_file)), output, slug_length, reason)
    say(f"Wrote {output} and the vault in {new.folder}. From now on, use the key {new_key_file}.")
    say(f"The old key still opens {old.folder}. Delete both once no old token matters.")


@app.command()
def merge(
    others: Annotated[
        list[Path], typer.Argument(metavar="STATE...", help="Other state folders of this key.")
    ],
    reason: Reason = "",
    key_file: KeyFile = None,
    state: StateFolder = None,
) -> None:
    """Take in another analyst's values, names, decisions and runs. It is safe to repeat."""
    from ..common.summary import counted
    from ..vault import merge as job

    store = open_state(key_file, state)
    for other in others:
        values, new, runs, differing = job.merge(store, other, reason)
        say(f"Merged {counted(values, 'value')}, {new:,} new, and {counted(runs, 'new run')}.")
        if differing:
            say(
                f"The vaults differ in {counted(differing, 'surrogate')}. Later runs take this "
                "vault's, and each side's output is still revealed."
            )


@app.command("import")
def take_over(
    database: Annotated[Path, typer.Argument(metavar="entities.db")],
    reason: Reason = "",
    key_file: KeyFile = None,
    state: StateFolder = None,
) -> None:
    """Take over AnonShield's database, so that its tokens can be revealed."""
    from ..common.summary import counted
    from ..vault import anonshield as job

    imported = job.take_over(open_state(key_file, state, create=True), database, reason)
    say(f"Imported {counted(imported.rows, 'value')}, {imported.new:,} of them new.")
    if imported.of_another_key:
        say(
            f"{imported.of_another_key:,} were made under another key. They can be revealed, but "
            "new runs give them other tokens. To keep the tokens, use AnonShield's key."
        )
    if imported.ambiguous:
        say(
            f"Warning: {counted(imported.ambiguous, 'token')} with more than one value cannot be "
            "revealed. `scanveil vault export` shows the candidates."
        )
    say(f"{database} holds its originals in clear. Delete it when you are done with AnonShield.")
