"""Tells a four-part version from an IPv4 address."""

import re

from .vocabulary import is_plain, is_public

_SAID_BEFORE = re.compile(
    r"""(?: (?: versions? | vers[ãaõo]+e?s? | versi[óo]ne? | (?<![a-z])ver | (?<![a-z])rev(?:ision)?
              | (?<![a-z])release | kernel | build | firmware | patch\ level | section | se[çc][ãa]o
              | chapter | clause
              | requirement | \bcontrol | \bitem | § | \bfixed\ in | \brv )
            (?:\ (?:is|was|are|of|number|no|installed|detected|used|in\ use|instalada|atual
                  |corrigida|detectada|afetada|vulnerável|recomendada|segura|fixed|available))*
            [\s"':=.(>|\]]*
          | (?<![a-z0-9])v ) \Z""",
    re.IGNORECASE | re.VERBOSE,
)
_IN_EVENT_HEADER = re.compile(r"(?:CEF|LEEF): ?[\d.]+\|[^|]*\|[^|]*\|\Z")
_SAID_AFTER = re.compile(
    r"""\ (?:or|and|ou|e)\ (?:later|earlier|prior|above|below|newer|older|higher|lower
        |superior(?:es)?
                             |posterior(?:es)?|anterior(?:es)?)\b(?!\ [a-z\d])
      | \ (?:or|and)\ (?:later|earlier|prior|newer|older)\ (?:versions?|is|are|to|allow|of|have)
      | (?:[-+~]\d+)?[-.+~](?:el\d|fc\d|amzn|ubuntu|deb\d|dfsg|rc\d|beta|alpha|snapshot|release\b
      |final\b
                            |x86|x64|amd64|noarch|microsoft|generic|lts\b)
      | \ (?:release\ notes|changelog)\b
      | -\d+(?:ubuntu|\+deb|\.\d+\.(?:el|amzn)) | \.(?:jar|dll|msi|nupkg|rpm|deb|whl|gem)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_NETWORK_BEFORE = re.compile(
    r"""\b(?<!BIG-)(?: ip | ips | ipv4 | address(?:es)? | addr | endere[çc]o | hosts? | src | dst
        | peer | gateway
            | target | client | source | at | on | via | inet | dns | nameserver | resolver )
        [\s"':=(]*\Z""",
    re.IGNORECASE | re.VERBOSE,
)
_RANGE_BEFORE = re.compile(
    r"""(?: \b(?:before|through|thru|to|until|from|and|or|than|including|after|since|in|are|para
        |até|a)
          | [<>]=? | [,-] )\s*\Z""",
    re.IGNORECASE | re.VERBOSE,
)
_ABOUT_VERSIONS = re.compile(
    r"version|vers[ãõ]|upgrad|updat(?:e|ing)\b|atualiz|prior\ to|earlier|affected|\d\.x\b|fixed"
    r"|patched"
    r"|(?<![\d.])\d+\.\d+\.\d+(?![\d.]*\d)|(?-i:[A-Z])\w*\ <=?\ ",
    re.IGNORECASE,
)
_AFFECTED = re.compile(
    r"(?i)\baffect(?:s|ing) \0|\0(?: (?:and|through|to) [\d.]+)? (?:are|is) affected"
)
_LISTED_AFTER = re.compile(
    r"(?<![\d.])(\d+(?:\.\d+){3})(?:,? | ?[-/] ?|,? (?:and|or|e|ou|to|through) )\Z"
)
_NAME_BEFORE = re.compile(r"(?:(?<![\w.])[A-Z.][\w.+!-]*\)?[ ]){1,5}\(?\Z")
_GLUED_BEFORE = re.compile(r"(?<![\w/.:-])(?P<name>[A-Za-z][\w.+-]*)(?P<glue>[/_:@-]|==|>=|~=)\Z")
_NETWORK_WORD = re.compile(
    r"(?:^|[-_.])(?:ip|host|addr|src|dst|net|scan|node|tcp|udp|inside|outside|from|to|dns|for"
    r"|client|direct|parent|original_dst|pinned"
    r"|peer|target|server|capture|log|report|sip|ssh|smb|cifs|ldap|http|nfs|rdp|termsrv)s?\d*$",
    re.IGNORECASE,
)


def is_version(octets: list[int], before: str, after: str) -> bool:
    """A leak costs more than a wrecked version, so likely addresses need the plainest evidence."""
    if re.match(r":\d|/\d{1,2}\b(?!\.)", after):
        return False
    if after[:1] == "|" and _IN_EVENT_HEADER.search(before):
        return True
    said = _SAID_BEFORE.search(before)
    if said and not (_is_lan(octets) or re.search(r"(?i)\bip\ ?v", before[-12:])):
        return True
    if _is_lan(octets) or _NETWORK_BEFORE.search(before):
        return False
    if _SAID_AFTER.match(after):
        return True
    if max(octets) < 100 and octets[0] != 10 and _is_heading(before, after):
        return True
    if re.search(r"\bLinux \S+ \Z", before) and re.match(r"-[a-z\d]", after):
        return True  # As `uname -a` prints it.
    if re.search(r"\s\d:\Z", before) and re.match(r"[-+~]\d", after):
        return True  # A package's epoch and revision.
    if (octets[1:] == [0, 0, 0] and octets[0] != 10) or octets[0] == 0:
        return True
    small = octets[0] <= 40 and octets[1] <= 40
    if glued := _GLUED_BEFORE.search(before):
        name = glued["name"]
        if _NETWORK_WORD.search(name):
            return False
        if glued["glue"] == "/" and not (small or octets[1] == 0 or is_public(name)):
            return False
        if glued["glue"] == "/" or (small and octets[3] == 0):
            return octets[0] != 10 or is_public(name)
        known = any(map(is_public, re.split(r"[-_.]", name))) or name.startswith("lib")
        return small and (
            len(glued["glue"]) == 2 or (octets[0] != 10 and (known or glued["glue"] == "-"))
        )
    if not small:
        return False
    if octets[0] != 10 and _AFFECTED.search(f"{before[-12:]}\0{after}"):
        return True
    if listed := _LISTED_AFTER.search(before):
        other = list(map(int, listed[1].split(".")))
        if is_version(other, before[: listed.start()], "") and (
            octets[0] != 10 or (other[0] == 10 and max(other) < 256)
        ):
            return True
    if octets[0] != 10 and re.search(r"(?i)\b(?:should|must)\ (?:move|go)\ to\ \Z", before):
        return re.search(r"(?<![\d.])[1-3]?\d(?:\.\d+){2,3}", before) is not None
    if _RANGE_BEFORE.search(before) and _ABOUT_VERSIONS.search(before):
        return (
            octets[0] != 10
            or octets[3] == 0
            or bool(re.search(r"(?i)vers(?:ion|[ãa]o)", before))
            or (
                "<" in before[-4:]
                and octets[1] < 10
                and bool(re.search(r"[A-Z]\w+ <=? \Z", before))
            )
        )
    if named := _NAME_BEFORE.search(before):
        words = named[0].split()
        product = any(is_public(word) and (not word.isupper() or "-" in word) for word in words)
        if octets[0] == 10:
            return product and octets[3] == 0
        return (
            product
            or (octets[3] == 0 and octets[0] < 30)
            or bool(re.search("[a-z][A-Z]", words[-1]))
        )
    word = re.search(r"([\w.+-]+)\ \(?\Z", before)
    return bool(word and octets[0] != 10 and len(set(octets)) > 1 and _is_package(word[1]))


def traits_of(octets: list[int]) -> tuple[bool, ...]:
    """All that `is_version` asks of the numbers."""
    first, second, _, last = octets
    zeros = first == 0, second == 0, octets[1:] == [0, 0, 0]
    traits = *zeros, first == 10, _is_lan(octets), max(octets) < 100 and first != 10
    if first > 40 or second > 40:
        return traits
    return *traits, first < 30, second < 10, last == 0, len(set(octets)) > 1


def _is_heading(before: str, after: str) -> bool:
    """A section's number opens a line or a title, and a sentence with a capital follows."""
    opens = re.search(r"""(?:\A|\n|: )[#*"' ]*\Z""", before)
    title = re.match(r"\.? (?:\(L\d\) )?([A-Z][a-z]+) (?:[a-z]+ [a-z]|'|[A-Z]\w+ [a-zA-Z])", after)
    return bool(opens and title and is_plain(title[1]) and not title[1].endswith("ed"))


def _is_lan(octets: list[int]) -> bool:
    return octets[:2] == [192, 168] or (octets[0] == 172 and 16 <= octets[1] <= 31)


def _is_package(word: str) -> bool:
    """A product's name in lower case, unless it is a command that takes an address."""
    commands = (
        "ssh",
        "nmap",
        "curl",
        "wget",
        "telnet",
        "ftp",
        "sftp",
        "netcat",
        "nikto",
        "masscan",
    )
    return word not in commands and len(word) > 3 and (is_public(word) or word.startswith("lib"))
