"""The list of the indicators that a run has kept, as CSV and as a STIX bundle."""

import csv
import io
import json
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from ...schemas.errors import UsageError
from ...schemas.records import Indicator
from ...transforms.engine.files import Outcome
from ...transforms.io.sources import REPORT_FOLDER
from ...transforms.io.storage import Location
from .cleartext import as_text_cell

INDICATORS = f"{REPORT_FOLDER}/indicators.csv"

_COLUMNS = ("type", "value", "hostile", "altered", "count", "files")
_MOST_FILES = 5
_OBSERVABLES = {"HOSTNAME": "domain-name", "URL": "url", "EMAIL_ADDRESS": "email-addr"}
_ALGORITHMS = {32: "MD5", 40: "SHA-1", 64: "SHA-256", 128: "SHA-512"}
# STIX 2.1 makes an observable's id from its value under this, so that equal ones merge.
_STIX_NAMESPACE = uuid.UUID("00abedb4-aa42-466c-9c01-fed23315a9b7")


class Listed(NamedTuple):
    indicator: Indicator
    occurrences: int
    files: str


def listed(outcomes: Sequence[Outcome]) -> list[Listed]:
    """Those without evidence first, since one of ours would be among them."""
    counts: Counter[Indicator] = Counter()
    files: dict[Indicator, list[str]] = defaultdict(list)
    for outcome in outcomes:
        counts.update(outcome.tally.indicators)
        for indicator in outcome.tally.indicators:
            files[indicator].append(outcome.name)
    return [
        Listed(each, counts[each], "; ".join(sorted(files[each])[:_MOST_FILES]))
        for each in sorted(counts, key=lambda each: (each.hostile, *each))
    ]


def as_csv(rows: Sequence[Listed]) -> bytes:
    table = csv.writer(text := io.StringIO())
    table.writerow(_COLUMNS)
    for (kind, value, *flags), count, files in rows:
        answers = ("yes" if flag else "no" for flag in flags)
        table.writerow((kind, as_text_cell(value), *answers, count, as_text_cell(files)))
    return text.getvalue().encode(errors="replace")


def read_list(folder: Location) -> list[Listed]:
    try:
        text = (folder / INDICATORS).read().decode()
    except OSError:
        raise UsageError(f"{folder} has no list of indicators. Run with --preset share.") from None
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    return [
        Listed(Indicator(kind, value, hostile == "yes", altered == "yes"), int(count), files)
        for row in list(csv.reader(io.StringIO(text, newline="")))[1:]
        for kind, value, hostile, altered, count, files in [[c.removeprefix("'") for c in row]]
    ]


def as_stix(rows: Sequence[Listed]) -> bytes:
    """An observable for each, and an indicator for the hostile. An altered one was never seen."""
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")
    objects = {
        each["id"]: each
        for row in rows
        if not row.indicator.altered
        for each in _objects(row.indicator, now)
    }
    content = {"objects": list(objects.values())} if objects else {}
    bundle = {"type": "bundle", "id": f"bundle--{uuid.uuid4()}", **content}
    return json.dumps(bundle, indent=1).encode() + b"\n"


def _objects(indicator: Indicator, now: str) -> Iterator[dict[str, Any]]:
    value = indicator.value
    content: dict[str, Any] = {"value": value}
    path = "value"
    if indicator.type == "HASH":
        if not (algorithm := "SSDEEP" if ":" in value else _ALGORITHMS.get(len(value))):
            return
        kind, content, path = "file", {"hashes": {algorithm: value}}, f"hashes.'{algorithm}'"
    else:
        kind = _OBSERVABLES.get(indicator.type) or ("ipv6-addr" if ":" in value else "ipv4-addr")
    name = json.dumps(content, separators=(",", ":"), ensure_ascii=False)
    about = {"type": kind, "spec_version": "2.1"}
    yield about | {"id": f"{kind}--{uuid.uuid5(_STIX_NAMESPACE, name)}", **content}
    if indicator.hostile:
        quoted = value.replace("\\", "\\\\").replace("'", "\\'")
        yield about | {
            "type": "indicator",
            "id": f"indicator--{uuid.uuid4()}",
            **dict.fromkeys(("created", "modified", "valid_from"), now),
            "name": value,
            "pattern": f"[{kind}:{path} = '{quoted}']",
            "pattern_type": "stix",
        }
