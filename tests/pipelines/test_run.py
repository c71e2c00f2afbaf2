"""`scanveil run`, through real Beam."""

import json
import os
import sqlite3
import stat
from pathlib import Path
from unittest import mock

import pyarrow.parquet as pq
import pytest
from support import manifest, shapes, token, tree, write
from support.texts import veil_record

HOST = token("HOSTNAME", "tamandua")
ADDRESS = token("IP_ADDRESS", "10.20.4.17")


def test_a_host_has_one_token_in_every_format(scanveil):
    scanveil.regex(
        {
            "a.csv": "hostname,score\nTamandua,9.80\n",
            "b.tsv": "note\tscore\nping tamandua\t1\n",
            "c.json": '{"a": ["TAMANDUA", 1.50]}',
            "d.jsonl": '{"x":"tamandua"}\n{"y":"10.20.4.17"}\n',
            "e.xml": '<r a="tamandua"><!-- tamandua --><b/>tamandua</r>',
            "logs/f.log": "tamandua is 10.20.4.17\r\n",
        }
    )
    files = {name: data.decode() for name, data in tree("out").items() if "_scanveil" not in name}
    assert files == {
        "a.csv": f"hostname,score\n{HOST},9.80\n",
        "b.tsv": f"note\tscore\nping {HOST}\t1\n",
        "c.json": f'{{"a": ["{HOST}", 1.50]}}',
        "d.jsonl": f'{{"x":"{HOST}"}}\n{{"y":"{ADDRESS}"}}\n',
        "e.xml": f'<r a="{HOST}"><!-- {HOST} --><b/>{HOST}</r>',
        "logs/f.log": f"{HOST} is {ADDRESS}\r\n",
    }
    assert manifest()["entities"] == {"HOSTNAME": 8, "IP_ADDRESS": 2}


def test_workers_do_not_change_the_output(scanveil):
    rows = "".join(
        f'10.1.{n % 250}.{n // 250},"node{n % 7}.zorvia.lan\n{"x " * 150}"\n' for n in range(8000)
    )
    write({"big.csv": "ip,note\n" + rows, "small.txt": "zorvia owns 10.1.1.1\n"})
    for workers in (1, 2):
        scanveil("run", "in", "-o", f"out{workers}", "--strategy", "regex", "--workers", workers)
    assert tree("out1") == tree("out2")
    assert manifest("out1")["files"][0]["records"] == 8000
    assert shapes(Path("out2/small.txt").read_text()) == "<HOSTNAME> owns <IP_ADDRESS>\n"


def test_a_bad_file_is_rejected_and_the_others_finish(scanveil):
    files = {"cut.json": '{"a":\n"10.20.4.17", "b": [', "ok.jsonl": '{"a":1}\n{secret\n{"a":2}\n'}
    result = scanveil.regex(files, status=3)
    assert sorted(tree("out")) == ["_scanveil/manifest.json", "ok.jsonl"]
    assert Path("out/ok.jsonl").read_text() == '{"a":1}\n{"a":2}\n'
    assert [(r["source"], r["place"]) for r in manifest()["rejects"]] == [
        (mock.ANY, "line 2"),
        ("ok.jsonl", "line 2"),
    ]
    assert "cut.json, line 2: not valid JSON (the file is cut short)" in result.err
    assert "secret" not in result.err


def test_a_file_that_is_bad_only_at_its_end_is_not_published(scanveil):
    scanveil.regex({"a.csv": "a,b\n" + f"1,{'x' * 999}\n" * 3000 + '2,"open'}, status=3)
    assert list(tree("out")) == ["_scanveil/manifest.json"]


def test_names_of_files_and_folders_are_pseudonymized(scanveil):
    files = {"tamandua/10.20.4.17.csv": "hostname\ntamandua\n"}
    scanveil.regex(files)
    name = f"{HOST[1:-1]}/{ADDRESS[1:-1]}.csv"
    assert sorted(tree("out")) == [name, "_scanveil/manifest.json"]
    assert scanveil("reveal", name).out == "tamandua/10.20.4.17.csv\n"

    scanveil.regex(files, "--keep-names", "--overwrite")
    assert sorted(tree("out")) == ["_scanveil/manifest.json", "tamandua/10.20.4.17.csv"]


def test_two_inputs_never_share_an_output(scanveil):
    write({"a/x.txt": "one", "b/x.txt": "two", "b/X.txt": "three"})
    scanveil("run", "in/a", "in/b/*.txt", "in/a/x.txt", "-o", "out", "--strategy", "regex")
    outputs = {name: data for name, data in tree("out").items() if "_scanveil" not in name}
    assert outputs == {"X.txt": b"three", "x-2.txt": b"one", "x-3.txt": b"two"}


def test_an_output_folder_inside_the_input_is_not_read(scanveil):
    write({"a.txt": "10.20.4.17"})
    for _ in range(2):
        scanveil("run", "in", "-o", "in/out", "--strategy", "regex", "--overwrite")
    assert sorted(tree("in/out")) == ["_scanveil/manifest.json", "a.txt"]


def test_nothing_is_replaced_without_being_asked(scanveil):
    scanveil.regex({"a.txt": "one"})
    assert "--overwrite" in scanveil.regex({"a.txt": "two"}, status=2).err
    assert Path("out/a.txt").read_text() == "one"
    refused = scanveil(
        "run", "in/a.txt", "-o", "in", "--strategy", "regex", "--overwrite", status=2
    )
    assert "is an input" in refused.err
    assert tree("in") == {"a.txt": b"two"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv"], "missing.csv: no such file"),
        (["in", "--slug-length", "65"], "--slug-length"),
        (["in", "--policy", "nonsense"], "neither a file nor one of"),
        (["in", "--entities", "IP_ADRESS"], "unknown entity type IP_ADRESS"),
        (["in", "--state", "out/state"], "outside the output folder"),
        (["in", "--key-file", "in/a.txt"], "fewer than 32 characters"),
        (["in", "--runner", "DataflowRunner"], "--runner takes"),
        (["in", "--runner", "FlinkRunner"], "--flink_master"),
        (["in", "--model", "in"], "no readable config.json"),
    ],
)
def test_wrong_usage_is_found_before_any_work(scanveil, arguments, message):
    write({"a.txt": "text"})
    assert message in scanveil("run", *arguments, "-o", "out", status=2).err
    assert not Path("out").exists()


@pytest.mark.parametrize("paths", [("in", "az://bucket/out"), ("gs://bucket/in", "out")])
def test_a_url_is_not_taken_for_a_folder(scanveil, paths):
    write({"a.txt": "text", "job.yaml": "{inputs: [.], output: 'gs://b/o', strategy: regex}"})
    assert ":// cannot be used" in scanveil("run", paths[0], "-o", paths[1], status=2).err
    assert "gs:// cannot be used" in scanveil("refresh", "in/job.yaml", status=2).err
    assert list(Path().iterdir()) == [Path("in")]


def test_a_token_collision_fails_the_run(scanveil):
    addresses = "".join(f"10.0.0.{n}\n" for n in range(1, 40))
    result = scanveil.regex({"a.txt": addresses}, "--slug-length", "1", status=1)
    assert "collision" in result.err
    assert "--slug-length" in result.err
    assert not Path("out/a.txt").exists()


def test_beams_name_for_the_local_runner_is_taken(scanveil):
    scanveil.regex({"a.txt": "10.20.4.17"}, "--runner", "DirectRunner")
    assert Path("out/a.txt").read_text() == ADDRESS


def test_slug_length_zero_redacts(scanveil):
    scanveil.regex({"a.txt": "10.0.0.1 and 10.0.0.2"}, "--slug-length", "0")
    assert Path("out/a.txt").read_text() == "[IP_ADDRESS] and [IP_ADDRESS]"


def test_the_state_folder_holds_the_table_and_the_vault(scanveil):
    scanveil.regex({"a.txt": "10.20.4.17 twice: 10.20.4.17"})
    state = Path(os.environ["SCANVEIL_STATE"])
    (row,) = pq.read_table(next(state.rglob("mapping.parquet"))).to_pylist()
    assert (row["type"], row["token"]) == ("IP_ADDRESS", ADDRESS)
    vault = sqlite3.connect(next(state.rglob("vault.sqlite")))
    ((kind, slug, digest, first, last),) = vault.execute(
        "SELECT type, slug, hash, first_seen, last_seen FROM pseudonyms"
    )
    assert (f"[{kind}_{slug}]", digest, first) == (ADDRESS, row["hash"], last)
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in state.rglob("*"))


def test_in_memory_stores_nothing(scanveil):
    scanveil.regex({"a.txt": "10.20.4.17"}, "--in-memory")
    assert Path("out/a.txt").read_text() == ADDRESS
    assert not Path(os.environ["SCANVEIL_STATE"]).exists()
    assert sorted(tree("out")) == ["_scanveil/manifest.json", "a.txt"]


def test_parquet_keeps_types_and_late_fields(scanveil):
    records = [{"n": n, "tags": [{"ok": True}]} for n in range(3000)] + [{"late": "10.20.4.17"}]
    scanveil.regex({"a.json": json.dumps(records)}, "--format", "parquet")
    rows = pq.read_table("out/a.json.parquet").to_pylist()
    assert rows[7] == {"n": 7, "tags": [{"ok": True}], "late": None}
    assert rows[-1] == {"n": None, "tags": None, "late": ADDRESS}


def test_a_table_as_json_lines(scanveil):
    scanveil.regex({"a.csv": "ip,n\n10.20.4.17,007\n"}, "--format", "jsonl")
    assert json.loads(Path("out/a.csv.jsonl").read_text()) == {"ip": ADDRESS, "n": "007"}


def test_a_policy_is_applied_and_reported(scanveil):
    policy = "fields:\n  asset: {force: ASSET}\n  secret: drop\n  note: keep\n  typo: keep\n"
    write({"p.yaml": policy}, ".")
    table = "asset,secret,note,other\nBig Iron,x,Big Iron,the big iron\n"
    result = scanveil.regex({"a.csv": table}, "--policy", "p.yaml")
    assert (
        shapes(Path("out/a.csv").read_text()) == "asset,note,other\n<ASSET>,Big Iron,the <ASSET>\n"
    )
    assert "rule for `typo` matched no field" in result.err
    assert manifest()["kept_fields"] == ["note"]


def test_a_policy_without_fields_keeps_the_templates(scanveil):
    write({"p.yaml": "types: {CVE_ID: keep, PORT: stand-in}"}, ".")
    line = {"ts": 1, "uid": "C1", "id.orig_h": "10.20.4.17", "id.resp_h": "10.9.9.9"}
    line |= {"id.resp_p": 4444, "query": "finsql", "note": "CVE-2021-44228"}
    scanveil.regex({"a.jsonl": json.dumps(line) + "\n"}, "--policy", "p.yaml")
    assert manifest()["files"][0]["policies"] == ["zeek"]
    record = json.loads(Path("out/a.jsonl").read_text())
    assert (shapes(record["query"]), record["note"]) == ("<HOSTNAME>", "CVE-2021-44228")
    assert 0 <= int(record["id.resp_p"]) != 4444
    assert record == veil_record(line, policy="p.yaml") | {"id.resp_p": record["id.resp_p"]}


def test_an_anonshield_file_names_what_it_leaves_in_clear(scanveil):
    write({"c.json": '{"force_anonymize": {"IP": {"entity_type": "IP_ADDRESS"}}}'}, ".")
    result = scanveil.regex({"a.csv": "IP,Note\n10.20.4.17,10.9.9.9\n"}, "--policy", "c.json")
    assert Path("out/a.csv").read_text() == f"IP,Note\n{ADDRESS},10.9.9.9\n"
    assert "Left in clear by the policy: Note." in result.err


def test_the_first_run_makes_a_key(scanveil, monkeypatch, caplog):
    monkeypatch.delenv("SCANVEIL_KEY")
    scanveil.regex({"a.txt": "10.20.4.17"})
    key = Path(os.environ["XDG_CONFIG_HOME"], "scanveil/key")
    assert stat.S_IMODE(key.stat().st_mode) == 0o600
    assert str(key) in caplog.text
    assert scanveil("reveal", "out/a.txt").out == "10.20.4.17"


def test_a_policy_that_only_forces_still_cleans_names_and_refuses_plain_text(scanveil):
    write({"p.yaml": "name: Zorvia\ndefault: keep\nfields: {hostname: {force: HOSTNAME}}"}, ".")
    files = {
        "a.json": '{"hostname": "tamandua"}',
        "tamandua.json": '{"tamandua": 1}',
        "b.log": "10.20.4.17",
    }
    result = scanveil.regex(files, "--policy", "p.yaml", status=3)
    assert sorted(tree("out")) == [f"{HOST[1:-1]}.json", "_scanveil/manifest.json", "a.json"]
    assert "b.log: has no fields" in result.err
    assert manifest()["kept_fields"] == [HOST]
    assert manifest()["settings"]["policy"]["name"] == "custom"


def test_text_is_scanned_under_a_policy_that_lists_fields(scanveil):
    write({"c.json": '{"fields_to_anonymize": ["Note"]}'}, ".")
    scanveil.regex({"b.log": "10.20.4.17"}, "--policy", "c.json")
    assert Path("out/b.log").read_text() == ADDRESS


def test_a_condition_holds_for_all_inside_the_value(scanveil):
    write({"p.yaml": "fields:\n  value[name=pin]: {force: PASSWORD}"}, ".")
    scanveil.regex(
        {"a.json": '[{"value": {"a": ["x", 7]}, "name": "pin"}, {"value": {"a": "x"}}]'},
        "--policy",
        "p.yaml",
    )
    first, second = json.loads(shapes(Path("out/a.json").read_text()))
    assert (first["value"], second["value"]) == ({"a": ["<PASSWORD>", "<PASSWORD>"]}, {"a": "x"})


def test_masked_addresses_stay_distinct_as_keys_and_are_not_revealed(scanveil):
    write({"p.yaml": "types: {IP_ADDRESS: mask}"}, ".")
    scanveil.regex({"a.json": '{"10.20.4.17": "10.9.9.9", "10.20.4.18": 1}'}, "--policy", "p.yaml")
    revealed = scanveil("reveal", "out/a.json", status=3).out
    assert revealed == '{"10.20.4.17": "10.9.9.0", "10.20.4.18": 1}'


def test_a_name_that_grows_too_long_is_cut(scanveil):
    scanveil.regex({"é" * 90 + "_10.1.1.1_10.1.1.2_10.1.1.3.txt": "x"})
    assert (
        manifest()["files"][0]["name"] == "é" * 90 + f"_{token('IP_ADDRESS', '10.1.1.1')[1:-1]}.txt"
    )
