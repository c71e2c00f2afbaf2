"""`scanveil verify`: reads a run's output afresh, and looks for what should have gone."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..schemas.errors import UnreadableInput, UsageError, blamed_on_input
from ..schemas.policies import template
from ..schemas.settings import Settings
from ..transforms.detect.known import KnownNames, settle
from ..transforms.detect.names import names_from
from ..transforms.detect.scanner import Scanner
from ..transforms.editors.base import Surroundings
from ..transforms.editors.verify import Inspector, Originals, Verdict, Verifying
from ..transforms.files.sources import REPORT_FOLDER, Source, find_sources
from ..transforms.pseudonyms.mapping import read_table
from ..transforms.pseudonyms.state import State
from ..transforms.pseudonyms.tokens import Pseudonymizer, open_original
from .manifest import REPORT_FILES, read_manifest
from .run_records import RunRecord, load_run


class Problem(NamedTuple):
    """Says where, and never what."""

    certain: bool
    text: str


def verify(folder: Path, state: State) -> Iterator[Problem]:
    manifest = read_manifest(folder)
    if manifest["key_fingerprint"] != state.key.fingerprint:
        raise UsageError(
            f"Wrong key: {folder} was made with the key {manifest['key_fingerprint']}."
        )
    record = load_run(state, manifest["run"])
    inspector = make_inspector(record, state)
    sources = find_sources([str(folder)])
    for name in sorted({file["name"] for file in manifest["files"]} - {s.name for s in sources}):
        yield Problem(True, f"{name}: listed in the manifest, but missing")
    if {path.name for path in (folder / REPORT_FOLDER).iterdir()} - REPORT_FILES:
        yield Problem(True, f"{REPORT_FOLDER} holds files that no finished run leaves there")
    for source in sources:
        yield from check_file(source, record.settings, inspector)


def make_inspector(record: RunRecord, state: State) -> Inspector:
    settings = record.settings
    originals: list[tuple[str, str]] = []
    hashes: set[str] = set()
    stand_ins: set[str] = set()
    for batch in read_table(record.mapping):
        for row in batch.to_pylist():
            originals.append((row["type"], open_original(state.key, row["original"], row["hash"])))
            hashes.add(row["hash"])
            if not row["token"].startswith("["):
                stand_ins.add(row["token"])
    with state.vault() as vault:
        others = [entry for entry in vault.originals() if entry[2] not in hashes]
    names = (name for kind, text, _ in others for name in names_from(kind, text, with_parts=False))
    own = Scanner(settings, KnownNames(record.known), Originals(originals))
    return Inspector(
        own,
        Scanner(settings, KnownNames(settle(names, settings.lang))) if others else None,
        Pseudonymizer(
            state.key, slug_length=settings.slug_length, exact_values=settings.exact_values
        ),
        frozenset(hashes),
        frozenset(digest for _, _, digest in others),
        frozenset(stand_ins),
    )


def check_file(source: Source, settings: Settings, inspector: Inspector) -> Iterator[Problem]:
    verifying = Verifying(template("generic"), inspector)
    name = verifying.shown(source.name)
    # The flags that describe the inputs do not describe what was exported from them.
    of_inputs = (
        {} if settings.format == "same" else dict.fromkeys(("encoding", "delimiter", "header_row"))
    )
    verifying.surroundings = Surroundings(settings.model_copy(update=of_inputs))
    verifying.edit_file_name(source.name)
    try:
        with blamed_on_input(), source.open() as stream:
            deque(verifying.edit_stream(source.name, stream), maxlen=0)
    except UnreadableInput as error:
        verifying.reject(error.place, error.cause)
    for reject in verifying.rejects:
        yield Problem(True, f"{reject._replace(source=name)}, so it cannot be checked")
    for (verdict, kind, field, line), count in verifying.sightings.items():
        place = ", ".join(
            filter(None, (name, field and f"field {field}", f"line {line}" if line else ""))
        )
        yield Problem(verdict == Verdict.LEAK, f"{place}: {count} {kind} {verdict.value}")
