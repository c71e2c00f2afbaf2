"""A field's name as evidence of what its values are: `password`, `src_ip`, `user.name`."""

import ipaddress
import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import lru_cache

from ...schemas.paths import FieldPath
from .checksums import is_cnpj, is_cpf
from .phrases import fold
from .rule import BLANK
from .vocabulary import (
    ALSO_NAMES,
    all_generic,
    given_names,
    is_common,
    is_generic,
    is_plain,
    is_public,
)

VERSION = "VERSION"
"""Not an entity: dotted numbers in such a field are not addresses."""
SERVER = "SERVER"
"""A host or the product that it runs, as the value says."""
MAYBE_SECRET = "MAYBE_SECRET"
"""A secret only if the value looks random."""
MAYBE_HOST = "MAYBE_HOST"
"""A host only if the value is no ordinary word. Prose uses such labels too loosely to count."""
ACTOR = "ACTOR"
"""A person or an account, as the value's shape says."""

_SIDE = (
    "(?:src|dst|dest|source|destination|remote|local|client|server|target|orig|resp|peer|[sdrlc])"
)
# Each pattern must end the label, whose words are in lower case, unaccented and space-separated.
# The first that fits decides. None stands for labels that only look like the ones after them.
_MEANINGS: tuple[tuple[str | None, str], ...] = (
    (VERSION, r"\w*version|versao|ver|release|build|firmware|revision"
              r"|version (?:number|string|installed)"),
    (
        None,
        r"(?:has|is|use|require[ds]?|allow|enable|show|max|min|num|number of|total|count|per|all|no"
        r"|forgot|affected) (?:password|token|users?|hosts?|ports?|server|domain)"
        r"|(?:next|page) token|(?:reset|change) password"
        r"|(?:problem|business|app|application) domain"
        r"|(?:first|second|third|by|last) pass|chpasswd|etc passwd|(?:switch|serial|usb) port"
        r"|user agent|by (?:user|host)|client to server|(?:super|end|multi|power) ?user",
    ),
    ("PASSWORD", r"\w*(?:password|passwd|passphrase)|pass phrase|pwd|pass|pw"
                 r"|(?:require|db|user|admin|store|key)pass|\w+pwd|rootpw|senha|contrasena|passwort"
                 r"|kennwort|mot de passe|wachtwoord|clave|passcode"
                 r"|pin|cv[cv]|psk|bindpw|parola d ordine|bind credentials?|security answer"
                 r"|otp(?: code)?"),
    ("CRYPTOGRAPHIC_KEY", r"(?:private|encryption|signing|master|(?:pre)?shared|crypto|aes|hmac|wep"
                          r"|wpa) ?key"),
    (
        "AUTH_TOKEN",
        r"\w*(?:token|secret|apikey|sessionid|sessid)|segre[dt]o|secreto|geheim(?:nis)?"
        r"|(?:api|access|secret|account|auth|app|client|license|subscription"
        r"|storage|consumer) ?key(?: id)?|session (?:id|key)|(?:snmp |ro |rw )community"
        r"|community string|chave (?:de )?api",
    ),
    (MAYBE_SECRET, r"auth|key|chave|chiave|cle|llave|schlussel|sleutel|credentials?|key id"
                   r"|authorization|cookie|bearer|refresh|sig|sid"),
    ("EMAIL_ADDRESS", r"e ?mail(?: address)?"),
    ("MAC_ADDRESS", r"mac(?: ?addr(?:ess)?(?:es)?)?|hw ?addr|bssid"),
    ("IP_ADDRESS", rf"{_SIDE}?ip(?: ?v[46])?(?: ?addr(?:ess)?(?:es)?)?|{_SIDE} ?addr(?:ess)?"),
    ("PORT", rf"{_SIDE}?ports?(?: ?(?:id|number|no))?|[sd]pt|(?:orig|resp) p"
             rf"|portas?(?: de)?(?: origem| destino)?"),
    ("PHONE_NUMBER", r"(?:tele)?phone(?: ?number)?|tel|telefone|fone|celular|mobile|fax|msisdn"
                     r"|whatsapp"),
    ("BR_CPF", r"cpf"),
    ("BR_CNPJ", r"cnpj"),
    ("IBAN", r"iban"),
    ("CREDIT_CARD", r"(?:credit )?card ?(?:number|no)|credit card|cartao"),
    ("CLOUD_ID", r"(?:aws account|account|owner|principal|project|subscription|tenant|instance) ?"
                 r"(?:id|uid)|bucket(?: name)?"),
    ("HASH", r"md5|sha ?(?:1|256|512)|(?:nt|lm|ntlm|pw|password|file|imp) ?hash|ssdeep|fingerprint"
             r"|thumbprint"),
    (
        "HOSTNAME",
        rf"{_SIDE}?host(?: ?names?)?|\w*fqdn|(?:computer|machine|workstation|dns|net ?bios|nb"
        r"|domain) ?name|computer|machine|workstation|net ?bios|workgroup|maquina|estacao"
        r"|computador"
        r"|e?ssid|sni|helo|rrname|dvchost|[ds]ntdom|(?:account|logon|user|nt) domain"
        r"|dominio da conta"
        r"|nome d[oa] (?:host|maquina|computador|servidor|estacao|dominio)"
        r"(?: de trabalho| chamador| de origem)?",
    ),
    (
        SERVER,
        r"(?:device|dev|server|node|asset|agent|sensor|sys|system|observer|manager|src|dst) ?names?"
        r"|(?:nas|host) identifier|endpoint name"
        r"|dns|domain|dominio|realm|server|servidor|data source",
    ),
    (MAYBE_HOST, r"assets?|hosts|servers|devices?|nodes?|endpoints?|equipamento|dispositivo"
                 r"|(?<! )ativo(?: afetado)?|(?:host|server|device) alias"),
    ("CERT_SERIAL", r"devid|device external id|(?:device|product|system|chassis) serial"
                    r"|serial ?(?:number|no)|service tag|imei|numero de serie"),
    (
        "USERNAME",
        rf"{_SIDE}?user(?: ?(?:names?|id))?|\w*username|[a-z]{{2,10}}user|(?:actor|alternate) id"
        rf"|usr ?name"
        rf"|(?:account|login|logon|principal|sam ?account) ?name|login|logname|account|acct"
        r"|user principal|uid|upn|usr|usuario|utente|benutzer(?:name)?|utilisateur|identifiant"
        r"|nome d[eoa] (?:usuario|conta)|conta|(?:logged in|run) as|sam",
    ),
    ("PERSON", r"(?:full|first|last|given|family|middle|real|person|contact|employee|owner|author"
               r"|analyst) ?name|surname|sobrenome|nome completo|user full name"),
    (
        ACTOR,
        r"owner|author|assignee|assigned to|reporter|requester|requestor|analyst|contact|employee"
        r"|consultant|operator|caller|auditor|pentester|tester|revisor|reviewer|pruferi?n?"
        r"|victim|sender|recipient|approver|requerente|observador|aprovador|atribuido a"
        r"|(?<! )(?:tecnico|member|who)|(?:aberto|criado|fechado|aprovado|alterado) por"
        r"|(?:created|modified|updated|reported|approved|opened|closed|resolved|reviewed|requested"
        r"|prepared|tested) by"
        r"|responsavel(?: tecnico)?|solicitante|analista|autor|contato|funcionario|colaborador"
        r"|(?:referente|conta(?:c?to|ct)|responsa\w+|interlocut\w+)(?: \w+){0,2} cliente?"
        r"|titular|nome|display ?name",
    ),
    ("ORGANIZATION", r"(?:company|organi[sz]ation|org|customer|tenant|client) ?name|company"
                     r"|organi[sz]ation|org|organizacao|instituicao|customer|cliente|kunde"
                     r"|auftraggeber|committente|azienda|empresa"
                     r"|razao social|(?<! )entidade|prepared for"),
    ("LOCATION", r"street(?: address)?|(?:postal|home|billing|shipping) address|logradouro"
                 r"|(?:sys|system) ?location"),
)  # fmt: skip

LABEL_TRIGGER = (
    r"(?:pass\w*|pw|pwd|senha|contrase\S+|pin|cv[cv]|psk|wort|woord|clave|utente|benutzer|sateur|fiant"
    r"|fier|machine"
    r"|kunde|geber|ttente|azienda|chave|credentials?|serial|rie|tag|imei|trabalho|key|token"
    r"|secret|id|community|string|api|mail|addr\w*|mac"
    r"|ip|ipv.|port\w*|pt|_p|origem|destino|phone|number|no|tel|fone|celular|mobile|fax|msisdn"
    r"|whatsapp|cpf|cnpj|iban"
    r"|card|cart\S+|bucket|md5|sha\S*|hash|ssdeep|print|host|names?|fqdn|computer|station|bios|dns"
    r"|domain|dom|nio|group"
    r"|realm|server|dor|quina|esta\S+|sni|helo|source|user|login|account|acct|upn|usr|rio|conta|as"
    r"|sam|nome|completo"
    r"|owner|author|assignee|to|by|ter|tor|analyst|contact|employee|consultant|caller|vel|cnico"
    r"|solicitante|analista"
    r"|contato|titular|company|org|organiza\S+|institui\S+|auth|ation|customer|cliente?|empresa"
    r"|segre[dt]o|secreto|geheim\w*|chiave|llave|ssel|sleutel|ordine"
    r"|victim|sender|recipient|approver|requerente|member|who|por|do a|entidade|principal|otp"
    r"|code|answer|cookie|bearer|refresh|sig"
    r"|social|for|street|logradouro)(?:[ _](?:[a-z]+(?:[ai][dt][oa]s?|ed)|inicial|atual))?"
)
"""How the labels above can end, for RE2. It spares most text the search for labels."""

_PLACEHOLDER = re.compile(
    rf"""[\W_]* | x{{3,}} | \*{{3,}}[A-Za-z]*\*{{3,}}
         | <[^<>]*> | \$\{{.*\}} | \$[A-Z_]+ | \$[a-z_]+ | \$env:\w+
         | %\w+% | \{{\{{.*\}}\}} | \{{\w*\}} | %\w
      | [(\[]?(?i: none | null | nil | n/?a | true | false | yes | no | sim | não | unknown
      | undefined | empty | blank | nan
                 | not\ (?:set|available|specified|applicable|found) | redacted | hidden | masked
                 | removed | filtered
                 | required | optional | enabled | disabled | desconhecido )[)\]]?
      | [\W_]*{BLANK}[\W_]*""",
    re.VERBOSE,
)
_ITEM = re.compile(r"""(?<!<)(?<!</)\b[^\s,;|"'\[\]*`<>]+|\*\.[\w.-]+|::[\w:.]+""")
# What can follow the word that says what a value is: a number, a join's suffix, an adjective.
_QUALIFIER = re.compile(
    r"""(?: (?<=[a-z]{4})(?<!sha)[ ]?\d
          | [ ](?: [xy] | left | right | old | new | cracked | recovered | obtained | captured
                 | (?:recuper|quebr|encontr|identific|utiliz|us|captur|afet|afect|trov
                 |descifr)a[dt][oa]s?
                 | (?:obt|obten|compromet)id[oa]s? | ottenut[oa] | descobert[oa]s? | trouves?
                 | (?:em|en|in)[ ](?:texto[ ])?(?:claro|clair|chiaro) | im[ ]klartext
                 | inicial | atual | temporaria | provisoria ) )\Z""",
    re.VERBOSE,
)
_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08]")
_HOST = re.compile(r"(?:\*\.)?(?P<name>(?=[\w.-]*[^\W\d_])\w(?:[\w.-]*\w)?)\.?\$?(?::\d{1,5})?")
_PART_OF_A_MACHINE = re.compile(
    r"(?i)(?:eth|en[ops]|wl[ap]n?|br|bond|vlan|tun|tap|lo|[shv]d[a-z]|nvme|md|dm-|loop|tty|cuda|com"
    r"|[cg]pu|v)(?:\d[\w-]*)?"
)
_NAME_WORD = re.compile(r"[^\W\d_][\w\u0300-\u036f'’.-]*,?")

Labelled = Iterator[tuple[int, int, str]]


def is_placeholder(value: str) -> bool:
    """`N/A`, `***`, `<password>` and the like stand for no value."""
    return len(value) < 200 and _PLACEHOLDER.fullmatch(value) is not None


@lru_cache(maxsize=1)
def _meanings() -> list[tuple[str | None, re.Pattern[str]]]:
    return [(kind, re.compile(rf"(?:^| )(?:{ending})\Z")) for kind, ending in _MEANINGS]


@lru_cache(maxsize=1 << 14)
def type_of_label(path: FieldPath) -> str | None:
    """The last step counts, and its parent too where the step is as vague as `name`."""
    words = _words(path[-1]) if path else ""
    if len(path) > 1 and words in ("name", "names", "id", "value", "address", "number"):
        parent = re.sub(r"(?<=[rtne])s$", "", _words(path[-2]))
        words = parent if words == "value" else f"{parent} {words}"
    return next((kind for kind, ending in _meanings() if ending.search(words)), None)


def _words(label: str) -> str:
    plain = unicodedata.normalize("NFKD", label[-80:]).encode("ascii", "ignore").decode()
    spaced = re.sub(
        r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", re.sub(r"\s\(.*\)\s*$", "", plain)
    )
    return _QUALIFIER.sub("", " ".join(re.findall(r"[a-z0-9]+", spaced.lower())))


def find_by_label(entity_type: str, text: str) -> Labelled:
    """What a text holds of the type that its label promises. It has to look the part."""
    value = text.strip()
    if value and len(value) < 8192 and entity_type != VERSION and not is_placeholder(value):
        at = text.index(value)
        for start, end, found_type in _READERS.get(entity_type, _whole)(entity_type, value):
            yield at + start, at + end, found_type


def _whole(entity_type: str, value: str) -> Labelled:
    yield 0, len(value), entity_type


def _shaped(pattern: str) -> Callable[[str, str], Labelled]:
    def read(entity_type: str, value: str) -> Labelled:
        if re.fullmatch(pattern, value) and len(set(value)) > 2:
            yield 0, len(value), entity_type

    return read


def _secret(entity_type: str, value: str) -> Labelled:
    if re.fullmatch(r"(?:~|[A-Z]:)?(?:[/\\][\w.\ufffc-]+)+/?", value) and (
        value.islower() or "\\" in value or all_generic(value)
    ):
        return  # `PWD=/tmp`, or where a key is kept.
    if entity_type == "PASSWORD":
        if value not in ("0", "1"):
            yield 0, len(value), entity_type
    elif len(value) > 3 and not (
        value.isalpha() and is_generic(value) and value.lower() not in ("public", "private")
    ):
        scheme = re.match(r"(?i)(?:bearer|basic|token) +", value)
        if scheme or " " not in value or not all_generic(value):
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
                (is_public(name.partition("-")[0]) and all_generic(name))
                or (is_plain(name) and name.istitle())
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
        or all_generic(name)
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
            len(words) < 7 and not any(map(all_generic, words[:1])) and BLANK not in value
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
    if len(words) > 6 or not all(map(_NAME_WORD.fullmatch, words)):
        return
    long_words = [word.strip(".,") for word in words if len(word) > 3]
    if capitals and (any(map(is_generic, long_words)) or not words[0][0].isupper()):
        return
    ordinary = sum(
        is_generic(word.strip(".,")) and word.lower() not in ALSO_NAMES for word in words
    )
    if ordinary * 2 < len(words) or (ordinary == 1 and len(words) == 2 and value.istitle()):
        yield 0, len(value), "PERSON"


def _actors(entity_type: str, value: str) -> Labelled:
    if value.istitle() and is_common(value, ("en", "pt")) and fold(value) not in given_names():
        return  # A department.
    if " " in value or value.istitle():
        yield from _people("PERSON", value, capitals=True)
    elif not all_generic(value):
        yield from _accounts("USERNAME", value)


def _organizations(entity_type: str, value: str) -> Labelled:
    words = value.split()
    named = len(words) < 9 and value[0].isalpha() and (len(words) == 1 or value[0].isupper())
    if (
        named
        and not is_public(words[0].strip(","))
        and not all_generic(value)
        and "://" not in value
    ):
        yield 0, len(value), entity_type


def _taxpayers(entity_type: str, value: str) -> Labelled:
    # Stored as a number, it loses its leading zeros.
    if re.fullmatch(r"[\dA-Z./ -]{9,18}", value) and re.search(r"\d\d", value):
        checked = "BR_CPF" if is_cpf(value) else "BR_CNPJ" if is_cnpj(value) else entity_type
        yield 0, len(value), checked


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
    "BR_CPF": _taxpayers,
    "BR_CNPJ": _taxpayers,
    "EMAIL_ADDRESS": _shaped(r"[^\s@,;<>]+@[^\s@,;<>]+"),
    "MAC_ADDRESS": _shaped(r"[0-9A-Fa-f]{12}|(?:[0-9A-Fa-f]{1,2}[: ]){5}[0-9A-Fa-f]{1,2}"),
    "PHONE_NUMBER": _shaped(r"\+?[\d(][\d ().-]{5,20}\d"),
    "CREDIT_CARD": _shaped(r"\d[\d -]{11,22}"),
    "IBAN": _shaped(r"[A-Za-z]{2}\d\d[\w ]{11,40}"),
    "CLOUD_ID": _shaped(r"(?![0-9a-fA-F]{8}-)(?=.*[\d-])[\w.:@-]{6,128}"),
    "HASH": _shaped(r"[0-9A-Fa-f]{16,}|\d+:[\w+/]+:[\w+/]+|[\w+/]{22,}={1,2}"),
    "UUID": _shaped(r"[0-9A-Fa-f-]{32,}"),
    "LOCATION": _shaped(r"[^\n/]{3,120}"),
}
