import base64
import hashlib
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
    assert "0 failures" in scanveil("verify", "out", "--strict").err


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


def test_other_runs_names_and_likely_misses_fail(scanveil):
    scanveil.regex({"a.txt": "Lunch is at the sagui today\n"})
    scanveil("run", write({"b.txt": "hostname=sagui"}, "other"), "-o", "o2", "--strategy", "regex")
    with Path("out/a.txt").open("a") as file:
        file.write("10.9.9.9\n")
    assert scanveil("verify", "out", status=1).out.splitlines() == [
        "Failed: a.txt: changed since the run wrote it.",
        "Failed: a.txt, line 2: 1 IP_ADDRESS that no run has replaced.",
        "Failed: a.txt, line 1: 1 HOSTNAME that another run replaced.",
    ]


@pytest.mark.parametrize("mended", [False, True])
def test_a_harmless_change_fails_even_with_a_manifest_to_match(scanveil, mended):
    scanveil.regex(FILES)
    before = hashlib.sha256(Path("out/b.txt").read_bytes()).hexdigest()
    write({"b.txt": "three"}, "out")
    if mended:
        path = Path("out/_scanveil/manifest.json")
        path.write_text(path.read_text().replace(before, hashlib.sha256(b"three").hexdigest()))
    expected = "the manifest is not the one" if mended else "b.txt: changed since"
    assert scanveil("verify", "out", status=1).out.startswith(f"Failed: {expected}")


@pytest.mark.parametrize("name", [".git/config", "~$a.docx", "_scanveil/notes.txt"])
def test_clutter_in_the_output_is_foreign(scanveil, name):
    scanveil.regex(FILES)
    write({name: "x"}, "out")
    scanveil("verify", "out", status=1)


def test_a_snapshot_with_mail_passes_and_a_changed_shard_fails(scanveil):
    write({"a.eml": "From: Kim Ndlovu <kim@zorvia.example>\nTo: a@b.example\nSubject: x\n\nHi\n"})
    write({"job.yaml": "{inputs: [in], output: set, strategy: regex, format: jsonl}"}, ".")
    scanveil("refresh", "job.yaml")
    scanveil("verify", "set")
    shard = next(Path("set/latest").glob("*.jsonl"))
    assert "@pseudonym.invalid" in shard.read_text()
    shard.write_text("")
    assert "changed since" in scanveil("verify", "set", status=1).out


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


def test_files_that_the_run_did_not_write_fail(scanveil):
    write({"originals.csv": "a,b\n"}, "out")
    assert "did not write" in scanveil.regex({"a.txt": "10.20.4.17"}).err
    assert "1 more files" in scanveil("verify", "out", status=1).out


WRAPPED = "Whoever logs in as 10.20.4.17 can tell which of the accounts exist on target Grafa"


@pytest.mark.parametrize("preset", [(), ("--preset", "training")])
@pytest.mark.parametrize(
    "files",
    [
        {"a.json": '{"tamandua": "host", "hostname": "tamandua", "my-host": "host"}'},
        {"a.log": "see https://zorvia.example/café/1\n".encode("cp1252")},
        {"a.txt": f"{WRAPPED[-80:]}!\nna 9.\n", "b.txt": "hostname=Grafa\n"},
        {"a.csv": "mac,note\n00:00:00:00:00:00,was 00:00:00:00:00:00 before\n"},
    ],
    ids=[
        "a pseudonym as a key",
        "an original that is no UTF-8",
        "a line cut at 80 characters",
        "zeros",
    ],
)
def test_it_raises_no_false_alarm(scanveil, files, preset):
    scanveil.regex(files, *preset)
    scanveil("verify", "out")


def test_encoded_text_need_not_be_utf8(scanveil):
    encoded = base64.b64encode("é login from 10.20.4.17 was refused".encode("cp1252")).decode()
    scanveil.regex({"a.log": f"body={encoded} to 10.20.4.18\n"}, "--style", "surrogate")
    scanveil("verify", "out")
