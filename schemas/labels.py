"""What a field's name says of its values: `password`, `src_ip`, `user.name`."""

import re
import unicodedata
from functools import lru_cache

from . import cues
from .paths import FieldPath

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

EXTENSION = "EXTENSION"
"""A telephone's, if the value is a number."""

DOUBTFUL = "?"
"""Before a type: the label may not be this value's, so ordinary words and figures stay."""
SEVERAL = "*"
"""Before a secret's type: the label is a plural, so the value may be a count or a name."""
SURE = "!"
"""Before `PASSWORD`: the value is a whole field, so it goes even as a plain word or a path."""
GRADES = DOUBTFUL + SEVERAL + SURE
CAPTION = "#caption"
"""In a field's context: the cell that labels the value, after `DOUBTFUL` if it only may."""
FAINT = DOUBTFUL * 2
"""Before a caption that is more likely data. Even under `Password`, ordinary words stay."""
SECRETS = ("PASSWORD", "AUTH_TOKEN", "CRYPTOGRAPHIC_KEY")
PERSONAL_NUMBERS = (
    "DATE_OF_BIRTH",
    "NATIONAL_ID",
    "PASSPORT",
    "BANK_ACCOUNT",
    "COMPANY_ID",
    "STAFF_ID",
)

_NUMBER = r"(?: ?(?:number|num|no|nr|nummer|id|code))?"
_DATE_PART = "(?:year|month|day|yyyy|yy|yr|mm|dd|an[on]o?|annee|mes|mese|mois|dia|jour|giorno)"
_SIDE = (
    "(?:src|dst|dest|source|destination|remote|local|client|server|target|orig|resp|peer|[sdrlc])"
)
# Each pattern must end the label, whose words are in lower case, unaccented and space-separated.
# The cue tables add each language's plain labels to the patterns of their type.
# The first that fits decides. None stands for labels that only look like the ones after them.
_MEANINGS: tuple[tuple[str | None, str], ...] = (
    (VERSION, r"\w*version|versao|ver|release|build|firmware|revision"
              r"|version (?:number|string|installed)"),
    (
        None,
        r"(?:has|is|use|require[ds]?|allow|enable|show|max|min|num|number of|total|count|per|all|no"
        r"|forgot|affected) (?:password|token|users?|hosts?|ports?|server|domain)"
        r"|(?:next|page) token|(?:reset|change) password|(?:aws|cloud) account (?:number|no)"
        r"|(?:problem|business|app|application) domain"
        r"|(?:first|second|third|by|last) pass|chpasswd|etc passwd|(?:switch|serial|usb) port"
        r"|existing secret|pull secrets?|secret key ref|password (?:secret )?(?:key|ref)"
        r"|secret password key|password secret|(?:file|tls|browser) extension"
        r"|user agent|by (?:user|host)|client to server|(?:super|end|multi|power) ?user",
    ),
    ("PASSWORD", r"\w*(?:password|passwd|passphrase)(?: in| out)?|pass phrase|pwd|pass|pw"
                 r"|(?:require|db|user|admin|store|key)pass|\w+pwd|rootpw|passcode"
                 r"|pin|cv[cv]|psk|bindpw|bind credentials?|security answer"
                 r"|otp(?: code)?"),
    ("CRYPTOGRAPHIC_KEY", r"(?:private|encryption|signing|master|(?:pre)?shared|crypto|aes|hmac|wep"
                          r"|wpa) ?key"),
    (
        "AUTH_TOKEN",
        r"\w*(?:token|secret|apikey|sessionid|sessid)"
        r"|(?:api|access|secret|account|auth|app|client|license|subscription"
        r"|storage|consumer) ?key(?: id)?|session (?:id|key)|(?:snmp |ro |rw )community"
        r"|community string",
    ),
    (MAYBE_SECRET, r"auth|key|credentials?|key id"
                   r"|authorization|cookie|bearer|refresh|sig|sid"),
    (
        "DATE_OF_BIRTH",
        r"d ?o ?b|date ?of ?birth|birth ?(?:date|day|dt)|(?:date|dt) birth|born(?: on)?"
        r"|(?:data|dt|fecha) ?(?:de ?)?(?:nasc(?:imento)?|nac(?:imiento)?)|(?<! )nascimento"
        r"|date ?(?:de ?)?naissance|ne e le|geburts(?:datum|tag)|geb datum|geboren(?: am)?"
        r"|data ?(?:di ?)?nascita|geboortedatum"
        rf"|(?:birth|birth ?date|date ?of ?birth|dob|born|nascimento|nacimiento) ?{_DATE_PART}"
        rf"|{_DATE_PART} ?(?:of ?|d[ei] )?(?:birth|nasc(?:imento)?|nacimiento|naissance|nascita)"
        r"|(?<! )birth|yob|geburts(?:jahr|monat)|geboorte(?:jaar|maand|dag)",
    ),
    (
        "PASSPORT",
        r"passport"
        r"|pass ?(?:nummer|nr)",
    ),
    (
        "NATIONAL_ID",
        rf"(?:ssn|social ?security|(?:national|social) ?insurance|national ?(?:id|identity"
        rf"|identification|identifier)|(?:id|identity) card|(?:citizen|government|tax|taxpayer) ?id"
        rf"|drivers? ?(?:s )?licen[cs]e|driving licen[cs]e|nino|itin|nif|dni|nie|curp|nss|niss|nir"
        rf"|cnh|bsn){_NUMBER}|(?:nhs|identity|tax|tax identification|sin) (?:number|no)|(?<! )rg"
        r"|(?:numero|num|n|no) (?:d[eo] )?rg|carte (?:nationale )?(?:d )?identite"
        r"|(?:personal)?ausweis(?: ?(?:nummer|nr))?|(?:sozialversicherungs|steuer|fuhrerschein"
        r"|steueridentifikations|burgerservice|rijksregister|sofi|sv) ?(?:nummer|nr)|steuer ?id"
        r"|personnummer|(?<! )id number|ssn last ?4|carta (?:d |di )?identita",
    ),
    (
        "BANK_ACCOUNT",
        rf"bank ?(?:account|acct){_NUMBER}|(?:account|acct|routing) ?(?:number|num|no|nr)|sort code"
        r"|numero (?:d[aei] )?(?:conta|cuenta|compte|conto)",
    ),
    *((kind, "") for kind in ("COMPANY_ID", "STAFF_ID", "COORDINATES", "SSID", EXTENSION)),
    ("EMAIL_ADDRESS", r"e ?mail(?: address)?"),
    ("MAC_ADDRESS", r"mac(?: ?addr(?:ess)?(?:es)?)?|hw ?addr|bssid"),
    ("IP_ADDRESS", rf"{_SIDE}?ip(?: ?v[46])?(?: ?addr(?:ess)?(?:es)?)?|{_SIDE} ?addr(?:ess)?"),
    ("PORT", rf"{_SIDE}?ports?(?: ?(?:id|number|no))?|[sd]pt|(?:orig|resp) p"
             rf"|portas?(?: de)?(?: origem| destino)?"),
    ("PHONE_NUMBER", r"(?:tele)?phone(?: ?number)?|tel|mobile|fax|msisdn"
                     r"|whatsapp"),
    ("BR_CPF", r"cpf"),
    ("BR_CNPJ", r"cnpj"),
    ("IBAN", r"iban"),
    ("CREDIT_CARD", r"(?:credit )?card ?(?:number|no)|credit card"),
    ("CLOUD_ID", r"(?:aws account|account|owner|principal|project|subscription|tenant|instance) ?"
                 r"(?:id|uid)|bucket(?: name)?"),
    ("HASH", r"md5|sha ?(?:1|256|512)|(?:nt|lm|ntlm|pw|password|file|imp) ?hash|ssdeep|fingerprint"
             r"|thumbprint"),
    (
        "HOSTNAME",
        rf"{_SIDE}?host(?: ?names?)?|\w*fqdn|(?:computer|machine|workstation|dns|net ?bios|nb"
        r"|domain) ?name|computer|machine|workstation|net ?bios|workgroup"
        r"|sni|helo|rrname|dvchost|[ds]ntdom|(?:account|logon|user|nt) domain"
        r"|nome d[oa] (?:host|maquina|computador|servidor|estacao|dominio)"
        r"(?: de trabalho| chamador| de origem)?",
    ),
    (
        SERVER,
        r"(?:device|dev|server|node|asset|agent|sensor|sys|system|observer|manager|src|dst) ?names?"
        r"|(?:nas|host) identifier|endpoint name"
        r"|dns|domain|realm|server|data source",
    ),
    (MAYBE_HOST, r"assets?|hosts|servers|devices?|nodes?|endpoints?"
                 r"|(?<! )ativo(?: afetado)?|(?:host|server|device) alias"),
    ("CERT_SERIAL", r"devid|device external id|(?:device|product|system|chassis) serial"
                    r"|serial ?(?:number|no)|service tag|imei"),
    (
        "USERNAME",
        rf"{_SIDE}?user(?: ?(?:names?|id))?|\w*username(?: in| out)?|[a-z]{{2,10}}user"
        r"|(?:actor|alternate|enduser) id|usr ?name"
        rf"|(?:account|login|logon|principal|sam ?account) ?name|login|logname|account|acct"
        r"|user principal|uid|upn|usr"
        r"|nome d[eoa] (?:usuario|conta)|(?:logged in|run) as|sam|role session name"
        r"|(?<! )admins",
    ),
    ("PERSON", r"(?:full|first|last|given|family|middle|real|person|contact|employee|owner|author"
               r"|analyst) ?name|surname|user full name"),
    (
        ACTOR,
        r"owner|author|assignee|assigned to|reporter|requester|requestor|analyst|contact|employee"
        r"|consultant|operator|caller|auditor|pentester|tester|revisor|reviewer|pruferi?n?"
        r"|victim|sender|recipient|approver"
        r"|(?<! )(?:tecnico|member|who)"
        r"|(?:created|modified|updated|reported|approved|opened|closed|resolved|reviewed|requested"
        r"|prepared|tested) by"
        r"|(?:referente|conta(?:c?to|ct)|responsa\w+|interlocut\w+)(?: \w+){0,2} cliente?"
        r"|display ?name",
    ),
    ("ORGANIZATION", r"(?:company|organi[sz]ation|org|customer|tenant|client) ?name|company"
                     r"|organi[sz]ation|org|customer|(?<! )entidade|prepared for"),
    ("LOCATION", r"street(?: address)?|(?:postal|home|billing|shipping) address"
                 r"|(?:sys|system) ?location|city(?: name)?"),
)  # fmt: skip

_LAST_WORDS = {
    re.sub(r"[^ -~]", r"\\S{1,3}", label.split()[-1])
    for labels in cues.labels().values()
    for label in labels
}
LABEL_TRIGGER = (
    r"(?:pass\w*|pw|pwd|pin|cv[cv]|psk|fier|machine|credentials?|serial|tag|imei|trabalho|key|token"
    r"|secret|id|community|string|api|mail|addr\w*|mac|ip|ipv.|port\w*|pt|_p|origem|destino|phone"
    r"|number|no|tel|mobile|fax|msisdn|whatsapp|cpf|cnpj|iban|card|bucket|md5|sha\S*|hash|ssdeep"
    r"|print|host|names?|fqdn|computer|station|bios|dns|domain|dom|group|realm|server|dor|sni|helo"
    r"|source|user|login|account|acct|upn|usr|as|sam|owner|author|assignee|to|by|ter|tor|analyst"
    r"|contact|employee|consultant|caller|company|org|auth|ation|customer|client|victim|sender"
    r"|recipient|approver|member|who|entidade|principal|otp|code|answer|cookie|bearer|refresh|sig"
    r"|ssn|d\.?o\.?b|birth\w*|born|nasc\w*|nac\w*|naissance|datum|geboren|security|insurance"
    rf"|yob|gebu\w+|geboorte\w+|(?:birth|dob|born|imi?ento)[ _.-]?{_DATE_PART}"
    r"|identi\S+|licen[cs]e|nino|itin|nif|dni|nie|curp|ni?ss|nir|cnh|bsn|\brg|num|nummer|nr|ausweis"
    rf"|cuenta|compte|conto|for|street|{'|'.join(sorted(_LAST_WORDS))})"
    r"(?:[ _](?:[a-z]+(?:[ai][dt][oa]s?|ed)|inicial|atual|in|out))?"
)
"""How the labels above can end, for RE2. It spares most text the search for labels."""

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
# Headings that promise no type. They tell a header from a row of data.
KEY_HEADINGS = frozenset(
    """field setting parameter param property attribute item key variable option label campo
    parametro propriedade atributo chave configuracao propiedad champ parametre propriete feld
    einstellung eigenschaft impostazione veld instelling""".split()
)
VALUE_HEADINGS = frozenset("value values valor valeur wert valore waarde".split())
OTHER_HEADINGS = frozenset(
    """id name type kind status state date time timestamp description title summary severity
    risk score count total note notes comment comments remarks role group category service
    application app system environment location department result method protocol url os cve
    cvss finding action priority expires created updated product vendor purpose ticket old new
    year month day ano mes dia
    address tipo estado data fecha descricao descripcion observacao observacoes notas servico
    servicio sistema ambiente funcao perfil severidade nom statut commentaire typ datum rolle
    dienst beschreibung bemerkung stato descrizione ruolo naam omschrijving opmerking""".split()
)
# What a list of checks or events says of a password.
VERDICT = re.compile(
    r"""(?i) \w+(?:ed|[ai]d[oa]) | ok | o(?:n|ff) | pass | fail(?:ure)? | success(?:ful)? | error
       | weak | strong | good | bad | poor | low | medium | high | critical | info | warning | open
       | (?:in)?(?:valid|active|correct|secure) | (?:non-?)?compliant | missing | present | pending
       | default | optional | mandatory | set | reset | change | done | never | always | normal
       | empty | blank | allow | deny | local | remote | string | text | varchar""",
    re.VERBOSE,
)
_STATES = "old new current previous initial plain plaintext clear cleartext raw confirm".split()
_VAGUE = ("name", "names", "id", "value", "address", "number")
_PLURAL_ENDINGS = (
    ("s", ""), ("es", ""), ("ies", "y"), (" list", ""), ("s list", ""), ("en", ""), ("n", ""),
    ("worter", "wort"), ("i", "e"),
)  # fmt: skip
_NO_PLURALS = re.compile(r"(?:^| )(?:uids|pins|sams|sids|sigs|tels|macs|passes|users? agents)\Z")
_COMPOUNDS = ("srcuser", "dstuser", "userpassword", "accesstoken", "authtoken", "clientsecret")
_NO_HEADING = re.compile(r"[@=<>{};|\r\n]|\d[.:/-]\d|://|[.!?] \w+ \w")


@lru_cache(maxsize=1)
def _meanings() -> list[tuple[str | None, re.Pattern[str]]]:
    meanings = []
    for kind, ending in _MEANINGS:
        listed = (_unaccented(label).replace(" ", " ?") for label in cues.labels().get(kind, ()))
        number = _NUMBER if kind in ("PASSPORT", "NATIONAL_ID") else ""
        endings = "|".join(filter(None, (ending, *listed)))
        meanings.append((kind, re.compile(rf"(?:^| )(?:{endings}){number}\Z")))
    return meanings


def _unaccented(text: str) -> str:
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()


def _meaning(words: str) -> str | None:
    return next((kind for kind, ending in _meanings() if ending.search(words)), None)


@lru_cache(maxsize=1 << 14)
def type_of_label(path: FieldPath) -> str | None:
    """The last step counts, and its parent too where the step is as vague as `name`."""
    words = words_of(path[-1]) if path else ""
    if len(path) > 1 and words in _VAGUE:
        parent = re.sub(r"(?<=[rtned])s$", "", words_of(path[-2]))
        words = parent if words == "value" else f"{parent} {words}"
    elif len(path) > 1 and re.fullmatch(f"{_DATE_PART}|date|[ymd]", words):
        words = f"{words_of(path[-2])} year"
    elif len(path) > 1 and words in _STATES and type_of_label(path[-2:-1]) in SECRETS:
        return type_of_label(path[-2:-1])
    return _meaning(words)


def surely(kind: str, key: str) -> str:
    """The label for all that a key holds. `pwd` is also the working directory."""
    return SURE + kind if kind == "PASSWORD" and words_of(key) not in ("pwd", "oldpwd") else kind


@lru_cache(maxsize=1 << 14)
def type_of_field(path: FieldPath) -> str | None:
    """As `type_of_label`, with the plurals that name lists. In prose those name no value."""
    if not path or (kind := type_of_label(path)):
        return kind if path else None
    name, words = path[-1], words_of(path[-1])
    others = [words.removesuffix(end) + new for end, new in _PLURAL_ENDINGS if words.endswith(end)]
    if not _NO_PLURALS.search(words) and (kind := next(filter(None, map(_meaning, others)), None)):
        return SEVERAL + kind if kind in SECRETS else None if kind == VERSION else kind
    if len(odd := re.findall(r"[^\0-\x7f]", name)) == 1 and len(name) > 5:
        # An accented letter of another code page reads as any character.
        guesses = (type_of_label((name.replace(odd[0], letter),)) for letter in "aeioucn")
        return next(filter(None, guesses), None)
    # In `passwords: {kim: x}` the keys say whose the values are.
    keyed = len(path) > 1 and type_of_field(path[-2:-1]) == SEVERAL + "PASSWORD"
    return DOUBTFUL + "PASSWORD" if keyed and words not in OTHER_HEADINGS else None


def words_of(label: str) -> str:
    # A key's pseudonym, as `[HOST_1]`, says nothing of its value.
    plain = "" if re.fullmatch(r".*\[[A-Z_]+_\d+\]", label[-80:]) else _unaccented(label[-80:])
    spaced = re.sub(
        r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", re.sub(r"\s\(.*\)\s*$", "", plain)
    )
    return _QUALIFIER.sub("", " ".join(re.findall(r"[a-z0-9]+", spaced.lower())))


@lru_cache(maxsize=1 << 14)
def heading_type(cell: str) -> str | None:
    """For a cell that reads as a heading, its type or the empty string. For a value, None."""
    if len(cell) > 60 or _NO_HEADING.search(cell) or len((words := words_of(cell)).split()) > 6:
        return None
    if kind := type_of_field((cell,)):
        # `testuser` and `password1` are values that end like labels.
        glued = words.isalpha() and len(words) > 5 and type_of_label((words[1:],)) == kind
        numbered = re.search(r"(?i)[a-z]{4}\d+\W*\Z|[!#$%]", cell.strip("# "))
        return None if (glued and words not in _COMPOUNDS) or numbered else kind
    return "" if any(words in of for of in (KEY_HEADINGS, VALUE_HEADINGS, OTHER_HEADINGS)) else None
