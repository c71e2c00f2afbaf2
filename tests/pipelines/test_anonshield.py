"""Moving from AnonShield: its database, flags and configuration file."""

import hmac
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support import KEY, audit_log, manifest, token, tree, write


def database(rows, key=KEY):
    """Gives each row's token."""
    tokens = []
    Path("db").mkdir()
    with closing(sqlite3.connect("db/entities.db")) as db, db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute(
            """CREATE TABLE entities (id INTEGER PRIMARY KEY AUTOINCREMENT, entity_type TEXT,
            original_name TEXT, slug_name TEXT, full_hash TEXT UNIQUE, first_seen, last_seen)"""
        )
        for kind, value, length in rows:
            digest = hmac.digest(key.encode(), value.encode(), "sha256").hex()
            cells = (kind, value, digest[:length], digest, *["2024-05-06 07:08:09"] * 2)
            db.execute("INSERT INTO entities VALUES (NULL, ?, ?, ?, ?, ?, ?)", cells)
            tokens.append(f"[{kind}_{digest[:length]}]")
    return tokens


@pytest.mark.parametrize("key", [KEY, "test-key"])
def test_old_tokens_can_be_revealed(scanveil, key):
    rows = [("HOSTNAME", "Tamandua", 64), ("PASSWORD", "pw=Fak3", 8), ("asset name", "João", 10)]
    tokens = database(rows, key)
    result = scanveil("vault", "import", "db/entities.db")
    assert ("another key" in result.err) == (key != KEY)
    retyped = tokens[0].replace("HOSTNAME", "PERSON")
    assert scanveil("reveal", *tokens, retyped).out == "Tamandua\npw=Fak3\nJoão\nTamandua\n"
    assert "3 values, 0 of them new" in scanveil("vault", "import", "db").err
    assert "2024-05-06T07:08:09Z" in scanveil("vault", "stats").out
    assert audit_log()[0]["action"] == "import"
    assert not any(b"Tamandua" in data for data in tree(os.environ["SCANVEIL_STATE"]).values())


def test_a_token_with_two_values_is_not_guessed(scanveil):
    tokens = database([("PORT", str(port), 1) for port in range(20)])
    assert "more than one value" in scanveil("vault", "import", "db").err
    scanveil("reveal", max(tokens, key=tokens.count), status=3)


def test_a_damaged_database_imports_nothing(scanveil):
    (good, _) = database([("HOSTNAME", "tamandua", 8), ("HOSTNAME", "sagui", 8)])
    with closing(sqlite3.connect("db/entities.db")) as db, db:
        db.execute("UPDATE entities SET full_hash = 'sagui' WHERE id = 2")
    error = scanveil("vault", "import", "db", status=2).err
    assert "id 2" in error
    assert "sagui" not in error
    scanveil("reveal", good, status=3)
    write({"other.db": "not a database at all"}, ".")
    assert "cannot be read" in scanveil("vault", "import", "other.db", status=2).err


def test_its_flags_mean_what_they_meant(scanveil, monkeypatch):
    monkeypatch.delenv("SCANVEIL_KEY")
    monkeypatch.setenv("ANON_SECRET_KEY", KEY)
    config = '{"force_anonymize": {"h": {"entity_type": "HOSTNAME"}}, "fields_to_anonymize": ["n"]}'
    write({"config.json": config, "a.csv": "h,n\nWeb01,10.0.0.1\n"}, ".")
    result = scanveil(
        *("run", "a.csv", "--output-dir", "out", "--db-dir", "db", "--exact-values"),
        *("--anonymization-config", "config.json", "--anonymization-strategy", "regex"),
        *("--transformer-model", "other/model", "--ner-score-threshold", "0.7", "--no-report"),
        *("--batch-size", "auto", "--no-use-cache", "--min-word-length", "3"),
    )
    row = f"{token('HOSTNAME', 'Web01')},{token('IP_ADDRESS', '10.0.0.1')}"
    assert Path("out/a.csv").read_text() == f"h,n\n{row}\n"
    settings = manifest()["settings"]
    assert (settings["model"], settings["score_threshold"]) == ("other/model", 0.7)
    assert "--min-word-length has no effect" in result.err
    assert scanveil("reveal", token("HOSTNAME", "Web01"), "--db-dir", "db").out == "Web01\n"
    assert "IP_ADDRESS" in scanveil("run", "--list-entities").out
    assert "pt" in scanveil("run", "--list-languages").out.split()


def test_a_config_file_gives_defaults(scanveil):
    config = """
strategy: regex
output_dir: out
slug_length: 6
db_mode: in-memory
overwrite: true
word_list:
lang: [en, de]
preserve_entities: PORT,URL
custom_patterns:
  - {entity_type: project, pattern: 'PRJ-\\d{2,3}'}
"""
    write({"config.yaml": config, "a.txt": "PRJ-17 on port 80"}, ".")
    scanveil("run", "a.txt", "--config", "config.yaml")
    assert Path("out/a.txt").read_text() == f"{token('PROJECT', 'PRJ-17', 6)} on port 80"
    scanveil("run", "a.txt", "--slug-length", 9, "--config", "config.yaml")
    assert Path("out/a.txt").read_text() == f"{token('PROJECT', 'PRJ-17', 9)} on port 80"
    assert not Path(os.environ["SCANVEIL_STATE"]).exists()


@pytest.mark.parametrize("fault", ["sluglength: 3", "custom_patterns: [{pattern: '('}]"])
def test_a_fault_in_a_config_file_is_named_by_its_line(scanveil, fault):
    write({"config.yaml": f"strategy: regex\n{fault}\n", "a.txt": "a"}, ".")
    error = scanveil("run", "a.txt", "-o", "out", "--config", "config.yaml", status=2).err
    assert "config.yaml, line 2" in error


def test_an_import_does_not_bring_back_who_was_forgotten(scanveil):
    people = ["Beatriz Okonkwo", "Okonkwo", "Kim Prado"]
    tokens = database([("PERSON", name, 64) for name in people])
    scanveil("vault", "import", "db")
    scanveil("vault", "forget", people[0])
    scanveil("vault", "import", "db")
    assert scanveil("reveal", *tokens, status=3).out.splitlines() == [*tokens[:2], people[2]]
