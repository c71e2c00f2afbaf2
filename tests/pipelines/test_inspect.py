import os
from pathlib import Path

import pytest
from support import SHARED, needs_shared, tree, write

TABLE = (
    "src_ip,note,score,10.9.9.9\n"
    "10.20.4.17,Beatriz Okonkwo said that host tamandua-01 is down,5,x\n"
    "10.20.4.18,see https://zorvia.example/a,6,y\n"
)


def test_each_field_shows_what_goes_and_why(scanveil):
    write({"a.csv": TABLE}, ".")
    result = scanveil("inspect", "a.csv")
    lines = [line.split() for line in result.out.splitlines()]
    assert lines[lines.index("src_ip: detect (2 values)".split()) + 1] == [
        "2",
        "IP_ADDRESS",
        "field-name",
    ]
    assert ["1", "HOSTNAME", "scorer"] in lines
    assert "score: detect (2 values, nothing found)" in result.out
    policy = Path("a.policy.yaml").read_text()
    assert "src_ip: detect  # 2 IP_ADDRESS in 2 values; consider {force: IP_ADDRESS}" in policy
    for original in ("10.20.4", "10.9.9.9", "Okonkwo", "tamandua"):
        assert original not in result.out + result.err + policy
    assert not Path(os.environ["SCANVEIL_STATE"]).exists()


def test_the_models_findings_and_examples_are_shown_on_request(scanveil):
    write({"a.txt": "The badge was found at Brightwater Logistics on Monday."}, ".")
    lines = [line.split() for line in scanveil("inspect", "a.txt", "--show-text").out.splitlines()]
    assert ["1", "ORGANIZATION", "model", "'Brightwater", "Logistics'"] in lines


def test_kept_and_dropped_fields_are_named_and_an_edited_policy_survives(scanveil):
    mine = "fields: {'s*e': keep, note: drop, absent: drop}"
    write({"a.csv": TABLE, "a.policy.yaml": mine}, ".")
    options = ("inspect", "a.csv", "--policy", "a.policy.yaml", "--strategy", "regex")
    shown = scanveil(*options).out
    assert "score: keep, by the rule `s*e` (LEFT IN CLEAR)" in shown
    assert "note: drop (removed)" in shown
    assert Path("a.policy.yaml").read_text() == mine
    assert "\n  absent: drop  #" in scanveil(*options, "-o", "-").out


def same_output_under_the_draft(scanveil, path):
    scanveil("inspect", path, "--strategy", "regex", "-o", "draft.yaml")
    scanveil("run", path, "-o", "auto", "--strategy", "regex")
    again = scanveil("run", path, "-o", "own", "--strategy", "regex", "--policy", "draft.yaml")
    assert "Warning" not in again.err
    auto, own = ({n: d for n, d in tree(f).items() if n[0] != "_"} for f in ("auto", "own"))
    assert own == auto


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'a: b,"x""y",*,no,[k=v],"two\nlines",#1\n10.0.0.1,b,c,d,e,f,g\n'),
        ("a.json", '{"a.b": {"": "10.0.0.1", "é\\u0007": [{"c": 1}]}, "10.0.0.2": {"d": "x"}}'),
        ("a.xml", '<r xmlns:n="urn:x"><n:h ip="10.0.0.1">t<!-- c --></n:h></r>'),
        ("a.txt", "Only prose, with 10.0.0.1."),
    ],
)
def test_the_draft_does_what_the_run_would(scanveil, name, content):
    same_output_under_the_draft(scanveil, Path(write({name: content}), name))


@needs_shared
@pytest.mark.parametrize("name", ["nessus_windows_agent.nessus", "stix21_bundle.json"])
def test_the_draft_carries_a_template_over(scanveil, name):
    same_output_under_the_draft(scanveil, SHARED / "scanners" / name)


def test_a_large_file_is_sampled(scanveil):
    write({"a.csv": "ip,note\n" + f"10.0.0.1,{'x ' * 500}\n" * 9000}, ".")
    assert "from its start" in scanveil("inspect", "a.csv", "--strategy", "regex").out
    assert "9,000 records." in scanveil("inspect", "a.csv", "--strategy", "regex", "--all").out


def test_a_bad_file_is_rejected_by_its_place(scanveil):
    write({"a.json": '{"password": "Fak3-pass'}, ".")
    error = scanveil("inspect", "a.json", "--strategy", "regex", status=3).err
    assert "a.json, line 1" in error
    assert "Fak3" not in error


def test_it_takes_a_runs_config_and_review_decisions(scanveil):
    config = "strategy: regex\noutput_dir: out\nword_list: {TEAM: [Quillfeather]}"
    write({"a.txt": "Quillfeather runs WebLogic", "config.yaml": config}, ".")
    scanveil("run", "a.txt", "--config", "config.yaml")
    scanveil("review", "add", "WebLogic", "--type", "HOSTNAME")
    assert {"TEAM", "HOSTNAME"} < set(
        scanveil("inspect", "a.txt", "--config", "config.yaml").out.split()
    )
