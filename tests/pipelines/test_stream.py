"""`scanveil stream` on one machine, with a real broker."""

import json
import os
import signal
import time
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from scanveil.pipelines.stream import inputs
from support import occurs, shapes, token, tree, write
from support.cluster import kill, until
from support.streams import alerts, job, lines, started

HOST, ADDRESS = token("HOSTNAME", "tamandua"), token("IP_ADDRESS", "10.20.4.17")
EARLIER = int(time.time() - 3600) * 1000


def test_from_topic_to_topic_with_keys_headers_and_dead_letters(scanveil, broker):
    source, target, dead = (
        broker.topic(2),
        broker.topic(2, max_message_bytes=20_000),
        broker.topic(),
    )
    job(
        [broker.url(source)],
        broker.url(target),
        dead_letters=broker.url(dead),
        kafka={"group.id": "g"},
    )
    headers = [("src_ip", b"10.20.4.17"), ("trace", b"\x00\x01")]
    value = '{"hostname": "tamandua", "load": 1.50}'
    broker.send(source, value, key="tamandua", headers=headers, timestamp=EARLIER)
    broker.send(source, None, key="tamandua")
    deep = '{"a":' * 300 + "1" + "}" * 300
    large = " ".join(f"10.0.{n // 250}.{n % 250}" for n in range(1000))
    broker.send(source, b"\x0a\x08tamandua\x10\x05", deep, large, {"n": 1}, partition=1)
    assert (
        "Published 3 records, and rejected 3."
        in scanveil("stream", "job.yaml", "--drain", status=3).err
    )

    broker.send(source, "ping TAMANDUA", partition=1)
    scanveil("stream", "job.yaml", "--drain")
    first, tombstone, *others = broker.messages(target)
    assert (first.key(), first.value()) == (HOST.encode(), value.replace("tamandua", HOST).encode())
    assert first.timestamp()[1] == EARLIER
    own = dict(first.headers())
    assert (own["src_ip"], own["scanveil-id"]) == (ADDRESS.encode(), f"{source}/0/0".encode())
    assert len(own["trace"]) == 32
    assert (tombstone.key(), tombstone.value()) == (HOST.encode(), None)
    assert [message.value() for message in others] == [b'{"n": 1}', f"ping {HOST}".encode()]
    letters = [json.loads(message.value()) for message in broker.messages(dead)]
    assert [(x["source"], x["place"], x["cause"][:6]) for x in letters] == [
        (f"{source}/1", f"offset {n}", cause)
        for n, cause in enumerate(["binary", "nested", "larger"])
    ]
    assert broker.committed(source, "g", 2) == [2, 5]
    assert scanveil("reveal", ADDRESS).out == "10.20.4.17\n"


def test_a_backlog_is_taken_in_order_of_time(scanveil, broker, monkeypatch):
    monkeypatch.setattr(inputs, "_FIRST_RANGE", 2)
    monkeypatch.setattr(inputs, "_LONGEST_RANGE", 2)
    job([broker.url(source := broker.topic(2))], "out")
    broker.send(source, *({"n": n} for n in range(5)), timestamp=EARLIER)
    broker.send(source, {"hostname": "tamandua"}, timestamp=EARLIER + 1000)
    broker.send(source, "ping tamandua", timestamp=EARLIER + 70_000, partition=1)
    scanveil("stream", "job.yaml", "--drain")
    assert lines("out") == [
        *({"n": n} for n in range(5)),
        {"hostname": HOST},
        {"text": f"ping {HOST}"},
    ]


def test_messages_that_expired_unread_get_a_dead_letter(scanveil, broker):
    job([broker.url(source := broker.topic())], "out", format="parquet")
    broker.send(source, {"n": 0})
    scanveil("stream", "job.yaml", "--drain")
    broker.send(source, *({"n": n} for n in range(1, 5)))
    broker.expire(source, before=4)
    assert (
        "offset 1: it and the next 2 expired"
        in scanveil("stream", "job.yaml", "--drain", status=3).err
    )
    assert pq.read_table("out").to_pylist() == [{"n": 0}, {"n": 4}]


def test_a_watched_folder_is_taken_once_as_files_arrive(scanveil):
    write(
        {"a.csv": "hostname;ip\ntamandua;10.20.4.17\n", "b.log.part": "x", "bad.zip": b"PK\x03\x04"}
    )
    with started(job(["in"], "out", roll_seconds=0.1)) as stream:
        until(lambda: lines("out"), "the first file")
        write({"deep/tamandua.log": "lost tamandua\n"})
        until(lambda: len(lines("out")) == 2, "the second file")
        assert "Another job" in scanveil("stream", "job.yaml", status=2).err
        stream.send_signal(signal.SIGTERM)
        said = stream.communicate(timeout=60)[1]
    assert stream.returncode == 0 and "bad.zip (unread-" in said
    assert "Published 0 records" in scanveil("stream", "job.yaml", "--drain").err
    assert lines("out") == [{"hostname": HOST, "ip": ADDRESS}, {"text": f"lost {HOST}"}]
    (letter,) = lines("out/_scanveil/dead-letters")
    assert letter["source"].startswith("unread-")
    assert not occurs("tamandua", str(tree("out"))) and not occurs("bad", str(tree("out")))


def test_files_go_to_a_topic_and_from_a_store_to_a_store(scanveil, broker, store):
    given, out = store.folder({"a.csv": "hostname\ntamandua\n"}), store.folder()
    scanveil("stream", job([given], broker.url(target := broker.topic())), "--drain")
    assert [json.loads(message.value()) for message in broker.messages(target)] == [
        {"hostname": HOST}
    ]
    scanveil("stream", job([given, store.folder()], out), "--drain")
    assert list(map(json.loads, store.tree(out).values())) == [{"hostname": HOST}]


@pytest.mark.parametrize("victim", ["worker", "driver"])
@pytest.mark.parametrize("to_files", [True, False], ids=["files", "topic"])
def test_a_kill_loses_nothing_and_doubles_no_file(scanveil, broker, victim, to_files):
    source, target, sent = broker.topic(2), broker.topic(2), alerts(12_000)
    for partition in (0, 1):
        broker.send(source, *sent[partition::2], partition=partition)

    def published():
        return (
            lines("out") if to_files else [json.loads(m.value()) for m in broker.messages(target)]
        )

    job([broker.url(source)], "out" if to_files else broker.url(target), workers=2)
    with started("job.yaml", "--drain") as stream:
        until(lambda: published() or stream.poll() is not None, "the first round", 60)
        kill(stream) if victim == "driver" else stream.children()[-1].kill()
        assert len(published()) < len(sent), "the kill came too late"
        said = stream.communicate(timeout=120)[1]
    if victim == "driver":
        scanveil("stream", "job.yaml", "--drain")
    else:
        assert stream.returncode == 0 and "A worker died" in said
    counts = Counter(record["n"] for record in published())
    assert set(counts) == set(range(len(sent))) and (max(counts.values()) == 1 or not to_files)
    assert {shapes(record["note"]) for record in published()} == {"lost <HOSTNAME> at <IP_ADDRESS>"}
    write({"all.jsonl": "".join(json.dumps(record) + "\n" for record in published())}, ".")
    revealed = map(json.loads, scanveil("reveal", "all.jsonl").out.splitlines())
    assert all(record == sent[record["n"]] for record in revealed)


def test_surrogates_stay_the_same_from_round_to_round(scanveil):
    job([write({"a.csv": "hostname\ntamandua\n"})], "out", style="surrogate")
    scanveil("stream", "job.yaml", "--drain")
    write({"b.log": "tamandua\n"})
    scanveil("stream", "job.yaml", "--drain")
    first, second = lines("out")
    assert first["hostname"] == second["text"] != "tamandua"
    assert scanveil("reveal", second["text"], "--run", "any").out == "tamandua\n"


def test_a_wrong_job_is_refused_before_it_starts(scanveil, broker):
    url = broker.url(broker.topic())
    for cause, status, made in (
        ("topics of their own", 2, lambda: job([url], url)),
        ("drop `format`", 2, lambda: job(["."], url, format="parquet")),
        ("no such file", 2, lambda: job(["missing"], "out")),
        ("no such topic", 1, lambda: job([url], broker.url("missing"))),
        ("unknown setting", 2, lambda: job([url], "out", retention=3)),
    ):
        assert cause in scanveil("stream", made(), status=status).err
    assert not Path("out").exists()


@pytest.mark.parametrize("form", ["jsonl", "parquet"])
@pytest.mark.parametrize(
    ("name", "head", "line"),
    [
        ("a.log", "", "line {}\n"),
        ("a.csv", "n,text\n", "7,line {}\n"),
        ("a.jsonl", "", '\n{{"text": "line {}"}}\n'),
    ],
)
def test_a_file_that_grows_or_is_rotated_is_not_doubled(scanveil, name, head, line, form):
    def drained(count):
        assert f"Published {count} record" in scanveil("stream", "job.yaml", "--drain").err

    first, second, third, fourth = map(line.format, "abcd")
    job([write({name: head + first})], "out", format=form)
    drained(1)
    write({name: head + first + second})
    drained(1)
    Path("in", name).touch()
    drained(0)
    write({f"old-{name}": head + first + second + third, name: head + fourth})
    drained(2)
    Path("in", f"old-{name}").rename(f"in/older-{name}")
    drained(0)
    records = lines("out") if form == "jsonl" else pq.read_table("out").to_pylist()
    assert sorted(record["text"] for record in records) == [f"line {n}" for n in "abcd"]


@pytest.mark.parametrize(
    ("name", "start", "more"),
    [
        ("a.log", "ask quorv\nzibtel now\n", "full name: Quorv Zibtel\nlast\n"),
        ("a.csv", "alpha,beta\n", "1,last\n"),
    ],
)
def test_no_new_line_is_lost_if_the_old_ones_read_otherwise(scanveil, name, start, more):
    scanveil("stream", job([write({name: start})], "out"), "--drain")
    before = len(lines("out"))
    write({name: start + more})
    scanveil("stream", "job.yaml", "--drain")
    assert len(lines("out")) - before == more.count("\n") and "last" in str(lines("out")[-1])


def test_a_bad_line_of_a_growing_file_gets_one_dead_letter(scanveil):
    start = '{"n": 1}\n{"n": 2}\n{"n": \n'
    scanveil("stream", job([write({"a.jsonl": start})], "out"), "--drain", status=3)
    write({"a.jsonl": start + '{"n": 3}\n'})
    scanveil("stream", "job.yaml", "--drain")
    assert [record["n"] for record in lines("out")] == [1, 2, 3]
    assert len(lines("out/_scanveil/dead-letters")) == 1


def write_earlier(files):
    write(files)
    for name in files:
        os.utime(Path("in", name), (EARLIER / 1000,) * 2)


def test_half_a_line_waits_for_its_end(scanveil):
    write({"a.log": "up\nlogin from 10.20.4.", "b.json": '{"n": 1}'})
    write_earlier({"old.txt": "no end"})
    with started(job(["in"], "out", roll_seconds=0.1)):
        until(lambda: len(lines("out")) >= 2, "the finished files")
        assert lines("out") == [{"n": 1}, {"text": "no end"}]
        write({"a.log": "up\nlogin from 10.20.4.17\n", "old.txt": "no end yet\n"})
        until(lambda: len(lines("out")) >= 5, "the rest")
    texts = {record["text"] for record in lines("out")[2:]}
    assert texts == {"up", f"login from {ADDRESS}", "no end yet"}


HALF = "login from 10.20.4."


@pytest.mark.parametrize(
    ("name", "start", "was_seen", "encoding"),
    [
        ("a.log", "up\n", False, "utf-8"),
        ("a.log", "\ufeffup\r\n", False, "utf-16-le"),
        ("access_log", "", False, "utf-8"),
        (
            "a.txt",
            "Jan  5 10:00:00 tamandua cron[7]: up\nJan  5 10:00:01 tamandua a: ",
            False,
            "utf-8",
        ),
        ("a.txt", "#separator \\x09\n#fields\tn\tnote\n7\tup\n8\t", False, "utf-8"),
        ("a.txt", "up\n", True, "utf-8"),
        ("a.csv", "n,text\n7,up\n", True, "utf-8"),
        ("a.csv", "note\n", True, "utf-8"),
        ("a.csv", "n,text\n7,up\n8,".ljust(4096 - len(HALF)), False, "utf-8"),
    ],
    ids=[
        "log",
        "wide",
        "only line",
        "syslog",
        "zeek",
        "grown text",
        "grown table",
        "header",
        "buffer",
    ],
)
def test_half_a_line_is_withheld_however_long_it_stands(scanveil, name, start, was_seen, encoding):
    job([write({name: start} if was_seen else {".hidden": ""})], "out")
    scanveil("stream", "job.yaml", "--drain")
    write_earlier({name: (start + HALF).encode(encoding)})
    assert "may be half written" in scanveil("stream", "job.yaml", "--drain", status=3).err
    before = lines("out")
    assert len(before) == start.count("up") and "login" not in str(before)
    assert len(lines("out/_scanveil/dead-letters")) == 1

    Path("in", name).rename(f"in/old-{name}")
    assert "Published 0 records" in scanveil("stream", "job.yaml", "--drain").err
    write({f"old-{name}": f"{start}{HALF}17\n".encode(encoding)})
    scanveil("stream", "job.yaml", "--drain")
    *same, last = lines("out")
    assert same == before and f"login from {ADDRESS}" in str(last)


def test_half_a_line_stays_out_of_a_topic(scanveil, broker):
    write_earlier({"a.log": f"up\n{HALF}"})
    scanveil("stream", job(["in"], broker.url(target := broker.topic())), "--drain", status=3)
    assert [json.loads(message.value()) for message in broker.messages(target)] == [{"text": "up"}]


def test_a_saved_table_needs_no_last_line_break(scanveil):
    scanveil("stream", job([write({"A.CSV": ""})], "out"), "--drain")
    write_earlier({"A.CSV": "n,text\r\n7,up\r\n8,down"})
    scanveil("stream", "job.yaml", "--drain")
    assert [record["text"] for record in lines("out")] == ["up", "down"]


def test_a_name_that_is_not_utf8_is_taken(scanveil):
    scanveil("stream", job([write({"caf\udce9.txt": "open\n"})], "out"), "--drain")
    assert [file.name.endswith("café.txt.jsonl") for file in Path("out").glob("*.jsonl")] == [True]
