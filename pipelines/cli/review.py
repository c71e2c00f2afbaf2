"""`scanveil review`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .options import KeyFile, Reason, StateFolder, open_state, printable, say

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
Project = Annotated[
    str | None, typer.Option(metavar="NAME", help="As it is given to `scanveil run`.")
]


@contextmanager
def _queue(
    key_file: Path | None, state: Path | None, action: str, reason: str = ""
) -> Iterator["Review"]:
    from ...transforms.vault.audit import audit

    store = open_state(key_file, state)
    with store.vault() as vault, vault.review() as review:
        audit(store, action, reason, count=sum(1 for _ in review.items()))
        yield review


def _find(review: "Review", which: str, project: str | None = None) -> list["Item"]:
    """A text can be queued in several projects. That of `project` comes first."""
    from ...schemas.errors import UsageError

    items = [
        i for i in review.items() if which == review.id_of(i) or which.lower() == i.text.lower()
    ]
    if not items:
        raise UsageError(
            "That is not in the queue. `scanveil review list` shows it, and `add` adds to it."
        )
    return sorted(items, key=lambda item: (item.project != project, item.project))


def _type_name(kind: str) -> str:
    from ...schemas.errors import UsageError
    from ...schemas.policy import type_name

    try:
        return type_name(kind)
    except ValueError as error:
        raise UsageError(f"--type: {error}.") from None


@decisions.callback(invoke_without_command=True)
def go_through(
    context: typer.Context,
    project: Project = None,
    reason: Reason = "",
    key_file: KeyFile = None,
    state: StateFolder = None,
) -> None:
    """Decide on uncertain findings, one by one. This shows originals, and is logged.

    A decision to replace holds for all later runs, and one to keep for those of its project.
    """
    if context.invoked_subcommand:
        # What stands before the subcommand must not be lost.
        given = {"project": project, "reason": reason, "key_file": key_file, "state": state}
        context.default_map = {context.invoked_subcommand: {k: v for k, v in given.items() if v}}
        return
    if not sys.stdin.isatty():
        show(project, reason, key_file, state)
        return
    with _queue(key_file, state, "review", reason) as review:
        waiting = _listed(review, project, everything=False)
        ids = list(map(review.id_of, waiting))
    replaced = set()
    for item, which in zip(waiting, ids, strict=True):
        if item.text.lower() in replaced:
            continue
        where = item.project and f" (in {item.project})"
        say(printable(f"{item.type}: {item.text}{where}") + "\n    " + printable(item.context))
        answer = typer.prompt("(a)pprove, (k)eep, (e)dit, (s)kip or (q)uit", "s", err=True)[:1]
        if answer == "q":
            return
        if answer == "e":
            kind = typer.prompt("Type", item.type, err=True)
            substitute = typer.prompt("Substitute", "", err=True)
            edit(which, kind, None, substitute, project, key_file, state)
        elif answer == "a":
            approve([which], project, key_file, state)
        elif answer == "k":
            project = project or (None if item.project else typer.prompt("Project", err=True))
            keep([which], item.project or project, key_file, state)
        replaced |= {item.text.lower()} if answer in ("a", "e") else set()
    say("Nothing more is waiting. Run again with --overwrite for the decisions to take effect.")


def _listed(review: "Review", project: str | None, *, everything: bool) -> list["Item"]:
    items = [*review.waiting(), *(review.items(decided=True) if everything else ())]
    items = [
        item
        for item in items
        if not project or item.project == project or (item.decision and not item.project)
    ]
    return sorted(items, key=lambda item: (item.type, item.text, item.project))


@decisions.command("list")
def show(
    project: Project = None,
    reason: Reason = "",
    key_file: KeyFile = None,
    state: StateFolder = None,
    everything: Annotated[bool, typer.Option("--all", help="The decided ones too.")] = False,
) -> None:
    """List what is waiting, by type: id, type, decision, text, context and any project."""
    with _queue(key_file, state, "review list", reason) as review:
        for item in _listed(review, project, everything=everything):
            cells = [review.id_of(item), item.type, item.decision or "waiting", item.text]
            cells += [item.context, item.project] if item.project else [item.context]
            print("\t".join(map(printable, cells)))


@decisions.command()
def approve(
    items: Annotated[list[str], typer.Argument(metavar="ID|TEXT...")],
    project: Project = None,
    key_file: KeyFile = None,
    state: StateFolder = None,
) -> None:
    """Always replace these, in every project."""
    with _queue(key_file, state, "review approve") as review:
        review.replace([_find(review, which, project)[0] for which in items])


@decisions.command()
def keep(
    items: Annotated[list[str], typer.Argument(metavar="ID|TEXT...")],
    project: Project = None,
    key_file: KeyFile = None,
    state: StateFolder = None,
) -> None:
    """Leave these in clear in one project: the one given, or that of the run that found them."""
    from ...schemas.errors import UsageError

    with _queue(key_file, state, "review keep") as review:
        for item, *others in [_find(review, which, project) for which in items]:
            if not (where := project or (None if others else item.project)):
                raise UsageError(
                    "A decision to keep holds in one project only. Give --project NAME, here and "
                    "to the runs in which it should hold."
                )
            review.keep(item, where)


@decisions.command()
def edit(
    which: Which,
    kind: Type = None,
    text: Annotated[str | None, typer.Option(help="What should have been found.")] = None,
    substitute: Substitute = "",
    project: Project = None,
    key_file: KeyFile = None,
    state: StateFolder = None,
) -> None:
    """Approve a finding with another type, text or substitute."""
    with _queue(key_file, state, "review edit") as review:
        item = _find(review, which, project)[0]
        kind = _type_name(kind or item.type)
        edited = item._replace(text=text or item.text, type=kind, substitute=substitute)
        review.replace([item, edited])


@decisions.command()
def add(
    text: str,
    kind: Type = "BRAND",
    substitute: Substitute = "",
    project: Project = None,
    key_file: KeyFile = None,
    state: StateFolder = None,
) -> None:
    """Always replace something that was missed, in every project."""
    from ...transforms.vault.review import Item

    with _queue(key_file, state, "review add") as review:
        review.replace([Item(text, _type_name(kind or "BRAND"), substitute=substitute)])
