"""What is refused before a job is submitted."""

import json
import os
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.metadata import version
from pathlib import Path

import pytest
from scanveil.runners.flink import flink_runner
from scanveil.runners.flink_jar import ENTRY_CLASS
from support import write
from support.cluster import LOOPBACK, free_port


@pytest.fixture
def answers():
    """What a stand-in for the JobManager says, by path."""
    return {
        "/v1/config": {"flink-version": "1.20.5", "features": {"web-submit": True}},
        "/v1/taskmanagers": {"taskmanagers": [{"freeSlots": 3}, {"freeSlots": 1}]},
    }


@pytest.fixture
def master(answers):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(answers[self.path]).encode())

        def log_message(self, *_):
            pass

    with HTTPServer((LOOPBACK, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"--flink_master={LOOPBACK}:{server.server_port}"
        server.shutdown()


@pytest.fixture
def refused(scanveil):
    def run(*arguments):
        said = scanveil.regex({"a.txt": "a\n"}, "--runner", "flink", *arguments, status=2).err
        assert len(said.splitlines()) == 1
        return said

    return run


def test_defaults_follow_the_cluster_and_can_be_overridden(master):
    values = flink_runner([master]).values
    assert (values["parallelism"], values["sdk_worker_parallelism"]) == (4, 3)
    assert flink_runner([master], workers=2).values["parallelism"] == 2
    given = ["--parallelism=9", "--max_bundle_size=5", "--experiments=a", "--experiments=b"]
    values = flink_runner([master, *given]).values
    assert (values["parallelism"], values["max_bundle_size"]) == (9, "5")
    assert values["experiments"] == ["a", "b"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("--paralelism=2", "Did you mean --parallelism?"),
        ("--parallelism=many", "invalid int value"),
        ("--parallelism=0", "1 or more"),
        ("--parallelism", "--parallelism=VALUE"),
        ("--parallelism=2 --workers 2", "only one"),
        ("--execution_retry_delay=1", "restart-strategy"),
        ("--execution_mode_for_batch=FAST", "BATCH_FORCED"),
        ("--parallelism=5 --execution_mode_for_batch=PIPELINED", "4 are free"),
        ("--job_port=8099", "no job server"),
        ("--save_main_session", "secrets"),
        ("--environment_type=LOOPBACK", "flink_workers"),
        ("--environment_config=pool", "HOST:PORT"),
        ("--flink_master=[auto]", "REST address"),
        ("--flink_job_server_jar=missing.jar", "make flink-jar"),
        ("--flink_job_server_jar=in/a.txt", "does not hold Beam's Flink runner"),
    ],
)
def test_wrong_options(refused, master, arguments, expected):
    assert expected in refused(master, *arguments.split())
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("path", "answer", "expected"),
    [
        ("config", {"flink-version": "2.1.0"}, "FLINK_MINOR=2.1"),
        ("config", {"flink-version": "1.20.5", "features": {"web-submit": False}}, "web.submit"),
        ("config", ["another service"], "is not Flink"),
        ("taskmanagers", {"taskmanagers": []}, "no TaskManager"),
        ("taskmanagers", {"taskmanagers": [{"freeSlots": 0}]}, "no free slot"),
    ],
)
def test_an_unfit_cluster(refused, master, answers, path, answer, expected):
    answers[f"/v1/{path}"] = answer
    assert expected in refused(master)


def test_no_cluster(refused):
    assert "--flink_master=HOST:8081" in refused()
    assert "Connection refused" in refused(f"--flink_master={LOOPBACK}:{free_port()}")


def test_no_jar(refused, master, monkeypatch):
    monkeypatch.delenv("SCANVEIL_FLINK_JAR")
    assert "make flink-jar" in refused(master)


def test_a_jar_of_another_beam(refused, master):
    with zipfile.ZipFile("old.jar", "w") as jar:
        jar.writestr(f"{ENTRY_CLASS.replace('.', '/')}.class", "")
        jar.writestr("org/apache/beam/sdk/sdk.properties", "sdk_version=2.50.0\n")
    said = refused(master, "--flink_job_server_jar=old.jar")
    assert "2.50.0" in said and version("apache-beam") in said


def test_a_file_that_only_this_process_has_open(refused, master):
    with Path(write({"b.txt": "b\n"}, "other"), "b.txt").open() as file:
        for folder in ("/dev/fd", f"/proc/{os.getpid()}/fd"):
            assert "shared file system" in refused(master, f"{folder}/{file.fileno()}")


def test_standard_input(refused, master, monkeypatch):
    with Path(write({"b.txt": "b\n"}, "other"), "b.txt").open() as file:
        monkeypatch.setattr("sys.stdin", file)
        assert "standard input" in refused(master, "-")


def test_a_model_at_a_relative_path(scanveil, master):
    write({"config.json": "{}"}, "model")
    arguments = ("run", "model", "-o", "out", "--model", "model", "--runner", "flink", master)
    assert str(Path("model").absolute()) in scanveil(*arguments, status=2).err
