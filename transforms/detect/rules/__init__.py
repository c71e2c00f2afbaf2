"""The built-in rules. Each carries its examples, and one test runs them all."""

from . import (
    accounts,
    addresses,
    blocks,
    certificates,
    cloud,
    commands,
    directives,
    host_places,
    hosts,
    identifiers,
    labelled,
    listings,
    login_pairs,
    password_shapes,
    passwords,
    people,
    personal,
    places,
    ports,
    secrets,
    services,
    settings,
    tables,
)
from .reports import RULES as REPORT_RULES
from .web import EMAIL_RULES, URL_RULES

BLOCK_RULES = (
    *blocks.RULES,
    *services.BLOCK_RULES,
    *listings.BLOCK_RULES,
    *settings.BLOCK_RULES,
    *tables.BLOCK_RULES,
)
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
    *personal.RULES,
    *directives.RULES,
    *tables.RULES,
)

__all__ = ["BLOCK_RULES", "PASSAGE_RULES", "REPORT_RULES", "URL_RULES"]
