"""The preset `training`, and the rows that hold a person."""

import json
import re
from pathlib import Path

import pytest
from scanveil.schemas.recipe import built_in_templates
from support import SHARED, TOKEN, audit_log, manifest, needs_shared, occurs, tree, write
from support.harness import veil
from support.sets import refresh, rows, sentences

PRESET = {"preset": "training"}
A, B, C = sentences(3)
TABLE = (
    "hostname,ip,note\n"
    f"tamandua,10.20.4.17,{A} sagui and tamandua on port 443 (CVE-2021-44228) as [HOST_2] said\n"
    f"sagui,10.20.4.18,{B}\n"
)


@pytest.mark.parametrize(
    "marked",
    [
        "CVE-2021-44228, cpe:/a:apache:log4j:2.14.1 and OID 1.3.6.1.4.1.25623.1.0.1 on port 443",
        "https://nvd.nist.gov/vuln/detail/CVE-2021-44228 and https://logging.apache.org/log4j/",
        "https://www.php.net/ChangeLog-5.php#5.6.40, www.php.net and https://www.debian.org/security",
        "https://github.com/advisories/GHSA-jfh8-c2jp-5v3q and https://learn.microsoft.com/en-us/iis",
        "«https://github.com/quorvex/billing» and «https://quorvex.atlassian.net/browse/SEC-1»",
        "hostname=«github.com» https://github.com/advisories/GHSA-jfh8-c2jp-5v3q",
        "«https://docs.google.com/document/d/1» and «https://wiki.quorvex.com/CVE-2021-44228»",
        "«https://nvd.nist.gov.quorvex.com/a» and «https://quorvex.my.salesforce.com/a»",
        "«https://www.ssllabs.com/ssltest/analyze.html?d=10.20.4.17»",
        "hostname=«tamandua7» https://www.ssllabs.com/analyze.html?d=«tamandua7»",
        "«https://www.ssllabs.com/ssltest/analyze.html?d=shop.zorvixa.com&latest»",
        "«https://kim:S3cr3t!x@www.php.net/» and «kim@apache.org»",
    ],
)
def test_public_knowledge_stays(marked):
    output = veil(re.sub("[«»]", "", marked), "a.txt", **PRESET).text
    assert TOKEN.sub("«»", output) == re.sub("«.*?»", "«»", marked)


def test_pseudonyms_are_numbered_in_each_row_and_only_the_vault_links_them(scanveil):
    write({"tamandua.csv": TABLE})
    first, second = refresh(scanveil, **PRESET)
    assert first["text"] == (
        f"hostname: [HOST_1]\nip: [IP_1]\nnote: {A} [HOST_3] and [HOST_1] on port 443 "
        "(CVE-2021-44228) as [HOST_2] said"
    )
    assert json.loads(second["record"]) == {"hostname": "[HOST_1]", "ip": "[IP_1]", "note": B}
    assert first["entities"] == [
        {"type": "HOSTNAME", "count": 3},
        {"type": "IP_ADDRESS", "count": 1},
    ]
    assert not re.search("[A-Z]_[0-9a-f]{16}", str([first, second]))
    scanveil("verify", "set")
    revealed = scanveil("dataset", "reveal", "set", second["id"], "--reason", "asked").out
    assert revealed == f"hostname: sagui\nip: 10.20.4.18\nnote: {B}\n"
    assert audit_log()[-1]["reason"] == "asked"
    scanveil("reveal", "set/latest/train-00000-of-00001.parquet", "-o", "train.parquet")
    assert f"{A} sagui and tamandua" in rows(".", ".")[0]["text"]
    scanveil("vault", "forget", "sagui")
    assert not occurs("sagui", scanveil("dataset", "reveal", "set", second["id"], status=3).out)


@pytest.mark.parametrize("form", ["same", "jsonl"])
def test_a_run_numbers_them_in_each_file(scanveil, form):
    files = {"a.csv": TABLE, "b.txt": "We lost sagui, and then tamandua.\n"}
    scanveil.regex(files, "--preset", "training", "--format", form)
    table, text = sorted(path for path in Path("out").iterdir() if path.is_file())
    assert "We lost [HOST_1], and then [HOST_2]." in text.read_text()
    assert "CVE-2021-44228" in table.read_text() and not TOKEN.search(table.read_text())
    scanveil("verify", "out")
    assert (
        "sagui and tamandua on port 443 (CVE-2021-44228) as [HOST_2] said"
        in scanveil("reveal", table).out
    )


@pytest.mark.parametrize("settings", [PRESET, {}, {"style": "surrogate"}], ids=str)
def test_a_person_is_found_and_dropped_from_every_snapshot_for_good(scanveil, settings):
    table = f"full_name,email,note\nBeatriz Okonkwo,,{A}\n"
    table += f",beatriz.okonkwo@quorvex.lan,{B}\nRui Prado,,{C}\n"
    write({"a.csv": table})
    refresh(scanveil, **settings)
    write({"b.txt": f"{sentences(1, seed=1)[0]} said Okonkwo"})
    assert len(refresh(scanveil, **settings)) == 4
    found = json.loads(scanveil("dataset", "find", "set", "Beatriz Okonkwo", "--json").out)
    assert sorted((row["snapshot"][:6], row["source"]) for row in found) == [
        *[("000001", "a.csv")] * 2,
        *[("000002", "a.csv")] * 2,
        ("000002", "b.txt"),
    ]
    assert "5 rows in 2 snapshots" in scanveil("dataset", "drop", "set", "Beatriz Okonkwo").err
    for snapshot in Path("set/snapshots").iterdir():
        (row,) = rows(snapshot, ".")
        assert C in row["text"]
        scanveil("verify", snapshot)
    scanveil("vault", "forget", "Beatriz Okonkwo")
    write({"c.csv": f"full_name,note\nBeatriz Okonkwo,{sentences(1, seed=2)[0]}\n"})
    assert len(refresh(scanveil, **settings)) == 1
    assert manifest("set/latest")["dropped"] == {"erased": 4}
    assert [entry["action"] for entry in audit_log()][:2] == ["dataset find", "dataset drop"]


def test_a_readme_of_the_users_own_stays_and_names_stay_text_in_the_card(scanveil):
    write({"README.md": "Ours."}, "set")
    write({"<b>a|![x](y).txt": A})
    refresh(scanveil, license="cc-by-4.0")
    card = tree("set/latest")["_scanveil/README.md"].decode()
    assert Path("set/README.md").read_text() == "Ours."
    assert "license: cc-by-4.0" in card and "<b>" not in card and "[x]" not in card


@needs_shared
def test_each_scanner_has_a_template(scanveil):
    exports = [
        p
        for p in (SHARED / "scanners").iterdir()
        if p.suffix in (".csv", ".xml", ".nessus", ".json")
    ]
    exports += [
        SHARED / "openvas/reports/openvas_alpine_3.7.xml",
        min((SHARED / "openvas/csv").iterdir()),
    ]
    write({path.name: path.read_bytes() for path in exports if path.name != "expectations.json"})
    made = refresh(scanveil, keep_names=True, deduplicate=False, min_tokens=0, **PRESET)
    labels = {label for template in built_in_templates() for label in template.fields}
    templated = {row["source"] for row in made if row["text"].partition(":")[0] in labels}
    assert templated == {path.name for path in Path("in").iterdir()}


def test_a_person_in_clear_or_in_a_files_name_stays_dropped(scanveil, tmp_path):
    import datasets

    def loaded():
        return datasets.load_dataset(str(tmp_path / "set"), cache_dir=str(tmp_path / "cache"))

    write({"a.txt": f"{A} as hope\nfields said", "Beatriz Okonkwo exit.txt": B, "c.txt": C})
    write({"caf\udce9.csv": f"full_name,note\nBeatriz Okonkwo,{sentences(1, seed=3)[0]}\n"})
    assert len(refresh(scanveil, **PRESET)) == len(loaded()["train"]) == 4
    scanveil("dataset", "drop", "set", "Hope Fields", "Beatriz Okonkwo")
    assert [row["text"] for row in rows()] == list(loaded()["train"]["text"]) == [C]
    assert [row["text"] for row in refresh(scanveil, **PRESET)] == [C]
    assert manifest("set/latest")["dropped"] == {"erased": 3}


def test_a_folder_holds_a_run_or_a_training_set(scanveil):
    scanveil.regex({"a.txt": A})
    assert "output of a run" in refresh(scanveil, status=2, output="out")
    refresh(scanveil)
    assert "holds a training set" in scanveil("run", "in", "-o", "set", status=2).err
