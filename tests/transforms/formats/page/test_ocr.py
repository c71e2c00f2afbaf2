import json
import os
import shutil
import sys
import tempfile

import pytest
from scanveil.schemas.errors import UnreadableInput, UsageError
from scanveil.transforms.formats.page import ocr
from support.harness import constants
from support.pages import picture

LINE = "The scanner reached quorvex today"


def read():
    lines, _ = ocr.read(picture(LINE), ("en",), 200)
    return [line.fragment.text for line in lines]


@pytest.fixture
def after_tesseract(tmp_path, monkeypatch):
    """Runs some code when the real Tesseract has written its result, before the caller sees it."""
    real = shutil.which("tesseract")
    ocr._installed()

    def install(code):
        wrapper = tmp_path / "tesseract"
        wrapper.write_text(
            f"#!{sys.executable}\nimport json, os, pathlib, subprocess, sys, time\n"
            f"subprocess.run([{real!r}, *sys.argv[1:]], check=True)\n{code}\n"
        )
        wrapper.chmod(0o700)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)

    return install


def test_no_file_has_a_name_while_tesseract_runs(after_tesseract, tmp_path, monkeypatch):
    scratch, report = tmp_path / "scratch", tmp_path / "report.json"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    after_tesseract(
        f"paths = [sys.argv[1], *pathlib.Path({str(scratch)!r}).rglob('*')]\n"
        "files = [os.stat(path) for path in paths if os.path.isfile(path)]\n"
        f"json.dump([(f.st_size > 0, f.st_nlink) for f in files], open({str(report)!r}, 'w'))"
    )
    assert read() == [LINE]
    # The picture and the result are both filled, and neither outlives the process that holds it.
    assert json.loads(report.read_text()) == [[True, 0], [True, 0]]
    assert list(scratch.iterdir()) == []


def test_only_tesseract_is_held_to_one_thread(after_tesseract, monkeypatch):
    monkeypatch.setenv("OMP_THREAD_LIMIT", "8")
    after_tesseract("assert os.environ['OMP_THREAD_LIMIT'] == '1'")
    assert read() == [LINE]
    assert os.environ["OMP_THREAD_LIMIT"] == "8"


def test_a_failure_does_not_quote_tesseract(after_tesseract):
    after_tesseract("sys.exit('quorvex')")
    with pytest.raises(UnreadableInput) as raised:
        read()
    assert raised.value.cause == "Tesseract failed with status 1"
    assert raised.value.__suppress_context__


def test_a_tesseract_that_hangs_is_stopped(after_tesseract):
    after_tesseract("time.sleep(60)")
    with constants({"page.ocr._SECONDS": 1}), pytest.raises(UnreadableInput, match="not finish"):
        read()


def test_a_missing_tesseract_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    ocr._installed.cache_clear()
    with pytest.raises(UsageError, match="apt-get install"):
        read()
