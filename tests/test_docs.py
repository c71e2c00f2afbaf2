"""The examples in the README and in docs/ work as they stand."""

import importlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main
from scanveil.pipelines.cli import app
from scanveil.schemas import Settings
from scanveil.schemas.jobs import RefreshJob, StreamJob
from support import ROOT, shapes, write

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
DATA = ROOT / "examples/data"


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page.read_text())


def pages_with(language):
    found = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.stem)


def commands(page):
    """The arguments of each call of scanveil, in a block or in a sentence."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    calls = [found[1] for line in lines if (found := re.search(r"(?:^|\| )scanveil (.*)", line))]
    calls += re.findall(r"`scanveil ([^`]+)`", page.read_text())
    return [shlex.split(call, comments=True) for call in calls]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_commands_and_their_options_exist(page):
    for arguments in commands(page):
        command = typer.main.get_command(app)
        while hasattr(command, "commands") and arguments and arguments[0][0] != "-":
            command = command.commands[arguments.pop(0)]
        known = {"--help", *(name for option in command.params for name in option.opts)}
        used = {word for word in arguments if re.fullmatch(r"--?[a-z][a-z-]*", word)}
        assert used <= known


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text())
    for target, _, anchor in (
        link.partition("#") for link in re.findall(r"\]\((?!http)([^)]+)\)", prose)
    ):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text().lower())
            assert anchor in [re.sub(r"[^\w-]", "", text.replace(" ", "-")) for text in headings]


@pages_with("python")
def test_python_runs(page, scanveil):
    if page.stem == "refresh":
        shutil.copytree(DATA, "scans")
        write({"a.txt": "Seen at 10.20.4.17."}, "tickets")
        write({"job.yaml": blocks(page, "yaml")[0]}, ".")
        scanveil("refresh", "job.yaml")
    write({"example.py": "\n".join(blocks(page, "python"))}, ".")
    environment = os.environ | {"HF_DATASETS_CACHE": "cache"}
    done = subprocess.run([sys.executable, "example.py"], env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def with_inputs(job):
    if "inputs:" not in job.read_text():
        job.write_text(job.read_text() + "inputs: [in]\noutput: out\n")
    return job


@pages_with("yaml")
def test_yaml_is_valid(page, scanveil):
    read = {
        "refresh": lambda path: RefreshJob.load(with_inputs(path)),
        "streams": StreamJob.load,
        "policies": lambda path: Settings(policy=path).policy.fields,
        "site": lambda path: Settings(site=path).site.networks,
        "pentest": lambda path: Settings(pins=path).pins,
        "layout": lambda path: Settings(image_decisions=path).image_decisions,
    }[page.stem]
    for block in blocks(page, "yaml"):
        write({"example.yaml": block.replace("…", "0" * 60)}, ".")
        assert read(Path("example.yaml"))


def test_the_labels_example_scores(scanveil):
    (labels,) = blocks(ROOT / "docs/detection.md", "json")
    write({"labels.jsonl": labels, "scan.csv": "IP,Severity\n10.20.4.17,High\n"}, ".")
    result = scanveil("evaluate", "labels.jsonl", "--strategy", "regex")
    assert re.search(r"all +2 +0 +0", result.out)


def test_the_readme_does_what_it_shows(scanveil):
    shutil.copytree(DATA, "examples/data")
    for arguments in commands(PAGES[0])[:5]:
        result = scanveil(*arguments)
    before, after = blocks(PAGES[0], "text")
    assert "Beatriz Okonkwo" in result.out
    assert (DATA / "ticket.txt").read_text().startswith(before)
    shown = re.sub(r"\[([A-Z_]+)_[0-9a-f]{6}\]", r"<\1>", after)
    assert shapes(Path("out/ticket.txt").read_text()).startswith(shown)
    assert "Fak3" not in Path("out/scan.csv").read_text()
    assert all(f"(docs/{page.name})" in PAGES[0].read_text() for page in PAGES[1:])


def test_the_api_page_lists_all_that_is_public():
    rows = re.findall(r"(?m)^\| `(scanveil\.\w+)` \| (.*) \|$", (ROOT / "docs/api.md").read_text())
    listed = {module: sorted(re.findall(r"`(\w+)`", names)) for module, names in rows}
    for package in ("schemas", "transforms", "runners", "pipelines"):
        module = importlib.import_module(f"scanveil.{package}")
        public = getattr(module, "__all__", [])
        assert sorted(public) == listed.get(module.__name__, [])
        assert all(getattr(module, name).__doc__ for name in public)
