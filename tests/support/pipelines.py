"""Runs records through the public transforms."""

import pickle
import tempfile
import uuid
from pathlib import Path

import apache_beam as beam
from scanveil.schemas import Settings
from scanveil.transforms import KeyRef, Pseudonymize, WriteToVault


class Collected:
    """The elements of a PCollection, once its pipeline has run."""

    def __init__(self, elements):
        self._folder = tempfile.TemporaryDirectory()
        _ = elements | uuid.uuid4().hex >> beam.Map(_save, self._folder.name)

    def __call__(self):
        return [pickle.loads(path.read_bytes()) for path in Path(self._folder.name).iterdir()]


def _save(element, folder):
    Path(folder, uuid.uuid4().hex).write_bytes(pickle.dumps(element))


def pipeline():
    return beam.Pipeline("FnApiRunner", argv=[])


def pseudonymized(elements, *, store=False, **settings):
    """The records and the rejects, in any order."""
    key = KeyRef.find()
    with pipeline() as p:
        transform = Pseudonymize(Settings(**{"strategy": "regex", **settings}), key=key)
        records, mapping, rejects = p | beam.Create(elements, reshuffle=False) | transform
        collected = Collected(records), Collected(rejects)
        if store:
            _ = mapping | WriteToVault(key=key)
    return collected[0](), collected[1]()
