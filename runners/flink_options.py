"""Beam's options for a job on Flink: the user's, checked, over scanveil's defaults."""

import argparse
import difflib
import re
import sys
from collections.abc import Collection, Sequence
from importlib.metadata import version
from typing import Any, NoReturn

from ..schemas.errors import UsageError

POOL_ADDRESS = "127.0.0.1:50000"

# With blocking exchanges a job can finish on fewer slots than it began with.
BLOCKING = "BATCH_FORCED"

_DEFAULTS = {
    "job_name": "scanveil",
    "environment_type": "EXTERNAL",
    "environment_config": POOL_ADDRESS,
    "execution_mode_for_batch": BLOCKING,
}

# A bundle's results wait for its end, at every stage of a round.
STREAMING = {"streaming": True, "checkpointing_interval": "10000", "max_bundle_time_millis": "100"}

_MODES = (BLOCKING, "BATCH", "PIPELINED", "PIPELINED_FORCED")
_MINIMUM = {"parallelism": 1, "sdk_worker_parallelism": 0}

_NO_SERVER = "jobs go straight to --flink_master, with no job server"
_NO_STAGING = "nothing is sent to workers but the graph, so install it beside them"
_REFUSED = {
    "streaming": "`scanveil stream` streams, and the other jobs do not",
    "save_main_session": "it could put secrets in the job graph",
    **dict.fromkeys(
        ("environment_option", "environment_options"), "give --environment_config=HOST:PORT"
    ),
    **dict.fromkeys(
        ("number_of_execution_retries", "execution_retry_delay"),
        "Beam ignores it in batch jobs, which follow the cluster's restart-strategy",
    ),
    "flink_version": "the jar decides that",
    **dict.fromkeys(
        "job_endpoint artifact_endpoint job_port artifact_port expansion_port artifacts_dir "
        "job_server_java_launcher job_server_jvm_properties output_executable_path".split(),
        _NO_SERVER,
    ),
    **dict.fromkeys(
        "requirements_file setup_file extra_package extra_packages files_to_stage "
        "sdk_location".split(),
        _NO_STAGING,
    ),
}

Given = list[tuple[str, str | None]]
"""Names and values, in order. A switch has no value."""


def versions() -> str:
    """What must be equal on driver and workers: a graph holds byte code and Beam's classes."""
    return f"Python {sys.version_info[0]}.{sys.version_info[1]} and Beam {version('apache-beam')}"


def split(arguments: Sequence[str]) -> Given:
    given: Given = []
    for argument in arguments:
        if not (match := re.fullmatch(r"--([\w-]+)(?:=(.*))?", argument, re.DOTALL)):
            raise UsageError("Write each of Beam's options as --name=value.")
        if reason := _REFUSED.get(match[1]):
            raise UsageError(f"Drop --{match[1]}: {reason}.")
        given.append((match[1], match[2]))
    return given


def parse(given: Given, runner_options: Collection[str]) -> dict[str, Any]:
    """The values that were given, and the defaults that do not depend on the cluster."""
    from .flink_beam import add_options

    parser = _Parser(add_help=False, allow_abbrev=False, conflict_handler="resolve")
    actions = add_options(parser)
    values: dict[str, Any] = {}
    for name, value in given:
        if name not in actions and name not in runner_options:
            close = difflib.get_close_matches(name, [*actions, *runner_options], 1, 0.8)
            hint = f"Did you mean --{close[0]}?" if close else "See `scanveil run --help`."
            raise UsageError(f"No such option in scanveil or Beam: --{name}. {hint}")
        if value is None and (name not in actions or actions[name].nargs not in (0, "?")):
            raise UsageError(f"Write --{name}=VALUE, with the equals sign.")
        if name not in actions:
            values[name] = value
    ours = [(name, value) for name, value in given if name in actions]
    parsed = parser.parse_args([f"--{n}" if v is None else f"--{n}={v}" for n, v in ours])
    values |= {actions[name].dest: getattr(parsed, actions[name].dest) for name, _ in ours}

    return _checked(_DEFAULTS | values)


def _checked(values: dict[str, Any]) -> dict[str, Any]:
    for name, least in _MINIMUM.items():
        number = str(values.get(name, least))
        if not number.isdecimal() or int(number) < least:
            raise UsageError(f"--{name} takes a whole number, {least} or more.")
    if values["execution_mode_for_batch"] not in _MODES:
        raise UsageError(f"--execution_mode_for_batch takes one of {', '.join(_MODES)}.")
    if values["environment_type"] != "EXTERNAL":
        raise UsageError(
            "Drop --environment_type: workers come from a pool beside each TaskManager, "
            "which holds the key. Start it with `python -m scanveil.runners.flink_workers`."
        )
    if not re.fullmatch(r"[\w.:\[\]-]+:\d+", values["environment_config"]):
        raise UsageError("Give the worker pools' address as --environment_config=HOST:PORT.")
    return values


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"Beam's {message}.")

    def add_value_provider_argument(self, *names: str, **settings: Any) -> None:
        self.add_argument(*names, **settings)
