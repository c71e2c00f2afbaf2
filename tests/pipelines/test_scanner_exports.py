"""Real exports of other tools, with and without their templates."""

import csv
import email
import io
import json

import pytest
import stix2
from lxml import etree
from support import SHARED, leaks, manifest, needs_shared, tree

FOLDER = SHARED / "scanners"


def shape(name, data):
    """What must survive of a file's structure, as its own parser sees it."""
    text = data.decode()
    match name.rpartition(".")[2]:
        case "csv":
            return list(map(len, csv.reader(io.StringIO(text, newline=""))))
        case "xml" | "nessus":
            return [element.tag for element in etree.fromstring(data).iter(etree.Element)]
        case "json":
            return len(json.loads(text))
        case "jsonl":
            return [list(json.loads(line)) for line in text.splitlines()]
        case "eml":
            return [part.get_content_type() for part in email.message_from_bytes(data).walk()]
    return text.count("\n")


@needs_shared
@pytest.mark.parametrize(
    ("policy", "least_gone", "least_stay"), [("auto", 0.994, 0.996), ("generic", 0.989, 0.996)]
)
def test_expectations(scanveil, policy, least_gone, least_stay):
    expected = json.loads((FOLDER / "expectations.json").read_text())
    scanveil("run", *(FOLDER / name for name in expected), "-o", "out", "--policy", policy)
    outputs = tree("out")
    gone = [not leaks(x, outputs[n].decode()) for n, e in expected.items() for x in e["gone"]]
    stay = [x in outputs[n].decode() for n, e in expected.items() for x in e["stay"]]
    print(f"gone {sum(gone)}/{len(gone)}, stay {sum(stay)}/{len(stay)}")
    assert sum(gone) / len(gone) >= least_gone
    assert sum(stay) / len(stay) >= least_stay
    for name in expected:
        assert shape(name, outputs[name]) == shape(name, (FOLDER / name).read_bytes())
    if policy == "auto":
        stix2.parse(outputs["stix21_bundle.json"].decode())
        assert [f["name"] for f in manifest()["files"] if f["policies"] == ["generic"]] == [
            "dmarc_abuse_report.eml"
        ]
