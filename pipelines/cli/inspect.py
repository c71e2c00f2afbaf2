"""`scanveil inspect`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .options import (
    REJECTED,
    KeyFile,
    Overwrite,
    StateFolder,
    open_state,
    printable,
    read_only_job,
    say,
)
from .settings import with_settings

if TYPE_CHECKING:
    from ...schemas.settings import Settings
    from ..inspect.job import Inspection

app = typer.Typer()

_LONGEST_EXAMPLE = 60


@app.command()
@with_settings
def inspect(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    settings: "Settings",
    output: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--output",
            metavar="FILE",
            help="For the policy, or - to print only that. Default: NAME.policy.yaml, here.",
        ),
    ] = None,
    show_text: Annotated[
        bool, typer.Option("--show-text", help="Quote examples of what would go.")
    ] = False,
    whole: Annotated[bool, typer.Option("--all", help="Read past the first 4 MiB.")] = False,
    overwrite: Overwrite = False,
    key_file: KeyFile = None,
    state: StateFolder = None,
) -> None:
    """Show what would be replaced in each field, and why. Write a policy to start from."""
    from ...schemas.errors import UnreadableInput, UsageError
    from ...transforms.io.storage import Location
    from ..inspect.draft import draft_policy
    from ..inspect.job import inspect as inspect_file

    target = output or Path(f"{file.stem}.policy.yaml")
    if target.resolve() == file.resolve():
        raise UsageError(f"{target} is the input. Give another file with -o.")
    try:
        with read_only_job(settings, key_file, state) as job:
            inspection = inspect_file(file, job.engine(), whole=whole)
    except UnreadableInput as error:
        say(f"Rejected {error}.")
        raise typer.Exit(REJECTED) from None
    if str(target) == "-":
        print(draft_policy(inspection), end="")
    else:
        if show_text:
            _audit(key_file, state, inspection)
        _show(inspection, show_text)
        if target.exists() and not overwrite:
            say(f"{target} exists and was left as it is. Give --overwrite, or another with -o.")
        else:
            Location.of(target).write(draft_policy(inspection).encode())
            say(f"Wrote {target}. Edit it, and try it with --policy.")
    for reject in inspection.rejects[:20]:
        say(f"Rejected {reject._replace(source=str(file))}.")
    raise typer.Exit(REJECTED if inspection.rejects else 0)


def _audit(key_file: Path | None, state: Path | None, inspection: "Inspection") -> None:
    """Without a key there is no vault whose names could show, and no log."""
    from ...transforms.pseudonyms.keys import NoKey
    from ...transforms.vault.audit import audit

    examples = (texts for seen in inspection.fields.values() for texts in seen.examples.values())
    with suppress(NoKey):
        audit(open_state(key_file, state), "inspect", "", count=sum(map(len, examples)))


def _show(inspection: "Inspection", show_text: bool) -> None:
    from ..common.summary import counted

    extent = "" if inspection.whole else ", from its start (--all reads on)"
    print(
        f"Format {inspection.format}, policy {inspection.policy.name}, "
        f"{counted(inspection.records, 'record')}{extent}.\n"
    )
    for place, seen in inspection.fields.items():
        name = ".".join(place.path) or "(text outside fields)"
        rules = list(inspection.policies[place.policy].fields) if place.rule is not None else []
        rule = rules[place.rule] if place.rule is not None else name
        why = f", by the rule `{rule}`" if rule.lower() != name.lower() else ""
        what = {"keep": "LEFT IN CLEAR", "drop": "removed"}.get(place.action)
        unchanged = "" if seen.found else ", nothing found"
        what = what or counted(seen.values, "value") + unchanged
        print(printable(f"{name}: {place.action}{why} ({what})"))
        for (kind, found_by), count in seen.found.most_common():
            examples = seen.examples[kind, found_by] if show_text else []
            quoted = "  ".join(repr(text[:_LONGEST_EXAMPLE]) for text in examples)
            print(f"  {count:7,} {kind:18} {found_by:22} {quoted}".rstrip())
