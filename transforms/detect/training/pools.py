"""Words, names and real sentences from the fetched packages, for the generator to draw on."""

import ast
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

from ..lexicon import NAMES, entries, lists_of
from ..phrases import fold
from .build_lexicon import (
    cspell_words,
    galaxies,
    names_by_locale,
    place_names,
    threat_names,
    translations,
    word_counts,
)
from .sources import files

Draw = Callable[[], str]

_SERVERS = ("cinder", "ironic", "keystone", "neutron", "nova")
_NAMING = r"(?i)name|host|user|owner|author|serial|domain|login|identifier|arn:|\d{3}|Id\b"
_PLACEHOLDER = re.compile(r"%(?:\((\w+)\))?[-.\d]*([srdif])")
# What a message's placeholder holds, by the name of its variable.
_ARGUMENTS = (
    ("host", r"(?:^|_)(?:host|host_?name|node_?name|server_name|fqdn|hypervisor)$"),
    ("account", r"(?:^|_)(?:user|user_?name|login)$"),
    ("serial", r"serial(?:_number)?$"),
    ("ip", r"(?:^|_)(?:ip|addr|address|cidr)$"),
    ("id", r"(?:id|node|instance|port|snapshot|volume|vol|image)$"),
    ("path", r"path|file|dir"),
    ("unknown", r"name|server|dest|source|target|owner"),
)


def _weighted(rng: random.Random, counts: dict[str, int]) -> Draw:
    """Flatter than the language is, so that rare words come up."""
    words = [word for word in counts if word.isalpha() and not _is_mostly_a_name(word)]
    sums = list(accumulate(counts[word] ** 0.75 for word in words))
    return lambda: rng.choices(words, cum_weights=sums)[0]


def _is_mostly_a_name(word: str) -> bool:
    lists = lists_of(word)
    return bool(lists & NAMES) and (not lists & set("EPSTm") or ("G" in lists and "E" not in lists))


def _inventing(rng: random.Random, models: Sequence[str]) -> Draw:
    """Words that sound like the models. They stand for the names that no list holds."""
    following: dict[str, list[str]] = defaultdict(list)
    for word in filter(str.isalpha, models):
        padded = f"  {word.lower()} "
        for at in range(len(word) + 1):
            following[padded[at : at + 2]].append(padded[at + 2])

    def invent() -> str:
        while True:
            word = "  "
            while len(word) < 14 and (letter := rng.choice(following[word[-2:]])) != " ":
                word += letter
            if 5 < len(word) < 14 and not lists_of(word[2:]):
                return word[2:]

    return invent


def _source_files(package: str) -> Iterator[str]:
    return (text for name, text in files(package, f"{package}/*.py") if "/tests/" not in name)


def _messages(source: str) -> Iterator[str]:
    """A program's log messages, with a grammar's slots in place of their placeholders."""
    for call in re.finditer(r"LOG\.\w+\(\s*((?:(['\"]).*\2\s*)+)(?:,\s*([\w., \n]*))?", source):
        try:
            message = str(ast.literal_eval(f"({call[1]})"))
        except (SyntaxError, ValueError):
            continue
        names = iter(re.findall(r"[\w.]+", call[3] or ""))

        def slot(found: re.Match[str], names: Iterator[str] = names) -> str:
            name = (found[1] or next(names, "name")).replace(".", "_")
            rules = (rule for rule, pattern in _ARGUMENTS if re.search(pattern, name))
            return "{number}" if found[2] in "dif" else f"{{{next(rules, 'anything')}}}"

        if not re.search(r"[{}«⟨]", message):
            yield _PLACEHOLDER.sub(slot, message)


def _without_names(text: str) -> str:
    """Real text is taken to identify nothing, but its few names must not be learnt as plain."""

    def marked(word: re.Match[str]) -> str:
        lists = lists_of(word[0])
        named = "G" in lists and not lists & set("EPSTml")
        return f"«UNKNOWN:{word[0]}»" if named or ("." in word[0] and not lists) else word[0]

    text = re.sub("[«»⟨⟩]", '"', text)
    return re.sub(r"[\w-]+(?:\.[\w-]+)*\.(?:com|org|net|local)\b|[^\W\d_]+", marked, text)


def _sentences(text: str) -> Iterator[str]:
    for sentence in re.split(r"(?<=[a-z)]\.)\s+|\n\n", text):
        if 30 < len(sentence) < 260 and not re.search(
            r"TODO|NOTE|FIXME|[Cc]opyright|\]\(", sentence
        ):
            yield " ".join(sentence.split())


def _real_text() -> dict[str, list[str]]:
    found: dict[str, list[str]] = defaultdict(list)
    for package in (*_SERVERS, "django"):
        for source in _source_files(package):
            found["real_message"] += _messages(source)
            body = source.partition("\nimport ")[2]
            for comment in re.findall(r"(?:^ *# .*\n)+", body, re.MULTILINE):
                found["real_english"] += _sentences(re.sub(r"(?m)^ *#", "", comment))
            lines = (line for line in body.split("\n")[::7] if len(line.strip()) > 20)
            found["real_code"] += (line for line in lines if not re.search("#|host|user", line))
    for _, text in files("django", "django/contrib/admin/static/admin/js/*.js"):
        found["real_code"] += (line for line in text.split("\n") if 20 < len(line) < 120)
    for _, text in files("botocore", "*/service-2.json*"):
        for html in re.findall(r'"documentation": ?"(.{40,600}?)(?<!\\)"', text)[::9]:
            found["real_manual"] += _sentences(re.sub(r"<.*?>|\\", "", html))
    for _, text in files("awscli", "*/examples/*.rst"):
        lines = (line for line in text.split("\n") if line[:4].isspace() and 14 < len(line) < 140)
        found["real_example"] += (line for line in lines if not re.search(_NAMING, line))
    for cluster in galaxies():
        found["real_threat_report"] += _sentences(cluster.get("description") or "")
    for language, locale in (("pt", "pt*"), ("es", "es*"), *((o, o) for o in ("fr", "de", "it"))):
        name = f"real_{language if language in ('pt', 'es') else 'foreign'}"
        found[name] += (message for message in translations(locale) if 12 < len(message) < 260)
    return {name: sorted(set(texts)) for name, texts in found.items()}


def _names() -> dict[str, list[str]]:
    found: dict[str, list[str]] = defaultdict(list)
    for locale, given, names in names_by_locale():
        latin = sorted(n.title() for n in names if re.fullmatch("[a-z'-]{2,16}", fold(n)))
        for language in ("any", locale[:2]):
            if language in ("any", "en", "pt", "es"):
                found[f"{'given' if given else 'surname'}_{language}"] += latin
    return found


def pools(rng: random.Random) -> dict[str, Draw]:
    """By the names under which the grammar asks for them."""
    listed: dict[str, list[str]] = defaultdict(list)
    for entry in entries():
        word, letters = entry.decode().split("\t")
        for letter in letters if re.fullmatch(r"[a-z][a-z0-]{2,15}", word) else ():
            if not _is_mostly_a_name(word) or letter in "Tm":
                listed[letter].append(word)
    code = [word for name in ("node", "dotnet", "golang", "python") for word in cspell_words(name)]
    real, names = _real_text(), _names()
    lists = {
        "frequent_word": listed["E"],
        "rare_word": listed["e"] + listed["r"] + listed["p"][::12] + listed["s"][::6],
        "foreign_word": listed["o"],
        "software_word": listed["T"],
        "package_word": listed["k"],
        "region": [word.replace("0", "1") for word in listed["z"]],
        "system_account": listed["a"],
        "code_word": [word for word in code if re.fullmatch(r"\w{3,30}", word)],
        "company": [name for name in cspell_words("companies") if len(name) > 2],
        "threat": [name for name in threat_names() if re.fullmatch(r"[\w .-]{3,24}", name)],
        "place": sorted(set(place_names())),
        "message_word": re.findall(r"(?<= )[a-z]{3,}(?= )", " ".join(real["real_message"])),
        "real_message": real.pop("real_message"),
        **names,
    }

    def drawing(values: Sequence[str], finish: Callable[[str], str] = str) -> Draw:
        return lambda: finish(rng.choice(values))

    return {
        **{name: drawing(values) for name, values in lists.items()},
        **{name: drawing(values, _without_names) for name, values in real.items()},
        **{f"word_{each}": _weighted(rng, word_counts(each)) for each in ("en", "pt", "es")},
        "invented_name": _inventing(rng, names["given_any"] + names["surname_any"]),
        "invented_term": _inventing(rng, [*listed["T"], *listed["m"], *listed["t"][::4]]),
        "invented_word": _inventing(rng, lists["rare_word"][::3]),
    }
