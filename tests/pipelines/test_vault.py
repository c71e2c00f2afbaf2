import csv
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from scanveil.schemas import Settings
from scanveil.schemas.policy import Policy
from scanveil.transforms import Veil
from scanveil.transforms.io.sealed import load_sealed
from scanveil.transforms.io.storage import Location
from scanveil.transforms.pseudonyms.keys import KeyRef, load_key
from scanveil.transforms.pseudonyms.tokens import open_original
from scanveil.transforms.vault.mapping import read_table
from scanveil.transforms.vault.runs import read_record
from scanveil.transforms.vault.state import State
from support import KEY, ROOT, audit_log, manifest, shapes, token, tree, write

FILES = {
    "a.csv": "hostname,email,password,username\nTAMANDUA,kim@zorvia.example,Fak3-pass,=cmd()\n",
    "b.txt": "From 10.20.4.17 and 203[.]0[.]113[.]50 to https://zorvia.example/?to=kim@zorvia.example"
    "\nAlso 10.20.4.171, port 4444, id 0b7f1c9e-52d4-4a3b-9c1e-7d2f6a8b4c10.",
}


def state():
    return State(Path(os.environ["SCANVEIL_STATE"]), load_key(KeyRef.find()))


def stored_in_clear():
    """All that the key opens in the state folder."""
    store, texts = state(), []
    with store.vault() as vault:
        texts += map(repr, vault.names)
        with vault.entries() as entries:
            texts += (repr((entry, entries.spellings(entry))) for entry in entries)
        with vault.review() as review:
            texts += map(repr, review.items())
    for folder in store.runs.children():
        settings, *rest = read_record(folder, store.key)
        texts += [settings.model_dump_json(), repr(rest)]
        batches = (b for t in folder.children() if t.name != "record" for b in read_table(t))
        rows = (row for batch in batches for row in batch.to_pylist())
        texts += (open_original(store.key, row["original"], row["hash"]) for row in rows)
    return "\n".join(texts)


def test_stats_count_and_show_no_original(scanveil):
    scanveil.regex(FILES)
    facts = json.loads(scanveil("vault", "stats", "--json").out)
    assert {row["type"]: row["values"] for row in facts["types"]}["IP_ADDRESS"] == 3
    assert facts["runs"] == 1
    assert f"{facts['values']} values from 1 run" in scanveil("vault", "stats").out


def test_export_is_private_logged_and_no_formula(scanveil):
    scanveil.regex(FILES)
    assert "Warning" in scanveil("vault", "export", "-o", "all.jsonl", "--reason", "audit").err
    rows = list(map(json.loads, Path("all.jsonl").read_text().splitlines()))
    assert {row["token"]: row["original"] for row in rows}[
        token("IP_ADDRESS", "10.20.4.17")
    ] == "10.20.4.17"
    assert Path("all.jsonl").stat().st_mode & 0o077 == 0
    assert [(e["action"], e["reason"], e["count"]) for e in audit_log()] == [
        ("export", "audit", len(rows))
    ]
    write({"policy.yaml": "fields: {username: {force: USERNAME}}"}, ".")
    scanveil.regex({}, "--overwrite", "--policy", "policy.yaml")
    scanveil("vault", "export", "-o", "all.csv")
    assert ",'=cmd()," in Path("all.csv").read_text()
    assert "gets sent" in scanveil("vault", "export", "-o", "out/all.csv", status=2).err


@pytest.mark.parametrize(
    ("given", "kind", "value"),
    [
        ("Tamandua", "HOSTNAME", "tamandua"),
        (token("HOSTNAME", "tamandua"), "HOSTNAME", "tamandua"),
        ("203.0.113.50", "IP_ADDRESS", "203.0.113.50"),
    ],
)
def test_forget_leaves_nothing_of_a_value(scanveil, given, kind, value):
    write({"words.yaml": "HOSTNAME: [tamandua]", "job.yaml": "inputs: [in]\noutput: set\n"}, ".")
    scanveil.regex(FILES, "--word-list", "words.yaml")
    Path("job.yaml").write_text(Path("job.yaml").read_text() + "strategy: regex")
    scanveil("refresh", "job.yaml")
    with state().vault() as vault, vault.entries() as entries:
        (digest,) = {entry.hash for entry in entries if entry.value.lower() == value}

    assert (
        scanveil("vault", "forget", given, "--reason", "erasure").out == token(kind, value) + "\n"
    )
    assert value not in stored_in_clear().lower()
    assert not any(digest.encode() in data for data in tree(state().root).values())
    assert not state().workspaces.exists()
    assert audit_log()[-1]["tokens"] == [token(kind, value)]
    scanveil("reveal", token(kind, value), status=3)
    assert scanveil("reveal", token("IP_ADDRESS", "10.20.4.17")).out == "10.20.4.17\n"
    scanveil("verify", "out")
    scanveil("vault", "forget", given, status=3)


def test_forget_takes_longer_values_only_when_asked(scanveil):
    scanveil.regex(FILES)
    assert "Value 2 of 2" in scanveil("vault", "forget", "tamandua", "typo", status=3).err
    assert "--containing" in scanveil("vault", "forget", "zorvia.example", status=3).err
    assert "to=kim@" in stored_in_clear()
    scanveil("vault", "forget", "zorvia.example", "10.20.4.17", "--containing")
    assert "kim@" not in stored_in_clear()
    assert "10.20.4.171" in stored_in_clear()


def test_forget_clears_the_review_queue(scanveil):
    text = "They thought that Tupaq Quispehuaman knew. Send X-Quillon-Auth with it."
    scanveil("run", write({"a.txt": text}), "-o", "out", "--policy", "pentest")
    assert "Quispehuaman" in scanveil("review", "list").out
    scanveil("vault", "forget", "Tupaq Quispehuaman")
    assert "Quispehuaman" not in stored_in_clear()
    assert "Quillon" in scanveil("review", "list").out


def test_forget_waits_for_no_job(scanveil):
    scanveil.regex(FILES)
    with state().in_use():
        assert "A job is using" in scanveil("vault", "forget", "tamandua", status=2).err


@pytest.mark.parametrize(
    "options",
    [
        (),
        ("--exact-values", "--slug-length", "10"),
        ("--policy", "shapes.yaml"),
        ("--style", "surrogate", "--pins", "pins.yaml"),
    ],
)
def test_the_rotation_table_leads_to_what_the_new_key_gives(scanveil, options):
    shapes = "types: {IP_ADDRESS: prefix-preserving, UUID: stand-in, EMAIL_ADDRESS: redact}"
    write({"shapes.yaml": shapes, "pins.yaml": "Fak3-pass: hunter-two"}, ".")
    scanveil.regex(FILES, *options)
    scanveil("review", "add", "Quillfeather")
    scanveil("vault", "rotate", "--new-key-file", "new.key", "-o", "table.csv")
    new = ("--key-file", "new.key")
    assert "Quillfeather" in scanveil("review", "list", "--all", *new).out

    table = list(csv.DictReader(Path("table.csv").read_text().splitlines()))
    assert "zorvia" not in str(table)
    translated = {}
    for name in FILES:
        text = Path("out", name).read_text()
        for row in sorted(table, key=lambda row: -len(row["old_token"])):
            text = text.replace(row["old_token"], f"\0{table.index(row)}\0")
        for at, row in enumerate(table):
            text = text.replace(f"\0{at}\0", row["new_token"])
        translated[name] = text
        write({name: text}, "translated")
        run = ("--run", "out") if options[:1] in (("--policy",), ("--style",)) else ()
        status = 3 * ("[EMAIL_ADDRESS]" in text)
        before = scanveil("reveal", f"out/{name}", status=status).out
        assert scanveil("reveal", f"translated/{name}", *run, *new, status=status).out == before
    scanveil("run", "in", "-o", "anew", "--strategy", "regex", *options, *new)
    assert {name: Path("anew", name).read_text() for name in FILES} == translated
    assert manifest("anew")["key_fingerprint"] != manifest()["key_fingerprint"]


def test_a_rotation_that_would_merge_two_values_does_nothing(scanveil):
    scanveil.regex({"a.txt": " ".join(f"10.0.0.{n}" for n in range(1, 40))})
    rotate = ("vault", "rotate", "--new-key-file", "new.key", "-o", "table.csv")
    assert "share a token" in scanveil(*rotate, "--slug-length", 1, status=1).err
    assert not Path("table.csv").exists()
    assert (
        json.loads(scanveil("vault", "stats", "--json", "--key-file", "new.key").out)["values"] == 0
    )
    scanveil(*rotate)
    assert (
        "is the old one" in scanveil(*rotate, "--overwrite", "--key-file", "new.key", status=2).err
    )


def test_no_command_writes_over_a_key_the_vault_or_a_file(scanveil):
    write({"key": KEY, "precious": "mine"}, ".")
    scanveil.regex(FILES)
    before = tree(".") | tree(state().root)
    targets = {"key": "is a key", state().audit_log: "vault's folder", "precious": "exists"}
    rotate = ("vault", "rotate", "--new-key-file", "new.key")
    for command in (("reveal", "out/a.csv"), ("vault", "export"), rotate):
        for target, why in targets.items():
            assert why in scanveil(*command, "-o", target, "--key-file", "key", status=2).err
    assert "is a key" in scanveil(*rotate, "-o", "new.key", "--overwrite", status=2).err
    scanveil("vault", "export", "-o", "-", status=2)
    Path("new.key").unlink()
    assert tree(".") | tree(state().root) == before


def test_an_emptied_vault_is_not_taken_for_a_new_one(scanveil):
    scanveil.regex(FILES)
    (state().folder / "vault.sqlite").write_bytes(b"")
    assert "backup" in scanveil("reveal", "out/a.csv", status=1).err
    assert "backup" in scanveil.regex({}, "--overwrite", status=1).err


@pytest.mark.parametrize("style", ["token", "surrogate"])
def test_runs_at_the_same_time_share_a_new_vault(scanveil, style):
    program = Path(sys.executable).with_name("scanveil")
    command = [program, "run", "--strategy", "regex", "--style", style]
    jobs = []
    for n in range(4):
        text = " ".join(f"10.{third}.{k // 250}.{k % 250}" for k in range(500) for third in (n, 9))
        jobs.append(subprocess.Popen([*command, write({"a.txt": text}, f"in{n}"), "-o", f"out{n}"]))
    assert [job.wait() for job in jobs] == [0] * 4
    facts = json.loads(scanveil("vault", "stats", "--json").out)
    assert (facts["values"], facts["runs"]) == (2500, 4)
    for n in range(4):
        assert scanveil("reveal", f"out{n}/a.txt").out == Path(f"in{n}/a.txt").read_text()


HERS = [
    ("full_name", "Beatriz Okonkwo"),
    ("full_name", "Okonkwo, Beatriz"),
    ("full_name", "Dr. Okonkwo"),
    ("full_name", "Beatriz Adaeze Okonkwo"),
    ("email", "beatriz.okonkwo@zorvia.example"),
    ("email", "b.okonkwo@other.example"),
    ("email", "beatriz@zorvia.example"),
    ("username", "bokonkwo"),
    ("username", "okonkwob2"),
    ("hostname", "okonkwo-laptop"),
    ("url", "https://wiki.zorvia.example/?who=Beatriz%20Okonkwo"),
]
OTHERS = [
    ("full_name", "Chidi Okonkwo"),
    ("email", "chidi.okonkwo@zorvia.example"),
    ("username", "cokonkwo"),
    ("hostname", "tamandua"),
]


def veiled(veil, fields):
    return [record.popitem()[1] for record in veil.records([{k: v} for k, v in fields])]


@pytest.mark.parametrize("given", ["Beatriz Okonkwo", "beatriz.okonkwo@zorvia.example", "BOKONKWO"])
def test_a_person_is_forgotten_in_every_form_and_for_good(scanveil, given):
    veil = Veil(Settings(strategy="regex"))
    hers, others = veiled(veil, HERS), veiled(veil, OTHERS)
    sentence = veil.text("Ask BEATRIZ, or bokonkwo, or Okonkwo.")
    assert shapes(sentence) == "Ask <PERSON>, or <USERNAME>, or <PERSON>."
    scanveil("vault", "forget", given)
    for _ in range(2):
        assert not re.search("(?i)beatriz|bokonkwo|okonkwob|laptop|adaeze", stored_in_clear())
        assert scanveil("reveal", *hers, sentence, status=3).out.splitlines() == [*hers, sentence]
        assert scanveil("reveal", *others).out.splitlines() == [value for _, value in OTHERS]
        assert veil.text("Ask BEATRIZ, or bokonkwo, or Okonkwo.") == sentence
        assert veiled(veil, HERS) == hers


def test_a_given_name_that_another_has_stays(scanveil):
    veil = Veil(Settings(strategy="regex"))
    veiled(veil, [("full_name", "Beatriz Okonkwo"), ("full_name", "Beatriz Lindqvist")])
    given = veil.text("Beatriz")
    scanveil("vault", "forget", "Beatriz Okonkwo")
    assert scanveil("reveal", given).out == "Beatriz\n"
    assert "Okonkwo" not in stored_in_clear()


@pytest.mark.parametrize(
    ("kind", "value", "later"),
    [
        ("PERSON", "João Conceição", "Joa\u0303o Conceic\u0327a\u0303o"),
        ("PERSON", "山田 太郎", "山田 太郎"),
        ("PERSON", "Seán O'Brien-Nwosu", "SEÁN O'BRIEN-NWOSU"),
        ("PASSWORD", "!Fak3-pass", "!Fak3-pass"),
        ("HOSTNAME", "quati7.zorvia.lan", "QUATI7"),
    ],
)
def test_a_forgotten_name_is_still_replaced_after_a_rotation(scanveil, kind, value, later):
    policy = Policy.model_validate({"fields": {"a": {"force": kind}}})
    Veil(Settings(strategy="regex", policy=policy)).record({"a": value})
    scanveil("vault", "forget", value)
    scanveil("vault", "rotate", "--new-key-file", "new.key", "-o", "table.csv")
    made = Veil(Settings(strategy="regex"), key=KeyRef.find("new.key")).text(f"So {later} it is.")
    assert shapes(made) == f"So <{kind}> it is."
    assert scanveil("reveal", made, "--key-file", "new.key", status=3).out == made + "\n"


@pytest.mark.parametrize("style", ["token", "surrogate"])
def test_a_refresh_does_not_bring_back_who_was_forgotten(scanveil, style):
    job = f"inputs: [in]\noutput: set\nstrategy: regex\nstyle: {style}\n"
    write({"job.yaml": job + "word_list: {PERSON: [Beatriz Okonkwo]}"}, ".")
    write({"a.txt": "Beatriz Okonkwo is bokonkwo at 10.20.4.17", "b.txt": "From 10.20.4.18"})
    scanveil("refresh", "job.yaml")
    rows = pq.read_table("set/latest").to_pylist()
    scanveil("vault", "forget", "Beatriz Okonkwo")
    scanveil("refresh", "job.yaml")
    assert pq.read_table("set/latest").to_pylist() == rows
    assert "okonkwo" not in stored_in_clear().lower()
    texts = []
    for path in state().workspaces.glob("*/*"):
        if path.suffix == ".mapping":
            found = pq.read_table(path).to_pylist()
            texts += (open_original(state().key, row["original"], row["hash"]) for row in found)
        else:
            texts.append(repr(load_sealed(Location.of(path), KeyRef.find())))
    assert ("10.20.4.18" in texts, "okonkwo" in str(texts).lower()) == (True, False)
    assert "Processed 1 of 2" in scanveil("refresh", "job.yaml").err
    scanveil("verify", "set")


def test_a_killed_writer_leaves_no_draft(tmp_path):
    if not (child := os.fork()):
        with Location.of(tmp_path / "all.csv").writing(private=True) as file:
            file.write(b"an original" * 10_000)
            os.kill(os.getpid(), signal.SIGKILL)
    os.waitpid(child, 0)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("unnamed_files", [True, False])
@pytest.mark.parametrize("durable", [True, False])
def test_a_private_file_replaces_the_old_one(tmp_path, monkeypatch, unnamed_files, durable):
    if not unnamed_files:
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
        monkeypatch.setattr(tempfile, "_O_TMPFILE_WORKS", False)
    for data in (b"old", b"new"):
        Location.of(tmp_path / "a").write(data, private=True, durable=durable)
    assert (tree(tmp_path), (tmp_path / "a").stat().st_mode & 0o777) == ({"a": b"new"}, 0o600)


def test_a_read_only_state_folder_is_named(scanveil):
    made = Veil(Settings(strategy="regex")).text("10.20.4.17")
    for path in (*state().folder.iterdir(), state().folder):
        path.chmod(path.stat().st_mode & 0o500)
    if os.access(state().folder, os.W_OK):
        pytest.skip("root can write anywhere")
    assert "1 value" in scanveil("vault", "stats").out
    for command in (
        ("run", write({"a.txt": "10.20.4.18"}), "-o", "out", "--strategy", "regex"),
        ("reveal", made),
        ("review", "list"),
        ("review", "add", "quati"),
        ("inspect", "in/a.txt", "--show-text", "--strategy", "regex"),
        ("vault", "export", "-o", "all.csv"),
        ("vault", "forget", made),
        ("vault", "rotate", "--new-key-file", "new.key", "-o", "table.csv"),
    ):
        assert "is read-only" in scanveil(*command, status=2).err


def test_no_statement_needs_more_than_sqlite_3_34():
    sources = "".join(path.read_text() for path in (ROOT / "transforms/vault").glob("*.py"))
    later = r"ON CONFLICT\s+DO|RETURNING|DROP COLUMN|MATERIALIZED|STRICT|->>|unixepoch"
    assert "ON CONFLICT (" in sources
    assert not re.search(later, sources)


def test_a_forgotten_brand_is_still_replaced_inside_words(scanveil):
    veil = Veil(Settings(strategy="regex", policy="pentest", style="token"))
    veil.text("X-Quillon-Auth: Quillon")
    made = veil.text("Try QuillonPay.")
    assert shapes(made) == "Try <BRAND>Pay."
    scanveil("vault", "forget", "Quillon")
    assert veil.text("Try QuillonPay.") == made
    assert "quillon" not in stored_in_clear().lower()
