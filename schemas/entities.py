"""The catalogue of entity types."""

from dataclasses import dataclass
from typing import Literal

TYPE_PATTERN = r"[A-Z][A-Z0-9_]{0,63}"


@dataclass(frozen=True)
class EntityType:
    name: str
    description: str
    source: Literal["rules", "model", "cyber model", "user"] = "rules"
    spreads: bool = False
    """Once found, a value is looked for everywhere. Needless where its shape gives it away."""
    secret: bool = False
    """Hashed under a subkey, so that a password equal to a user name does not show as such."""
    kept: bool = False
    """Left alone unless the user asks for it."""


def _cyber(name: str, description: str, *, kept: bool = False) -> EntityType:
    return EntityType(name, description, "cyber model", spreads=True, kept=kept)


CATALOGUE = {
    entity.name: entity
    for entity in (
        EntityType("IP_ADDRESS", "IPv4 and IPv6 addresses"),
        EntityType("HOSTNAME", "Host, domain, NetBIOS and workgroup names", spreads=True),
        EntityType("URL", "A whole URL, with its login, port, path and query"),
        EntityType("PORT", "Network port numbers"),
        EntityType("MAC_ADDRESS", "Hardware addresses"),
        EntityType("EMAIL_ADDRESS", "Email addresses", spreads=True),
        EntityType("PHONE_NUMBER", "Telephone numbers and extensions", spreads=True),
        EntityType("USERNAME", "Account names, Windows accounts among them", spreads=True),
        EntityType("PASSWORD", "Passwords and pass phrases", spreads=True, secret=True),
        EntityType(
            "AUTH_TOKEN", "Tokens, API keys, cookies, communities", spreads=True, secret=True
        ),
        EntityType("CRYPTOGRAPHIC_KEY", "Private and public keys", spreads=True, secret=True),
        EntityType("CERTIFICATE", "Certificates and signing requests"),
        EntityType("PGP_BLOCK", "PGP messages, keys and signatures", secret=True),
        EntityType(
            "CERT_SERIAL", "Serial numbers of certificates and devices, asset tags", spreads=True
        ),
        EntityType("HASH", "Digests, fingerprints and password hashes"),
        EntityType("UUID", "UUIDs and GUIDs"),
        EntityType("OID", "Object identifiers"),
        EntityType("CVE_ID", "CVE identifiers"),
        EntityType("CPE_STRING", "CPE names"),
        EntityType("WINDOWS_SID", "The part of a SID that names a domain or machine", spreads=True),
        EntityType("CLOUD_ID", "Cloud accounts, projects and resources", spreads=True),
        EntityType("CREDIT_CARD", "Payment card numbers", spreads=True),
        EntityType("IBAN", "International bank account numbers", spreads=True),
        EntityType("BR_CPF", "Brazilian taxpayer numbers of people", spreads=True),
        EntityType("BR_CNPJ", "Brazilian taxpayer numbers of companies", spreads=True),
        EntityType("NATIONAL_ID", "Social security, tax and ID numbers", spreads=True),
        EntityType("COMPANY_ID", "VAT and company registration numbers", spreads=True),
        EntityType("STAFF_ID", "Labelled staff and student numbers", spreads=True),
        EntityType("PASSPORT", "Labelled passport numbers", spreads=True),
        EntityType("BANK_ACCOUNT", "Labelled bank account numbers", spreads=True),
        EntityType("DATE_OF_BIRTH", "Labelled dates of birth", spreads=True),
        EntityType("COORDINATES", "Latitudes and longitudes", spreads=True),
        EntityType("SSID", "Names of wireless networks", spreads=True),
        EntityType("FILE_PATH", "Whole paths; identifiers inside a path go anyway", kept=True),
        EntityType("BRAND", "A customer or its products, also inside other words", spreads=True),
        EntityType("DOMAIN_SUFFIX", "Under the preset `share`, the end of a look-alike domain"),
        EntityType("PERSON", "People", "model", spreads=True),
        EntityType(
            "ORGANIZATION", "Organizations other than public vendors", "model", spreads=True
        ),
        EntityType("LOCATION", "Places and postal addresses", "model", spreads=True),
        _cyber("CAMPAIGN", "Named attack campaigns"),
        _cyber("MALWARE", "Malware families"),
        _cyber("MITRE_TACTIC", "MITRE ATT&CK tactics"),
        _cyber("PLATFORM", "Operating systems and platforms"),
        _cyber("PRODUCT", "Products", kept=True),
        _cyber("REGISTRY_KEY", "Windows registry keys"),
        _cyber("SECTOR", "Industry sectors"),
        _cyber("SERVICE", "Services"),
        _cyber("THREAT_ACTOR", "Threat actors"),
        _cyber("TOOL", "Attack and administration tools"),
    )
}

PUBLIC_KNOWLEDGE = frozenset({"CVE_ID", "CPE_STRING", "OID", "PORT"})
"""Any other value of these types means something else, so none gets a surrogate."""


def entity_type(name: str) -> EntityType:
    """The catalogue's entry, or that of a type which the user made up."""
    return CATALOGUE.get(name) or EntityType(name, "Defined by the user", "user", spreads=True)


_SHORT_NAMES = {
    "AUTH_TOKEN": "SECRET",
    "CERT_SERIAL": "SERIAL",
    "CERTIFICATE": "CERT",
    "CRYPTOGRAPHIC_KEY": "KEY",
    "EMAIL_ADDRESS": "EMAIL",
    "HOSTNAME": "HOST",
    "IP_ADDRESS": "IP",
    "LOCATION": "PLACE",
    "MAC_ADDRESS": "MAC",
    "ORGANIZATION": "ORG",
    "PHONE_NUMBER": "PHONE",
    "USERNAME": "USER",
    "WINDOWS_SID": "SID",
}


def short_name(kind: str) -> str:
    """In the pseudonyms of the preset `training`."""
    return _SHORT_NAMES.get(kind, kind)
