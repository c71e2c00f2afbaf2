"""What a run is unsure of, and what a reviewer can do about it."""

import json
from pathlib import Path

from scanveil.schemas.spans import LIKELY, SURE
from scanveil.schemas.suspects import MOST_SUSPECTS, Suspect, Suspects
from support import audit_log, manifest, occurs, tree, write
from support.texts import with_suspects

WORDS, _LOG = with_suspects()
FILES = {"a.log": _LOG}


def listed(scanveil, *, replaced):
    found = json.loads(scanveil("suspects", "out", "--json").out)
    return [suspect for suspect in found if suspect["replaced"] == replaced]


def test_the_likely_ones_go_and_all_are_listed(scanveil):
    summary = scanveil.regex(FILES).err
    gone, left = listed(scanveil, replaced=True), listed(scanveil, replaced=False)
    output = Path("out/a.log").read_text()
    assert gone and all(
        LIKELY <= s["score"] < SURE and not occurs(s["value"], output) for s in gone
    )
    assert left and all(s["score"] < LIKELY and occurs(s["value"], output) for s in left)
    assert [s["score"] for s in left] == sorted((s["score"] for s in left), reverse=True)
    assert all(s["files"] == ["a.log"] and s["value"] in s["context"] for s in gone + left)
    assert f"Suspects: {len(gone)} replaced, {len(left)} left." in summary
    assert manifest()["suspects"] == {"replaced": len(gone), "left": len(left)}
    assert set(manifest()["scorer"]) == {"weights", "lexicon"}
    assert scanveil("suspects", "out").out.splitlines()[0].split("\t")[3] == gone[0]["value"]
    assert audit_log()[-1]["action"] == "suspects"
    reports = b"".join(tree("out/_scanveil", reports=True).values()).decode()
    assert [word for word in WORDS if word in reports] == []
    scanveil("verify", "out")
    assert scanveil("reveal", "out/a.log").out == FILES["a.log"]


def test_they_can_be_kept(scanveil):
    scanveil.regex(FILES, "--suspects", "keep")
    likely = [s["value"] for s in listed(scanveil, replaced=False) if s["score"] >= LIKELY]
    assert likely and all(occurs(value, Path("out/a.log").read_text()) for value in likely)
    assert listed(scanveil, replaced=True) == []
    scanveil("verify", "out")


def test_one_goes_throughout_its_run_but_is_no_name_for_the_next(scanveil):
    scanveil.regex(FILES)
    value = listed(scanveil, replaced=True)[0]["value"]
    plain = {"b.txt": f"The {value} library is written in Rust.\n"}
    scanveil("run", write(plain, "later"), "-o", "next", "--strategy", "regex")
    assert Path("next/b.txt").read_text() == plain["b.txt"]
    scanveil.regex(plain, "--overwrite")
    assert value not in Path("out/b.txt").read_text()


def test_a_reviewer_releases_one_and_has_another_replaced(scanveil):
    scanveil.regex(FILES, "--project", "p")
    released, missed = (listed(scanveil, replaced=r)[0]["value"] for r in (True, False))
    scanveil("review", "keep", released)
    scanveil("review", "add", missed, "--type", "HOSTNAME")
    scanveil.regex(FILES, "--project", "p", "--overwrite")
    output = Path("out/a.log").read_text()
    assert occurs(released, output)
    assert not occurs(missed, output)


def test_a_forgotten_value_leaves_the_list(scanveil):
    scanveil.regex(FILES)
    value = listed(scanveil, replaced=True)[0]["value"]
    scanveil("vault", "forget", value)
    assert value not in scanveil("suspects", "out", "--json").out


def test_a_long_list_loses_its_least_likely():
    count = 5 * MOST_SUSPECTS
    suspects = Suspects(Suspect(str(n), "HOSTNAME", n / count / 4, False, "") for n in range(count))
    suspects.add([Suspect(str(count - 1), "USERNAME", 0.0, False, "")], times=2)
    ranked = suspects.ranked()
    assert [int(s.value) for s in ranked] == list(range(count - 1, count - MOST_SUSPECTS - 1, -1))
    assert (ranked[0].type, ranked[0].occurrences) == ("HOSTNAME", 3)
