"""Job files for `scanveil stream`, and the command as a process of its own."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil

from support.cluster import kill


def job(inputs, output, **settings):
    content = {"inputs": inputs, "output": output, "strategy": "regex", "workers": 1, **settings}
    Path("job.yaml").write_text(json.dumps(content))
    return "job.yaml"


def lines(folder):
    files = sorted(Path(folder).glob("*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


def alerts(count):
    """Only the first names the host that all mention."""
    notes = (f"lost tamandua at 10.20.{n // 250}.{n % 250}" for n in range(count))
    return [
        {"n": n, "note": note} | ({} if n else {"hostname": "tamandua"})
        for n, note in enumerate(notes)
    ]


@contextmanager
def started(*arguments):
    command = [Path(sys.executable).with_name("scanveil"), "stream", *arguments]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                kill(process)
