"""A kill or a full disk at any point leaves nothing half done, and the next job resumes."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import tree, write

OLD = {"a.csv": "ip\n10.20.4.17\n", "b.txt": "lost tamandua\n"}
NEW = {"c.csv": "hostname\ntamandua\n"}
COMMANDS = {
    "run": ["run", "in", "-o", "out", "--strategy", "regex", "--overwrite"],
    "refresh": ["refresh", "job.yaml"],
}
WHOLE = {"run": "out", "refresh": "out/latest"}


def faulty(command, fault, point):
    """In a child: fails at the given change to the file system. Says how it ended."""
    from scanveil.pipelines.cli import main

    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    count = 0

    def hook(event, arguments):
        nonlocal count
        creates = event == "open" and isinstance(arguments[2], int) and arguments[2] & os.O_CREAT
        removes = fault == "kill" and event in ("os.rename", "os.rmdir")
        if (creates or removes or event in ("os.mkdir", "os.symlink")) and "__pycache__" not in str(
            arguments[0]
        ):
            count += 1
            if count == point and fault == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            if count >= point:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    sys.addaudithook(hook)
    sys.argv = ["scanveil", *COMMANDS[command]]
    try:
        main()
    except SystemExit as ended:
        os._exit(ended.code if count >= point or ended.code else 100)
    finally:
        os._exit(99)


def sweep(command, fault):
    """Runs in a process of its own, which has no threads and so can fork."""
    import apache_beam  # noqa: F401  Once, and not in every child.
    from scanveil.schemas import Settings
    from scanveil.transforms.detect.scanner import Scanner
    from scanveil.transforms.detect.vocabulary import is_common

    Scanner(Settings()).scan("hostname=a 10.1.2.3")
    is_common("word", ("en", "pt"))

    def finish():
        assert faulty(command, fault, 10**9) == 100
        return tree(WHOLE[command])

    write(
        {
            "job.yaml": json.dumps(
                {"inputs": ["in"], "output": "out", "strategy": "regex", "retention": 1}
            )
        },
        ".",
    )
    write(OLD)
    old = finish()
    for folder in ("out", "state"):
        shutil.copytree(folder, f"{folder}.old", symlinks=True)
    write(NEW)
    new = finish()
    layout = sorted(tree("out"))

    for point in range(1, 10**9, 7):
        for folder in ("out", "state"):
            shutil.rmtree(folder)
            shutil.copytree(f"{folder}.old", folder, symlinks=True)
        status = faulty(command, fault, point)
        if status == 100:
            return print(point)
        assert status in ((-signal.SIGKILL,) if fault == "kill" else (0, 1, 2)), (point, status)
        now = {name: data for name, data in tree(WHOLE[command]).items() if "/work/" not in name}
        if command == "refresh" or "_scanveil/manifest.json" in now:
            assert now in (old, new), point
        assert all(data in (old.get(name), new.get(name)) for name, data in now.items()), point
        assert finish() == new, point
        assert sorted(tree("out")) == layout, point
        assert not [*Path().rglob("*.draft"), *Path("out").glob(".*")], point
    return None


@pytest.mark.parametrize("fault", ["kill", "full disk"])
@pytest.mark.parametrize("command", COMMANDS)
def test_at_many_points(command, fault, tmp_path):
    tests = Path(__file__).parents[1]
    environment = os.environ | {"PYTHONPATH": str(tests), "SCANVEIL_STATE": "state"}
    done = subprocess.run(
        [sys.executable, __file__, command, fault],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    assert int(done.stdout) > 25
    assert "tamandua" not in done.stderr


def test_finished_units_are_not_done_again(scanveil, monkeypatch):
    from scanveil.pipelines import run
    from scanveil.transforms.engine import engine

    with monkeypatch.context() as patch:
        patch.setattr(run, "store_run", None)
        scanveil.regex(OLD, status=1)
    monkeypatch.setattr(engine.Engine, "discover", None)
    monkeypatch.setattr(engine.Engine, "rewrite", None)
    scanveil("run", "in", "-o", "out", "--strategy", "regex")
    assert sorted(tree("out")) == ["_scanveil/manifest.json", "a.csv", "b.txt"]


if __name__ == "__main__":
    sweep(*sys.argv[1:])
