import json

import pytest
from scanveil.pipelines.evaluate.scoring import Mark, Score
from support import SHARED, needs_shared, write

TEXT = "aaaa bbbb cccc"
A, B = Mark(0, 4, "URL"), Mark(5, 9, "URL")


@pytest.mark.parametrize(
    ("labels", "found", "expected"),
    [
        ([A], [A], (1, 0, 0)),
        ([A], [], (0, 0, 1)),
        ([A], [Mark(0, 4, "HASH")], (0, 1, 0)),
        ([A], [Mark(0, 2, "URL")], (1, 0, 1)),
        ([A], [Mark(0, 2, "URL"), Mark(2, 4, "URL")], (1, 0, 0)),
        ([A, B], [Mark(0, 9, "URL")], (1, 0, 0)),
        ([], [A], (0, 1, 0)),
        ([], [Mark(10, 14, "URL")], (0, 0, 0)),
    ],
)
def test_the_papers_counting_rules(labels, found, expected):
    score = Score()
    score.add("", TEXT, labels, [Mark(10, 14)], found)
    assert (score.tp.total(), score.fp.total(), score.fn.total()) == expected


def test_cells_and_texts_are_scored(scanveil):
    labels = [
        {
            "file": "a.csv",
            "row": 1,
            "column": "x",
            "spans": [[0, 8, "IP_ADDRESS"], [9, 12, "PERSON"]],
        },
        {"text": "password=Fak3", "spans": [[9, 13, "AUTH_TOKEN"]]},
    ]
    table = "x,y\n10.9.9.9,\n10.1.2.3 may,10.4.4.4\n"
    write({"a.csv": table, "labels.jsonl": "\n".join(map(json.dumps, labels))})
    lines = scanveil("evaluate", "in/labels.jsonl", "--strategy", "regex").out.splitlines()
    assert lines[:2] == [
        "a.csv, row 1, x, 9-12: PERSON missed",
        "a.csv, row 1, y, 0-8: IP_ADDRESS not labelled",
    ]
    assert (lines[-2].split()[:4], lines[-1]) == (["all", "2", "1", "1"], "Leaks: 1")


@needs_shared
def test_the_labelled_openvas_rows(scanveil):
    result = json.loads(scanveil("evaluate", SHARED / "openvas/labels.jsonl", "--json").out)
    assert result["types"]["all"]["f1"] >= 0.995
    assert result["leaks"] <= 5
