"""Pseudonymizes dicts inside a Beam pipeline of one's own: `python own_pipeline.py OUT`."""

import sys

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from scanveil.schemas import Settings
from scanveil.transforms import KeyRef, Pseudonymize, WriteJson, WriteToVault

# Real records would come from a source. Whatever is given to Create becomes part of the job graph.
ALERTS = [
    {"src_ip": "10.20.4.17", "hostname": "tamandua", "dst_port": 4444, "severity": 3},
    {"note": "Isolated TAMANDUA and blocked 10.20.4.17.", "severity": 1},
    {"payload": b"\x00\x01"},
]


def main(out: str) -> None:
    key = KeyRef.find(create=True)
    # A plain beam.Pipeline() works too, and first downloads Prism.
    with beam.Pipeline(options=PipelineOptions(["--runner=FnApiRunner"])) as pipeline:
        alerts = pipeline | beam.Create(ALERTS)
        records, mapping, rejects = alerts | Pseudonymize(Settings(strategy="regex"), key=key)

        _ = records | WriteJson(out)
        _ = rejects | beam.Map(str) | beam.io.WriteToText(f"{out}/rejects")
        _ = mapping | WriteToVault(key=key)


if __name__ == "__main__":
    main(sys.argv[1])
