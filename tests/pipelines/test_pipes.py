import subprocess
import sys
from pathlib import Path

import pytest
from support import token


def piped(data, *arguments):
    command = [
        Path(sys.executable).with_name("scanveil"),
        "run",
        "-",
        "-o",
        "-",
        "--strategy",
        "regex",
    ]
    return subprocess.run([*command, *arguments], input=data, capture_output=True, check=False)


@pytest.mark.parametrize("workers", ["1", "2"])
def test_standard_input_to_standard_output(workers):
    done = piped(b'{"note": "tamandua"}\n{"host": "tamandua"}\n', "--workers", workers)
    host = token("HOSTNAME", "tamandua")
    assert (done.returncode, done.stdout.decode()) == (
        0,
        f'{{"note": "{host}"}}\n{{"host": "{host}"}}\n',
    )


def test_nothing_of_a_rejected_input_is_written():
    done = piped(b'{"a": ["tamandua", ')
    assert (done.returncode, done.stdout) == (3, b"")
    assert b"Rejected stdin, line 1: not valid JSON" in done.stderr
