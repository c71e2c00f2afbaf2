"""What the model is asked to find."""

import re
from typing import NamedTuple


class Kind(NamedTuple):
    type: str
    label: str
    """The model's word for it: a plain one, which a small model knows."""
    meaning: str
    shape: str

    def fits(self, text: str) -> bool:
        return re.fullmatch(self.shape, text) is not None


class Candidate(NamedTuple):
    text: str
    kind: Kind


_LETTER = r"[^\W\d_]"
_NAME = rf"(?=.*{_LETTER})\w[\w\u0300-\u036f &.'’-]{{2,79}}"

PERSON = Kind(
    "PERSON",
    "person",
    "the name of a person",
    rf"(?!.*\w\w\.\w){_LETTER}(?:{_LETTER}|[\u0300-\u036f .'’-]){{1,79}}",
)
COMPANY = Kind("ORGANIZATION", "company", "the name of a client company or institution", _NAME)
BRAND = Kind("BRAND", "brand", "the name of the client's own product, app or project", _NAME)
HOST = Kind(
    "HOSTNAME",
    "host",
    "the name of one of the client's computers or domains",
    rf"(?=.*{_LETTER})\w[\w.-]+\w",
)
CLOUD = Kind(
    "CLOUD_ID",
    "resource",
    "the name of a private cloud project, bucket or namespace",
    r"\w[\w.:/-]{2,}\w",
)
ACCOUNT = Kind("USERNAME", "username", "someone's login name", rf"(?=.*{_LETTER})\w[\w.\\-]+[\w$]")
PASSWORD = Kind("PASSWORD", "password", "a secret password", r"\S{4,}|\w+(?: \w+){2,5}")
TOKEN = Kind("AUTH_TOKEN", "token", "a secret key or token", r"[\w.+/=~:-]{8,}")
EMAIL = Kind("EMAIL_ADDRESS", "email", "someone's email address", r"[\w.+'-]+@\w[\w.-]*\w")
PHONE = Kind("PHONE_NUMBER", "phone", "someone's telephone number", r"\+?(?:[ ().-]{0,2}\d){7,15}")

Kinds = tuple[Kind, ...]

CATEGORIES: tuple[Kinds, ...] = (
    (PERSON,),
    (COMPANY, BRAND),
    (HOST, CLOUD),
    (ACCOUNT, PASSWORD, TOKEN),
    (EMAIL, PHONE),
)
KINDS: Kinds = tuple(kind for category in CATEGORIES for kind in category)
