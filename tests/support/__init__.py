"""What many tests need."""

import hashlib
import hmac
import json
import os
import re
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

KEY = "a key for tests, long enough to be accepted"
ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared" / "data"
TOKEN = re.compile(r"\[([A-Z][A-Z0-9_]*)_[0-9a-f]{16}\]")
_WORD = re.compile(r"[^\W_]{2}")

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared/data is not here")


def token(kind, value, length=16):
    """The documented formula, worked out without the product."""
    digest = hmac.new(KEY.encode(), " ".join(value.split()).encode(), hashlib.sha256).hexdigest()
    return f"[{kind}_{digest[:length]}]"


def shapes(text):
    """Text with each token cut down to its type."""
    return TOKEN.sub(r"<\1>", text)


def occurs(value, text):
    return bool(re.search(rf"(?<![A-Za-z0-9]){re.escape(value)}(?![A-Za-z0-9])", text, re.I))


def leaks(value, text):
    """Whether a value is left whole, or a word of its start or end still touches a token."""
    if occurs(value, text):
        return True
    cuts = [at for at in range(1, len(value)) if not value[at - 1 : at + 1].isalnum()]
    starts = [re.escape(value[:at]) for at in cuts if _WORD.search(value[:at])]
    ends = [re.escape(value[at:]) for at in cuts if _WORD.search(value[at:])]
    around = [
        *(rf"(?<![^\W_]){start}{TOKEN.pattern}" for start in starts),
        *(rf"{TOKEN.pattern}{end}(?![^\W_])" for end in ends),
    ]
    return bool(around) and bool(re.search("|".join(around), text))


def pieces(category, value):
    """What must not be left: no eight characters of a key, and no long word of a person's name."""
    if category == "people":
        return [value.lower(), *(word for word in value.lower().split() if len(word) > 5)]
    size = min(8, len(value)) if category == "keys" else len(value)
    return [value[at : at + size].lower() for at in range(len(value) - size + 1)]


def write(files, folder="in"):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def tree(folder, *, reports=False):
    """A report holds times, so no two are equal."""
    paths = sorted(path for path in Path(folder).rglob("*") if path.is_file())
    paths = [path for path in paths if reports or not path.match("_scanveil/report.html")]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def manifest(folder="out"):
    return json.loads(Path(folder, "_scanveil/manifest.json").read_text())


def audit_log(*, runs=False):
    (log,) = Path(os.environ["SCANVEIL_STATE"]).glob("*/audit.jsonl")
    entries = map(json.loads, log.read_text().splitlines())
    return [entry for entry in entries if runs or entry["action"] != "run"]


class Result(NamedTuple):
    status: int
    out: str
    err: str


class Command:
    def __init__(self, monkeypatch, capfd):
        self._monkeypatch = monkeypatch
        self._capfd = capfd

    def __call__(self, *arguments, status=0):
        from scanveil.pipelines.cli import main

        self._monkeypatch.setattr(sys, "argv", ["scanveil", *map(str, arguments)])
        self._capfd.readouterr()
        with pytest.raises(SystemExit) as ended:
            main()
        result = Result(ended.value.code, *self._capfd.readouterr())
        assert result.status == status, result.err + result.out[-2000:]
        return result

    def regex(self, files, *arguments, status=0):
        """Runs the rules on these files, into `out`."""
        return self(
            "run", write(files), "-o", "out", "--strategy", "regex", *arguments, status=status
        )
