"""`scanveil verify`: reads a run's output afresh, and looks for what should have gone."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ..schemas.errors import UsageError
from ..schemas.images import ImageUse
from ..transforms.dataset.checks import PublishedShard
from ..transforms.engine.engine import Engine
from ..transforms.engine.verifier import Problem, Verifier
from ..transforms.io.sources import REPORT_FOLDER, find_sources
from ..transforms.io.storage import Location
from ..transforms.vault.runs import read_record
from ..transforms.vault.state import State
from .common.manifest import REPORT_FILES, read_manifest


def verify(folder: Path, state: State) -> Iterator[Problem]:
    folder = folder / "latest" if (folder / "latest").is_symlink() else folder
    manifest = read_manifest(folder)
    if manifest["key_fingerprint"] != state.key.fingerprint:
        raise UsageError(f"Wrong key: {folder} was made with {manifest['key_fingerprint']}.")
    if not (run := read_record(state.runs / Path(manifest["run"]).name, state.key)):
        raise UsageError(
            f"{state.root} has no record of this run. Give the run's state folder with --state. "
            "A run with --in-memory leaves none."
        )
    with state.vault() as vault, vault.entries() as entries:
        verifier = Verifier(Engine(run.settings, state.key), run.known, run.mapping, entries)
    sources = find_sources([str(folder)])
    shards = {shard["name"] for shard in manifest.get("shards", ())}
    listed = shards or {file["name"] for file in manifest["files"]}
    for name in sorted(listed - {source.name for source in sources}):
        yield Problem(True, f"{name}: listed in the manifest, but missing")
    if strangers := sum(source.name not in listed for source in sources):
        yield Problem(False, f"{folder} has {strangers} more files than the run wrote. Check them")
    if {path.name for path in (folder / REPORT_FOLDER).iterdir()} - REPORT_FILES:
        yield Problem(True, f"{REPORT_FOLDER} holds files that no finished run leaves there")
    images: dict[str, list[ImageUse]] = defaultdict(list)
    for entry in manifest.get("images", ()):
        images[entry["source"]].append(ImageUse(*(entry[name] for name in ImageUse._fields)))
    for source in sources:
        if source.name in shards:
            yield from verifier.check(PublishedShard(Location(source.path)), source.name)
        else:
            yield from verifier.check_file(source, images[source.name])
