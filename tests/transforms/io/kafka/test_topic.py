"""A topic as a refresh's input, on a real broker."""

import json
import shutil
import socket
import subprocess
from contextlib import closing
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic
from scanveil.pipelines.refresh import job as refreshing
from scanveil.transforms.io import kafka
from support import ROOT, shapes, tree, write

pytestmark = pytest.mark.skipif(not shutil.which("mvn"), reason="the broker needs Java and Maven")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    jars, folder = ROOT / "build/kafka", tmp_path_factory.mktemp("kafka")
    pom = Path(__file__).with_name("pom.xml")
    fetch = [
        "mvn",
        "-B",
        "-q",
        "-f",
        pom,
        "dependency:copy-dependencies",
        f"-DoutputDirectory={jars}",
    ]
    subprocess.run(fetch, check=True)
    address, controller = f"127.0.0.1:{free_port()}", f"127.0.0.1:{free_port()}"
    settings = {
        "process.roles": "broker,controller",
        "node.id": 1,
        "controller.quorum.voters": f"1@{controller}",
        "controller.listener.names": "CONTROLLER",
        "listeners": f"PLAINTEXT://{address},CONTROLLER://{controller}",
        "log.dirs": folder / "logs",
        "auto.create.topics.enable": "false",
        "offsets.topic.replication.factor": 1,
        "offsets.topic.num.partitions": 1,
    }
    config = folder / "server.properties"
    config.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    java = ["java", "-Xmx512m", "-XX:TieredStopAtLevel=1", "-cp", f"{jars}/*"]
    prepare = ["kafka.tools.StorageTool", "format", "-t", "c2NhbnZlaWwtdGVzdC0wMQ", "-c", config]
    subprocess.run([*java, *prepare], check=True, capture_output=True)
    with subprocess.Popen([*java, "kafka.Kafka", config], stdout=subprocess.DEVNULL) as server:
        try:
            admin = AdminClient({"bootstrap.servers": address, "log_level": 0})
            admin.create_topics([NewTopic("alerts", 2)], request_timeout=120)["alerts"].result()
            yield address
        finally:
            server.kill()


def send(broker, partition, *values):
    producer = Producer({"bootstrap.servers": broker})
    for value in values:
        producer.produce("alerts", value, partition=partition)
    assert producer.flush(60) == 0


def committed(broker):
    with closing(Consumer({"bootstrap.servers": broker, "group.id": "training"})) as consumer:
        return [
            p.offset for p in consumer.committed([TopicPartition("alerts", n) for n in (0, 1)], 60)
        ]


def rows():
    return {row["id"]: shapes(row["text"]) for row in pq.read_table("set/latest").to_pylist()}


def test_offsets_advance_only_with_a_published_snapshot(scanveil, broker, monkeypatch):
    monkeypatch.setattr(kafka, "RANGE_OFFSETS", 2)
    job = {"inputs": [f"kafka://{broker}/alerts"], "output": "set", "strategy": "regex"}
    write({"job.yaml": json.dumps(job | {"kafka": {"group.id": "training"}})}, ".")
    send(broker, 0, '{"ip":\n"10.20.4.17"}', '{"n": 1}', "lost tamandua")
    send(broker, 1, '{"n": 2}')
    scanveil("refresh", "job.yaml")
    first, snapshot = rows(), tree("set/latest")
    assert list(first.values()) == ["ip: <IP_ADDRESS>", "n: 1", "lost tamandua", "n: 2"]
    assert committed(broker) == [3, 1]

    send(broker, 1, '{"hostname": "tamandua"}', b"\x00\x01")
    with monkeypatch.context() as patch:
        patch.setattr(refreshing, "write_shards", None)
        scanveil("refresh", "job.yaml", status=1)
    assert (committed(broker), tree("set/latest")) == ([3, 1], snapshot)

    assert "line 1: not valid JSON" in scanveil("refresh", "job.yaml", status=3).err
    assert list(rows().values()) == [
        "ip: <IP_ADDRESS>",
        "n: 1",
        "lost <HOSTNAME>",
        "n: 2",
        "hostname: <HOSTNAME>",
    ]
    assert list(rows())[:4] == list(first)
    assert committed(broker) == [3, 3]


def test_a_missing_topic_is_named(scanveil, broker):
    write({"job.yaml": json.dumps({"inputs": [f"kafka://{broker}/nothing"], "output": "set"})}, ".")
    assert "topic nothing (UNKNOWN_TOPIC" in scanveil("refresh", "job.yaml", status=1).err
