"""Postal addresses and coordinates. Towns and countries are left to the model."""

from ....schemas.spans import Evidence
from ..rule import Match, Rule
from ..vocabulary import is_public
from .people import FULL_NAME

_UNIT = r"""(?: (?i:apto?|apartamento|apartment|unit|suite|ste|flat|floor|room|sala|bloco|casa
                  |piso|andar|conj)\.?[ ]\#?\w{1,5}
              | \#\d\w{0,4} | \d\d?(?:[ºª°]|st|nd|rd|th)(?:[ ](?:[A-Z]\b|floor|andar))? )"""
_POSTCODE = (
    r"(?:\d{5}(?:-\d{3,4})?|\d{4}(?:-\d{3}|[ ]?[A-Z]{2})?|[A-Z]{1,2}\d[A-Z\d]?[ ]\d[A-Z]{2})"
)
# What follows a street is a part of the address only up to a postcode or a state.
_REST = rf"""(?:(?:,?[ ]|[ ]-[ ]){_UNIT}(?!\w)){{0,3}}
             (?: ,\s{{1,8}}{_POSTCODE}[ ]{FULL_NAME}
               | (?:(?:,\s{{1,8}}|[ ]-[ ]){FULL_NAME}){{1,3}}
                 (?: (?:,[ ]|[ ]-[ ]|/)[A-Z]{{2}}\b(?:,?[ ]{_POSTCODE})?
                   | (?<!CEP),?[ ]{_POSTCODE} )(?!\w) )?"""


def _is_on_earth(match: Match) -> bool:
    """Pairs of measurements are mostly small, or given to different precision."""
    latitude, longitude = match["latitude"], match["longitude"]
    alike = abs(len(latitude.partition(".")[2]) - len(longitude.partition(".")[2])) < 2
    north, east = abs(float(latitude)), abs(float(longitude))
    return alike and 1 < north < 72 and east <= 180 and north + east > 20


RULES = (
    Rule(
        "street-before-number",
        trigger=r"(?:rua|av\.?|avenida|travessa|alameda|rodovia|estrada|pra\S+a|calle|plaza|paseo"
        r"|carrera|via|piazza|c/) |(?:stra\S+e|str\.|weg|gasse|allee|platz|straat|laan) \d",
        pattern=rf"""\b(?P<LOCATION>
                     (?: (?:Rua|Av\.?|Avenida|Travessa|Alameda|Rodovia|Estrada|Praça|Calle|Plaza
                           |Paseo|Carrera|Piazza|Via(?=[^\n]{{3,50}}?\d,[ ]\d{{5}})|C/)
                         [ ](?:\d\d?[ ])?
                         (?:d[aeo]s?[ ]|del?[ ]l[ao]s?[ ]|(?:Dr|Prof|Gov|Pres)\.[ ])?
                         {FULL_NAME},?[ ](?:n[º°o]\.?[ ]?)?
                       | [A-ZÄÖÜ][\w-]{{2,30}}?
                         (?:[Ss]tra(?:ß|ss)e|str\.|weg|gasse|allee|platz|straat|laan)[ ] )
                     \d{{1,5}}[A-Za-z]?(?![\w/]|\.\d){_REST})""",
        examples=(
            "na «LOCATION:Rua dos Jabutis, 120 - sala 3» hoje",
            "«LOCATION:Zorviaweg 4, 10115 Berlin»",
            "a Avenida está fechada há 3 dias",
        ),
    ),
    Rule(
        "street-after-number",
        trigger=r" (?:street|avenue|road|boulevard|lane|drive|court|way|place|terrace|close|st|ave"
        r"|rd|blvd|ln|dr)\b|\d,? (?:rue|avenue) ",
        pattern=rf"""(?<![\w.,/:-])(?P<LOCATION>\d{{1,5}}[A-Z]?
                     (?: [ ](?:[NSEW]{{1,2}}\.?[ ])?
                         (?P<name>{FULL_NAME}|\d{{1,3}}(?:st|nd|rd|th))[ ]
                         (?: (?:Street|Avenue|Road|Boulevard|Lane|Terrace|Ave|Blvd)\b(?![ ][Mm]ap)
                           | (?:Drive|Court|Way|Place|Close|St|Rd|Ln|Dr)(?=\.?,) )(?:\.(?=,))?
                       | ,?[ ](?:rue|avenue|boulevard)[ ](?:d[eu]s?[ ](?:la[ ])?)?{FULL_NAME} )
                     {_REST})""",
        confirm=lambda match: not any(map(is_public, (match["name"] or "").split())),
        examples=(
            "at «LOCATION:48 North Zorvia Street», in the 2031 Product Road Map",
            "to «LOCATION:9 W. Zorvia Blvd., Apt 2B, Tulsa, OK 74103» by Friday",
        ),
    ),
    Rule(
        "postcode",
        trigger=r"cep\W{1,3}\d",
        pattern=r"\b(?i:cep)\W{1,3}(?P<LOCATION>\d\d\.?\d{3}-?\d{3})\b",
        examples=("CEP: «LOCATION:01000-000»",),
    ),
    Rule(
        "coordinates",
        trigger=r"\.\d{4,}, ?-?\d+\.\d{4}",
        pattern=r"""(?<![\w.-])(?<!\d,)(?<!\d,[ ])
                    (?P<COORDINATES>(?P<latitude>-?\d\d?\.\d{4,15}+),[ ]?
                    (?P<longitude>-?\d{1,3}\.\d{4,15}+))(?!\w|\.\d|,[ ]?-?\d+\.\d)""",
        confirm=_is_on_earth,
        evidence=Evidence.SHAPE,
        examples=(
            "at «COORDINATES:-29.0017, -53.0017», load 0.5234, 0.6122 or 31.0001,2.0001,9.1",
        ),
    ),
    Rule(
        "coordinates-in-degrees",
        trigger=r"\d\xc2[\xb0\xba]",
        pattern=r"""(?<![\w.])(?P<COORDINATES>\d\d?(?:\.\d++)?[°º][\d .'′"″]{0,16}+[NS],?[ ]?
                    \d{1,3}(?:\.\d++)?[°º][\d .'′"″]{0,16}+[EWOL])\b""",
        evidence=Evidence.SHAPE,
        examples=("""at «COORDINATES:29°00'17.0"S 53°00'17.0"W», 21° C""",),
    ),
)
