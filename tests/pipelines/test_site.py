"""`doctor`, `fetch`, and a run at a site without a network."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from scanveil.schemas.settings import DEFAULT_MODEL
from support import KEY, ROOT, shapes, write

SCANVEIL = Path(sys.executable).with_name("scanveil")
# Every Python process of the run loads this.
WATCH = """
import os, socket, sys

def note(line):
    with open(os.environ["WATCH_LOG"], "a") as log:
        print(line, file=log)

def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.sendmsg"):
        if arguments[0].family != socket.AF_UNIX:
            note(f"{event} {arguments[1]}")
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        note(f"{event} {arguments[0]}")

note("started")
sys.addaudithook(watch)
"""


def findings(result):
    return {line[8:19].strip(): (line[:8].strip(), line[19:]) for line in result.out.splitlines()}


def test_doctor_finds_a_working_machine_well(scanveil, default_model, monkeypatch):
    monkeypatch.delenv("SCANVEIL_FLINK_JAR", raising=False)
    scanveil.regex({"a.txt": "10.0.0.1"})
    result = scanveil("doctor")
    found = findings(result)
    assert [found[name][0] for name in ("key", "vault", "model", "Tesseract")] == ["ok"] * 4
    assert default_model.fingerprint in found["model"][1]
    assert found["GPU"][0] in ("ok", "note")
    assert "make flink-jar" in found["Flink"][1]
    assert KEY not in result.out


def test_doctor_says_how_to_mend_each(scanveil, tmp_path):
    scanveil.regex({"a.txt": "10.0.0.1"})
    write({"key": "another key, which is also long enough"}, ".")
    Path("key").chmod(0o644)
    bare = {"PATH": "", "CUDA_VISIBLE_DEVICES": "", "SCANVEIL_FLINK_JAR": str(tmp_path / "key")}
    command = [SCANVEIL, "doctor", "--key-file", "key", "--model", "no/such", "--device", "cuda"]
    done = subprocess.run(command, env=os.environ | bare, capture_output=True, text=True)
    assert done.returncode == 1
    advice = ("chmod 600", "Wrong key", "scanveil fetch", "driver", "apt-get", "make flink-jar")
    for line, words in zip(done.stdout.splitlines(), advice, strict=True):
        assert words in line


def test_doctor_makes_no_key(scanveil, monkeypatch):
    monkeypatch.delenv("SCANVEIL_KEY")
    assert findings(scanveil("doctor", "--model", "no/such", status=1))["key"][0] == "note"
    assert not Path(os.environ["XDG_CONFIG_HOME"]).exists()


@pytest.mark.parametrize("models", ["carried", "cached"])
def test_after_fetch_a_run_opens_no_connection(scanveil, tmp_path, models):
    write({"sitecustomize.py": WATCH}, "watch")
    path = os.pathsep.join(filter(None, ("watch", os.environ.get("PYTHONPATH"))))
    site = {"PYTHONPATH": path, "WATCH_LOG": str(tmp_path / "log"), "no_proxy": "", "NO_PROXY": ""}
    if models == "carried":
        scanveil("fetch", "-o", "stick")
        assert not any(path.is_symlink() for path in Path("stick").rglob("*"))
        site |= {"SCANVEIL_MODELS": "stick", "HF_HUB_CACHE": str(tmp_path / "empty")}
    else:
        assert DEFAULT_MODEL in scanveil("fetch").err
    # Native code passes no audit hook, but its HTTP clients go through a proxy.
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        site |= dict.fromkeys(("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"), address)
        strategy = "standalone" if models == "carried" else "hybrid"
        options = ["-o", "out", "--workers", "2", "--strategy", strategy]
        command = [SCANVEIL, "run", ROOT / "examples/data", *options]
        subprocess.run(command, env=os.environ | site, check=True, timeout=300)
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()
    assert set(Path("log").read_text().splitlines()) == {"started"}
    assert shapes(Path("out/ticket.txt").read_text()).startswith("<PERSON>")


def test_at_such_a_site_a_missing_model_is_not_downloaded(scanveil, monkeypatch):
    monkeypatch.setenv("SCANVEIL_MODELS", "stick")
    error = scanveil("run", write({"a.txt": "a"}), "-o", "out", "--model", "no/such", status=2).err
    assert "nothing is downloaded" in error
