"""The built-in rules. Each carries its examples, and one test runs them all."""

from . import (
    accounts,
    addresses,
    certificates,
    cloud,
    commands,
    host_places,
    hosts,
    identifiers,
    labelled,
    password_shapes,
    passwords,
    people,
    ports,
    secrets,
)
from .blocks import RULES as BLOCK_RULES
from .reports import RULES as REPORT_RULES
from .web import EMAIL_RULES, URL_RULES

PASSAGE_RULES = (
    *EMAIL_RULES,
    *secrets.RULES,
    *certificates.RULES,
    *passwords.RULES,
    *password_shapes.RULES,
    *accounts.RULES,
    *commands.RULES,
    *cloud.RULES,
    *identifiers.RULES,
    *addresses.RULES,
    *ports.RULES,
    *host_places.RULES,
    *hosts.RULES,
    *labelled.RULES,
    *people.RULES,
)

__all__ = ["BLOCK_RULES", "PASSAGE_RULES", "REPORT_RULES", "URL_RULES"]
