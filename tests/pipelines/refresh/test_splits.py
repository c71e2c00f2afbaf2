"""Splits and near-copies."""

import json
import random
from collections import Counter
from pathlib import Path

import pytest
from scanveil.transforms.dataset import near_copies
from support import manifest, shapes, write
from support.sets import WORDS, refresh, sentences

SPLITS = {"validation": 0.2, "test": 0.2}


def families(count=150):
    """Each text four times: as it is, with other numbers, with another host, and nearly."""
    draw = random.Random(1)
    for n, text in enumerate(sentences(count, 60)):
        yield f"{text} 10.20.4.{n} at {n}"
        yield f"{text} 10.20.5.{n} at {n + 7}"
        yield f"{text} 10.20.6.{n} at {n}"
        yield f"{text} {draw.choice(WORDS)} 10.20.4.{n} at {n}"


def as_lines(texts):
    return "".join(json.dumps({"text": text}) + "\n" for text in texts)


def family_of(row):
    return row["text"][:120]


def places(rows):
    return {row["id"]: (row["split"], row["text"]) for row in rows}


def test_no_near_copy_crosses_a_split_and_each_drop_is_counted(scanveil):
    write({"a.jsonl": as_lines(families())})
    rows = refresh(scanveil, **SPLITS)
    assert len({(family_of(row), row["split"]) for row in rows}) == 150
    sizes = Counter(row["split"] for row in rows)
    assert sizes["train"] > sizes["validation"] > 60 and sizes["test"] > 60
    dropped = manifest("set/latest")["dropped"]
    assert len(rows) + dropped["near-copy in another split"] == 600 and len(rows) > 540


@pytest.mark.parametrize("per_task", [250_000, 400])
def test_one_of_each_family_outlasts_deduplication(scanveil, monkeypatch, per_task):
    monkeypatch.setattr(near_copies, "_ROWS_PER_TASK", per_task)
    texts = list(families())
    write({"a.jsonl": as_lines(texts[::2]), "b.jsonl": as_lines(texts[1::2])})
    rows = refresh(scanveil, deduplicate=True, **SPLITS)
    assert len({family_of(row) for row in rows}) == 150 and len(rows) < 153
    assert sum(manifest("set/latest")["dropped"].values()) == 600 - len(rows)


@pytest.mark.parametrize("split_by", ["content", "source"])
def test_rows_keep_their_ids_and_splits(scanveil, split_by):
    texts = [f"{text}. We ate some marmalade." for text in sentences(120)]
    log = "".join(f"{line}\n" for line in sentences(400, 12, seed=2))
    write({f"{n}.jsonl": as_lines(texts[n::12]) for n in range(12)} | {"x.log": log})
    write({"copy.jsonl": as_lines(texts[:1] * 2)})
    settings = SPLITS | {"split_by": split_by, "max_tokens": 200}
    before = refresh(scanveil, **settings)
    assert len(places(before)) == len(before)
    assert any("marmalade" in row["text"] for row in before)
    if split_by == "source":
        assert len({(row["source"], row["split"]) for row in before}) == len(
            {r["source"] for r in before}
        )
    for name in ("1.jsonl", "x.log"):
        Path("in", name).rename(f"in/0 moved {name}")
    assert places(refresh(scanveil, **settings)) == places(before)

    write({"hosts.csv": "hostname\ntamandua\n", "0 moved x.log": log + "one more line\n"})
    after = places(refresh(scanveil, word_list={"HOSTNAME": ["marmalade"]}, **settings))
    assert len(places(before).keys() - after.keys()) <= 1
    for row in (row for row in before if row["id"] in after):
        split, text = after[row["id"]]
        assert split == row["split"]
        assert shapes(text) == shapes(row["text"]).replace("marmalade", "<HOSTNAME>")


def test_a_split_by_time(scanveil):
    days = ["2026-01-05T10:00:00Z", "03/Feb/2026:10:00:00", "1772539200.5", "5.03.2026", ""]
    table = "".join(f"{day},{text}\n" for day, text in zip(days, sentences(5), strict=True))
    write({"a.csv": "Timestamp,note\n" + table.replace("5.03", "05.03")})
    rows = refresh(scanveil, split_by="time", validation="2026-02-01", test="2026-03-04")
    assert [(row["date"], row["split"]) for row in sorted(rows, key=lambda r: r["position"])] == [
        ("2026-01-05", "train"),
        ("2026-02-03", "validation"),
        ("2026-03-03", "validation"),
        ("2026-03-05", "test"),
        (None, "train"),
    ]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"validation": 0.6, "test": 0.5}, "nothing for training"),
        ({"split_by": "time", "validation": 0.1}, "are dates"),
        ({"split_by": "time", "validation": "2026-02-01", "test": "2026-01-01"}, "start after"),
        ({"keep_languages": ["english"]}, "takes codes"),
        ({"tokenizer": "in/a.txt"}, "is no tokenizer.json"),
        ({"min_tokens": 500}, "1 were dropped as too short"),
        ({"preset": "training", "style": "surrogate"}, "no surrogates"),
    ],
)
def test_a_wrong_recipe_says_why(scanveil, settings, cause):
    write({"a.txt": "text"})
    assert cause in refresh(scanveil, status=2, **settings)


def test_a_row_with_a_stray_original_is_dropped_and_the_others_are_published(scanveil):
    first, second, third = sentences(3)
    write({"a.jsonl": as_lines([f"{first} mac 0:1:2:3:4:a", f"{second} x:0:1:2:3:4:a", third])})
    assert sorted(row["position"] for row in refresh(scanveil)) == [0, 2]
    assert manifest("set/latest")["dropped"] == {"original left": 1}
    scanveil("verify", "set")
