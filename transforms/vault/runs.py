"""What the state folder keeps of a run, for `verify`: its mapping table, settings and names."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from ...schemas.errors import UsageError
from ...schemas.settings import Settings
from ..detect.known import KnownName, Reach
from ..detect.names import Name
from ..io.storage import Location
from ..pseudonyms.keys import Key

_VERSION = b"scanveil run record 1\n"


class RunRecord(NamedTuple):
    settings: Settings
    known: list[KnownName]
    mapping: Location


def write_record(
    folder: Location, key: Key, settings: Settings, known: Iterable[KnownName]
) -> None:
    record = {
        "settings": settings.model_dump(mode="json"),
        "known": [[name.text, name.type, name.inferred, reach.name] for name, reach in known],
    }
    sealed = _VERSION + key.seal(json.dumps(record).encode(), _VERSION)
    (folder / "record").write(sealed, durable=True, private=True)


def read_record(folder: Location, key: Key) -> RunRecord | None:
    """None for a run that never began, or was cut off before it published anything."""
    if not (folder / "record").exists():
        return None
    if not (stored := (folder / "record").read()).startswith(_VERSION):
        raise UsageError(f"{folder.path} is from a newer scanveil. Upgrade to read it.")
    record = json.loads(key.unseal(stored.removeprefix(_VERSION), _VERSION))
    known = [
        KnownName(Name(text, kind, inferred), Reach[reach])
        for text, kind, inferred, reach in record["known"]
    ]
    return RunRecord(Settings.model_validate(record["settings"]), known, folder / "mapping.parquet")
