"""The commands that open the vault."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from .options import REJECTED, KeyFile, StateFolder, is_file, open_state, say

app = typer.Typer()


@app.command()
def reveal(
    items: Annotated[list[str], typer.Argument(metavar="TOKEN...|FILE")],
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="Default: standard output."),
    ] = None,
    key_file: KeyFile = None,
    state: StateFolder = None,
) -> None:
    """Show the originals of tokens, or restore a whole file.

    Exit status 3 means that some tokens are not in the vault.
    """
    from ...schemas.errors import UnreadableInput, UsageError
    from ...transforms.editors.reveal import Revealing
    from ...transforms.storage import writing
    from ..manifest import MANIFEST
    from ..reveal import reveal_file

    def lines(revealing: Revealing) -> list[bytes]:
        originals = [revealing.reveal(item) for item in items]
        revealing.unknown |= set(items) & set(originals)
        return [f"{text}\n".encode(errors="replace") for text in originals]

    if output and any((folder / MANIFEST).exists() for folder in output.resolve().parents):
        raise UsageError(f"{output} is in a run's output folder, which gets sent. Write elsewhere.")
    from_file = is_file(items[0])
    if from_file and len(items) > 1:
        raise UsageError("Give tokens, or one file.")
    with open_state(key_file, state).vault() as vault:
        revealing = Revealing(vault)
        try:
            chunks = reveal_file(Path(items[0]), revealing) if from_file else lines(revealing)
            if output:
                with writing(output, mode=0o600) as out:
                    out.writelines(chunks)
            else:
                sys.stdout.buffer.writelines(chunks)
        except UnreadableInput as error:
            raise UnreadableInput(error.cause, f"{items[0]}, {error.place}".rstrip(", ")) from None
    if unknown := sorted(revealing.unknown):
        say(
            f"Not in the vault, and left as they are: {', '.join(unknown[:10])} ({len(unknown)} in "
            f"all)."
        )
    for reject in revealing.rejects:
        say(f"Left out {reject}.")
    raise typer.Exit(REJECTED if unknown or revealing.rejects else 0)
