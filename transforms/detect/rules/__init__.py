"""The built-in rules. Each carries its examples, and one test runs them all."""

from . import (
    accounts,
    addresses,
    blocks,
    certificates,
    cloud,
    commands,
    host_places,
    hosts,
    identifiers,
    labelled,
    listings,
    login_pairs,
    password_shapes,
    passwords,
    people,
    places,
    ports,
    secrets,
    services,
    settings,
)
from .reports import RULES as REPORT_RULES
from .web import EMAIL_RULES, URL_RULES

BLOCK_RULES = (*blocks.RULES, *services.BLOCK_RULES, *listings.BLOCK_RULES, *settings.BLOCK_RULES)
PASSAGE_RULES = (
    *EMAIL_RULES,
    *secrets.RULES,
    *certificates.RULES,
    *passwords.RULES,
    *login_pairs.RULES,
    *password_shapes.RULES,
    *services.RULES,
    *accounts.RULES,
    *commands.RULES,
    *cloud.RULES,
    *identifiers.RULES,
    *addresses.RULES,
    *ports.RULES,
    *host_places.RULES,
    *hosts.RULES,
    *listings.RULES,
    *labelled.RULES,
    *settings.RULES,
    *people.RULES,
    *places.RULES,
)

__all__ = ["BLOCK_RULES", "PASSAGE_RULES", "REPORT_RULES", "URL_RULES"]
