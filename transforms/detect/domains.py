"""Decides whether dotted text is a host name, a file name or code."""

import re
from functools import cache, lru_cache
from typing import Literal

from publicsuffixlist import PublicSuffixList

from .vocabulary import all_generic, is_generic, is_plain, is_public

_PRIVATE_SUFFIXES = frozenset(
    """local localdomain localnet lan internal intern interno intranet intra corp home
    private priv loc lab ad dmz test example invalid onion svc cluster consul domain
    localhost mshome rede""".split()
)
# Suffixes that as often end a file's name or a property's.
_DOUBTFUL_SUFFIXES = frozenset(
    """ac ad ai al am app as at auto bar bat bid book box build business by bz cab call
    camera cards care case cat cc center cf channel chat city cl click cloud cluster
    codes company computer contact country data date day dev directory do domain domains
    dot download drive earth email engineering events example fail family fast final fit
    foo free fund global gs group guide help here hiv home host hot how id im in inc
    info ing int interno invalid is it java jobs la lab law lc lease life limited link
    list live loc local map markets md me media menu mg mk ml mm mo mobile mov ms mu
    name net network new news next no now nu office one online open page pay pe pf phone
    photo pid pin ping pk pl play plus pm post press priv private pro prod productions
    prof properties property protection ps pt pub py re read red report rest review rs
    run safe save sc search secure security select services sh shell show site sk sl so
    software space spot sr st storage store stream style support svc systems target tc
    team tech test tf tk to today tools top total tt tv us vi video vip watch web win
    work works world ws you zero zip zone internal intern""".split()
)
_SURE_SUFFIXES = frozenset({"com", "org", "net", "edu", "gov", "mil"})
FILE_SUFFIXES = frozenset(
    """amd64 arm64 ascx asmx aspx bak bash bin bz2 cfg cgi class cmd conf config cpp crt
    csproj css csv dat deb dll cpl drv docx dylib exe gemspec gif gz htaccess htm html ico ini
    jar jpeg jpg js json jsp lnk lock log msi nasl noarch nse ocx old orig pcap pcapng
    pdf pem php phtml plist png pptx ps1 rar rpm service shtml sock socket sql sqlite
    svg swp sys tar tgz tmp toml txt war woff x86_64 xhtml xlsx xml xsd xz yaml yml
    docm dotm dotx evtx pptm psm1 vhdx webp xlam xlsb xlsm""".split()
)
# First labels of packages, namespaces and property paths.
_CODE_ROOTS = frozenset(
    """android androidx com console document header io java javax jakarta jdk kotlin math
    net obj org os process req request res response scala self settings sun sys system
    this threading window div span ctx np pd rc jail env""".split()
)
_LIBRARY_NAMES = re.compile(
    r"(?:command|more|format)\.com|(?:asp|ado|vb|json|dot|ml|microsoft)\.net|(?:socket|engine)\.io"
    r"|_*(?:log|logger|logging)\.info",
    re.I,
)

Verdict = Literal["host", "doubtful", "no"]


@cache
def _suffixes() -> PublicSuffixList:
    """The list bundled with the package, without the privately run suffixes."""
    return PublicSuffixList(accept_unknown=False, only_icann=True)


@lru_cache(maxsize=1 << 14)
def registered_domain(host: str) -> str | None:
    """`corp.com.br` for `a.b.corp.com.br`. None under a suffix that is not public."""
    domain: str | None = _suffixes().privatesuffix(host.lower())
    return domain


def has_private_suffix(host: str) -> bool:
    suffix = host.lower().rstrip(".").rpartition(".")[2]
    return suffix in _PRIVATE_SUFFIXES or suffix in ("int", "prod", "office", "arpa")


def is_outside_name(host: str) -> bool:
    """Whether it is under a suffix that belongs to no site's own network."""
    if host.lower().rstrip(".").endswith((".onion", ".example", ".invalid")):
        return True
    return not has_private_suffix(host) and registered_domain(host.rstrip(".")) is not None


def is_machine_like(label: str) -> bool:
    """Built as hosts' names are, and not a product's name: `db-02`, `srv7`, but not `log4j`."""
    parts = re.findall(r"[^\W\d_]+", label)
    numbered = re.search(r"[^\W\d_][-_]?\d", label) is not None
    return numbered and not is_public(label) and max(map(len, parts), default=0) > 1


@lru_cache(maxsize=1 << 15)
def judge(name: str) -> Verdict:
    """By its shape alone. What is doubtful is a host where the text around it says so."""
    labels = name.split(".")
    first, owner, suffix = labels[0].lower(), labels[-2], labels[-1].lower()
    if len(name) > 253 or not suffix[0].isalpha() or suffix in FILE_SUFFIXES:
        return "no"
    if _LIBRARY_NAMES.fullmatch(name) or re.fullmatch(r"[\d.]+\.\w\w", name):
        return "no"
    public = registered_domain(name) is not None
    # A sentence without its space, or a class's name: `failed.It`, `System.Net`.
    capitalized = labels[-1].istitle() and not (
        suffix in _SURE_SUFFIXES and first not in _CODE_ROOTS
    )
    camel_case = any(re.search(r"[a-z][A-Z]", label) for label in labels)
    if first in _CODE_ROOTS and not (suffix in _SURE_SUFFIXES and len(labels) > 2):
        sure = suffix == "com" or (public and len(labels) > 2 and suffix not in _DOUBTFUL_SUFFIXES)
        return "host" if sure and first not in ("com", "org") else "no"
    if first == "www" or (suffix in _SURE_SUFFIXES and not capitalized):
        return "host"
    if not public and suffix not in _PRIVATE_SUFFIXES:
        unknown = len(suffix) > 3 and not any(map(is_generic, re.split(r"[-_]", suffix)))
        # A container and its network. A product's name will do for the first, if it has a number.
        named = is_machine_like(first) or (re.search(r"-|[a-z]{3}\d+\Z", first) and "_" in suffix)
        unknown = unknown or ("_" in suffix and not all_generic(suffix))
        if re.search(r"\d\.\d", name):
            return "no"  # A package and its version.
        return "host" if named and unknown and name.islower() else "doubtful"
    if capitalized or (len(labels) > 2 and labels[-1].isupper() and not name.isupper()):
        return "doubtful"
    if suffix not in _DOUBTFUL_SUFFIXES:
        short = len(labels) == 2 and (len(owner) < 2 or owner.isdigit())
        return "doubtful" if short or (camel_case and len(suffix) != 2) else "host"
    owned = len(owner) > 2 and not any(map(is_generic, re.split(r"[-_]", owner)))
    if suffix in _PRIVATE_SUFFIXES:
        if camel_case and suffix == "svc":
            return "no"
        lasting = suffix in ("local", "internal") and (len(labels) > 2 or owner.lower() == "corp")
        return "host" if owned or lasting or is_machine_like(first) else "doubtful"
    if camel_case or "_" in name or owner.lower() in FILE_SUFFIXES or owner[0].isdigit():
        return "doubtful"
    if len(labels) > 2:
        return "host" if owned or (is_machine_like(first) and not is_plain(suffix)) else "doubtful"
    # Phishing domains are made of ordinary words, such as `secure-login.top`.
    owned = owned or ("-" in owner and suffix in _CHEAP_SUFFIXES)
    return "host" if owned and suffix in _HOSTING_SUFFIXES else "doubtful"


# Doubtful suffixes that seldom end a file's name.
_HOSTING_SUFFIXES = frozenset(
    """ai at bid business by cf click cloud company dev fund global info is it life live me
    news no nu online pro pt site sk space store tech tk today top tv us vip win work
    world zone""".split()
)
_CHEAP_SUFFIXES = frozenset(
    "bid cf click live online site space store tk top vip win world".split()
)
