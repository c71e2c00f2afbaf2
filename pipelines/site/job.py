"""Finds the identifiers in some files, and proposes a site profile from them."""

from collections import defaultdict
from collections.abc import Sequence
from tempfile import TemporaryDirectory

from ...schemas.errors import UsageError
from ...schemas.records import Reject
from ...schemas.settings import Settings
from ...schemas.site import Site
from ...transforms.engine.batches import File
from ...transforms.engine.job import Job
from ...transforms.engine.passes.naming import Naming
from ...transforms.io.sources import Source
from ...transforms.io.storage import Location
from ...transforms.pseudonyms.canonical import canonical
from ...transforms.pseudonyms.keys import load_key, throwaway_key
from ...transforms.pseudonyms.tokens import open_spelling
from ...transforms.vault.mapping import read_table
from ..common.execution import StartRunner, execute
from .proposal import proposal

SETTINGS = Settings(strategy="regex", site=Site(), suspects="keep", slug_length=64)


def propose(sources: Sequence[Source], start_runner: StartRunner) -> tuple[str, list[Reject]]:
    """The profile's text. It needs no key, and stores nothing."""
    if not sources:
        raise UsageError("The inputs hold no files.")
    values: dict[str, set[str]] = defaultdict(set)
    with throwaway_key() as key, TemporaryDirectory() as scratch:
        job = Job.of(SETTINGS, key, None)
        results = execute(job, job.workspace(Location.of(scratch)), sources, start_runner)
        opener = load_key(key)
        for row in (row for batch in read_table(results.mapping) for row in batch.to_pylist()):
            value = open_spelling(opener, row["original"], row["hash"]).value
            values[row["type"]].add(canonical(row["type"], value))
    naming = Naming(SETTINGS)
    for source in (outcome.source for outcome in results.outcomes if outcome.output):
        File.open(source, SETTINGS).edit(naming)
    rejects = [reject for outcome in results.outcomes for reject in outcome.rejects_by_path()]
    return proposal(values, naming.pairs), rejects
