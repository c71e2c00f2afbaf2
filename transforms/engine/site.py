"""Gives a job its site profile, with the values of the profile's tables."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ...schemas.errors import UnreadableInput, UsageError, blamed_on_input
from ...schemas.labels import ACTOR, MAYBE_HOST, SERVER, heading_type, type_of_field, words_of
from ...schemas.settings import Settings
from ...schemas.site import Site, default_site_file
from ..detect.ip import addresses_in
from ..detect.labels import find_by_label, is_placeholder
from ..detect.site import brands_of
from ..formats.base import Record
from ..formats.sniff import sniff

_TAKEN = ("EMAIL_ADDRESS", "PHONE_NUMBER", "MAC_ADDRESS", "CERT_SERIAL", "STAFF_ID", "CLOUD_ID")
_GIVEN_NAME, _SURNAME = ("first name", "given name"), ("last name", "family name", "surname")
# What a table without headings lists, and a column that is only called `name`.
_UNHEADED = ("text", "name", "nome", "nombre", "nom", "naam", "column 1")


def with_site(settings: Settings) -> Settings:
    """Raises `UsageError` if the profile cannot be read, or the preset needs one."""
    site, usual = settings.site, default_site_file()
    if site is None and (usual.exists() or "SCANVEIL_SITE" in os.environ):
        site = Site.load(usual)
    if settings.shares and not (site and site.tells_inside):
        raise UsageError(
            "The preset `share` needs a site profile with your networks, domains or brands. "
            "`scanveil site init INPUT...` proposes one, and --site names another."
        )
    if site is None:
        return settings
    values: dict[str, set[str]] = defaultdict(set)
    for paths, kind in ((site.assets, "HOSTNAME"), (site.staff, "PERSON")):
        for path in paths:
            for found, value in _values_in(path, kind):
                values[found].add(value)
    networks = (*site.networks, *sorted(values.pop("IP_ADDRESS", ())))
    for kind, listed in site.values.items():
        values[kind].update(listed)
    listing = {kind: tuple(sorted(texts)) for kind, texts in sorted(values.items())}
    site = site.model_copy(
        update={"networks": networks, "values": listing, "assets": (), "staff": (), "file": None}
    )
    brands = tuple(dict.fromkeys((*settings.brand, *brands_of(site))))
    return settings.model_copy(update={"site": site, "brand": brands})


def _values_in(path: Path, kind: str) -> list[tuple[str, str]]:
    try:
        with path.open("rb") as stream, blamed_on_input():
            file_format = sniff(stream, path.name, Settings())
            stream.seek(0)
            values = [v for record in file_format.records(stream) for v in _of_row(record, kind)]
    except OSError as error:
        raise UsageError(f"The site profile's table {path}: {error.strerror}.") from None
    except UnreadableInput as error:
        raise UsageError(f"The site profile's table {path}: {error}.") from None
    if not values:
        example = "hostname" if kind == "HOSTNAME" else "name"
        raise UsageError(
            f"The site profile's table {path} has no column that says what it holds. "
            f"Give it a heading such as `{example}`."
        )
    return values


def _of_row(record: Record, listed: str) -> Iterator[tuple[str, str]]:
    cells = {h: text for h, cell in record.items() if (text := " ".join(str(cell or "").split()))}
    by_words = {words_of(heading): text for heading, text in cells.items()}
    halves = [next(filter(None, map(by_words.get, half)), "") for half in (_GIVEN_NAME, _SURNAME)]
    if all(halves):
        yield "PERSON", " ".join(halves)
    first = next(iter(record), "")
    if len(record) == 1 and heading_type(first) is None and words_of(first) not in _UNHEADED:
        # A plain list has no heading, so what was taken for one is its first entry.
        cells = {"name": first, "text": "".join(cells.values())}
    for heading, text in cells.items():
        words, kind = words_of(heading), (type_of_field((heading,)) or "").lstrip("?*!")
        if is_placeholder(text) or (all(halves) and words in (*_GIVEN_NAME, *_SURNAME)):
            continue
        if words in _UNHEADED or (not kind and len(record) == 1):
            kind = "EMAIL_ADDRESS" if "@" in text else listed
        if kind in ("IP_ADDRESS", "HOSTNAME", SERVER, MAYBE_HOST) and any(addresses_in(text)):
            yield from (("IP_ADDRESS", str(address)) for address in addresses_in(text))
        elif kind in ("HOSTNAME", SERVER, MAYBE_HOST):
            yield "HOSTNAME", text
        elif kind == "PERSON":
            yield from ((kind, name) for name in (text, " ".join(text.split(", ")[::-1])))
        elif kind in ("USERNAME", "STAFF_ID"):
            yield kind, text.rpartition("\\")[2]
        elif kind in (*_TAKEN, ACTOR):
            yield from ((found, text[a:b]) for a, b, found in find_by_label(kind, text))
