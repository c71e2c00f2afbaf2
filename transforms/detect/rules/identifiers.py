"""Identifiers with a shape or checksum of their own."""

import re
from collections.abc import Iterator

from ....schemas.spans import Evidence
from ..checksums import is_card, is_cnpj, is_cpf, is_iban, is_phone
from ..rule import Found, Match, Rule, before
from ..shapes import any_digits
from ..slots import judged
from ..vocabulary import is_public

_PHONE_CUE = re.compile(
    r"(?i)\b(?:tel|telefone|fone|phone|telephone|call(?:ed)?|mobile|cell|celular|cel|fax|whatsapp"
    r"|ligar|ligue|l[íi]nea|linha (?:de teste|m[óo]vel|fixa)|(?:test|land) ?line|msisdn|rufnummer"
    r"|ligou|contato|contact|reach(?:ed)?|dial|sms|hotline|consultant|ramal|ring|mobil"
    r"|telefono?|t[ée]l(?:[ée]fono|[ée]phone)?|m[óo]vil|cellulare|portable|durchwahl|llamar"
    r"|joindre|chiam\w+|anruf\w*|erreichbar|appel\w*|bel(?:len)?|bereikbaar)\b[^\n\d]{0,30}\Z"
)
_FORMATTED = (
    r"\(0?\d{2,4}\) ?\d[\d ]{2,5}[- ]?\d{4}|\d{3}([-.])\d{3}\1\d{4}|\d\d 9\d{4}-\d{4}"
    r"|0[1-9](?:[ .]\d\d){4}|1\.\d{3}\.\d{3}\.\d{4}|0800[ -]\d{3}[ -]\d{4}"
)
# STIX fixes these for the TLP markings.
_STANDARD_UUIDS = (
    "613f2e26-407d-48c7-9eca-b8e91df99dc9",
    "34098fce-860f-48ae-8e50-ebd3cc5e41da",
    "f88d31f6-486f-44da-b317-01333bde0b82",
    "5e57c739-391a-4eb3-b6be-7d15ca92d5ed",
)


def _is_oid(match: Match) -> bool:
    arcs = match["OID"].lstrip(".").split(".")
    if re.search(r"(?i)\boid\W{0,8}\Z", before(match, 16)):
        return len(arcs) > 3
    rooted = re.match(
        r"(?:1|iso)\.3\.(?:6\.1|14|36|101|132)\.|1\.2\.(?:840|643|156)\.|2\.16\.\d{2}|2\.23\.1"
        r"|0\.9\.2342|2\.5\.(?:4|29)\.",
        match["OID"].lstrip("."),
    )
    return bool(rooted) and (len(arcs) > 4 or match.string[match.end() : match.end() + 1] == "=")


def _cpe(match: Match) -> Iterator[Found]:
    name = match[0].rstrip(".,:;")
    while name.endswith(")") and name.count(")") > name.count("("):
        name = name[:-1].rstrip(".,:;")
    yield match.start(), match.start() + len(name), "CPE_STRING"


def _is_cpf(match: Match) -> bool:
    """A tenth of a percent of all numbers pass the check, so bare digits need the word too."""
    said = re.search(r"(?i)c\.?p\.?f", before(match, 30))
    usual = "-" in match[0] and match[0].count(".") == 2
    spaced = (
        len(match[0]) == 14
        or "-" in match[0]
        or re.search(r"(?i)documento|titular", before(match, 30))
    )
    return bool(said or usual or (spaced and judged(match.string, *match.span(), is_cpf)))


def _is_cnpj(match: Match) -> bool:
    said = re.search(r"(?i)c\.?n\.?p\.?j", before(match, 30))
    return bool(said) or ("/" in match[0] and (is_cnpj(match[0]) or match[0].count(".") == 2))


def _is_card(match: Match) -> bool:
    preceding = before(match, 30)
    counter = re.search(r"(?i)(?:id|ts|time|seq|bytes|size|count)\W{1,3}\Z", preceding)
    return is_card(match[0]) and (not counter or "card" in preceding.lower())


def _iban(match: Match) -> Iterator[Found]:
    text = match[0]
    while len(text) >= 15:
        if is_iban(text):
            yield match.start(), match.start() + len(text), "IBAN"
            return
        text = text.rpartition(" ")[0]  # The next word may have been taken for a group.


def _phone(match: Match) -> Iterator[Found]:
    # A bracket that does not close inside the number is the sentence's.
    start = match.start() + (match[0][0] == "(" and ")" not in match[0])
    text, preceding = match.string[start : match.end()], before(match, 45)
    if re.fullmatch(
        r"\d{4}-\d\d-\d\d.*|\d\d?[./-]\d\d?[./-]\d{2,4}(?![.\d]).*"
        r"|\d{1,3}(?:\.\d{1,3}){2,3}|\d{1,3}(?:\.\d{1,3}){3}[ /-].*|\+?\d+\.\d+",
        text,
    ):
        return
    previous = re.search(r"([\w.]+) \Z", preceding)
    if text[0] != "+" and previous and is_public(previous[1]) and not _PHONE_CUE.search(preceding):
        return
    # Contact details come together.
    said = _PHONE_CUE.search(preceding) or (
        text.count(" ") > 1 and re.search(r"@[\w.-]+\w[ ,;|/]{1,3}\Z", preceding)
    )
    if (
        len(text) > 9
        and judged(match.string, start, start + 3, _dials_abroad)
        and judged(match.string, start, match.end(), _is_phone_abroad)
    ):
        yield start, match.end(), "PHONE_NUMBER"
    if (text[0] == "+" or said or re.fullmatch(any_digits(_FORMATTED), text)) and (
        length := judged(match.string, start, match.end(), _length_of_phone, bool(said))
    ):
        yield start, start + length, "PHONE_NUMBER"


def _dials_abroad(digits: str) -> bool:
    return digits[:2] == "00" and digits[2] in "123456789"


def _is_phone_abroad(text: str) -> bool:
    return is_phone(f"+{text[2:]}", lenient=False)


def _length_of_phone(said: bool, text: str) -> int:
    """The last groups may be other numbers. It is 0 if the text starts with none."""
    lenient = said or re.fullmatch(_FORMATTED, text) is not None
    if text[0] != "+" and not lenient:
        return 0
    while text and not is_phone(text, lenient=lenient):
        text = text.rpartition(" ")[0]
    return len(text)


def _is_uuid(text: str) -> bool:
    return len(set(text)) > 2 and text not in _STANDARD_UUIDS


RULES = (
    Rule(
        "uuid",
        trigger=r"[0-9a-f]{8}-[0-9a-f]{4}-",
        # Some scanners append a serial to the last group.
        pattern=r"(?<![0-9A-Fa-f])(?P<UUID>[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12,}+)",
        confirm=lambda match: judged(match.string, *match.span(), _is_uuid),
        by_shape=True,
        evidence=Evidence.SHAPE,
        examples=(
            "{«UUID:123E4567-e89b-12d3-a456-426614174000»}",
            "00000000-0000-0000-0000-000000000000",
        ),
    ),
    Rule(
        "oid",
        trigger=r"\.\d+\.\d+\.\d",
        pattern=r"(?<![\w.])(?P<OID>(?:\.?[012]|iso)(?:\.\d{1,39}+){3,127}+)(?![^\W_])",
        confirm=_is_oid,
        examples=(
            "(«OID:1.3.6.1.2.1.1.5.0»), «OID:1.2.840.113549.1.1.11», OID: «OID:2.999.1.2»",
            "1.0.9.8.4 2.5.4.3",
        ),
    ),
    Rule(
        "cve",
        trigger=r"c(?:ve|an)[^a-z0-9]{1,3}\d{4}",
        pattern=r"(?i)(?<![^\W_])(?P<CVE_ID>(?:CVE[-_‑– ]|CAN-)(?:19|20)\d\d[-_‑–]\d{4,7})(?!\d)",
        evidence=Evidence.SHAPE,
        examples=("«CVE_ID:CVE-2020-12345»,«CVE_ID:cve-1999-0001» CWE-79",),
    ),
    Rule(
        "cpe",
        trigger=r"cpe:",
        pattern=r"""(?i)\b(?:[px]-)?cpe:(?:/[aho]|2\.3:[aho*]):(?:\\.|[^\s"'<>|,;\]\\])++""",
        read=_cpe,
        examples=("(«CPE_STRING:cpe:/a:acme:tool:1.2.3.4»), «CPE_STRING:cpe:2.3:o:acme:os:*:*».",),
    ),
    Rule(
        "cpf",
        trigger=r"\d{3}[. ]?\d{3}[. ]?\d{3}[-./ ]?\d\d",
        pattern=r"""(?<![^\W_])(?<!\d[.-])(?P<BR_CPF>\d{3}[. ]?\d{3}[. ]?\d{3}[-./ ]?\d\d)
                    (?![^\W_]|[.-]\d)""",
        confirm=_is_cpf,
        by_shape=True,
        examples=(
            "«BR_CPF:111.444.777-35», CPF nº «BR_CPF:11144477735»",
            "id 11144477735, 123456789-01",
        ),
    ),
    Rule(
        "cnpj",
        trigger=r"/[0-9a-z]{4}-?\d\d|cnpj",
        pattern=r"""(?<![^\W_])(?<!\d[.-])
                    (?P<BR_CNPJ>[0-9A-Z]{2}\.?[0-9A-Z]{3}\.?[0-9A-Z]{3}/?[0-9A-Z]{4}-?\d\d)
                      (?![^\W_]|-\d)""",
        confirm=_is_cnpj,
        examples=("«BR_CNPJ:11.222.333/0001-81» e «BR_CNPJ:12ABC345/01DE-35»", "20240105/1200-00"),
    ),
    Rule(
        "card",
        trigger=r"\d{4}[ -]?\d{4}[ -]?\d{2}[ -]?\d{2}",
        pattern=r"""(?<![\w.-])(?P<CREDIT_CARD>[2-6]\d{3}(?P<gap>[ -]?)
                    (?:\d{4}(?P=gap)\d{4}(?P=gap)\d{4}|\d{6}(?P=gap)\d{4,5}))
                    (?![\w-]|\.\d)""",
        confirm=_is_card,
        evidence=Evidence.SHAPE,
        examples=(
            "«CREDIT_CARD:4111 1111 1111 1111», «CREDIT_CARD:378282246310005»",
            "4111111111111112",
        ),
    ),
    Rule(
        "iban",
        trigger=r"\b[a-z]{2}\d\d ?[a-z0-9]{4} ?[a-z0-9]{4}",
        pattern=r"\b[A-Z]{2}\d\d(?:[A-Z0-9]{11,30}|(?:[ ][A-Z0-9]{4}){2,7}(?:[ ][A-Z0-9]{1,3})?)\b",
        read=_iban,
        examples=(
            "«IBAN:GB82 WEST 1234 5698 7654 32» EUR, «IBAN:DE89370400440532013000»",
            "DE89370400440532013001",
        ),
    ),
    Rule(
        "phone",
        trigger=r"\+ ?\(?\d\d?[\d (.-]{7}|\d\) ?\d{3}|\d{3}[ .-]\d{3}|\(0\)|\b00\d{10}"
        r"|\b0\d(?:[ .]\d\d){4}|(?:t\S{1,2}l|fon|phone|call|cel|m\S{1,2}[bv]il|fax|whats|lig|conta"
        r"|ring|portable|durchwahl|llamar|joindre|chiam|anruf|erreich|appel|bel|bereik|l\S{1,2}n[eh]"
        r"|msisdn|rufn)[^\n]*\d"
        r"(?:[ ./-]{0,3}\d){6}",
        pattern=r"""(?<![\w.+/-])(?<!\d[: ])(?:\+[ ]?)?\(?\d
                    (?:\)?(?:[ ]?/[ ]?|[ .-])?\(?\d){6,16}+ (?![\w/:]|[.,-]\d)""",
        read=_phone,
        by_shape=True,
        examples=(
            "«PHONE_NUMBER:+1 202 555 0143», «PHONE_NUMBER:(11) 91234-5678», tel. "
            "«PHONE_NUMBER:020 7946 0000»",
            "«PHONE_NUMBER:+33 (0)1 99 00 12 34» ou «PHONE_NUMBER:06.39.98.12.34»",
            "Durchwahl «PHONE_NUMBER:030 / 23 125-123», sms «PHONE_NUMBER:00447700900123»",
            "la línea de pruebas «PHONE_NUMBER:722 06 38 51»; it can reach 10.64.0.0/16",
            "at 2024-01-05 10:00 +0300, 1704448801, 12345-6789, pid 1234 5678",
        ),
    ),
)

FILE_PATH = Rule(
    "file-path",
    trigger=r"[/\\]",
    pattern=r"""(?<![\w/\\.:<])(?P<FILE_PATH>(?:~|\.{1,2})?(?:/[\w.@+-]*[\w]){2,}+/?
                | [A-Za-z]:(?:\\{1,2}(?:[\w.$()-]++(?:[ ][\w.$()-]++){0,3}(?=\\)|[\w.$-]*\w))++)""",
    examples=(
        r"in «FILE_PATH:/etc/ssh/sshd_config». or «FILE_PATH:C:\Program Files\a.exe» and/or",
    ),
)
