"""A fault in any pass rejects that input or fails the run, and is not remembered."""

import io
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from scanveil.schemas import RunFailed, Settings
from scanveil.transforms import Veil
from scanveil.transforms.detect import names
from scanveil.transforms.detect.own_tokens import OwnTokens
from scanveil.transforms.engine.passes.rewrite import Replacer
from scanveil.transforms.pseudonyms.surrogates.atoms import Atoms
from support import manifest, token, tree, write
from support.pipelines import pseudonymized

TEXT = "hostname=tamandua\n\nWe rebooted TAMANDUA.\n"
HOST = token("HOSTNAME", "tamandua")


@contextmanager
def failing_discovery(monkeypatch):
    """Only discovery turns findings into names."""
    names_from = names.names_from

    def faulty(kind, value, **options):
        if value == "tamandua":
            raise MemoryError
        return names_from(kind, value, **options)

    with monkeypatch.context() as patch:
        patch.setattr(names, "names_from", faulty)
        yield


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.mark.parametrize(
    "files",
    [
        {"a.txt": TEXT},
        {"a.zip": zipped({"a.txt": TEXT, "b.txt": "fine"})},
        {"a.zip": zipped({"bad.json": "{", "b.zip": zipped({"a.txt": TEXT})})},
        {"a.eml": f"From: a@b.example\nSubject: x\n\n{TEXT}"},
    ],
    ids=["file", "member", "member beside a bad one", "mail"],
)
def test_a_file_whose_discovery_failed_is_rejected(scanveil, monkeypatch, files):
    with failing_discovery(monkeypatch):
        result = scanveil.regex({**files, "ok.txt": "10.20.4.17"}, status=3)
    assert sorted(tree("out")) == ["_scanveil/manifest.json", "ok.txt"]
    assert "unexpected MemoryError" in result.err
    assert "tamandua" not in result.err.lower() + str(manifest()).lower()


@pytest.mark.parametrize("name", ["a.txt", "a.zip"])
def test_the_next_refresh_reads_it_afresh(scanveil, monkeypatch, name):
    write({name: zipped({"a.txt": TEXT}) if name == "a.zip" else TEXT, "ok.txt": "fine"})
    write({"job.yaml": "{inputs: [in], output: set, strategy: regex, format: jsonl}"}, ".")
    with failing_discovery(monkeypatch):
        scanveil("refresh", "job.yaml", status=3)
    scanveil("refresh", "job.yaml")
    assert f"We rebooted {HOST}." in next(Path("set/latest").glob("*.jsonl")).read_text()


def test_a_fault_in_the_survey_fails_the_run(scanveil, monkeypatch):
    call, faults = Atoms.__call__, [MemoryError]

    def once(self, atom):
        if faults:
            raise faults.pop()
        return call(self, atom)

    monkeypatch.setattr(Atoms, "__call__", once)
    result = scanveil.regex({"a.txt": TEXT}, "--style", "surrogate", status=1)
    assert "unexpected MemoryError" in result.err
    assert not Path("out/a.txt").exists()


def test_a_record_whose_discovery_failed_is_rejected(monkeypatch):
    with failing_discovery(monkeypatch):
        records, rejects = pseudonymized([{"n": 1}, {"n": 2, "note": TEXT}])
    assert records == [{"n": 1}]
    assert [reject.source for reject in rejects] == ["record 1 of its bundle"]


def test_a_veil_raises_for_it(monkeypatch):
    with failing_discovery(monkeypatch), pytest.raises(RunFailed, match="unexpected MemoryError"):
        Veil(Settings(strategy="regex")).text(TEXT)


@pytest.mark.parametrize(("owner", "name"), [(Replacer, "replace"), (OwnTokens, "blanked")])
def test_a_member_that_was_lost_by_chance_is_back_in_the_next_refresh(
    scanveil, monkeypatch, owner, name
):
    """In the rewrite alone, and in both passes."""
    working = getattr(owner, name)

    def faulty(self, text, *more):
        if "rebooted" in str(text):
            raise MemoryError
        return working(self, text, *more)

    write({"a.zip": zipped({"a.txt": TEXT, "b.txt": "fine"})})
    write({"job.yaml": "{inputs: [in], output: set, strategy: regex, format: jsonl}"}, ".")
    with monkeypatch.context() as patch:
        patch.setattr(owner, name, faulty)
        scanveil("refresh", "job.yaml", status=3)
    scanveil("refresh", "job.yaml")
    assert f"We rebooted {HOST}." in next(Path("set/latest").glob("*.jsonl")).read_text()


def test_inspect_does_not_preview_what_it_could_not_discover(scanveil, monkeypatch):
    write({"a.txt": TEXT})
    with failing_discovery(monkeypatch):
        result = scanveil("inspect", "in/a.txt", "--strategy", "regex", status=3)
    assert "unexpected MemoryError" in result.err
