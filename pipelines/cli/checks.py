"""The commands that only look."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from .options import KeyFile, ListAsJson, Reason, StateFolder, Workers, open_state, printable, say
from .settings import with_settings

if TYPE_CHECKING:
    from ...schemas.settings import Settings

app = typer.Typer()


@app.command()
def verify(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="A run's output.")],
    strict: Annotated[bool, typer.Option("--strict", hidden=True)] = False,
    key_file: KeyFile = None,
    state: StateFolder = None,
) -> None:
    """Read a run's output afresh and look for originals and changes. Exits with 1 for any."""
    from ..common.summary import counted
    from ..verify import verify as problems_in

    failures = 0
    for problem in problems_in(folder, open_state(key_file, state)):
        failures += 1
        print(printable(f"Failed: {problem}."))
    say(f"Checked {folder}: {counted(failures, 'failure')}.")
    raise typer.Exit(1 if failures else 0)


@app.command()
def suspects(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="A run's output.")],
    as_json: ListAsJson = False,
    reason: Reason = "",
    key_file: KeyFile = None,
    state: StateFolder = None,
) -> None:
    """List the values that a run was unsure of, likeliest first. This shows originals."""
    from ...transforms.vault.audit import audit
    from ..common.stored import stored_run

    store = open_state(key_file, state)
    listed = stored_run(folder, store)[2].suspects
    audit(store, "suspects", reason, count=len(listed))
    if as_json:
        print(json.dumps([suspect._asdict() for suspect in listed], indent=1))
        return
    for s in listed:
        cells = ["replaced" if s.replaced else "left", f"{s.score:.2f}", s.type, s.value]
        cells += [str(s.occurrences), s.files[0], s.context]
        print("\t".join(map(printable, cells)))
    say(
        "`scanveil review keep` releases one that was replaced, and `review add` has one replaced."
        if listed
        else "The run had no suspects."
    )


@app.command()
def indicators(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="The output of --preset share.")],
    kind: Annotated[
        Literal["csv", "stix"], typer.Option("--format", help="How to write it.")
    ] = "csv",
) -> None:
    """Print the outside addresses, names, URLs and file hashes that a run has kept."""
    from ..common.indicators import as_csv, as_stix, read_list
    from ..common.stored import latest_in

    text = (as_stix if kind == "stix" else as_csv)(read_list(latest_in(folder))).decode()
    print(*map(printable, text.splitlines()), sep="\n")


@app.command()
@with_settings
def evaluate(
    labels: Annotated[Path, typer.Argument(metavar="LABELS", help="Span labels, as JSON Lines.")],
    settings: "Settings",
    data: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="The labelled tables. Default: `csv` beside the labels, or their folder.",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    show_text: Annotated[
        bool, typer.Option("--show-text", help="Quote the text of each error.")
    ] = False,
    workers: Workers = None,
) -> None:
    """Score detection against span labels, by the AnonShield paper's counting rules."""
    from ..evaluate import job
    from .runners import local

    data = data or next(p for p in (labels.parent / "csv", labels.parent, Path()) if p.is_dir())
    score = job.evaluate(job.read_labels(labels), data, settings, local(settings, workers))
    errors = [
        {
            "place": e.place,
            "error": e.kind,
            **e.mark._asdict(),
            **({"text": e.text} if show_text else {}),
        }
        for e in score.errors
    ]
    if as_json:
        print(
            json.dumps(
                {"types": dict(score.rows()), "leaks": score.leaks, "errors": errors}, indent=1
            )
        )
        return
    for error in errors:
        line = "{place}, {start}-{end}: {type} {error}".format_map(error)
        print(f"{line} {error['text']!r}" if show_text else line)
    print(f"{'type':18}{'TP':>7}{'FP':>6}{'FN':>6}{'precision':>11}{'recall':>8}{'F1':>8}")
    for kind, row in score.rows():
        print(
            f"{kind:18}"
            + "{tp:7}{fp:6}{fn:6}{precision:11.3f}{recall:8.3f}{f1:8.3f}".format_map(row)
        )
    print(f"Leaks: {score.leaks}")


@app.command()
def entities() -> None:
    """List the entity types."""
    from ...schemas.entities import CATALOGUE

    for entity in CATALOGUE.values():
        kept = " (stays unless asked for)" if entity.kept else ""
        print(f"{entity.name:18} {entity.source:12} {entity.description}{kept}")
