"""A topic as a refresh's input, on a real broker."""

import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from scanveil.pipelines.refresh import job as refreshing
from scanveil.transforms.io import kafka
from scanveil.transforms.io.messages import is_binary
from support import shapes, tree, write
from support.cluster import until
from support.servers import LOGIN


def job(url, **settings):
    content = {"inputs": [url], "output": "set", "strategy": "regex", "kafka": settings}
    write({"job.yaml": json.dumps(content)}, ".")
    return "job.yaml"


def rows():
    return {row["id"]: shapes(row["text"]) for row in pq.read_table("set/latest").to_pylist()}


def test_offsets_advance_only_with_a_published_snapshot(scanveil, broker, monkeypatch):
    monkeypatch.setattr(kafka, "RANGE_OFFSETS", 2)
    job(broker.url(topic := broker.topic(2)), **{"group.id": "training"})
    broker.send(topic, '{"ip":\n"10.20.4.17"}', '{"n": 1}', "lost tamandua")
    broker.send(topic, '{"n": 2}', partition=1)
    scanveil("refresh", "job.yaml")
    first, snapshot = rows(), tree("set/latest")
    assert list(first.values()) == ["ip: <IP_ADDRESS>", "n: 1", "lost tamandua", "n: 2"]
    assert broker.committed(topic, "training", 2) == [3, 1]

    broker.send(topic, '{"hostname": "tamandua"}', b"\x00\x01", partition=1)
    with monkeypatch.context() as patch:
        patch.setattr(refreshing, "write_snapshot", None)
        scanveil("refresh", "job.yaml", status=1)
    assert (broker.committed(topic, "training", 2), tree("set/latest")) == ([3, 1], snapshot)

    assert "line 1: not valid JSON" in scanveil("refresh", "job.yaml", status=3).err
    assert list(rows().values()) == [
        "ip: <IP_ADDRESS>",
        "n: 1",
        "lost <HOSTNAME>",
        "n: 2",
        "hostname: <HOSTNAME>",
    ]
    assert list(rows())[:4] == list(first)
    assert broker.committed(topic, "training", 2) == [3, 3]


def test_a_missing_topic_is_named(scanveil, broker):
    said = scanveil("refresh", job(broker.url("nothing")), status=1).err
    assert "topic nothing (UNKNOWN_TOPIC" in said


def test_what_was_compacted_away_is_not_published_again(scanveil, broker, monkeypatch):
    monkeypatch.setattr(kafka, "RANGE_OFFSETS", 4)
    soon = {"segment_ms": 100, "min_cleanable_dirty_ratio": 0.001}
    topic = broker.topic(cleanup_policy="compact", **soon)
    for word in ("apples", "erased", "pears", "plums"):
        broker.send(topic, f"about {word}", key=word)
    scanveil("refresh", job(broker.url(topic)))
    assert "about erased" in rows().values()

    broker.send(topic, None, key="erased")

    def is_gone():
        broker.send(topic, "about figs", key="figs")
        return b"about erased" not in [message.value() for message in broker.messages(topic)]

    until(is_gone, "compaction")
    scanveil("refresh", "job.yaml")
    assert set(rows().values()) == {"about apples", "about pears", "about plums", "about figs"}


def test_retention_may_move_during_a_refresh(scanveil, broker, monkeypatch):
    monkeypatch.setattr(kafka, "RANGE_OFFSETS", 2)
    broker.send(topic := broker.topic(), *({"n": n} for n in range(6)))
    execute = refreshing.execute

    def late(*arguments):
        broker.expire(topic, before=3)
        return execute(*arguments)

    monkeypatch.setattr(refreshing, "execute", late)
    scanveil("refresh", job(broker.url(topic)))
    assert sorted(rows().values()) == ["n: 3", "n: 4", "n: 5"]


@pytest.mark.parametrize(
    ("value", "binary"),
    [
        (b"\x0a\x08tamandua\x10\x05", True),
        (b"\x0a\x0atamandua-1", True),
        (b"\x0a\x29" + b"tamandua." * 4 + b"local", True),
        (b"\x22\x20" + b"t" * 32 + b"\x28\xac\x7f", True),
        (b"\x81\xa4host\xa8tamandua", True),
        (b"\xa1dhosthtamandua", True),
        (b"\nlogin failed", False),
        (b"Jos\xe9 logged in\r\n", False),
        ("\x1b[31m\u00e9chec\x1b[0m\tagain".encode(), False),
    ],
)
def test_binary_messages_without_a_nul_are_not_text(value, binary):
    assert is_binary(value) == binary


def test_a_login_works_and_a_wrong_one_is_named(scanveil, broker):
    broker.send(topic := broker.topic(), {"n": 1})
    url = f"kafka://{broker.with_login}/{topic}"
    login = LOGIN | {"security.protocol": "SASL_PLAINTEXT", "sasl.mechanism": "PLAIN"}
    scanveil("refresh", job(url, **login))
    said = scanveil("refresh", job(url, **login | {"sasl.password": "guessed"}), status=1).err
    assert "refuse the login" in said and "guessed" not in said


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"security.protocol": "SSL", "ssl.ca.location": "no.pem"}, "ssl.ca.location names a file"),
        ({"sasl.pasword": "guessed"}, "sasl.pasword is unknown"),
        ({"security.protocol": "guessed"}, "security.protocol has no value"),
    ],
)
def test_a_wrong_setting_is_named_without_its_value(scanveil, broker, settings, cause):
    said = scanveil("refresh", job(broker.url("any"), **settings), status=2).err
    assert cause in said and "guessed" not in said
    assert not Path("set/latest").exists()
