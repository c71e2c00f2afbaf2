"""Infers brands from a report's own domains, packages, headers, ids and title."""

import re
from collections.abc import Iterable, Iterator

from ...schemas.spans import Evidence
from .brands import BRAND, Brands, forms_of, letters_of
from .domains import registered_domain
from .known import plain_type
from .names import Name
from .phrases import fold
from .vocabulary import all_generic, is_common, is_generic, is_listed, is_public, is_unheard_of

_ABBREVIATION = "#abbreviation"
"""The type of a few capitals that count once a brand is found that they could stand for."""

_APP = "#app"
"""The type of an app's name in its user agent. It is a brand, unless it holds one."""

_APP_AGENT = re.compile(
    r"(?<![\w./-])([A-Za-z][\w-]{3,40}+)/\d[\w.]{0,20}+ "
    r"(?:\((?:iPhone|iPad|iOS|Android)|CFNetwork/|Dalvik/|okhttp/)"
)
_COINED = re.compile(
    r"""(?<![\w.])(?:com|[a-z]{2}\.(?:com?|gov)|it|de|fr|es|nl|ch|pt)\.
        (?P<package>[a-z][a-z0-9]{3,30})\.[a-z]
      | (?i:(?<![\w-])x)-(?P<header>[A-Za-z]{5,30})-[A-Za-z]
      | (?i:user-agent):[ ](?P<agent>[A-Z][a-z]{3,30})[A-Za-z]{0,30}/\d
      | (?<![\w-])(?P<id>[A-Z]{5,20})-[A-Z]{2,10}-[A-Z\d]""",
    re.VERBOSE,
)
_ID_PREFIX = re.compile(r"(?<![\w-])([A-Z]{2,4})-[A-Z]{2,10}-[A-Z\d]|\\\\([A-Z]{3})[A-Z]{2,4}\d")
_TITLE = re.compile(r"\A\s*(?:# ([^\n]{1,200})|([^\n]{1,200})\r?\n={3})")


def hints_in(text: str) -> Iterator[Name]:
    for match in _COINED.finditer(text):
        word = match[match.lastgroup or 0]
        coined = not is_common(word, _LANGUAGES) if match["package"] else is_unheard_of(word)
        if coined and not (is_generic(word) or (match["agent"] and is_listed(word, _LANGUAGES))):
            yield Name(word, BRAND, True, match[0])
    for match in _APP_AGENT.finditer(text):
        if not (is_generic(match[1]) or all_generic(re.sub("(?=[A-Z][a-z])", " ", match[1]))):
            yield Name(match[1], _APP, True, match[0])
    if title := _TITLE.match(text):
        for word in re.findall(r"\b[A-ZÀ-Þ][^\W\d_]{4,}", title[0]):
            if (
                is_unheard_of(fold(word))
                and not is_listed(word, _LANGUAGES)
                and text.count(word) > 1
            ):
                yield Name(word, BRAND, True, title[0].strip())
    for match in _ID_PREFIX.finditer(text):
        yield Name(match[1] or match[2], _ABBREVIATION, True, match[0])


_LANGUAGES = ("en", "pt", "es", "fr", "de", "it", "nl")


def with_brands(names: set[Name], given: Iterable[str], *, infer: bool) -> set[Name]:
    """The names, with the brands that follow from them and from the given ones."""
    brands = {Name(form, BRAND) for brand in given for form in forms_of(brand)}
    organizations = (
        [name.text for name in names if plain_type(name) == "ORGANIZATION"] if infer else []
    )
    if infer:
        brands |= {name for name in names if plain_type(name) == BRAND}
        for name in names:
            brands.update(_implied(name))
    whole = [*organizations, *(brand.text for brand in brands)]
    brands |= {Name(short, BRAND, True, text) for text in whole if (short := _initials(text))}
    spelt = set(map(letters_of, whole))
    for name in (
        name for name in names if name.type == _ABBREVIATION and not is_generic(name.text)
    ):
        pattern = ".*".join(name.text.lower())
        if name.text.lower() in spelt or (
            len(name.text) > 2 and any(re.match(pattern, s) for s in spelt)
        ):
            brands.add(name._replace(type=BRAND))
    others = Brands((brand.text for brand in brands), Evidence.KNOWN)
    apps = (name for name in names if plain_type(name) == _APP)
    brands |= {app._replace(type=BRAND) for app in apps if not any(others.find(app.text))}
    # As a host, a domain's owner would take the labels before it along: `com.acme` is no host.
    owners = {letters_of(brand.text) for brand in brands}
    # Nor must a guess take a word from the brand that is in it.
    branded = Brands((brand.text for brand in brands), Evidence.KNOWN).find
    return brands | {
        name
        for name in names
        if name.type not in (BRAND, _ABBREVIATION, _APP)
        and not (
            plain_type(name) == "HOSTNAME"
            and "." not in name.text
            and (letters_of(name.text) in owners or (name.inferred and any(branded(name.text))))
        )
    }


def _implied(name: Name) -> Iterator[Name]:
    kind = plain_type(name)
    if kind == "ORGANIZATION":
        first = min(forms_of(name.text), key=lambda form: (name.text.find(form), len(form)))
        if (
            name.text.startswith(first)
            and not all_generic(first)
            and not is_common(first, _LANGUAGES)
        ):
            yield Name(first, BRAND, True, name.text)
    elif kind == "HOSTNAME" and "." in name.text:
        labels = name.text.lower().split(".")
        owner = (registered_domain(name.text) or labels[-2]).partition(".")[0]
        if len(owner) > 2 and not (
            is_generic(owner) or is_common(owner, _LANGUAGES) or is_public(owner.partition("-")[0])
        ):
            yield Name(owner, BRAND, True, name.text)


def _initials(name: str) -> str | None:
    short = "".join(word[0] for word in max(forms_of(name), key=len).split() if word[0].isupper())
    return short if len(short) > 2 and is_unheard_of(short) else None
