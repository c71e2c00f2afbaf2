"""`scanveil review`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .options import KeyFile, StateFolder, open_state, printable, say

if TYPE_CHECKING:
    from ...transforms.vault.review import Item, Review

app = typer.Typer()
decisions = typer.Typer()
app.add_typer(decisions, name="review")

Which = Annotated[str, typer.Argument(metavar="ID|TEXT")]
Type = Annotated[
    str | None, typer.Option("--type", metavar="TYPE", help="See `scanveil entities`.")
]
Substitute = Annotated[str, typer.Option(metavar="TEXT", help="Write this in its place.")]


@contextmanager
def _queue(key_file: Path | None, state: Path | None) -> Iterator["Review"]:
    store = open_state(key_file, state)
    with store.vault() as vault, vault.review() as review:
        yield review


def _find(review: "Review", which: str) -> "Item":
    from ...schemas.errors import UsageError

    for item in review.items():
        if review.id_of(item.text) in (which, review.id_of(which)):
            return item
    raise UsageError(
        "That is not in the queue. `scanveil review list` shows it, and `add` adds to it."
    )


def _type_name(kind: str) -> str:
    from ...schemas.errors import UsageError
    from ...schemas.policy import type_name

    try:
        return type_name(kind)
    except ValueError as error:
        raise UsageError(f"--type: {error}.") from None


@decisions.callback(invoke_without_command=True)
def go_through(context: typer.Context, key_file: KeyFile = None, state: StateFolder = None) -> None:
    """Decide on uncertain findings, one by one. Decisions hold for later runs.

    This shows originals.
    """
    if context.invoked_subcommand:
        return
    if not sys.stdin.isatty():
        show(key_file, state)
        return
    with _queue(key_file, state) as review:
        waiting = sorted(review.items(decided=False), key=lambda item: (item.type, item.text))
    for item in waiting:
        say(printable(f"{item.type}: {item.text}") + "\n    " + printable(item.context))
        answer = typer.prompt("(a)pprove, (k)eep, (e)dit, (s)kip or (q)uit", "s", err=True)[:1]
        if answer == "q":
            return
        if answer == "e":
            kind = typer.prompt("Type", item.type, err=True)
            edit(item.text, kind, None, typer.prompt("Substitute", "", err=True), key_file, state)
        elif answer in "ak":
            (approve if answer == "a" else keep)([item.text], key_file, state)
    say("Nothing more is waiting. Run again with --overwrite for the decisions to take effect.")


@decisions.command("list")
def show(
    key_file: KeyFile = None,
    state: StateFolder = None,
    everything: Annotated[bool, typer.Option("--all", help="The decided ones too.")] = False,
) -> None:
    """List what is waiting, by type: id, type, decision, text and context."""
    with _queue(key_file, state) as review:
        for item in sorted(
            review.items(decided=None if everything else False), key=lambda i: (i.type, i.text)
        ):
            cells = (
                review.id_of(item.text),
                item.type,
                item.decision or "waiting",
                item.text,
                item.context,
            )
            print("\t".join(map(printable, cells)))


@decisions.command()
def approve(
    items: Annotated[list[str], typer.Argument(metavar="ID|TEXT...")],
    key_file: KeyFile = None,
    state: StateFolder = None,
) -> None:
    """Always replace these."""
    with _queue(key_file, state) as review:
        review.put(_find(review, which)._replace(decision="replace") for which in items)


@decisions.command()
def keep(
    items: Annotated[list[str], typer.Argument(metavar="ID|TEXT...")],
    key_file: KeyFile = None,
    state: StateFolder = None,
) -> None:
    """Leave these in clear."""
    with _queue(key_file, state) as review:
        review.put(_find(review, which)._replace(decision="keep") for which in items)


@decisions.command()
def edit(
    which: Which,
    kind: Type = None,
    text: Annotated[str | None, typer.Option(help="What should have been found.")] = None,
    substitute: Substitute = "",
    key_file: KeyFile = None,
    state: StateFolder = None,
) -> None:
    """Approve a finding with another type, text or substitute."""
    with _queue(key_file, state) as review:
        item = _find(review, which)._replace(decision="replace")
        review.put(
            [
                item,
                item._replace(
                    text=text or item.text,
                    type=_type_name(kind or item.type),
                    substitute=substitute,
                ),
            ]
        )


@decisions.command()
def add(
    text: str,
    kind: Type = "BRAND",
    substitute: Substitute = "",
    key_file: KeyFile = None,
    state: StateFolder = None,
) -> None:
    """Always replace something that was missed."""
    from ...transforms.vault.review import Item

    with _queue(key_file, state) as review:
        review.put([Item(text, _type_name(kind or "BRAND"), "", "replace", substitute)])
