"""Jobs on a real cluster, compared with the same jobs on the local runner."""

import ipaddress
import os
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import psutil
import pytest
import yaml
from support import KEY, manifest, occurs, tree, write
from support.cluster import family, kill, until

ROWS = 25_000
SMALL = {"note.txt": "Login from 10.9.8.7 on vault-7.corp.example.com failed.\n"}
# Enough that each TaskManager gets some, however their names hash.
MANY = {f"{n}.txt": f"Login from 10.9.8.{n} failed.\n" for n in range(24)}


def large_table():
    rows = (
        f"{n},10.{n % 200}.{n // 200}.9,srv{n % 900}.corp.example.com,"
        f'"seen by user{n % 500}@corp.example.com,\nthen by srv{(n + 1) % 900}"\n'
        for n in range(ROWS)
    )
    return "id,ip,host,note\n" + "".join(rows)


def locally(scanveil, *arguments, status=0):
    scanveil("run", "in", "-o", "local", "--state", "local-state", *arguments, status=status)


def on_flink(cluster, *arguments):
    command = ["run", "in", "-o", "out", "--state", "state", "--runner", "flink"]
    return [*command, *cluster.options, *arguments]


def assert_equal_to_local():
    assert tree("out") == tree("local")
    (ours,), (theirs,) = (Path(s).rglob("mapping.parquet") for s in ("state", "local-state"))
    assert ours.read_bytes() == theirs.read_bytes()


def records_by_node(cluster, step):
    """How many elements each TaskManager put out in this step of the last job."""
    job = f"jobs/{cluster.jobs()[-1]['jid']}"
    (vertex,) = (v for v in cluster.rest.get(job)["vertices"] if step in v["name"])
    written = Counter()
    for task in cluster.rest.get(f"{job}/vertices/{vertex['id']}")["subtasks"]:
        written[task["taskmanager-id"].partition("-")[0]] += task["metrics"]["write-records"]
    return written


def listening(processes):
    members = (member for p in processes if p.poll() is None for member in family(p))
    return {c.laddr for m in members for c in m.net_connections() if c.status == "LISTEN"}


def rewrote(units):
    return len(list(Path("out/_scanveil/work/job/marks").glob("rewrite *"))) >= units


@pytest.fixture
def submit(cluster, scanveil):
    """Starts a job on a large table from another process."""
    started = []

    def start():
        write({"hosts.csv": large_table(), **SMALL})
        # Ctrl-C has to work as in a terminal, though a shell's background jobs ignore it.
        script = (
            "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
            "from scanveil.pipelines.cli import main; main()"
        )
        command = [sys.executable, "-c", script, *on_flink(cluster, "--strategy", "regex")]
        started.append(psutil.Popen(command, stderr=subprocess.PIPE, text=True))
        return started[-1]

    yield start
    for driver in started:
        if driver.poll() is None:
            kill(driver)


def test_output_and_mapping_equal_the_local_runners(cluster, scanveil, default_model):
    write(
        {
            "hosts.csv": large_table(),
            "ticket.txt": "Yesterday we asked Margarethe Oyelaran to patch it. She agreed.\n",
            "events.jsonl": '{"src": "10.9.8.7", "password": "tr0ub4dor-and-3"}\n',
            **MANY,
            "broken.zip": b"PK\x03\x04 cut short",
        }
    )
    result = scanveil(*on_flink(cluster, "--device", "cpu"), status=3)
    locally(scanveil, "--device", "cpu", status=3)

    assert_equal_to_local()
    assert "[PERSON_" in Path("out/ticket.txt").read_text()
    assert manifest()["model"]
    assert len(result.err.splitlines()) < 12

    units = sum(records_by_node(cluster, "GroupReduce at Pseudonymize/Spread/").values())
    assert units > len(tree("in")), "no file was split"
    for step in ("Discover", "Rewrite"):
        written = records_by_node(cluster, step)
        assert written["node1"] and written["node2"], step

    logs = cluster.logs()
    for secret in (KEY, "Oyelaran", "10.9.8.7", "tr0ub4dor", "corp.example.com"):
        assert not occurs(secret, logs)
    assert cluster.rest.get("jars")["files"] == []


def test_a_policy_that_needs_no_discovery(cluster, scanveil):
    write({"a.csv": "id,owner\n1,ana\n2,rui\n"})
    Path("policy.yaml").write_text("default: keep\nfields:\n  owner: {force: USERNAME}\n")
    scanveil(*on_flink(cluster, "--policy", "policy.yaml", "--workers", "3"))
    locally(scanveil, "--policy", "policy.yaml")
    assert_equal_to_local()
    assert b"ana" not in tree("out")["a.csv"]


def test_a_refresh_gives_the_same_shards(cluster, scanveil):
    write(MANY | {"a.csv": "ip,note\n10.20.4.17,open\n10.20.4.18,closed\n"})
    job = {"inputs": ["in"], "strategy": "regex", "shard_megabytes": 0.001, "validation": 0.2}
    jobs = {
        "out": {"state": "state", "runner": "flink", "beam_options": cluster.options},
        "local": {"state": "local-state"},
    }
    before = len(cluster.jobs())
    for output, own in jobs.items():
        Path("job.yaml").write_text(yaml.safe_dump(job | own | {"output": output}))
        scanveil("refresh", "job.yaml")

    assert len(cluster.jobs()) == before + 1
    ours, theirs = (tree(Path(output, "latest").resolve()) for output in jobs)
    shards = {name: data for name, data in ours.items() if name.endswith(".parquet")}
    assert len(shards) > 2
    assert ours.keys() == theirs.keys()
    assert shards.items() <= theirs.items()


@pytest.mark.parametrize("victim", ["TaskManager", "worker"])
def test_a_kill_in_mid_job_loses_and_doubles_nothing(cluster, scanveil, submit, victim):
    driver = submit()
    until(lambda: rewrote(1), "the first part")
    node = cluster.nodes[1]
    if victim == "TaskManager":
        kill(node.manager)
    else:
        for worker in (worker for node in cluster.nodes for worker in node.workers()):
            worker.kill()
    _, said = driver.communicate(timeout=360)

    assert driver.returncode == 0, said
    assert cluster.rest.failures(cluster.jobs()[-1]["jid"]), "the kill came too late"
    assert "retrying" in said
    locally(scanveil, "--strategy", "regex")
    assert_equal_to_local()
    assert manifest()["records"] == ROWS + 1


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL], ids=lambda sent: sent.name)
def test_a_job_ends_with_its_driver_and_nothing_listens_beyond_loopback(cluster, submit, sent):
    before = listening(cluster.processes)
    driver = submit()
    # The ports for workers come and go with each stage.
    managers = [node.manager for node in cluster.nodes]
    during = until(lambda: listening(managers) - before, "the ports for workers")
    assert not listening([driver])
    for host, _ in before | during:
        address = ipaddress.ip_address(host)
        assert (getattr(address, "ipv4_mapped", None) or address).is_loopback

    os.kill(driver.pid, sent)
    driver.communicate(timeout=60)
    until(lambda: cluster.jobs()[-1]["state"] == "CANCELED", "the job to be cancelled", 20)
    assert not Path("out/_scanveil/manifest.json").exists()


def test_one_worker_with_another_key_fails_the_job(cluster, scanveil):
    other = "another key, just as long as the right one"
    node = cluster.nodes[1]
    node.start_pool(key=other)
    cluster.mend()
    write(MANY)
    try:
        said = scanveil(*on_flink(cluster, "--strategy", "regex"), status=1).err
    finally:
        kill(node.pool)
    assert "is not the job's key" in said
    assert len(said.splitlines()) == 1
    assert KEY not in said and other not in said
    assert not list(Path("out").glob("*.txt"))


def test_a_missing_pool_is_named(cluster, scanveil):
    write(SMALL)
    for node in cluster.nodes:
        kill(node.pool)
    said = scanveil(*on_flink(cluster, "--strategy", "regex"), status=1).err.splitlines()[-1]
    assert "scanveil.runners.flink_workers" in said
    assert len(said) < 500


def test_a_worker_with_another_python_fails_the_job(cluster, scanveil, monkeypatch):
    monkeypatch.setattr("scanveil.runners.flink_options.versions", lambda: "Python 3.99")
    write(SMALL)
    said = scanveil(*on_flink(cluster, "--strategy", "regex"), status=1).err
    assert "the job was made with Python 3.99" in said
