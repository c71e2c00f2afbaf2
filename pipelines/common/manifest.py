"""What a run says about itself. It names nothing from the inputs that the outputs do not."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ...schemas.errors import UsageError
from ...schemas.misspelt import refuse_misspelt
from ...schemas.policies import public_name
from ...schemas.policy import Policy
from ...schemas.records import Tally
from ...schemas.settings import Settings
from ...transforms.detect import lexicon
from ...transforms.detect.scorer import network
from ...transforms.engine.engine import Engine
from ...transforms.engine.files import Outcome
from ...transforms.engine.model import ModelUse
from ...transforms.io.sources import REPORT_FOLDER, Source
from ...transforms.io.storage import Location
from ...transforms.pseudonyms.keys import Key
from .execution import Results
from .indicators import as_csv, listed

FORMAT_VERSION = 2
MANIFEST = f"{REPORT_FOLDER}/manifest.json"
REPORT = f"{REPORT_FOLDER}/report.html"
WORK = f"{REPORT_FOLDER}/work"
RECEIPT, SIGNATURE = f"{REPORT_FOLDER}/receipt.json", f"{REPORT_FOLDER}/receipt.sig"
REPORT_FILES = {
    "manifest.json",
    "report.html",
    "README.md",
    "indicators.csv",
    "receipt.json",
    "receipt.sig",
}

Manifest = dict[str, Any]

_LISTS = (
    "site",
    "fields",
    "allow_list",
    "word_list",
    "custom_patterns",
    "brand",
    "project",
    "pins",
    "image_decisions",
    "slm_server",
)


# What could not be read was not searched either, so its name may hold an unknown identifier.
_POSITION = re.compile(
    r"(?:offset|record|line|byte|page|member|part|message|row|column|row group|slide|field"
    r"|metadata entry) [\d.]+"
)


def position_in(place: str) -> str:
    return ", ".join(filter(_POSITION.fullmatch, place.split(", ")))


def unread_name(key: Key, source: Source) -> str:
    return f"unread-{key.digest(ascii(('name', source.name)).encode())[:8]}"


def exemptions(settings: Settings) -> Iterator[str]:
    """What the settings leave in clear besides kept fields, in words that name no value."""
    policy = settings.policy if isinstance(settings.policy, Policy) else None
    treated = policy.types.items() if policy else ()
    kept = {*settings.preserve_entities, *(kind for kind, how in treated if how.method == "keep")}
    if settings.entities:
        yield f"All types but {', '.join(sorted(settings.entities))}"
    yield from (f"The type {kind}" for kind in sorted(kept - {*settings.entities}))
    if settings.allow_list:
        yield f"Allowed by a list or a review decision: {len(settings.allow_list):,}"
    if settings.customer_only:
        yield "Private, reserved and public addresses and names, ports, CVE ids and places"
    elif settings.shares:
        yield "Outside addresses, domains, URLs and file hashes; ports, CVE ids and their like"
    elif settings.trains:
        yield "Ports, CVE ids, CPE names, OIDs, and links to public advisories and documentation"
    elif settings.surrogates and "PORT" not in {*settings.entities, *dict(treated)}:
        yield "Ports, which get no surrogates"
    if settings.keep_names:
        yield "The names of files and folders"
    if unread := sum(how.keep or not how.ocr for how in settings.image_decisions.values()):
        yield f"Pictures exempted from OCR: {unread:,}"


def with_checksums(
    manifest: Manifest, listing: str, files: Sequence[Location], key: Key
) -> Manifest:
    """With a checksum for each entry of `manifest[listing]`, and a keyed one of the whole."""
    with ThreadPoolExecutor() as threads:
        checksums = zip(manifest[listing], threads.map(Location.checksum, files), strict=True)
        manifest = manifest | {listing: [entry | {"sha256": digest} for entry, digest in checksums]}
    return manifest | {"hmac": keyed_checksum(manifest, key)}


def keyed_checksum(manifest: Manifest, key: Key) -> str:
    content = {name: value for name, value in manifest.items() if name != "hmac"}
    return key.digest(b"manifest " + json.dumps(content, sort_keys=True).encode())


def total_of(outcomes: Sequence[Outcome]) -> Tally:
    total = Tally()
    for outcome in outcomes:
        total.add(outcome.tally)
    return total


def describe_run(engine: Engine, results: Results) -> Manifest:
    """Holds no time, so that equal runs write equal folders. It refuses a misspelt rule."""
    outcomes, uses, mapping = results.outcomes, results.model_use, results.mapping_digest
    total = total_of(outcomes)
    if isinstance(engine.settings.policy, Policy):
        refuse_misspelt(engine.settings.policy, total.matched_rules, total.near_misses)
    replaced = [suspect.replaced for suspect in results.suspects()]
    manifest: Manifest = {
        "format_version": FORMAT_VERSION,
        "scanveil": version("scanveil"),
        "key_fingerprint": engine.key.fingerprint,
        "settings": public_settings(engine),
        "model": _model(engine, uses),
        "language_model": _language_model(engine, uses),
        "scorer": {"weights": network.version(), "lexicon": lexicon.version()},
        "records": total.records,
        "entities": dict(sorted(total.entities.items())),
        "suspects": {"replaced": sum(replaced), "left": len(replaced) - sum(replaced)},
        **({"indicators": _indicators(outcomes)} if engine.settings.shares else {}),
        "rejected": total.rejected,
        "kept_fields": sorted(total.kept_fields),
        "exemptions": list(exemptions(engine.settings)),
        "files": [
            {
                "name": outcome.name,
                "format": outcome.format.name,
                "policies": sorted(outcome.tally.policies),
                "records": outcome.tally.records,
                "entities": dict(sorted(outcome.tally.entities.items())),
            }
            for outcome in outcomes
            if outcome.output and outcome.format
        ],
        "images": [
            {"source": outcome.name, **use._asdict()}
            for outcome in outcomes
            for use in outcome.tally.images
        ],
        "notes": [
            {"source": outcome.name, "place": place, "note": what}
            for outcome in outcomes
            for place, what in outcome.tally.notes
        ],
        "withheld": [
            {"source": outcome.name, "place": position_in(place), "what": what}
            for outcome in outcomes
            for place, what in outcome.tally.withheld
        ],
        "rejects": [
            {
                "source": outcome.name
                if outcome.output
                else unread_name(engine.key, outcome.source),
                "place": position_in(reject.place),
                "cause": reject.cause,
            }
            for outcome in outcomes
            for reject in outcome.rejects
        ],
    }
    return {"run": engine.key.digest((json.dumps(manifest) + mapping).encode())[:24], **manifest}


def _indicators(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    rows = listed(outcomes)
    hostile = sum(row.indicator.hostile for row in rows)
    return {"kept": len(rows), "hostile": hostile, "sha256": sha256(as_csv(rows)).hexdigest()}


def public_settings(engine: Engine) -> dict[str, Any]:
    def digest(value: Any) -> str:
        return engine.key.digest(json.dumps(value).encode())[:16]

    settings = engine.settings.model_dump(mode="json")
    for name in _LISTS:
        settings[name] = {"digest": digest(settings[name])} if settings[name] else None
    if isinstance(engine.settings.policy, Policy):
        settings["policy"] = {
            "name": public_name(engine.settings.policy),
            "digest": digest(settings["policy"]),
        }
    for name in ("model", "slm_model"):
        if Path(settings[name]).is_absolute():
            settings[name] = Path(settings[name]).name
    return settings


def _model(engine: Engine, uses: Sequence[ModelUse]) -> dict[str, Any] | None:
    if engine.model is None:
        return None
    return {
        "name": public_settings(engine)["model"],
        "fingerprint": engine.model.fingerprint,
        **_ran_on(use.devices for use in uses),
        "segments": sum(use.segments for use in uses),
    }


def _language_model(engine: Engine, uses: Sequence[ModelUse]) -> dict[str, Any] | None:
    if engine.model is None or engine.settings.strategy != "slm":
        return None
    name = public_settings(engine)["slm_model"]
    return {"name": name, **_ran_on(use.slm_devices for use in uses)}


def _ran_on(sets: Iterable[frozenset[tuple[str, str]]]) -> dict[str, str | None]:
    devices = sorted({device for devices in sets for device in devices})
    return {
        "device": ", ".join(device for device, _ in devices) or None,
        "precision": ", ".join(precision for _, precision in devices) or None,
    }


def read_manifest(folder: Location) -> Manifest:
    try:
        manifest: Manifest = json.loads((folder / MANIFEST).read())
        newer = manifest["format_version"] > FORMAT_VERSION
    except (OSError, ValueError, KeyError, TypeError):
        raise UsageError(
            f"{folder} has no readable {MANIFEST}, so no run finished there."
        ) from None
    if newer:
        raise UsageError(f"{folder} is from a newer scanveil. Upgrade to read it.")
    return manifest
