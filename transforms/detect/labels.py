"""Reads a labelled value: what it holds of the type that its label promises."""

import ipaddress
import re
from collections.abc import Callable, Iterator

from ...schemas.labels import (
    ACTOR,
    DOUBTFUL,
    EXTENSION,
    GRADES,
    MAYBE_HOST,
    MAYBE_SECRET,
    PERSONAL_NUMBERS,
    SECRETS,
    SERVER,
    SEVERAL,
    SURE,
    VERDICT,
    VERSION,
    heading_type,
    type_of_label,
)
from .checksums import is_cnpj, is_cpf
from .lexicon import is_notation, is_term
from .phrases import fold
from .rule import BLANK
from .slots import judged
from .vocabulary import (
    ALSO_NAMES,
    all_ordinary,
    given_names,
    is_common,
    is_listed,
    is_ordinary,
    is_plain,
    is_public,
)

_PLACEHOLDER = re.compile(
    rf"""[\W_]* | x{{3,}} | \*{{3,}}[A-Za-z]*\*{{3,}}
         | <[^<>]*> | \$\{{.*\}} | \$\(.* | \$[A-Z_]+ | \$[a-z_]+ | \$env:\w+
         | %\w+% | \{{\{{.*\}}\}} | \{{\w*\}} | %\w
      | [(\[]?(?i: none | null | nil | n/?a | true | false | yes | no | sim | não | unknown
      | undefined | empty | blank | nan
                 | not\ (?:set|available|specified|applicable|found) | redacted | hidden | masked
                 | removed | filtered
                 | required | optional | enabled | disabled | desconhecido )[)\]]?
      | [\W_]*{BLANK}[\W_]*""",
    re.VERBOSE,
)
# Those of the placeholders that stand for no value even in a password's own field.
_NO_PASSWORD = re.compile(
    rf"""[\W_]* | [xX]{{3,}} | \*.* | \$.* | %[A-Z_]+% | %\w | \{{.*\}} | [(\[].* | .*{BLANK}.*
       | (?i: none | null | nil | n/?a | nan | true | false | yes | no | sim | não | unknown
            | undefined | desconhecido | redacted | not\ .* )""",
    re.VERBOSE,
)
_ITEM = re.compile(r"""(?<!<)(?<!</)\b[^\s,;|"'\[\]*`<>]+|\*\.[\w.-]+|::[\w:.]+""")
_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08]")
_HOST = re.compile(r"(?:\*\.)?(?P<name>(?=[\w.-]*[^\W\d_])\w(?:[\w.-]*\w)?)\.?\$?(?::\d{1,5})?")
_PART_OF_A_MACHINE = re.compile(
    r"(?i)(?:eth|en[ops]|wl[ap]n?|br|bond|vlan|tun|tap|lo|[shv]d[a-z]|nvme|md|dm-|loop|tty|cuda|com"
    r"|[cg]pu|v)(?:\d[\w-]*)?"
)
_LONGEST = 8192
_LEFT_OUT = (
    "value",
    "here",
    "your",
    "omitted",
    "sensitive",
    "snip",
    "string",
    "deleted",
    "censored",
)
_QUOTE_PAIRS = ("“”", "‘’", "«»", "„“", "「」")
_SEPARATORS = str.maketrans("，、،；؛。", ",,,;;,")
_OTHER_LETTERS = re.compile(
    rf"(?:[^\s\0-\x7fÀ-ÖØ-öø-ɏ\u0300-\u036f{BLANK}]|\xa0(?=[a-z])(?!d[aeo]s?\s|v[ao]n\s))+"
)
# A count, an amount, a version, a date or a time.
_FIGURE = re.compile(r"[-+]?\d{1,5}%?|v?\d+(?:[-.,/: T]+\d+)+[Z%]?")
_NUMBERED = (*PERSONAL_NUMBERS, "PHONE_NUMBER", "BR_CPF", "COORDINATES")
MONTH = (
    r"(?i:jan|fe[bv]|m[aä]r|a[pbv]r|ma[yi]|ju[nli]|a[ugo][goû]|se[pt]|o[cuk]t"
    r"|nov|d[eéi][cz]|ene)[^\W\d]{0,6}"
)
# The name of a class or method: `org.shop.Cart`, `Cart.toString`.
_QUALIFIED = re.compile(r"\w\w\.\w\w+\.\w\w|\w\w\.[a-z]+[A-Z]")
_NAME_WORD = re.compile(r"[^\W\d_][\w\u0300-\u036f'’.-]*,?")

Labelled = Iterator[tuple[int, int, str]]


def is_placeholder(value: str) -> bool:
    """`N/A`, `***`, `<password>` and the like stand for no value."""
    return len(value) < 200 and _PLACEHOLDER.fullmatch(value) is not None


def find_by_label(label: str, text: str) -> Labelled:
    """What a text holds of the type that its label promises. It has to look the part.

    Of several types with spaces between them, the first that fits decides.
    """
    if not (value := text.strip()):
        return
    at = text.index(value)
    if text[at - 1 : at] == "\xa0" and value[0].islower() and not text[: at - 1]:
        at, value = 0, text.rstrip()  # The `á` of a DOS code page.
    if len(value) < 100 and "PASSWORD" not in label and is_notation(value):
        return
    placeholder = is_placeholder(value) and not ("PASSWORD" in label and _is_chosen(value))
    for promised in label.split():
        kind = promised.lstrip(GRADES)
        if SURE in promised and _is_password(value, placeholder, doubtful=DOUBTFUL in promised):
            yield at, at + len(value), kind
            return
        promised = promised.replace(SURE, "")
        if placeholder:
            continue
        if kind == VERSION or (len(value) > _LONGEST and kind not in SECRETS):
            continue
        if promised != kind and _is_no_identifier(promised, value):
            continue
        if found := list(_READERS.get(kind, _whole)(kind, as_letters(value))):
            yield from ((at + start, at + end, found_type) for start, end, found_type in found)
            return


def labelled_in(label: str, text: str, start: int, end: int) -> Labelled:
    """As `find_by_label`, for a part of a text."""
    found = judged(text, start, end, _all_by_label, label)
    return ((start + first, start + last, kind) for first, last, kind in found)


def _all_by_label(label: str, value: str) -> tuple[tuple[int, int, str], ...]:
    return tuple(find_by_label(label, value))


def _is_password(value: str, placeholder: bool, *, doubtful: bool) -> bool:
    """Whether a whole field holds one, although the same words in a text would be none."""
    if doubtful:
        word = value.isalpha() and len(value) > 3 and not (placeholder or is_public(value))
        return word and not VERDICT.fullmatch(value) and heading_type(value) is None
    if placeholder and value[0] == "<":
        words = re.findall(r"[^\W_]+", value)
        return (
            bool(words)
            and not any(
                is_placeholder(word)
                or (word.isalpha() and type_of_label((word,)))
                or word.lower() in _LEFT_OUT
                for word in words
            )
            and BLANK not in value
            and not is_placeholder(value[1:-1])
        )
    return not _NO_PASSWORD.fullmatch(value) if placeholder else value[0] in "/~"


def _is_chosen(value: str) -> bool:
    """A password may be all symbols, or spell its first letter as a variable's sign."""
    if value[0] == "$" and value[1:].isalpha():
        return is_listed("s" + value[1:], ("en",)) and not is_listed(value[1:], ("en",))
    return len(set(value) - set(f" *.-\\\"'`()[]{{}}<>{BLANK}")) > 3 and not any(
        map(str.isalnum, value)
    )


def as_letters(value: str) -> str:
    """Text of the same length, with Latin letters for those of other scripts and code pages.

    A byte of another code page reads as any symbol, so one that touches a word belongs to it.
    """
    if value.isascii():
        return value
    if len(value) > 2 and value[0] + value[-1] in _QUOTE_PAIRS:
        return f'"{as_letters(value[1:-1])}"'

    def letters(run: re.Match[str]) -> str:
        before, after = run.string[: run.start()][-1:], run.string[run.end() :][:1]
        if not any(map(str.isalpha, before + run[0] + after)):
            return run[0]
        return ("ŋ" if before.isalpha() else "Ŋ").ljust(len(run[0]), "ŋ")

    return _OTHER_LETTERS.sub(letters, value.translate(_SEPARATORS))


def _is_no_identifier(promised: str, value: str) -> bool:
    kind = promised[1:]
    if kind not in _NUMBERED and _FIGURE.fullmatch(value):
        return True
    if kind == "AUTH_TOKEN" and value.isdigit():
        return True
    if promised[0] == SEVERAL:
        return not value.isalpha() and type_of_label((value,)) is not None
    words = re.findall(r"[^\W_]+", value)
    if len(words) > 1 and " " in value and kind in SECRETS:
        return 2 * sum(map(is_ordinary, words)) >= len(words)
    capitalized = value.istitle() and fold(value) not in given_names()
    return (all_ordinary(value) and not re.search(r"\d\d", value)) or (
        capitalized and is_common(value, ("en", "pt"))
    )


def _whole(entity_type: str, value: str) -> Labelled:
    yield 0, len(value), entity_type


def _shaped(pattern: str, distinct: int = 2) -> Callable[[str, str], Labelled]:
    def read(entity_type: str, value: str) -> Labelled:
        if re.fullmatch(pattern, value) and len(set(value)) > distinct:
            yield 0, len(value), entity_type

    return read


def _secret(entity_type: str, value: str) -> Labelled:
    if re.fullmatch(r"(?:~|[A-Z]:)?(?:[/\\][\w.\ufffc-]+)+/?", value) and (
        value.islower() or "\\" in value or all_ordinary(value)
    ):
        return  # `PWD=/tmp`, or where a key is kept.
    if entity_type == "PASSWORD":
        if value not in ("0", "1"):
            yield 0, len(value), entity_type
    elif len(value) > 3 and not (
        value.isalpha() and is_ordinary(value) and value.lower() not in ("public", "private")
    ):
        scheme = re.match(r"(?i)(?:bearer|basic|token) +", value)
        if scheme or " " not in value or not all_ordinary(value):
            yield scheme.end() if scheme else 0, len(value), entity_type


def _random(entity_type: str, value: str) -> Labelled:
    switches = len(re.findall(r"[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])", value))
    if (
        re.fullmatch(r"[\w+/-]{12,}={0,2}", value)
        and switches > 3
        and re.search(r"[\d=]", value)
        and not re.fullmatch(r"[0-9a-fA-F-]{32,}", value)
    ):
        yield 0, len(value), "AUTH_TOKEN"


def _addresses(entity_type: str, value: str) -> Labelled:
    for item in _ITEM.finditer(value):
        text = re.split("[/%]", item[0])[0]
        try:
            address = ipaddress.ip_address(
                int(text) if text.isdecimal() and 7 < len(text) < 11 else text
            )
        except ValueError:
            continue
        if not (address.is_unspecified or str(address) in ("127.0.0.1", "::1", "255.255.255.255")):
            yield item.start(), item.start() + len(text), "IP_ADDRESS"


def _ports(entity_type: str, value: str) -> Labelled:
    if re.fullmatch(r"\d\d?(?:/\d\d?)+", value) and int(value.partition("/")[0]) < 20:
        return  # A switch's slot and port.
    if re.fullmatch(r"""(?i)(?:\d{1,5}+(?:\.0\b)?|tcp|udp|[\s,;/"'()\[\]-])++""", value):
        for number in re.finditer(r"(?<![\d.])\d+", value):
            if int(number[0]) < 65536:
                yield *number.span(), entity_type


def _hosts(entity_type: str, value: str) -> Labelled:
    yield from _addresses("IP_ADDRESS", value) if "." in value or ":" in value else ()
    if re.search(r"[^\s,;|]\s+[^\s,;|]", value.replace("\n", ",")):
        return  # A product's name or a sentence.
    for item in _ITEM.finditer(value):
        host = _HOST.fullmatch(item[0])
        name = host["name"] if host else "localhost"
        product = (
            entity_type == SERVER
            and "." not in name
            and (
                (is_public(name.partition("-")[0]) and all_ordinary(name))
                or (is_ordinary(name) and is_plain(name) and name.istitle())
            )
        )
        if (
            host
            and not product
            and not re.fullmatch(
                r"(?i)localhost(?:\.localdomain)?|workgroup|builtin|.*\.(?:in-addr|ip6)\.arpa", name
            )
            and not is_placeholder(name)
        ):
            yield item.start() + host.start("name"), item.start() + host.end("name"), "HOSTNAME"


def _named_things(entity_type: str, value: str) -> Labelled:
    for start, end, found_type in _hosts("HOSTNAME", value):
        in_path = value.endswith("/", 0, start)
        if found_type != "HOSTNAME" or (not in_path and _is_own_name(value[start:end])):
            yield start, end, found_type


def _is_own_name(name: str) -> bool:
    """Not an ordinary word, a product or a part of a machine."""
    if "." in name or not (name.islower() or name.isupper() or re.search(r"\d", name)):
        return False
    stem = re.split(r"[\W\d_]", name)[0]
    return not (
        _PART_OF_A_MACHINE.fullmatch(name)
        or all_ordinary(name)
        or is_public(stem)
        or is_common(name, ("en", "pt"))
    )


def _accounts(entity_type: str, value: str) -> Labelled:
    if re.fullmatch(
        r"(?i)(?:NT AUTHORITY\\+)?(?:system|(?:local|network) service|anonymous logon)|S-1-[\d-]+",
        value,
    ):
        return
    if re.search(r"[^\s,;]\s+[^\s,;]", value):
        person = list(_people("PERSON", value, capitals=True))
        words = value.split()
        if person or (
            len(words) < 7 and not any(map(all_ordinary, words[:1])) and BLANK not in value
        ):
            yield from person or [(0, len(value), "USERNAME")]
        return
    plain = _CONTROL.sub(lambda code: " " * len(code[0]), value)
    for item in _ITEM.finditer(re.sub("['\u0300-\u036f]", "_", plain)):
        account = re.fullmatch(
            r"(?:(?P<domain>[\w.-]+)\\+)?(?P<user>[\w.+-]*\w)(?P<machine>\$)?", item[0]
        )
        if not account and re.fullmatch(r"[\w+/]{6,}={1,2}", item[0]):
            yield *item.span(), "USERNAME"
        if not account or re.fullmatch(r"[\d.-]+|[0-9a-fA-F-]{32,}", item[0]):
            continue
        if account["domain"]:
            yield item.start(), item.start() + account.end("domain"), "HOSTNAME"
        kind = "HOSTNAME" if account["machine"] else "USERNAME"
        yield item.start() + account.start("user"), item.start() + account.end("user"), kind


def _people(entity_type: str, value: str, *, capitals: bool = False) -> Labelled:
    words = value.split()
    if len(words) > 6 or not all(map(_NAME_WORD.fullmatch, words)) or _QUALIFIED.search(value):
        return
    long_words = [word.strip(".,") for word in words if len(word) > 3]
    if capitals and (any(map(is_ordinary, long_words)) or not words[0][0].isupper()):
        return
    ordinary = sum(
        is_ordinary(word.strip(".,")) and word.lower() not in ALSO_NAMES for word in words
    )
    if ordinary * 2 < len(words) or (ordinary == 1 and len(words) == 2 and value.istitle()):
        yield 0, len(value.rstrip("'’")), "PERSON"


def _actors(entity_type: str, value: str) -> Labelled:
    if value.istitle() and is_common(value, ("en", "pt")) and fold(value) not in given_names():
        return  # A department.
    if value.istitle() and is_term(value, of_person=True):
        return  # A state, such as `Unassigned`.
    if " " in value or value.istitle():
        yield from _people("PERSON", value, capitals=True)
    elif not all_ordinary(value):
        yield from _accounts("USERNAME", value)


def _organizations(entity_type: str, value: str) -> Labelled:
    words = value.split()
    named = len(words) < 9 and value[0].isalpha() and (len(words) == 1 or value[0].isupper())
    if (
        named
        and not is_public(words[0].strip(","))
        and not all_ordinary(value)
        and "://" not in value
    ):
        yield 0, len(value), entity_type


def _taxpayers(entity_type: str, value: str) -> Labelled:
    # Stored as a number, it loses its leading zeros.
    if re.fullmatch(r"[\dA-Z./ -]{9,18}", value) and re.search(r"\d\d", value):
        checked = "BR_CPF" if is_cpf(value) else "BR_CNPJ" if is_cnpj(value) else entity_type
        yield 0, len(value), checked


def _personal_number(entity_type: str, value: str) -> Labelled:
    if re.fullmatch(r"[A-Z]{2}\d\d[A-Z\d ]{11,40}", value) and entity_type == "BANK_ACCOUNT":
        yield 0, len(value), "IBAN"
    elif is_cpf(value) and entity_type == "NATIONAL_ID" and len(value) == 14:
        yield 0, len(value), "BR_CPF"
    elif re.fullmatch(r"(?=(?:\D*\d){4}).{4,60}|(?=.*\d)[A-Z\d]{6,20}", value):
        yield 0, len(value), entity_type


def _extension(entity_type: str, value: str) -> Labelled:
    if re.fullmatch(r"\d{3,6}", value):
        yield 0, len(value), "PHONE_NUMBER"


_READERS: dict[str, Callable[[str, str], Labelled]] = {
    "PASSWORD": _secret,
    "AUTH_TOKEN": _secret,
    "CRYPTOGRAPHIC_KEY": _secret,
    "IP_ADDRESS": _addresses,
    "PORT": _ports,
    "HOSTNAME": _hosts,
    SERVER: _hosts,
    MAYBE_HOST: _named_things,
    MAYBE_SECRET: _random,
    "CERT_SERIAL": _shaped(r"(?=.*\d)[A-Za-z0-9][A-Za-z0-9: -]{5,120}"),
    "USERNAME": _accounts,
    "PERSON": _people,
    ACTOR: _actors,
    "ORGANIZATION": _organizations,
    "NATIONAL_ID": _personal_number,
    "PASSPORT": _personal_number,
    "COMPANY_ID": _personal_number,
    "STAFF_ID": _personal_number,
    "COORDINATES": _shaped(r"-?\d{1,3}[.,]\d{3,}(?:[,; ]+-?\d{1,3}[.,]\d{3,})?"),
    "SSID": _shaped(r"(?!off/any)[^\n]{2,32}", distinct=1),
    "BANK_ACCOUNT": _personal_number,
    "DATE_OF_BIRTH": _shaped(rf"(?=.*[1-9])[^\n]{{4,40}}|0?[1-9]|[1-9]\d|{MONTH}", distinct=0),
    "BR_CPF": _taxpayers,
    "BR_CNPJ": _taxpayers,
    "EMAIL_ADDRESS": _shaped(r"[^\s@,;<>]+@[^\s@,;<>]+"),
    "MAC_ADDRESS": _shaped(r"[0-9A-Fa-f]{12}|(?:[0-9A-Fa-f]{1,2}[: ]){5}[0-9A-Fa-f]{1,2}"),
    "PHONE_NUMBER": _shaped(r"\+?[\d(][\d ().-]{5,20}\d(?: ?(?:x|ext\.?) ?\d{1,6})?"),
    EXTENSION: _extension,
    "CREDIT_CARD": _shaped(r"\d[\d -]{11,22}"),
    "IBAN": _shaped(r"[A-Za-z]{2}\d\d[\w ]{11,40}"),
    "CLOUD_ID": _shaped(r"(?![0-9a-fA-F]{8}-)(?=.*[\d-])[\w.:@-]{6,128}"),
    "HASH": _shaped(r"[0-9A-Fa-f]{16,}|\d+:[\w+/]+:[\w+/]+|[\w+/]{22,}={1,2}"),
    "UUID": _shaped(r"[0-9A-Fa-f-]{32,}"),
    "LOCATION": _shaped(r"[^\n/]{3,120}"),
}
