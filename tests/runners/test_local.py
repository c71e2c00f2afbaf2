"""What the local runner relies on in Beam, and what it promises."""

import os
import subprocess
import sys

import apache_beam as beam
import psutil
import pytest
from scanveil.runners.local import local_runner
from scanveil.schemas import RunFailed
from scanveil.transforms.beam.steps import run
from scanveil.transforms.engine.executor import Executor
from support import meeting


def test_elements_run_side_by_side_and_no_port_is_open(tmp_path):
    older = {child.pid for child in psutil.Process().children(recursive=True)}
    with local_runner(2) as runner:
        step = run(meeting.meet, Executor(pool=runner.execute), None, tmp_path, os.getpid(), older)
        runner.run(lambda pipeline: pipeline | beam.Create([1, 2]) | step)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["0", "0"]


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
