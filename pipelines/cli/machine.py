"""The commands that set a machine up."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from .options import KeyFile, StateFolder, say
from .settings import checked_settings

app = typer.Typer()


@app.command(context_settings={"ignore_unknown_options": True})
def doctor(
    beam_options: Annotated[list[str] | None, typer.Argument(hidden=True)] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME|DIR", help="As for `run`.")] = None,
    device: Annotated[str | None, typer.Option(metavar="NAME", help="As for `run`.")] = None,
    lang: Annotated[str | None, typer.Option(metavar="A,B", help="As for `run`.")] = None,
    key_file: KeyFile = None,
    state: StateFolder = None,
) -> None:
    """Check the key, the vault, the model, the GPU, Tesseract and Flink.

    With --flink_master=HOST:PORT it asks that cluster. It exits with 1 if a check fails.
    """
    from ...schemas.errors import UsageError
    from ...transforms.vault.state import state_folder
    from ..doctor import examine

    for option in beam_options or ():
        if not re.match(r"--\w+=", option):
            raise UsageError(f"No such option: {option}. Write Beam's as --name=value.")
    given: dict[str, Any] = {"model": model, "device": device, "lang": lang}
    failed = False
    for finding in examine(
        checked_settings(given), key_file, state_folder(state), beam_options or ()
    ):
        print(f"{finding.status:8}{finding.subject:11}{finding.text}", flush=True)
        failed |= finding.status == "failed"
    raise typer.Exit(int(failed))


@app.command()
def fetch(
    models: Annotated[
        list[str] | None,
        typer.Argument(metavar="MODEL...", help="Default: the one that `run` uses."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="DIR", help="Also copy them there, to carry."),
    ] = None,
    tokenizer: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For training sets. Without a MODEL, the usual one."),
    ] = None,
) -> None:
    """Download models, so that later runs need no network."""
    from ...schemas.recipe import DEFAULT_TOKENIZER
    from ...schemas.settings import DEFAULT_MODEL
    from ...transforms.detect.ner.models import FOLDER_VARIABLE
    from .. import fetch as job

    for name in models or [DEFAULT_MODEL]:
        say(f"{name} is in {job.fetch(name, output)}.")
    if tokenizer := tokenizer or (None if models else DEFAULT_TOKENIZER):
        say(f"The tokenizer {tokenizer} is in {job.fetch_tokenizer(tokenizer, output)}.")
    if output:
        say(f"Take {output} to the other machine, and set {FOLDER_VARIABLE} to its path there.")
