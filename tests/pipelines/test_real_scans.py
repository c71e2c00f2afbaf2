"""The 130 OpenVAS scans and their reports, with default settings."""

import csv
import io
import re

from lxml import etree
from support import SHARED, needs_shared, token, tree

OPENVAS = SHARED / "openvas"


def rows(data):
    csv.field_size_limit(1 << 30)
    return list(csv.reader(io.StringIO(data.decode(), newline="")))


def structure(data):
    return [(e.tag, sorted(e.attrib), len(e)) for e in etree.fromstring(data).iter(etree.Element)]


@needs_shared
def test_all_scans_and_reports(scanveil):
    inputs = {
        path.name: path for kind in ("csv", "xml", "txt") for path in OPENVAS.glob(f"*/*.{kind}")
    }
    scanveil("run", *inputs.values(), "-o", "out", "--keep-names")
    outputs = tree("out")
    assert len(outputs) == len(inputs) + 1
    for name, data in outputs.items():
        assert not re.search(rb"172\.31\.1\.|trabalho_vulnnet", data.replace(b"!\n", b"")), name

    for name, path in inputs.items():
        before, after = path.read_bytes(), outputs[name]
        if name.endswith(".csv"):
            assert list(map(len, rows(after))) == list(map(len, rows(before)))
            assert [row[4:6] for row in rows(after)] == [row[4:6] for row in rows(before)]
        elif name.endswith(".xml"):
            assert structure(after) == structure(before)
        table = rows(inputs[f"{path.stem}.csv"].read_bytes())
        for address, host, *_ in table[1:2]:
            assert token("IP_ADDRESS", address).encode() in after, name
            assert not host or token("HOSTNAME", host).encode() in after, name
