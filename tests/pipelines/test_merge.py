"""`scanveil vault merge`."""

import json
import shutil
from pathlib import Path

import pytest
from support import ROOT, audit_log, shapes, token, tree, write

OURS = "host=tamandua user=kmorel at 10.20.4.17\n"
THEIRS = "host=quatipuru user=jbaxter at 10.77.4.18 and 10.20.4.17\n"


def run(scanveil, name, text, *options):
    write({f"{name}.txt": text}, ".")
    scanveil("run", f"{name}.txt", "-o", name, "--strategy", "regex", "--overwrite", *options)
    return Path(name, f"{name}.txt").read_text()


def contents(scanveil):
    scanveil("vault", "export", "-o", "all.jsonl", "--overwrite")
    stats = json.loads(scanveil("vault", "stats", "--json").out)
    return Path("all.jsonl").read_text(), stats, scanveil("review", "list", "--all").out


@pytest.mark.parametrize("style", ["token", "surrogate"])
def test_both_analysts_output_is_revealed_and_a_second_merge_adds_nothing(scanveil, style):
    ours = run(scanveil, "a", OURS, "--style", style)
    theirs = run(scanveil, "b", THEIRS, "--style", style, "--state", "other")
    scanveil("review", "add", "Trelvo", "--type", "person", "--state", "other")
    before = tree("other")
    assert "1 new run" in scanveil("vault", "merge", "other", "--reason", "case 7").err
    assert tree("other") == before
    assert [scanveil("reveal", f"{n}/{n}.txt").out for n in "ab"] == [OURS, THEIRS]
    scanveil("verify", "b")

    merged = contents(scanveil)
    assert "0 new, and 0 new runs" in scanveil("vault", "merge", "other").err
    assert contents(scanveil) == merged
    assert audit_log()[0].items() >= {"action": "merge", "reason": "case 7"}.items()

    assert run(scanveil, "a", OURS, "--style", style) == ours
    later = run(scanveil, "c", "Isolated QUATIPURU for Trelvo", "--style", style)
    assert theirs.split()[0].removeprefix("host=").lower() in later.lower()
    assert "Trelvo" not in later


def test_one_surrogate_for_two_values_keeps_each_runs_meaning(scanveil):
    texts = {"a": "45.1.1.0/24 45.2.1.0/24 45.3.1.0/24\n", "b": "46.1.1.0/24 46.2.1.0/24\n"}
    ours = run(scanveil, "a", texts["a"], "--style", "surrogate")
    theirs = run(scanveil, "b", texts["b"], "--style", "surrogate", "--state", "other")
    assert set(theirs.split()) < set(ours.split())
    assert "differ in" in scanveil("vault", "merge", "other").err
    assert {n: scanveil("reveal", f"{n}/{n}.txt").out for n in texts} == texts
    both = run(scanveil, "c", "".join(texts.values()), "--style", "surrogate").split()
    assert (both[:3], len(set(both))) == (ours.split(), 5)


def test_what_either_side_has_forgotten_stays_forgotten(scanveil):
    for name, state in (("a", ()), ("b", ("--state", "other"))):
        run(scanveil, name, OURS + THEIRS + name, *state)
    scanveil("vault", "forget", "kmorel")
    scanveil("vault", "forget", "jbaxter", "--state", "other")
    scanveil("vault", "merge", "other")
    assert not {"kmorel", "jbaxter"} & {*contents(scanveil)[0].split('"')}
    for name in "ab":
        revealed = scanveil("reveal", f"{name}/{name}.txt", status=3).out
        assert shapes(revealed).count("<USERNAME>") == 2


def test_a_decision_to_replace_wins_over_one_to_keep(scanveil):
    for state, word in (((), "Trelvo"), (("--state", "other"), "Brastel")):
        run(scanveil, "a", OURS, *state)
        for each in ("Trelvo", "Brastel"):
            scanveil("review", "add", each, "--type", "person", *state)
        scanveil("review", "keep", word, "--project", "p", *state)
    scanveil("vault", "merge", "other")
    assert shapes(run(scanveil, "c", "by Brastel", "--project", "p")) == "by <PERSON>"


def test_tokens_that_would_be_ambiguous_are_refused(scanveil):
    taken = run(scanveil, "a", "10.0.0.1", "--slug-length", 1)
    clash = next(
        text
        for text in (f"10.9.9.{n}" for n in range(1, 200))
        if token("IP_ADDRESS", text, 1) in taken
    )
    run(scanveil, "b", clash, "--slug-length", 1, "--state", "other")
    before = contents(scanveil)
    assert "Nothing was merged" in scanveil("vault", "merge", "other", status=1).err
    assert contents(scanveil) == before


def test_another_key_a_missing_vault_and_its_own_are_refused(scanveil, monkeypatch):
    Path("key").write_text("another key, which is long enough to be taken")
    run(scanveil, "b", THEIRS, "--state", "other", "--key-file", "key")
    run(scanveil, "a", OURS, "--state", "own")
    (vault,) = Path("other").glob("*/vault.sqlite")
    for other, cause in (
        ("other", "Wrong key"),
        (vault, "Wrong key"),
        ("b", "no vault"),
        ("own", "itself"),
    ):
        assert cause in scanveil("vault", "merge", other, "--state", "own", status=2).err


def test_a_vault_of_the_first_format_is_taken_in_and_left_as_it_is(scanveil, monkeypatch):
    shutil.copytree(ROOT / "tests/stored/1", ".", symlinks=True, dirs_exist_ok=True)
    monkeypatch.setenv("SCANVEIL_KEY", Path("key").read_text().strip())
    before = tree("state")
    scanveil("vault", "merge", "state")
    assert tree("state") == before
    assert scanveil("reveal", "surrogates/a.csv").out == Path("in/a.csv").read_text()
