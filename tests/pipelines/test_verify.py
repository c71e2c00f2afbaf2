import base64
from pathlib import Path

import pytest
from support import write

FILES = {
    "a.csv": "hostname,note\ntamandua,seen at 10.20.4.17\n",
    "b.txt": "one\ntwo\n",
    "c.json": '{"a": {"b": "fine"}}',
}


@pytest.mark.parametrize("export", ["same", "jsonl"])
def test_untouched_output_passes(scanveil, export):
    scanveil.regex(FILES, "--format", export)
    assert "0 failures, 0 warnings" in scanveil("verify", "out", "--strict").err


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("b.txt", "one\nping TAMANDUA\n", "b.txt, line 2: 1 HOSTNAME"),
        ("c.json", '{"a": {"b": "10\\u002e20.4.17"}}', "c.json, field a.b: 1 IP_ADDRESS"),
        ("c.json", '{"tamandua": 1}', "c.json, field #name: 1 HOSTNAME"),
        ("b.txt", base64.b64encode(b"this is on tamandua"), "b.txt: 1 HOSTNAME"),
        ("new/tamandua.txt", "", "new/[HOSTNAME].txt, field #file name"),
        ("c.json", '{"a": ', "c.json, line 1: not valid JSON"),
    ],
)
def test_a_leak_is_located_and_not_printed(scanveil, name, content, place):
    scanveil.regex(FILES)
    write({name: content}, "out")
    result = scanveil("verify", "out", status=1)
    assert f"Failed: {place}" in result.out
    assert "tamandua" not in (result.out + result.err).lower()
    assert "20.4.17" not in result.out + result.err


def test_a_missing_file_fails(scanveil):
    scanveil.regex(FILES)
    Path("out/b.txt").unlink()
    assert "b.txt: listed in the manifest, but missing" in scanveil("verify", "out", status=1).out


def test_other_runs_names_and_likely_misses_are_warnings(scanveil):
    scanveil.regex({"a.txt": "ping jacutinga2 failed for sagui\n"})
    scanveil("run", write({"b.txt": "hostname=sagui"}, "other"), "-o", "o2", "--strategy", "regex")
    with Path("out/a.txt").open("a") as file:
        file.write("10.9.9.9\n")
    assert scanveil("verify", "out").out.splitlines() == [
        "Warning: a.txt, line 2: 1 IP_ADDRESS that no run has replaced.",
        "Warning: a.txt, line 1: 1 HOSTNAME that another run replaced.",
    ]
    scanveil("verify", "out", "--strict", status=1)


def test_kept_fields_and_stand_ins_are_exempt(scanveil):
    write({"p.yaml": "fields: {raw: keep}\ntypes: {IP_ADDRESS: prefix-preserving}"}, ".")
    scanveil.regex(
        {"a.csv": "hostname,ip,raw\ntamandua,10.20.4.17,tamandua\n"}, "--policy", "p.yaml"
    )
    scanveil("verify", "out", "--strict")
    assert "10.20.4.17" in scanveil("reveal", "out/a.csv").out


def test_a_dropped_field_that_is_back_fails(scanveil):
    write({"p.yaml": "fields: {secret: drop}"}, ".")
    scanveil.regex({"a.csv": "a,secret\n1,2\n"}, "--policy", "p.yaml")
    write({"a.csv": "a,secret\n1,x\n"}, "out")
    assert "field secret: 1 DROPPED_FIELD" in scanveil("verify", "out", status=1).out


def test_files_that_the_run_did_not_write_are_pointed_out(scanveil):
    write({"originals.csv": "a,b\n"}, "out")
    assert "did not write" in scanveil.regex({"a.txt": "10.20.4.17"}).err
    assert "1 more files" in scanveil("verify", "out", "--strict", status=1).out
