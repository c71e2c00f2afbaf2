"""An unbounded Beam pipeline of one's own: `python own_stream.py OUT`."""

import sys

import apache_beam as beam
from apache_beam.testing.test_stream import TestStream
from scanveil.schemas import Settings
from scanveil.transforms import KeyRef, Pseudonymize, WriteJson, WriteToVault

# It stands for an unbounded source, such as ReadFromKafka on a cluster.
ALERTS = (
    TestStream()
    .add_elements([{"hostname": "tamandua", "src_ip": "10.20.4.17"}], event_timestamp=1)
    .advance_watermark_to(65)
    .add_elements([{"note": "Isolated TAMANDUA."}], event_timestamp=70)
    .advance_watermark_to_infinity()
)


def main(out: str) -> None:
    key = KeyRef.find(create=True)
    with beam.Pipeline("BundleBasedDirectRunner", argv=["--streaming"]) as pipeline:
        minutes = pipeline | ALERTS | beam.WindowInto(beam.window.FixedWindows(60))
        # The host that the first minute names is replaced in the second too.
        records, mapping, rejects = minutes | Pseudonymize(Settings(strategy="regex"), key=key)

        _ = records | WriteJson(out)
        _ = rejects | "Dead letters" >> WriteJson(f"{out}/rejects")
        _ = mapping | WriteToVault(key=key)


if __name__ == "__main__":
    main(sys.argv[1])
