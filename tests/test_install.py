"""The package as users get it. Its dependencies come from this environment."""

import json
import os
import site
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, shapes

UV = Path(sys.executable).with_name("uv")


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_main_job_runs_outside_the_checkout(source, tmp_path):
    package = f"git+file://{ROOT}"
    if source == "wheel":
        call("git", "clone", "--quiet", ROOT, tmp_path / "clone")
        call(UV, "build", "--wheel", "--out-dir", tmp_path / "dist", tmp_path / "clone")
        (package,) = (tmp_path / "dist").glob("*.whl")
    call(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    python = tmp_path / "env/bin/python"
    call(UV, "pip", "install", "--no-deps", "--python", python, package)
    # A path file adds the folder without running its own path files, so not the checkout.
    (packages,) = (tmp_path / "env").glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(site.getsitepackages()[0])

    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    where = call(
        python,
        "-c",
        "import scanveil.schemas as s; print(s.__file__)",
        cwd=tmp_path,
        env=environment,
    )
    assert where.startswith(str(packages))
    command = (python.with_name("scanveil"), "run", ROOT / "examples/data", "-o", "out")
    strategy = "standalone" if source == "wheel" else "regex"
    call(*command, "--strategy", strategy, "--workers", 2, cwd=tmp_path, env=environment)
    ticket = shapes((tmp_path / "out/ticket.txt").read_text())
    assert "that <HOSTNAME> keeps connecting to <IP_ADDRESS> on port <PORT>." in ticket
    assert ticket.startswith("<PERSON> reported")
    written = json.loads((tmp_path / "out/_scanveil/manifest.json").read_text())
    assert bool(written["model"]) == (strategy == "standalone")


@pytest.mark.parametrize("strategy", ["regex", "standalone"])
def test_the_summary_is_the_last_that_a_run_prints(strategy, tmp_path):
    command = (UV.with_name("scanveil"), "run", ROOT / "examples/data", "-o", tmp_path / "out")
    done = subprocess.run(
        [*command, "--strategy", strategy, "--workers", "1"],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=True,
    )
    assert done.stdout.splitlines()[-1].startswith("Report: ")
