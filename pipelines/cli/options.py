"""The options that several commands share."""

import functools
import inspect
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from ...schemas.settings import Settings
    from ...transforms.engine.job import Job
    from ...transforms.vault.state import State

Command = Callable[..., None]

REJECTED = 3
_FILE_NAME = re.compile(
    r"[^\s,:]+\.(?:txt|lst|list|[ct]sv|jsonl?|xml|log|pdf|docx|xlsx|pptx|parquet|eml|html|gz)"
)

KeyFile = Annotated[
    Path | None,
    typer.Option(help="The key. Default: SCANVEIL_KEY, or the one in your configuration folder."),
]
StateFolder = Annotated[
    Path | None,
    typer.Option(
        "--state", "--db-dir", help="Holds the vault. Default: SCANVEIL_STATE, or your data folder."
    ),
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")]
ListAsJson = Annotated[bool, typer.Option("--json", help="Print the list as JSON.")]
Reason = Annotated[str, typer.Option(metavar="TEXT", help="For the audit log.", show_default=False)]
RunnerName = Annotated[
    str, typer.Option(metavar="NAME", help="direct or DirectRunner, or else flink or FlinkRunner.")
]
Workers = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Processes. Default: one per core.")
]


def open_state(key_file: Path | None, state: Path | None, *, create: bool = False) -> "State":
    from ...transforms.pseudonyms.keys import KeyRef, load_key
    from ...transforms.vault.state import State, state_folder

    return State(state_folder(state), load_key(KeyRef.find(key_file, create=create)))


def say(line: str) -> None:
    """On standard error, because standard output is for data."""
    print(printable(line), file=sys.stderr)


def printable(text: str) -> str:
    """Text from the inputs must not steer the terminal."""
    return "".join(c if c.isprintable() else " " if c in "\n\t" else ascii(c)[1:-1] for c in text)


def hidden(name: str, kind: Any, **more: Any) -> Any:
    return Annotated[kind | None, typer.Option(f"--{name.replace('_', '-')}", hidden=True, **more)]


def with_options(
    command: Command, call: Command, added: dict[str, Any], without: str = ""
) -> Command:
    """Makes `call` look to typer like the command, with more options."""
    parameters = [p for p in inspect.signature(command).parameters.values() if p.name != without]
    parameters += [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in added.items()
    ]
    functools.update_wrapper(call, command)
    call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    call.__annotations__ = {p.name: p.annotation for p in parameters}
    return call


@contextmanager
def read_only_job(
    settings: "Settings", key_file: Path | None, state: Path | None
) -> Iterator["Job"]:
    """For a command that makes no key and no vault, but has to find what a run would."""
    from ...transforms.engine.job import Job
    from ...transforms.pseudonyms.keys import KeyRef, NoKey, throwaway_key
    from ...transforms.vault.state import state_folder

    with ExitStack() as stack:
        try:
            key, folder = KeyRef.find(key_file), state_folder(state)
        except NoKey:
            key, folder = stack.enter_context(throwaway_key()), None
        yield Job.of(settings, key, folder)


def is_file(text: str) -> bool:
    """Raises for a missing file if the text looks like a file's name."""
    from ...schemas.errors import UsageError

    if os.path.isfile(text):  # noqa: PTH113  A value may be too long for a Path.
        return True
    if _FILE_NAME.fullmatch(text) and not re.search(r"_[0-9a-f]{8}", text):
        raise UsageError(f"{text}: no such file.")
    return False
