"""`scanveil verify`: reads a run's output afresh, and looks for what should have gone."""

from collections import defaultdict
from collections.abc import Iterator

from ..schemas.images import ImageUse
from ..schemas.settings import Settings
from ..transforms.dataset.checks import PublishedShard
from ..transforms.engine.engine import Engine
from ..transforms.engine.verifier import Verifier
from ..transforms.io.sources import REPORT_FOLDER, find_sources
from ..transforms.io.storage import Location
from ..transforms.vault.state import State
from .common.indicators import INDICATORS
from .common.manifest import REPORT_FILES, keyed_checksum
from .common.stored import stored_run
from .refresh.card import METADATA


def verify(given: str, state: State, settings: Settings | None = None) -> Iterator[str]:
    """`settings` take the place of the run's own, to add what has been decided since."""
    folder, manifest, run = stored_run(given, state)
    with state.vault() as vault, vault.entries() as entries:
        engine = Engine(settings or run.settings, state.key)
        verifier = Verifier(engine, run.known, run.notes, run.mapping, entries, vault.names)
    shards = {shard["name"] for shard in manifest.get("shards", ())}
    sources = [s for s in find_sources([str(folder)]) if not (shards and s.name == METADATA)]
    listed = {entry["name"]: entry for entry in manifest.get("shards") or manifest["files"]}
    if manifest["format_version"] > 1 and manifest.get("hmac") != keyed_checksum(
        manifest, state.key
    ):
        yield "the manifest is not the one that the run wrote"
    for name in sorted(listed.keys() - {source.name for source in sources}):
        yield f"{name}: listed in the manifest, but missing"
    if strangers := sum(source.name not in listed for source in sources):
        yield f"{folder} has {strangers} more files than the run wrote"
    if {path.name for path in (folder / REPORT_FOLDER).children()} - REPORT_FILES:
        yield f"{REPORT_FOLDER} holds files that no finished run leaves there"
    if "indicators" in manifest and not shards:
        file = folder / INDICATORS
        if not file.exists() or file.checksum() != manifest["indicators"]["sha256"]:
            yield f"{INDICATORS}: changed since the run wrote it"
    images: dict[str, list[ImageUse]] = defaultdict(list)
    for entry in manifest.get("images", ()):
        images[entry["source"]].append(ImageUse(*(entry[name] for name in ImageUse._fields)))
    for source in sources:
        file, expected = Location.of(source.path), listed.get(source.name, {}).get("sha256")
        if expected and (source.problem or file.checksum() != expected):
            yield f"{source.name}: changed since the run wrote it"
        if source.name in shards:
            # A row has lost the context in which its file's policy and the scorer read it.
            found = verifier.check(PublishedShard(file), source.name)
            yield from (problem.text for problem in found if not problem.only_likely)
        else:
            yield from (each.text for each in verifier.check_file(source, images[source.name]))
