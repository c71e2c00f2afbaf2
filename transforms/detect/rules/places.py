"""Postal addresses. Towns and countries are left to the model."""

from ..rule import Rule
from ..vocabulary import is_public
from .people import FULL_NAME

RULES = (
    Rule(
        "street-before-number",
        trigger=r"(?:rua|av\.?|avenida|travessa|alameda|rodovia|estrada|pra\S+a|calle) ",
        pattern=rf"""\b(?P<LOCATION>(?:Rua|Av\.?|Avenida|Travessa|Alameda|Rodovia|Estrada|Praça|Calle)
                     [ ](?:\d\d?[ ])?(?:d[aeo]s?[ ]|(?:Dr|Prof|Gov|Pres)\.[ ])?{FULL_NAME}
                     ,?[ ](?:n[º°o]\.?[ ]?)?\d{{1,5}}[A-Z]?)(?![\w/]|\.\d)""",
        examples=(
            "na «LOCATION:Rua dos Jabutis, 120» - sala 3",
            "a Avenida está fechada há 3 dias",
        ),
    ),
    Rule(
        "street-after-number",
        trigger=r" (?:street|avenue|road|boulevard|lane)",
        pattern=rf"""(?<![\w.,/:-])(?P<LOCATION>\d{{1,5}}[A-Z]?[ ](?P<name>{FULL_NAME})
                     [ ](?:Street|Avenue|Road|Boulevard|Lane))\b(?![ ][Mm]ap)""",
        confirm=lambda match: not any(map(is_public, match["name"].split())),
        examples=("at «LOCATION:48 North Zorvia Street», in the 2031 Product Road Map",),
    ),
    Rule(
        "postcode",
        trigger=r"cep\W{1,3}\d",
        pattern=r"\b(?i:cep)\W{1,3}(?P<LOCATION>\d\d\.?\d{3}-?\d{3})\b",
        examples=("CEP: «LOCATION:01000-000»",),
    ),
)
