"""Checks that confirm what a number is.

Each imports its library when called, since both are slow to import and most inputs need neither.
"""

import re

# Where a number has no country code, the numbering plans of the supported languages are tried.
_REGIONS = ("US", "BR", "GB", "PT", "ES", "FR", "DE", "IT", "NL")


def _compact(text: str) -> str:
    """Without separators, and with the digits of any script as ASCII."""
    return "".join(str(int(c)) if c.isdecimal() else c for c in text if c.isalnum())


def is_cpf(text: str) -> bool:
    from stdnum.br import cpf

    # One repeated digit passes the checksum, but is never issued.
    return len(set(digits := _compact(text))) > 1 and cpf.is_valid(digits)


def is_cnpj(text: str) -> bool:
    from stdnum.br import cnpj

    return cnpj.is_valid(text)


def type_of_number(text: str) -> str | None:
    """For the numbers whose letters and check digit leave little to chance."""
    from stdnum.cl import rut
    from stdnum.es import dni, nie
    from stdnum.eu import vat
    from stdnum.it import codicefiscale
    from stdnum.mx import curp

    if text[:2].isalpha() and vat.is_valid(text):
        return "COMPANY_ID"
    schemes = (rut,) if "." in text else (dni, nie, curp, codicefiscale)
    return "NATIONAL_ID" if any(scheme.is_valid(text) for scheme in schemes) else None


def is_card(text: str) -> bool:
    from stdnum import luhn

    issuer = re.match(r"4|5[0-5]|2[2-7]|3[04-8]|6[02-5]", text)
    short = text[:2] in ("34", "36", "37", "30", "38")
    return bool(issuer) and (len(digits := _compact(text)) == 16) != short and luhn.is_valid(digits)


def is_iban(text: str) -> bool:
    """By the checksum alone: `stdnum.iban` would pass over countries outside its registry."""
    from stdnum.iso7064 import mod_97_10

    return len(iban := _compact(text)) >= 15 and mod_97_10.is_valid(iban[4:] + iban[:4])


def is_phone(text: str, *, lenient: bool) -> bool:
    """`lenient` asks only for a possible length, for text that is said to be a number."""
    import phonenumbers

    lenient = lenient or (text[0] == "+" and len(_compact(text)) > 9 and not text[1:].isdigit())
    check = phonenumbers.is_possible_number if lenient else phonenumbers.is_valid_number
    for region in [None] if text[0] == "+" else _REGIONS:
        try:
            if len(_compact(text)) > 7 and check(phonenumbers.parse(text, region)):
                return True
        except phonenumbers.NumberParseException:
            continue
    return False
