"""Numbers and dates that belong to a person, a company or a device, in running text."""

import re
from collections.abc import Iterator

from ....schemas.labels import type_of_label
from ....schemas.spans import Evidence
from ..checksums import type_of_number
from ..labels import MONTH, labelled_in
from ..rule import Found, Match, Rule, before
from ..slots import judged

_NUMBERED = ("NATIONAL_ID", "PASSPORT", "BANK_ACCOUNT", "COMPANY_ID", "STAFF_ID", "CERT_SERIAL")
_LABEL = re.compile(r"\b(?:[^\W\d_]++ ){0,2}[^\W\d_]++\Z")
_LINK = re.compile(r"(?: (?:is|was|é|era|es|n[º°o]\.?|#))? #?\Z")


def _after_its_name(match: Match) -> Iterator[Found]:
    label = _LABEL.search(_LINK.sub("", before(match, 50)))
    kind = label and type_of_label((label[0],))
    if kind in _NUMBERED and not judged(match.string, *match.span(), _is_a_year):
        yield from labelled_in(kind or "", match.string, *match.span())


def _is_a_year(number: str) -> bool:
    return re.match(r"(?:19|20)\d\d\b(?![.-])", number) is not None


def _checked(match: Match) -> Iterator[Found]:
    if kind := type_of_number(match[0]):
        yield *match.span(), kind


RULES = (
    Rule(
        "number-after-its-name",
        trigger=r"[a-z\x80-\xff.] #?[a-z]{0,6}-?\d[\d .-]{3}",
        pattern=r"""(?<=[ #])(?=[A-Z]{0,6}-?\d[\d .-]{3})
                    [A-Z\d]{1,20}+(?:[./-][A-Z\d]{1,12}+|[ ]\d{2,4}+(?![\w.,/-])){0,5}+(?!\w)""",
        read=_after_its_name,
        by_shape=True,
        examples=(
            "her passport «PASSPORT:X0000017», SSN is «NATIONAL_ID:000-00-0017», ticket 4417",
            "staff number «STAFF_ID:77120» and VAT number «COMPANY_ID:DE000000017»",
        ),
    ),
    Rule(
        "number-with-check-digit",
        trigger=r"\d{7}[a-z]|[a-z]{2}\d{8}|[a-z]{4}\d{6}[hm]|[a-z]{6}\d\d[a-z]\d\d|\d{3}-[\dk]\b",
        pattern=r"""(?<![\w./-])(?: [XYZ\d]\d{7}-?[A-Z] | [A-Z]{2}[A-Z\d]\d{7,10}[A-Z\d]{1,3}
                      | [A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d | [A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]
                      | \d\d?\.\d{3}\.\d{3}-[\dK] )(?![\w-]|\.\w)""",
        read=_checked,
        evidence=Evidence.SHAPE,
        examples=(
            "«NATIONAL_ID:12345678Z», «COMPANY_ID:DE136695976», but 12345678A and KB50123456",
        ),
    ),
    Rule(
        "born-on",
        trigger=r"born|na[sc]c?[ie]|geboren|n\S{1,3} le|nat[oa] il|birth|\bdob",
        pattern=rf"""(?i:\b(?: born(?:[ ]on)? | nasc(?:eu|id[oa])[ ](?:em|a) | naci(?:ó|d[oa])[ ]el
                             | geboren[ ](?:am|op) | née?[ ]le | nat[oa][ ]il
                             | (?:date[ ]of[ ]birth|birthday|dob)(?:[ ](?:is|was))? ))[ ]
                     (?P<DATE_OF_BIRTH> \d{{1,4}}[./-]\d\d?[./-]\d{{2,4}}
                       | \d\d?(?:\.|st|nd|rd|th)?[ ](?:of[ ]|de[ ])?{MONTH},?[ ](?:de[ ])?\d{{4}}
                       | {MONTH}[ ]\d\d?(?:st|nd|rd|th)?,?[ ]\d{{4}} )""",
        examples=("born on «DATE_OF_BIRTH:3 May 1990», nasceu em «DATE_OF_BIRTH:03/05/1990»",),
    ),
    Rule(
        "phone-extension",
        trigger=r"(?:ext\w*|ramal|extensi\S+n|durchwahl|anexo|interno)[.:]? ?\d",
        pattern=r"""(?<!file[ ])(?<!TLS[ ])
                    \b(?i:ext\.|ext(?=:?[ ])|extension|ramal|extensión|durchwahl)
                    :?[ ]?(?P<PHONE_NUMBER>\d{3,6})(?!\w|[.,]\d)""",
        examples=("call ext. «PHONE_NUMBER:4417» or ramal «PHONE_NUMBER:882», not ext4",),
    ),
    Rule(
        "network-name",
        trigger=r"ssid",
        pattern=r"""(?i:\b(?:e?ssid))(?:[ ](?:name|is))?(?:[ :=]{1,20}+(?P<quote>["'])
                      (?P<SSID>[^\n"']{1,32}+)(?P=quote)
                    | (?<![^\n]{5})=(?P<SSID_2>[^\n"'=]{0,31}[^\s"'=])\r?$)""",
        examples=('joined SSID "«SSID:Zorvia Staff»"\nssid=«SSID:Zorvia Guest»',),
    ),
)
