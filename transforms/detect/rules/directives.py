"""Secrets in the keyword lines of devices and daemons, and the ciphers that vendors write."""

import re
from collections.abc import Iterator

from ..labels import is_placeholder
from ..lexicon import PUBLIC, lists_of
from ..rule import Found, Match, Rule

_WORD = re.compile(r""" "(?P<quoted>[^"\n]*+)" | (?P<bare>[^\s;]++) """, re.VERBOSE)
_ANNOUNCES = re.compile(
    r"""(?i)(?:[\w]+-)*(?: password | passwd | passphrase | secret | psksecret | psk | key
        | key-string | community | securityname | phash | cipher | ciphertext | auth
        | authentication | priv | privacy
        | authentication-mode | privacy-mode | md5 | sha | aes | des )""",
    re.VERBOSE,
)
# What may stand between the keyword and the secret: an algorithm, an encoding, a key's number.
_QUALIFIES = re.compile(
    r"""(?i) \d{1,3} | (?:hmac-)?(?:md5|sha|aes|3?des)[\d-]*(?:cbc|cfb)? | enc(?:rypted)? | simple
        | (?:irreversible-)?cipher(?:text)? | (?:plain|clear|ascii)?-?text | plain | ascii | hex
        | hashed | read | write | local | remote | level | key | password""",
    re.VERBOSE,
)
_FIGURES = re.compile(r"[\d.:/,-]+|[~.]?/\S*|\w+://\S+|\S+\.(?:pem|key|crt|conf|txt)")


def _is_keyword(word: str) -> bool:
    """A word of the command language, or the name of a list or chain, which is in capitals."""
    if re.fullmatch(r"[A-Z]+[a-z]*(?:[-_][A-Z]+[a-z]*)*|[a-z]+(?:[-_][a-z]+\d?)*\+?", word):
        parts = re.findall(r"[^\W\d_]{3,}", word)
        return all(lists_of(part) & PUBLIC or len(part) < 5 for part in parts)
    return bool(_FIGURES.fullmatch(word) or lists_of(word) & PUBLIC)


def _announced(match: Match) -> Iterator[Found]:
    words = list(_WORD.finditer(match.string, *match.span()))
    if any(re.fullmatch(r"the|an?|was|were|of|that|\w+[,.]", word[0]) for word in words):
        return  # A sentence.
    announced = False
    for word in words:
        value = word[word.lastgroup or 0]
        if word["bare"] and _ANNOUNCES.fullmatch(value):
            announced = True
        elif announced and not (word["bare"] and _QUALIFIES.fullmatch(value)):
            announced = False
            if len(value) > 4 and not (is_placeholder(value) or _is_keyword(value) or "=" in value):
                yield *word.span(word.lastgroup or 0), "PASSWORD"


RULES = (
    Rule(
        "secret-in-directive",
        trigger=r"(?:pass\w*|secret|psk|key|string|community|name|phash|cipher\w*|auth\w*|priv\w*"
        r"|mode|md5|sha|aes|des) \S",
        pattern=r"""^[ \t]{0,16}(?:createUser|[a-z][a-z\d-]{1,30}+|[\d. ]{7,40}+:)
                    (?:[ ]{1,4}(?:"[^"\n]{0,128}+"|[^\s"]{1,256}+)){1,24}+(?=[ \r]*+$)""",
        read=_announced,
        examples=(
            "snmp-server user kim v3 auth sha «PASSWORD:Fake7» priv aes 128 «PASSWORD:f4keB»",
            'message-digest-key 1 md5 «PASSWORD:zorvia»\n10.0.0.1 : PSK "«PASSWORD:a b c»"',
            "key chain OSPF-KEYS\ncrypto key generate rsa\n set community 65001:100 no-export",
            "we found the key x25519 there\npassword encryption aes",
        ),
    ),
    Rule(
        "community-by-position",
        trigger=r"snmp-server host |com2sec",
        pattern=r"""\b(?: snmp-server[ ]host(?:[ ](?:inside|outside|management))?[ ]\S{1,100}+
                          (?:[ ](?:traps|informs|community|vrf[ ]\S{1,40}+|version[ ](?:1|2c)))*+
                        | com2sec6?(?:[ \t]{1,20}+\S{1,100}+){2} )
                    [ \t]{1,20}+(?!version|use-vrf|source-|poll\b)(?P<AUTH_TOKEN>\S{3,128}+)""",
        examples=(
            "snmp-server host 10.0.0.1 traps version 2c «AUTH_TOKEN:fake» bgp",
            "com2sec ro default «AUTH_TOKEN:fake»\nsnmp-server host 10.0.0.1 version 3 priv kim",
        ),
    ),
    Rule(
        "vendor-cipher",
        trigger=r"%[\^$@+][%#][#$@]|\$[0-9a-z]{1,8}\$|-aq==|enc[( ]|\{[a-z]|scram-sha"
        r"|\*[0-9a-f]{40}|md5[0-9a-f]{32}",
        pattern=r"""(?<![^\s"'=:>(])(?:(?P<HASH>
                        (?P<mark>%\^%\#|%\$%\$|%@%@|%\+%\#)\S{8,400}?(?P=mark)
                      | \$1[a-d]\$\S{12,400}\$(?!\S)
                      | \$(?:[489SMch]|14|g?y|sha\d{1,3}|scrypt|md5)\$[\w$./+=,-]{12,}+
                      | -AQ==[\w+/=]{20,}+
                      | SCRAM-SHA-\d{1,3}\$\d{1,7}:[\w+/=$:]{20,}+
                      | \*[0-9A-F]{40}(?!\w) | md5[0-9a-f]{32}(?!\w) )
                    | (?P<PASSWORD> ENC\([\w+/=]{12,}+\) | \{AQAAA[\w+/=]{16,}+\}
                      | \{(?:PLAIN|CLEARTEXT|CRYPT|AES\d*|3DES|xor|cipher|noop|bcrypt|PBKDF2[\w-]*
                            |(?:SHA\d+|MD5|BLF)-CRYPT)\}[^\s:"'<]{4,}+ ))""",
        examples=(
            'cipher «HASH:%^%#a"b;c(d,e!f%^%#» acl; secret "«HASH:$9$aB3-dE5.fG7/hI9»"',
            "pw=«PASSWORD:ENC(ZmFrZSBmYWtl)» kim:«PASSWORD:{PLAIN}fake»:1001, costs $9$ or {PLAIN}",
        ),
    ),
)
