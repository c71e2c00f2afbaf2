"""A plain `beam.Pipeline()`, which is Prism on a machine that can download it."""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path

import pytest

PRISM = os.environ.get("SCANVEIL_PRISM", "")
TICKS = 10


@pytest.mark.skipif(not Path(PRISM).is_file(), reason="`make prism` builds Prism, with Go")
def test_records_rows_and_files(scanveil):
    from support import token, write

    write({"a.csv": "hostname\ntamandua\n"})
    # Prism listens on all interfaces, so it gets a network that has loopback only.
    command = ["unshare", "--net", "--map-root-user", sys.executable, __file__]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr[-3000:]
    host, port = token("HOSTNAME", "tamandua"), token("PORT", "4444")
    assert json.loads(done.stdout.splitlines()[-1]) == {"on Prism": True, "records": 4}
    assert Path("files/a.csv").read_text() == f"hostname\n{host}\n"
    dicts = sorted(Path("dicts/records.jsonl").read_text().splitlines())
    assert list(map(json.loads, dicts)) == [{"hostname": host}, {"note": f"{host} is down"}]
    assert json.loads(Path("rows/records.jsonl").read_text()) == {"dst_port": port, "n": 1}
    streamed = "".join(path.read_text() for path in sorted(Path("stream").iterdir()))
    assert (
        list(map(json.loads, streamed.splitlines())) == [{"hostname": host}, {"note": host}] * TICKS
    )
    assert scanveil("reveal", host).out == "tamandua\n"


def stream(rules, key):
    """The name waits in the runner's state, for a window that Beam's timers end."""
    import apache_beam as beam
    from apache_beam.transforms.periodicsequence import PeriodicImpulse
    from scanveil.transforms import Pseudonymize, WriteJson

    with beam.Pipeline("PrismRunner", argv=[f"--prism_location={PRISM}", "--streaming"]) as p:
        # With a backlog, one bundle has several windows' work.
        start, data = time.time() - 2 * TICKS, [{"hostname": "tamandua"}, {"note": "tamandua"}]
        ticks = p | PeriodicImpulse(start, fire_interval=1, data=data * TICKS)
        windows = ticks | beam.WindowInto(beam.window.FixedWindows(1))
        _ = (windows | Pseudonymize(rules, key=key, in_memory=True)).records | WriteJson("stream")


def main():
    import apache_beam as beam
    from scanveil.schemas import Settings
    from scanveil.transforms import KeyRef, Pseudonymize, Read, WriteFiles, WriteJson, WriteToVault

    set_flags, up = 0x8914, 0x1
    fcntl.ioctl(socket.socket(), set_flags, struct.pack("16sH14x", b"lo", up))
    key, rules = KeyRef.find(), Settings(strategy="regex")
    stream(rules, key)
    p = beam.Pipeline(argv=[f"--prism_location={PRISM}"])
    given = {
        "dicts": [{"hostname": "tamandua"}, {"note": "TAMANDUA is down"}],
        "rows": [beam.Row(dst_port=4444, n=1)],
    }
    for name, elements in given.items():
        result = p | name >> beam.Create(elements) | f"Veil {name}" >> Pseudonymize(rules, key=key)
        _ = result.records | f"Write {name}" >> WriteJson(name)
        _ = result.mapping | f"Store {name}" >> WriteToVault(key=key)
    files = p | Read("in", key=key) | Pseudonymize(rules, key=key, workspace="work")
    _ = files.records | WriteFiles("files")
    result = p.run()
    result.wait_until_finish()
    counters = result.metrics().query(beam.metrics.MetricsFilter().with_name("records"))["counters"]
    on_prism = "portable_runner" in type(result).__module__
    print(json.dumps({"on Prism": on_prism, "records": sum(c.result for c in counters)}))


if __name__ == "__main__":
    main()
