"""Signing an output off, and checking its receipt."""

import hashlib
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from support import ROOT, audit_log, write
from support.pages import picture, saved
from support.texts import with_suspects

RELEASE = "--by", "Duty officer", "--purpose", "Case 7", "--recipient", "A peer"
RECEIPT, SIGNATURE = Path("out/_scanveil/receipt.json"), Path("out/_scanveil/receipt.sig")
WORDS, LOG = with_suspects()


@pytest.fixture
def signed(scanveil):
    scanveil.regex({"a.log": "login from 10.20.4.17, blue heron\n"})
    scanveil("sign", "out", *RELEASE)
    return json.loads(RECEIPT.read_text())


def test_it_says_who_has_released_what_and_what_remains(scanveil):
    files = {"a.log": LOG + "10.20.4.17\n", "b.png": saved(picture("Nothing here"))}
    scanveil.regex(files, "--keep-layout", "--preserve-entities", "PORT")
    shown = scanveil("sign", "out", *RELEASE).out
    receipt = json.loads(RECEIPT.read_text())
    assert [receipt[name] for name in ("by", "purpose", "recipient")] == list(RELEASE[1::2])
    assert receipt["files"]["a.log"] == hashlib.sha256(Path("out/a.log").read_bytes()).hexdigest()
    assert receipt["verify"]["passed"] and receipt["suspects_left"]
    assert [use["file"] for use in receipt["pictures_not_looked_at"]] == ["b.png"]
    assert "PORT" in str(receipt["exemptions"]) and "1 picture not looked at" in shown
    assert [v for v in (*WORDS, "10.20.4") if v in RECEIPT.read_text()] == []
    run, sign = audit_log(runs=True)
    assert run["run"] == sign["run"] == receipt["run"]
    assert sign["receipt"] == hashlib.sha256(RECEIPT.read_bytes()).hexdigest()
    scanveil("verify", "out")


def test_a_recipient_needs_neither_the_key_nor_scanveil(scanveil, signed, monkeypatch):
    monkeypatch.delenv("SCANVEIL_KEY")
    monkeypatch.setenv("SCANVEIL_STATE", "nowhere")
    scanveil("receipt", "out", "--signer", signed["signer"].upper())
    assert "another key" in scanveil("receipt", "out", "--signer", "0000", status=1).out
    Path("signer.pem").write_text(signed["public_key"])
    check = "openssl pkeyutl -verify -pubin -inkey signer.pem -rawin".split()
    subprocess.run([*check, "-in", RECEIPT, "-sigfile", SIGNATURE], check=True)
    assert not Path("nowhere").exists()


@pytest.mark.parametrize(
    ("name", "problem"),
    [
        ("a.log", "a.log: changed"),
        ("b.log", "b.log: not in the receipt"),
        (".git/config", "not in the receipt"),
        ("~$a.docx", "not in the receipt"),
        ("more/_scanveil/work/a", "not in the receipt"),
        ("_scanveil/report.html", "report.html: changed"),
        ("_scanveil/receipt.json", "does not match its signature"),
        ("_scanveil/receipt.sig", "does not match its signature"),
    ],
)
def test_any_change_fails_the_check(scanveil, signed, name, problem):
    write({name: json.dumps(signed | {"by": "Another"})}, "out")
    result = scanveil("receipt", "out", status=1)
    assert problem in result.out + result.err


def test_an_output_that_fails_verify_is_signed_only_on_purpose(scanveil, signed):
    RECEIPT.unlink()
    write({"a.log": "login from 10.20.4.17\n"}, "out")
    assert "nothing was signed" in scanveil("sign", "out", *RELEASE, status=1).err
    assert "nobody has signed" in scanveil("receipt", "out", status=2).err
    scanveil("sign", "out", *RELEASE, "--despite-failures")
    assert "Verify: FAILED" in scanveil("receipt", "out").out
    assert "10.20.4" not in RECEIPT.read_text()


def test_a_new_run_takes_the_receipt_away(scanveil, signed):
    scanveil.regex({"a.log": "other\n"}, "--overwrite")
    assert not RECEIPT.exists() and not SIGNATURE.exists()


def test_a_stored_receipt_checks_out_and_the_key_keeps_its_fingerprint(scanveil, signed):
    stored = ROOT / "tests/pipelines/signed"
    assert "Case 7" in scanveil("receipt", stored, "--signer", signed["signer"]).out


def test_a_link_is_a_change_and_leads_the_check_nowhere_else(scanveil, signed):
    shutil.copytree("out", "copy")
    Path("out/latest").symlink_to("../copy")
    Path("out/dangling").symlink_to("nowhere")
    said = scanveil("receipt", "out", status=1).out
    assert "latest: not in the receipt" in said and "dangling: not in the receipt" in said
    shutil.rmtree("out/_scanveil")
    assert "Give out/latest" in scanveil("receipt", "out", status=2).err
    scanveil("receipt", "out/latest")
