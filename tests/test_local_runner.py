"""What the local runner relies on in Beam, and what it promises."""

import os
import subprocess
import sys
import threading

import apache_beam as beam
import psutil
import pytest
from scanveil.runners.local import local_runner
from scanveil.schemas import RunFailed

meeting = threading.Barrier(2)
seen = []


def meet(_):
    """Returns only if another element is in work at the same time."""
    import test_local_runner as shared

    shared.meeting.wait(timeout=60)
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    shared.seen.append([c for p in family for c in p.net_connections() if c.status == "LISTEN"])


def test_bundles_run_side_by_side_and_no_port_is_open():
    import test_local_runner as shared

    with local_runner(2) as runner:
        runner.run(lambda pipeline: pipeline | beam.Create([1, 2]) | beam.Map(shared.meet))
    assert shared.seen == [[], []]


def test_steps_run_in_other_processes_and_a_dead_one_fails_the_job():
    with local_runner(2) as runner:
        assert runner.execute(os.getpid) != os.getpid()
        with pytest.raises(RunFailed, match="worker died"):
            runner.execute(os._exit, 1)


@pytest.mark.parametrize("command", ["--help", "run --help"])
def test_help_imports_nothing_heavy(command):
    script = "from scanveil.pipelines.cli import main; main()"
    shown = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", script, *command.split()],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in shown.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"apache_beam", "torch", "pyarrow"}
