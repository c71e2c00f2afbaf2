"""Checks that confirm what a number is."""

import re

# Where a number has no country code, the numbering plans of the supported languages are tried.
_REGIONS = ("US", "BR", "GB", "PT", "ES", "FR", "DE", "IT", "NL")


def _values(text: str) -> list[int]:
    """Digits count as themselves, and the letters of a CNPJ by their distance from `0`."""
    return [ord(character) - ord("0") for character in re.sub(r"[\W_]", "", text)]


def _mod11(values: list[int], heaviest: int) -> bool:
    """Whether the last two values check the others, under weights that rise from 2 and wrap."""
    for length in (len(values) - 2, len(values) - 1):
        weighted = (v * (2 + n % (heaviest - 1)) for n, v in enumerate(reversed(values[:length])))
        if sum(weighted) * 10 % 11 % 10 != values[length]:
            return False
    return len(set(values)) > 1


def is_cpf(text: str) -> bool:
    return len(values := _values(text)) == 11 and _mod11(values, 11)


def is_cnpj(text: str) -> bool:
    return len(values := _values(text)) == 14 and _mod11(values, 9)


def is_card(text: str) -> bool:
    digits = _values(text)
    issuer = re.match(r"4|5[0-5]|2[2-7]|3[04-8]|6[02-5]", text)
    luhn = sum(digits[-1::-2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    return (
        bool(issuer)
        and luhn % 10 == 0
        and (len(digits) == 16) != (text[:2] in ("34", "36", "37", "30", "38"))
    )


def is_iban(text: str) -> bool:
    compact = text.replace(" ", "")
    return (
        len(compact) >= 15
        and int("".join(str(int(c, 36)) for c in compact[4:] + compact[:4])) % 97 == 1
    )


def is_phone(text: str, *, lenient: bool) -> bool:
    """`lenient` asks only for a possible length, for text that is said to be a number."""
    import phonenumbers  # Slow to import, and most scans hold no telephone number.

    lenient = lenient or (text[0] == "+" and len(_values(text)) > 9 and not text[1:].isdigit())
    check = phonenumbers.is_possible_number if lenient else phonenumbers.is_valid_number
    for region in [None] if text[0] == "+" else _REGIONS:
        try:
            if len(_values(text)) > 7 and check(phonenumbers.parse(text, region)):
                return True
        except phonenumbers.NumberParseException:
            continue
    return False
