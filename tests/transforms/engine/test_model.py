import os
import shutil
import subprocess
import sys
from functools import wraps
from pathlib import Path

import pytest
from scanveil.pipelines.cli import runners
from scanveil.runners import pool
from scanveil.transforms.detect.ner.segments import parts_of, segments
from scanveil.transforms.engine import model
from scanveil.transforms.engine.executor import Executor
from support import shapes, write

AT_A_COMPANY = "Our SOC at Brantwell Logistics saw it."


def test_answers_are_remembered_between_runs(scanveil, monkeypatch):
    write({"a.txt": AT_A_COMPANY})
    scanveil("run", "in", "-o", "out")
    for vault in Path(os.environ["SCANVEIL_STATE"]).glob("*"):
        shutil.copytree(vault / "cache", Path("other", vault.name, "cache"))
    monkeypatch.setattr(model, "shared_tagger", None)
    scanveil("run", "in", "-o", "again", "--state", "other")
    assert shapes(Path("again/a.txt").read_text()) == "Our SOC at <ORGANIZATION> saw it."


def read_by_model(text):
    return [part for segment in segments(text, []) for _, part in parts_of(segment)]


@pytest.mark.parametrize(
    "text",
    [
        "Restarted the Print Service. Nothing else changed.",
        "12:00:01 INFO [Container Allocator] RAS KERNEL done",
        "O Recurso Especial foi negado.",
        "Update OpenSSL and JSBin.",
    ],
)
def test_a_sentence_that_can_hold_no_name_is_not_read(text):
    assert read_by_model(text) == []


@pytest.mark.parametrize(
    "name", ["Uélinton", "Hunter Brown", "Northern Freight Partners", "Иванов"]
)
def test_only_the_words_around_a_possible_name_are_read(name):
    filler = "and the logs were read again " * 5
    (part,) = read_by_model(f"{filler}by {name} {filler}")
    assert name in part
    assert len(part.split()) < 20


def test_a_run_on_the_cpu_imports_no_torch_and_starts_no_telemetry(
    tmp_path, default_model, monkeypatch
):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "a.txt").write_text(AT_A_COMPANY)
    program = (
        "import atexit, sys; from scanveil.pipelines.cli import main; "
        "heavy = {'torch', 'transformers', 'onnxruntime'}; "
        "atexit.register(lambda: print(heavy & {*sys.modules})); main()"
    )
    command = [sys.executable, "-c", program, "run", "a.txt", "-o", "out", "--device", "cpu"]
    command += ["--model", str(default_model.folder)]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert result.stdout.splitlines()[-1] == "{'onnxruntime'}"
    # Telemetry begins by storing an id for the machine beside this folder.
    assert [path.name for path in (tmp_path / "cache").iterdir()] == ["scanveil"]


def test_beside_a_gpu_one_process_has_the_model_for_all_workers(scanveil, monkeypatch):
    steps, submit = {}, Executor.submit

    def noting(executor, job, step, *arguments):
        processes = pool._pools[executor.pool.args[0]]._max_workers
        steps.setdefault(step.__name__, set()).add(processes)
        return submit(executor, job, step, *arguments)

    monkeypatch.setattr(runners, "may_have_gpu", lambda: True)
    monkeypatch.setattr(Executor, "submit", wraps(submit)(noting))
    scanveil("run", write({"a.txt": AT_A_COMPANY}), "-o", "out", "--workers", "2")
    assert shapes(Path("out/a.txt").read_text()) == "Our SOC at <ORGANIZATION> saw it."
    assert steps.pop("read_prose") == {1}
    assert steps["discover"] == steps["rewrite"] == {2}
