"""A site profile: what is ours, written down once."""

import os
import re
from ipaddress import ip_address, ip_network, summarize_address_range
from pathlib import Path
from typing import Any, Self

import platformdirs
from pydantic import Field, field_validator, model_validator

from .documents import Document
from .policy import Strict, TypeName

LISTS = ("networks", "domains", "brands", "hosts", "people", "accounts", "staff_numbers")
_FILES = ("assets", "staff")
_REGULAR = re.compile(r"[\\\[({|^]|\.[*+]")
_WILDCARDS = {"*": r"[\w-]{0,63}", "?": r"[^\W_]", "#": "[0-9]"}
_DOMAIN = re.compile(r"(?:\w+://)?[*@.]*([\w-]+(?:\.[\w-]+)*)\.?/?")


def default_site_file() -> Path:
    named = os.environ.get("SCANVEIL_SITE")
    return Path(named) if named else platformdirs.user_config_path("scanveil") / "site.yaml"


def pattern_of(entry: str) -> str | None:
    """The regular expression for an entry that stands for many names."""
    if _REGULAR.search(entry):
        return entry.removeprefix("(?i)").removeprefix("^").removesuffix("$")
    if _WILDCARDS.keys().isdisjoint(entry):
        return None
    return "".join(_WILDCARDS.get(sign) or re.escape(sign) for sign in entry)


def _networks(entry: str) -> list[str]:
    """`10.2.0.0/16`, `10.2.0.0 255.255.0.0`, `10.2.*`, `10.2.0.5-40` or one address."""
    if wild := re.fullmatch(r"(?i)((?:\d+\.){1,3})[*x](?:\.[*x])*", entry):
        octets = wild[1].count(".")
        entry = f"{wild[1]}{'.'.join('0' * (4 - octets))}/{8 * octets}"
    if "-" not in entry:
        return [str(ip_network(re.sub(r"\s*/\s*|\s+", "/", entry), strict=False))]
    first, last = map(str.strip, entry.split("-"))
    last = f"{first.rpartition('.')[0]}.{last}" if last.isdecimal() else last
    return list(map(str, summarize_address_range(ip_address(first), ip_address(last))))


class Site(Strict):
    """What is ours. All that it covers is replaced, whatever detection makes of it."""

    networks: tuple[str, ...] = Field(default=(), repr=False)
    domains: tuple[str, ...] = Field(default=(), repr=False)
    brands: tuple[str, ...] = Field(default=(), repr=False)
    hosts: tuple[str, ...] = Field(default=(), repr=False)
    people: tuple[str, ...] = Field(default=(), repr=False)
    accounts: tuple[str, ...] = Field(default=(), repr=False)
    staff_numbers: tuple[str, ...] = Field(default=(), repr=False)
    values: dict[TypeName, tuple[str, ...]] = Field(default={}, repr=False)
    """Further values, by type. A job adds those of the two tables."""
    assets: tuple[Path, ...] = ()
    staff: tuple[Path, ...] = ()
    file: Path | None = None
    """Where it was read from. No job takes that file as an input."""

    @classmethod
    def load(cls, path: Path) -> Self:
        """The tables' paths are taken from the file's folder."""
        document = Document(path)
        document.data = document.data or {}
        site, folder = document.parse(cls), path.absolute().parent
        tables = {n: tuple(folder / p.expanduser() for p in getattr(site, n)) for n in _FILES}
        return site.model_copy(update={**tables, "file": path.resolve()})

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        lists = {re.sub("[ -]", "_", str(key).lower()): value for key, value in given.items()}
        if len(lists) < len(given):
            raise ValueError("a list is given twice")
        return {key: value for key, value in lists.items() if value not in ("", "~", "null", None)}

    @field_validator(*LISTS, *_FILES, mode="before")
    @classmethod
    def _one_or_many(cls, given: Any) -> Any:
        given = [given] if isinstance(given, str | Path) else given
        if not isinstance(given, list | tuple):
            return given
        return [e for e in (e.strip() if isinstance(e, str) else e for e in given) if e != ""]

    @field_validator("networks")
    @classmethod
    def _as_networks(cls, entries: tuple[str, ...]) -> tuple[str, ...]:
        networks: list[str] = []
        for number, entry in enumerate(entries, 1):
            try:
                networks += (n for e in re.split(r"\s*[,;]\s*", entry) if e for n in _networks(e))
            except (ValueError, TypeError):
                raise ValueError(f"entry {number} is no network, address or range") from None
        return tuple(networks)

    @field_validator("domains")
    @classmethod
    def _as_domains(cls, entries: tuple[str, ...]) -> tuple[str, ...]:
        domains = []
        for number, entry in enumerate(entries, 1):
            for text in filter(None, re.split(r"[\s,;]+", entry.lower())):
                if not (domain := _DOMAIN.fullmatch(text)):
                    raise ValueError(f"entry {number} is no domain")
                domains.append(domain[1])
        return tuple(domains)

    @field_validator("hosts", "accounts", "staff_numbers")
    @classmethod
    def _sound_patterns(cls, entries: tuple[str, ...]) -> tuple[str, ...]:
        for number, pattern in enumerate(map(pattern_of, entries), 1):
            try:
                if pattern and re.fullmatch(f"(?:{pattern})", "the"):
                    raise ValueError(f"entry {number} would match ordinary words")
            except re.error:
                raise ValueError(f"entry {number} is no valid regular expression") from None
        return entries

    @property
    def tells_inside(self) -> bool:
        return bool(self.networks or self.domains or self.brands)
