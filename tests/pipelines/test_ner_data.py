import json
from pathlib import Path

from support import tree, write

FILES = {
    "a.csv": "hostname,note\ntamandua,fine\ntamandua,fine\n",
    "b.txt": "João restarted TAMANDUA.\nNothing here.\nThen 10.20.4.17 answered.\n",
}


def examples(folder="ner"):
    rows = list(map(json.loads, Path(folder, "ner_data.jsonl").read_text().splitlines()))
    assert [row["id"] for row in rows] == list(range(len(rows)))
    return {row["text"]: [(row["text"][a:b], kind) for a, b, kind in row["label"]] for row in rows}


def test_texts_come_once_with_their_labels_and_a_warning(scanveil):
    result = scanveil("ner-data", write(FILES), "-o", "ner", "--strategy", "regex")
    assert examples() == {
        "tamandua": [("tamandua", "HOSTNAME")],
        "João restarted TAMANDUA.": [("João", "PERSON"), ("TAMANDUA", "HOSTNAME")],
        "Then 10.20.4.17 answered.": [("10.20.4.17", "IP_ADDRESS")],
    }
    assert "Warning" in result.err
    assert Path("ner/ner_data.jsonl").stat().st_mode & 0o077 == 0


def test_anonshields_flags_and_a_bad_file(scanveil):
    flags = ("--generate-ner-data", "--ner-include-all", "--strategy", "regex")
    inputs = write(FILES | {"c.json": '["10.1.1.1", '})
    assert "c.json" in scanveil("run", inputs, "--output-dir", "ner", *flags, status=3).err
    assert list(tree("ner")) == ["ner_data.jsonl"]
    assert examples()["Nothing here."] == []
    assert "10.1.1.1" not in examples()


def test_it_never_shares_a_folder_with_output(scanveil):
    scanveil.regex(FILES)
    Path("link").symlink_to("out")
    for folder in ("out", "out/below", "link"):
        assert "gets sent" in scanveil("ner-data", "in", "-o", folder, status=2).err
    scanveil("ner-data", "in", "-o", "ner", "--strategy", "regex")
    assert "has originals" in scanveil("run", "in", "-o", "ner", status=2).err
