"""The command line. Commands import what they need when they run, so `--help` answers at once."""

import atexit
import gc
import logging
import os
import sys

import typer

from ...runners.memory import tune_memory
from . import checks, dataset, inspect, jobs, machine, release, reveal, review, site, stream, vault
from .options import say

app = typer.Typer(
    help="Replaces the identifiers in scans, tickets, logs and reports with keyed pseudonyms.",
    no_args_is_help=True,
    add_completion=False,
    # A traceback with its locals would show the data.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_MODULES = jobs, stream, inspect, reveal, checks, machine, review, release, site, vault, dataset
for module in _MODULES:
    app.add_typer(module.app)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"scanveil {version('scanveil')}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, help="Show the version."
    ),
) -> None:
    pass


def main() -> None:
    tune_memory()
    logging.getLogger("scanveil").addHandler(logging.StreamHandler())
    try:
        app(prog_name="scanveil")
    except Exception as error:
        from ...schemas.errors import UsageError, describe

        if os.environ.get("SCANVEIL_DEBUG"):
            raise
        say(f"Error: {describe(error)}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
    finally:
        atexit.register(_skip_last_collection)


def _skip_last_collection() -> None:
    """The last collection walks all of Beam. With torch it has to run, or torch reports leaks."""
    if "torch" not in sys.modules:
        gc.freeze()
