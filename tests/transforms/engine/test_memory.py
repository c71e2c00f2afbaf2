"""Every entry point starts from the vault's names and decisions, and a value keeps its type."""

import base64
import json
import os
from pathlib import Path

import pytest
from scanveil.schemas import Settings
from scanveil.transforms import Veil
from support import shapes, token, tree, write
from support.pages import document
from support.pipelines import pseudonymized

JANUARY = {
    "hostname": "quati.zorvia.lan",
    "user": "ifontes",
    "password": "marblequince",
    "full_name": "João Conceição",
    "api_key": "Qx7vLp2mZr9TbW4k",
}
FEBRUARY = "Isolated QUATI: ifontes typed marblequince, says Conceição. Qx7vLp2mZr9TbW4k"
VEILED = "Isolated <HOSTNAME>: <USERNAME> typed <PASSWORD>, says <PERSON>. <AUTH_TOKEN>"


def by_run(scanveil, record, *options):
    write({"a.json": json.dumps(record)})
    scanveil("run", "in/a.json", "-o", "out", "--strategy", "regex", "--overwrite", *options)
    return json.loads(Path("out/a.json").read_text())


def by_refresh(scanveil, record):
    write({"a.json": json.dumps(record)})
    write({"job.yaml": "{inputs: [in], output: set, strategy: regex, format: jsonl}"}, ".")
    scanveil("refresh", "job.yaml")
    return json.loads(json.loads(next(Path("set/latest").glob("*.jsonl")).read_text())["record"])


def by_veil(_, record):
    return Veil(Settings(strategy="regex")).record(record)


def by_transform(_, record):
    return pseudonymized([record], store=True)[0][0]


WAYS = [by_run, by_refresh, by_veil, by_transform]
PAIRS = [*zip(WAYS, WAYS, strict=True), *zip(WAYS, [*WAYS[1:], WAYS[0]], strict=True)]


@pytest.mark.parametrize(("first", "later"), PAIRS)
def test_what_one_job_found_goes_in_the_next(scanveil, first, later):
    first(scanveil, JANUARY)
    assert shapes(later(scanveil, {"note": FEBRUARY})["note"]) == VEILED


@pytest.mark.parametrize("way", [by_run, by_veil, by_transform])
def test_all_store_the_same_names(scanveil, way):
    first = {"url": "https://filmora10.corpx.com/a", "src_ip": "10.2.3.4"}
    way(scanveil, first | {"note": "cpe:/a:zabbixo:agent and host zabbixo.corp.lan"})
    later = by_veil(scanveil, {"note": "filmora10, version 10.2.3.4, zabbixo"})
    assert shapes(later["note"]) == "<HOSTNAME>, version <IP_ADDRESS>, zabbixo"


@pytest.mark.parametrize("way", WAYS)
def test_review_decisions_hold(scanveil, way):
    by_run(scanveil, {"a": 1})
    scanveil("review", "add", "Quillfeather", "--type", "PROJECT")
    assert shapes(way(scanveil, {"note": "on Quillfeather"})["note"]) == "on <PROJECT>"


def test_inspect_and_ner_data_know_the_vault_and_leave_it_as_it_is(scanveil):
    by_run(scanveil, JANUARY)
    vault = tree(os.environ["SCANVEIL_STATE"])
    write({"b.txt": "Isolated QUATI today"})
    shown = scanveil("inspect", "in/b.txt", "--strategy", "regex", "--show-text").out
    assert "'QUATI'" in shown
    scanveil("ner-data", "in/b.txt", "-o", "ner", "--strategy", "regex")
    assert json.loads(Path("ner/ner_data.jsonl").read_text())["label"] == [[9, 14, "HOSTNAME"]]
    after = tree(os.environ["SCANVEIL_STATE"])
    assert all("audit" in name for name, _ in after.items() ^ vault.items())


def test_an_earlier_name_is_found_in_every_disguise(scanveil):
    by_run(scanveil, {**JANUARY, "host": "filmora10"}, "--brand", "Quillfeather")
    encoded = base64.b64encode("Ask Conceição about this one".encode()).decode()
    files = {
        "quati.txt": f"qu%61ti, the myquillfeatherapp module\n{encoded}\n",
        "b.pdf": document("We lost fi1moralO today").tobytes(),
    }
    scanveil("run", write(files, "later"), "-o", "out", "--strategy", "regex", "--overwrite")
    quati = token("HOSTNAME", "quati")
    first, second = Path(f"out/{quati[1:-1]}.txt").read_text().splitlines()
    assert shapes(first) == "<HOSTNAME>, the my<BRAND>app module"
    assert shapes(base64.b64decode(second).decode()) == "Ask <PERSON> about this one"
    assert token("HOSTNAME", "filmora10") in Path("out/b.pdf.txt").read_text()


def test_a_refresh_redoes_only_the_file_that_holds_a_name_from_another_job(scanveil):
    write({"a.txt": "Lunch is at the QUATI today", "b.txt": "Nothing here"}, "tickets")
    write({"job.yaml": "{inputs: [tickets], output: set, strategy: regex, format: jsonl}"}, ".")
    scanveil("refresh", "job.yaml")
    by_run(scanveil, JANUARY)
    assert "Processed 1 of 2" in scanveil("refresh", "job.yaml").err
    assert "QUATI" not in next(Path("set/latest").glob("*.jsonl")).read_text()
    assert "up to date" in scanveil("refresh", "job.yaml").err


def test_names_follow_erasure_rotation_and_in_memory(scanveil):
    by_run(scanveil, JANUARY)
    note = {"note": "It needs the QUATI library and the ifontes library"}
    assert by_run(scanveil, note, "--in-memory") == note
    scanveil("vault", "forget", "ifontes")
    scanveil("vault", "rotate", "--new-key-file", "new.key", "-o", "table.csv")
    for options in ((), ("--key-file", "new.key")):
        output = shapes(by_run(scanveil, note, *options)["note"])
        assert output == "It needs the <HOSTNAME> library and the <USERNAME> library"


def test_a_worker_without_the_vault_fails_the_job(scanveil):
    veil = Veil(Settings(strategy="regex"))
    next(Path(os.environ["SCANVEIL_STATE"]).glob("*/vault.sqlite")).unlink()
    with pytest.raises(Exception, match="finds no vault"):
        veil.text("QUATI")


def test_a_name_of_a_type_that_now_stays_shields_nothing(scanveil):
    by_run(scanveil, {"hostname": "quati"})
    later = by_run(scanveil, {"user": "quati", "note": "quati"}, "--preserve-entities", "HOSTNAME")
    assert set(later.values()) == {token("HOSTNAME", "quati")}


def test_one_value_has_one_type_in_a_run(scanveil):
    scanveil.regex({"a.csv": "user\nquati\n", "b.csv": "hostname\nQuati\n", "c.txt": "quati"})
    host = token("HOSTNAME", "quati")
    assert [data.decode().split()[-1] for data in list(tree("out").values())[1:]] == [host] * 3


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("field", "other", "value"),
    [
        ("user", "hostname", "quati"),
        ("hostname", "user", "quati"),
        ("last_name", "user", "Okonkwo"),
        ("note", "tenant_id", "0b9e5c1e-7d44-4a3b-9d0e-5f2f6a8c1b27"),
        ("md5", "api_key", "9e107d9d372bb6826bd81d3542a419d6"),
    ],
)
def test_a_value_keeps_the_type_that_it_first_had(scanveil, way, field, other, value):
    first = way(scanveil, {field: value})[field]
    assert first.startswith("[")
    assert way(scanveil, {other: value, "text": f"saw {value}"}) == {
        other: first,
        "text": f"saw {first}",
    }


def test_a_forced_type_and_a_decision_overrule_it_and_a_password_stays_apart(scanveil):
    user = by_run(scanveil, {"user": "quati"})["user"]
    write({"p.yaml": "fields: {asset: {force: HOSTNAME}}"}, ".")
    record = {"asset": "quati", "host": "quati", "password": "quati"}
    for _ in range(2):
        forced = by_run(scanveil, record, "--policy", "p.yaml")
        assert (forced["asset"], forced["host"]) == (token("HOSTNAME", "quati"), user)
        assert shapes(forced["password"]) == "<PASSWORD>"
        assert user[-17:] not in forced["password"]
    scanveil("review", "add", "quati", "--type", "PROJECT")
    assert by_run(scanveil, {"host": "quati"}) == {"host": token("PROJECT", "quati")}


def test_in_memory_a_veil_remembers_its_own_calls_only():
    veil, other = (Veil(Settings(strategy="regex"), in_memory=True) for _ in range(2))
    user = veil.record({"user": "quati"})["user"]
    assert veil.record({"hostname": "quati", "a": "QUATI"}) == {"hostname": user, "a": user}
    assert other.text("Lunch is at the QUATI today") == "Lunch is at the QUATI today"
    assert veil.text("Lunch is at the QUATI today") == f"Lunch is at the {user} today"
