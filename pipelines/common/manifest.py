"""What a run says about itself. It names nothing from the inputs that the outputs do not."""

import json
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ...schemas.errors import UsageError
from ...schemas.policies import public_name
from ...schemas.policy import Policy
from ...schemas.records import Tally
from ...transforms.engine.engine import Engine
from ...transforms.engine.files import Outcome
from ...transforms.engine.model import ModelUse
from ...transforms.io.sources import REPORT_FOLDER
from ...transforms.io.storage import Location
from .execution import Results

FORMAT_VERSION = 1
MANIFEST = f"{REPORT_FOLDER}/manifest.json"
REPORT = f"{REPORT_FOLDER}/report.html"
WORK = f"{REPORT_FOLDER}/work"
REPORT_FILES = {"manifest.json", "report.html", "README.md"}

Manifest = dict[str, Any]

_LISTS = (
    "allow_list",
    "word_list",
    "custom_patterns",
    "brand",
    "project",
    "pins",
    "image_decisions",
    "slm_server",
)


def total_of(outcomes: Sequence[Outcome]) -> Tally:
    total = Tally()
    for outcome in outcomes:
        total.add(outcome.tally)
    return total


def describe_run(engine: Engine, results: Results) -> Manifest:
    """Holds no time, so that equal runs write equal folders."""
    outcomes, uses, mapping = results.outcomes, results.model_use, results.mapping_digest
    total = total_of(outcomes)
    manifest: Manifest = {
        "format_version": FORMAT_VERSION,
        "scanveil": version("scanveil"),
        "key_fingerprint": engine.key.fingerprint,
        "settings": public_settings(engine),
        "model": _model(engine, uses),
        "language_model": _language_model(engine, uses),
        "records": total.records,
        "entities": dict(sorted(total.entities.items())),
        "rejected": total.rejected,
        "kept_fields": sorted(total.kept_fields),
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
        "rejects": [
            {"source": outcome.name, "place": reject.place, "cause": reject.cause}
            for outcome in outcomes
            for reject in outcome.rejects
        ],
    }
    return {"run": engine.key.digest((json.dumps(manifest) + mapping).encode())[:24], **manifest}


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


def read_manifest(folder: Path) -> Manifest:
    try:
        manifest: Manifest = json.loads(Location.of(folder / MANIFEST).read())
        newer = manifest["format_version"] > FORMAT_VERSION
    except (OSError, ValueError, KeyError, TypeError):
        raise UsageError(
            f"{folder} has no readable {MANIFEST}, so no run finished there."
        ) from None
    if newer:
        raise UsageError(f"{folder} is from a newer scanveil. Upgrade to read it.")
    return manifest
