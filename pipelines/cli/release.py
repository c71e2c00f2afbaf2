"""The commands that take an output to its recipient: the web page, the sign-off and its check."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .options import KeyFile, StateFolder, Workers, open_state, printable, say
from .settings import with_settings

if TYPE_CHECKING:
    from ...schemas.settings import Settings

app = typer.Typer()

Folder = Annotated[str, typer.Argument(metavar="DIR", help="A run's output, or a training set.")]


@app.command()
@with_settings
def ui(
    settings: "Settings",
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="The inputs. Or drop them on the page.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="DIR", help="Default: in the state folder."),
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="Default: a free one.")] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
    upload_megabytes: Annotated[int, typer.Option(min=1, help="The most to take in all.")] = 2048,
    key_file: KeyFile = None,
    state: StateFolder = None,
    workers: Workers = None,
) -> None:
    """Run, review and sign off in the browser. The page shows originals, on this machine only."""
    from ...transforms.pseudonyms.keys import KeyRef
    from ..ui.inputs import Inputs
    from ..ui.server import serve
    from ..ui.session import Session
    from .runners import local

    key, store = KeyRef.find(key_file, create=True), open_state(key_file, state)
    store.create()
    inputs = Inputs(folder, upload_megabytes << 20)
    with Session(inputs, settings, key, store, output, lambda own: local(own, workers)) as session:
        serve(session, port, open_browser=not no_browser)


@app.command()
def sign(
    folder: Folder,
    by: Annotated[str, typer.Option(metavar="NAME", help="Who answers for this release.")],
    purpose: Annotated[str, typer.Option(metavar="TEXT")],
    recipient: Annotated[str, typer.Option(metavar="TEXT")],
    despite_failures: Annotated[
        bool, typer.Option("--despite-failures", help="Sign though `verify` fails, and say so.")
    ] = False,
    key_file: KeyFile = None,
    state: StateFolder = None,
) -> None:
    """Verify an output, and put a signed receipt into it. The recipient will read all you type."""
    from .. import receipt as receipts
    from ..common.manifest import RECEIPT
    from ..common.stored import latest_in

    release, store = receipts.Release(by, purpose, recipient), open_state(key_file, state)
    for line in _lines(receipts.sign(folder, store, release, despite_failures=despite_failures)):
        print(printable(line))
    say(f"Wrote {latest_in(folder) / RECEIPT}.")
    say("Tell the recipient the signer's fingerprint by another way.")


@app.command()
def receipt(
    folder: Folder,
    signer: Annotated[
        str | None, typer.Option(metavar="FINGERPRINT", help="As the sender has told it to you.")
    ] = None,
) -> None:
    """Check a folder against its receipt, without the key. Exits with 1 if they differ."""
    from .. import receipt as receipts

    found, problems = receipts.check(folder, signer)
    for line in (*_lines(found), *(f"Failed: {problem}." for problem in problems)):
        print(printable(line))
    if not problems:
        say("The signature holds, and all files are as they were signed.")
    if not signer:
        say("Anyone can sign. Ask the sender for the signer's fingerprint, and give --signer.")
    raise typer.Exit(1 if problems else 0)


def _lines(receipt: dict[str, Any]) -> Iterator[str]:
    from ..common.remains import Remains

    yield f"Signed by {receipt['by']} at {receipt['time']}, as {receipt['signer']}."
    yield f"For {receipt['recipient']}: {receipt['purpose']}"
    failures = receipt["verify"]["failures"]
    yield f"Verify: {'FAILED, first with ' + failures[0] if failures else 'passed'}."
    remains = Remains(*(receipt[name] for name in Remains._fields))
    yield from (f"Open: {point}." for point in remains.open_points())
    yield from (f"Left in clear: {exemption}." for exemption in remains.exemptions)
