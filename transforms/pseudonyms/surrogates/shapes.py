"""What a surrogate looks like, for each type."""

import ipaddress
import re
import unicodedata
from collections.abc import Callable, Mapping

from ....schemas.entities import entity_type
from ...detect.brands import letters_of, without_legal_form
from ...detect.domains import registered_domain
from ...detect.ip import is_subnet
from ...detect.phrases import fold
from ...detect.vocabulary import is_generic
from ..canonical import canonical
from ..keys import Key
from ..pins import Pins
from .atoms import Atom, Atoms
from .words import Role

_PIECE = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f])+|\d+")
_STRUCTURE = re.compile(r"(?i)ltda?|llc|inc|gmbh|plc|d[aeo]s?|van|von|of|svc|adm")
_RESOURCE_ID = re.compile(r"((?:[a-z]+-){1,2})([0-9a-f]{8,17})")
_URL = re.compile(r"(?s)([\w+.:-]+://)?([^/?#@]*@)?([^/?#:\[]*|\[[^\]]*\])(.*)")
_ACCENTED = "àáâãäèéêëìíîïòóôõöùúûü"
# Anything shorter could meet a word of the text by chance.
_LONG_ENOUGH = 12


class Surrogates:
    def __init__(self, key: Key, allotted: Mapping[str, str], pins: Mapping[str, str]) -> None:
        self.atoms = Atoms(key, allotted)
        self._scramble = self.atoms.scramble
        self._pins = Pins(pins)
        self._shapes: dict[str, Callable[[str], str]] = {
            "IP_ADDRESS": self._address,
            "HOSTNAME": self._host,
            "EMAIL_ADDRESS": self._email,
            "URL": self._url,
            "BRAND": self._brand,
            "ORGANIZATION": self._organization,
            "PHONE_NUMBER": self._phone,
            "WINDOWS_SID": self._sid,
            "UUID": self._uuid,
            "CLOUD_ID": self._resource,
            "DOMAIN_SUFFIX": lambda value: f"{value}.example",
            "PERSON": self._person,
            "USERNAME": self._person,
            **dict.fromkeys(
                ("HASH", "CERTIFICATE", "MAC_ADDRESS", "CERT_SERIAL", "IBAN"), self._secret
            ),
        }

    def __call__(self, kind: str, value: str) -> str:
        if kind == "PASSWORD" and not value.endswith("="):
            return (
                self.atoms(Atom("secret", value))
                if len(value) < _LONG_ENOUGH
                else self._scramble(value, symbols=True)
            )
        return (self._secret if entity_type(kind).secret else self._shapes.get(kind, self._worded))(
            value
        )

    def _secret(self, value: str) -> str:
        return (
            self.atoms(Atom("secret", value))
            if len(value) < _LONG_ENOUGH
            else self._scramble.secret(value)
        )

    def _word(self, word: str, role: Role = "") -> str:
        """In the original's case, and with its accents where they fall on vowels."""
        word = unicodedata.normalize("NFC", word)
        made = self._pins.word(word) or self.atoms(Atom("word", fold(word), role))
        letters = []
        for letter, original in zip(
            made, word.ljust(len(made), word[-1].upper() if word.isupper() else "x"), strict=False
        ):
            accented = unicodedata.normalize(
                "NFC", letter + unicodedata.normalize("NFD", original)[1:]
            )
            letter = accented if accented in _ACCENTED else letter
            letters.append(letter.upper() if original.isupper() else letter)
        return "".join(letters)

    def _person(self, value: str) -> str:
        return self._worded(value, of_a_person=True)

    def _worded(self, value: str, *, of_a_person: bool = False) -> str:
        """Word by word, so that a person, an account and an address still belong together."""
        if self._pins and (pinned := self._pins.carried(value)):
            return pinned
        pieces = _PIECE.findall(value)
        words = [piece for piece in pieces if len(piece) > 2 and not piece.isdigit()]
        telling = [word for word in words if not _STRUCTURE.fullmatch(word)]
        if not telling:
            if value.isalpha():
                return self._word(value)
            is_short = len(value) < _LONG_ENOUGH and any(map(str.isalnum, value))
            return self.atoms(Atom("secret", value, "code")) if is_short else self._secret(value)
        roles: dict[str, Role] = {}
        if of_a_person and sum(not piece.isdigit() for piece in pieces) > 1:
            given, surname = (
                (telling[-1], telling[0]) if "," in value else (telling[0], telling[-1])
            )
            roles = {given: "given", surname: "surname"}

        def replaced(piece: re.Match[str]) -> str:
            text = piece[0]
            if _STRUCTURE.fullmatch(text):
                return text
            if text in words:
                return self._word(text, roles.get(text, ""))
            made = self._scramble(fold(text))
            return "".join(
                new.upper() if old.isupper() else new for new, old in zip(made, text, strict=True)
            )

        return _PIECE.sub(replaced, value)

    def _brand(self, value: str) -> str:
        """`Acme Bank`, `AcmeBank` and `acme-bank` get the same letters."""
        value = unicodedata.normalize("NFC", value)
        parts = re.split(r"(%20|[\W_]+)", value)
        if self._pins and (pinned := self._pins.carried(value)):
            return pinned
        if len(parts) > 1 and parts[0].isalpha() and len(parts[0]) > 3:
            self._word(parts[0], "brand")  # So that the whole starts as its first word does alone.
        made = self._word("".join(parts[::2]), "brand")
        for at in range(0, len(parts), 2):
            cut = len(parts[at]) if at < len(parts) - 1 else len(made)
            parts[at], made = made[:cut], made[cut:]
        return "".join(parts)

    def _organization(self, value: str) -> str:
        """It starts as its brand does."""
        name = without_legal_form(value)
        return self._brand(name) + value[len(name) :] if letters_of(name) else self._worded(value)

    def _address(self, value: str) -> str:
        try:
            address = ipaddress.ip_address(canonical("IP_ADDRESS", value).partition("%")[0])
            text = str(address)
        except ValueError:
            if not is_subnet(value):
                return self._worded(value)
            network = ipaddress.ip_network(value)
            address, text = network.network_address, str(network)
        return self.atoms(Atom("ipv4" if address.version == 4 else "ipv6", text))

    def _host(self, value: str) -> str:
        labels = value.rstrip(".").split(".")
        if len(labels) < 2 or not labels[-1][:1].isalpha():
            return (
                self._address(value) if re.fullmatch(r"[\d.]{7,}", value) else self._worded(value)
            )
        domain = registered_domain(".".join(labels)) or ".".join(labels[-2:])
        pinned = self._pins.word(letters_of(domain.partition(".")[0]))
        atom = Atom("domain", f"{fold(domain)} {pinned}" if pinned else fold(domain))
        made = self._pins.whole(domain) or self.atoms(atom)
        below = labels[: -domain.count(".") - 1]
        named = (
            label if label.isalpha() and is_generic(label) else label and self._worded(label)
            for label in below
        )
        return ".".join([*named, made.upper() if value.isupper() else made])

    def _email(self, value: str) -> str:
        local, at, domain = value.rpartition("@")
        return (
            f"{self._person(local)}@{self._host(domain)}" if local and at else self._worded(value)
        )

    def _url(self, value: str) -> str:
        parts = _URL.fullmatch(value)
        assert parts
        scheme, login, host, rest = parts.groups("")
        host = (
            f"[{self._address(host[1:-1])}]" if host.startswith("[") else host and self._host(host)
        )
        escapes = re.split(r"(%[0-9A-Fa-f]{2}|\A:\d+)", rest)
        escapes[::2] = map(self._scramble, escapes[::2])
        return scheme + self._scramble(login) + host + "".join(escapes)

    def _phone(self, value: str) -> str:
        """The country stays. Digits change from the right, so a number's spellings agree."""
        import phonenumbers

        digits = re.sub(r"\D", "", value)
        abroad = re.match(r"[( ]*(?:\+|(00))", value)
        dialled = 2 if abroad and abroad[1] else 0
        codes = (digits[dialled : dialled + n] for n in (1, 2, 3) if abroad)
        country = next(
            (c for c in codes if c and int(c) in phonenumbers.COUNTRY_CODE_TO_REGION_CODE), ""
        )
        kept = len(digits) - len(digits[dialled + len(country) :].lstrip("0")) + 2
        if len(digits) - kept < 4:
            return self._secret(value)
        made = iter(digits[:kept] + self._scramble(digits[kept:][::-1])[::-1])
        return re.sub(r"\d", lambda _: next(made), value)

    def _sid(self, value: str) -> str:
        """Each number keeps its length and fits in 32 bits."""

        def fitted(number: re.Match[str]) -> str:
            first = int(number[0][0]) % (3 if len(number[0]) == 10 else 9) + 1
            return f"{first}{number[0][1:]}"

        return re.sub(r"\d+", fitted, self._scramble(value))

    def _uuid(self, value: str) -> str:
        if not re.fullmatch(r"[0-9a-fA-F-]{36,}", value):
            return self._secret(value)
        made = self._scramble(value.lower())
        made = f"{made[:14]}{value[14]}{made[15:19]}{value[19]}{made[20:]}"
        return made.upper() if value.isupper() else made

    def _resource(self, value: str) -> str:
        if resource := _RESOURCE_ID.fullmatch(value):
            return resource[1] + self._scramble(resource[2])
        return self._secret(value) if re.fullmatch(r"[A-Z\d-]+", value) else self._worded(value)
