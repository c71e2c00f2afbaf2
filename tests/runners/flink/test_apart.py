"""A cluster that shares no folder with the driver: a batch job and a stream, on object storage."""

import json
import signal
from pathlib import Path

from support import KEY, occurs, token, tree, write
from support.cluster import kill, until
from support.streams import alerts, job, started

HOST = token("HOSTNAME", "tamandua")


def test_a_batch_job_equals_the_local_runners_and_knows_the_vault(apart, store, scanveil):
    files = {f"{n}.log": f"lost tamandua from 10.9.8.{n}\n" for n in range(6)}
    given, out = store.folder(files), store.folder()
    write({"a.csv": "hostname\ntamandua\n"}, "earlier")
    for state in ("state", "local-state"):
        scanveil("run", "earlier", "-o", f"{state}-out", "--state", state, "--strategy", "regex")
    on_flink = ["--state", "state", "--runner", "flink", *apart.options]
    scanveil("run", given, "-o", out, "--strategy", "regex", *on_flink)
    scanveil("run", write(files), "-o", "local", "--strategy", "regex", "--state", "local-state")

    assert store.tree(out) == tree("local")
    assert store.tree(out)["0.log"].startswith(f"lost {HOST}".encode())
    scanveil("verify", out, "--state", "state")


def test_a_stream_outlasts_a_kill_and_equals_the_local_runners(apart, store, broker, scanveil):
    source, sent = broker.topic(2), alerts(6000)
    targets = {"flink": broker.topic(2), "local": broker.topic(2)}

    def send(records):
        for partition in (0, 1):
            broker.send(source, *records[partition::2], partition=partition)

    def published(runner):
        by_id = (
            (dict(m.headers())["scanveil-id"], m.value()) for m in broker.messages(targets[runner])
        )
        return dict(by_id)

    def checkpoints():
        return apart.rest.get(f"jobs/{apart.jobs()[-1]['jid']}/checkpoints")["counts"]

    def has(count):
        assert stream.poll() is None, stream.stderr.read()
        return len(published("flink")) >= count

    options = [*apart.options, "--checkpointing_interval=2000"]
    settings = {"runner": "flink", "beam_options": options, "workspace": store.folder()}
    job([broker.url(source)], broker.url(targets["flink"]), workers=2, state="state", **settings)
    send(sent[:10])
    with started("job.yaml") as stream:
        until(lambda: has(10), "the first round", 90)
        passed = checkpoints()["total"]
        until(lambda: checkpoints()["completed"] > passed + 2, "checkpoints", 60)
        until(
            lambda: "round-0" not in str(store.tree(settings["workspace"])), "the round to go", 60
        )
        # From here on the host is only in Flink's state, since the vault's copy is older.
        send(sent[10:])
        until(lambda: "result" in str(store.files.find(settings["workspace"])), "a rewrite", 60)
        for worker in apart.nodes[0].workers():
            worker.kill()
        kill(apart.nodes[1].manager)
        apart.nodes[1].start_manager()
        assert len(published("flink")) < len(sent), "the kill came too late"
        until(lambda: has(len(sent)), "all the records", 240)
        assert checkpoints()["restored"]
        stream.send_signal(signal.SIGTERM)
        said = stream.communicate(timeout=120)[1]
    assert stream.returncode == 0 and "Trying again" not in said, said
    assert apart.jobs()[-1]["state"] == "CANCELED"

    job([broker.url(source)], broker.url(targets["local"]), state="local-state")
    scanveil("stream", "job.yaml", "--drain")
    assert published("flink") == published("local")
    Path("all.jsonl").write_bytes(b"\n".join(published("flink").values()))
    revealed = scanveil("reveal", "all.jsonl", "--state", "state").out.splitlines()
    assert sorted(map(json.loads, revealed), key=lambda record: record["n"]) == sent
    assert not any(occurs(secret, apart.logs()) for secret in (KEY, "tamandua"))
