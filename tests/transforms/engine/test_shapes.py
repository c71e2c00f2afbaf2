"""The cache of shapes must never change what is written."""

import base64
import io
import random
import re
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from scanveil.schemas.cache import Cache
from scanveil.transforms.detect import by_shape
from scanveil.transforms.detect.entries import entries_of
from scanveil.transforms.detect.known import KnownNames, choose_names
from scanveil.transforms.detect.names import names_from_span
from scanveil.transforms.detect.rules import BLOCK_RULES, PASSAGE_RULES, URL_RULES
from scanveil.transforms.detect.shapes import any_digits, digits_masked, shape_of
from scanveil.transforms.engine import groups
from scanveil.transforms.engine.batches import File
from scanveil.transforms.engine.fields import Handling
from scanveil.transforms.engine.finder import find
from scanveil.transforms.engine.findings import searched
from support import SHARED, needs_shared
from support.harness import InMemory, engine, veil
from support.texts import read_cases

DETECT = Handling("detect")
NUMBER = re.compile(r"\b(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{4,}\b|[0-9]+")

# The values in each row have one shape, and not all of them the same fate.
ADDRESSES = ["10.20.30.41", "10.20.30.42", "192.168.100.200", "999.168.100.200", "255.255.255.255"]
VALUES = {
    "address": [*ADDRESSES, "127.0.0.1", "128.0.0.1", "2.4.1.7", "8.8.4.4", "0.0.0.0"],
    "port": ["50122", "65535", "65536", "99999", "22", "33"],
    "card": ["4111111111111111", "4111111111111112", "1111111111111117"],
    "cpf": ["111 444 777 35", "111 444 777 36"],
    "iban": ["DE89370400440532013000", "DE89370400440532013001"],
    "word": ["tree41", "tree42", "tree43", "Tree41", "db2", "db3", "nvidia0", "nvidia1"],
    "term": ["md5", "md6", "ipv4", "ipv5"],
    "escape": ["40", "41", "20", "21"],
    "id": ["9f3c41be07aa", "123456789012", "aaaaaaaaaaaa", "0a1b2c3d4e5f", "e3b0c44298fc"],
    "uuid": ["123e4567-e89b-12d3-a456-426614174000", "00000000-0000-0000-0000-000000000000"],
    "hex": [b"from 10.1.2.3 ok".hex(), "9e107d9d372bb6826bd81d3542a419d6", "0" * 32],
    "base64": [base64.b64encode(b"to 10.1.2.%d now" % n).decode() for n in (3, 4, 5)],
    "token": ["[HOSTNAME_0123456789abcdef]", "[HOSTNAME_fedcba9876543210]"],
}
MESSAGES = [
    "accepted {address}:{port} for {word}",
    "version {address} on port {port}",
    "paid with {card}, {iban} by {cpf}",
    "hostname=tree41 src={address} dport={port}",
    "{word} was seen, {term}: {hex}",
    "GET /?u=kim%{escape}zorvia.com from {address}",
    "kim={escape}zorvia.com %25{escape}{word}",
    "container {id} of {uuid} said {base64}",
    "{token} caf\udce9 {address}",
    "failed\n\tat {word}.run({address})\n\tat the end",
]
OPTIONS = [
    {},
    {"allow_list": ["10.20.30.41", "tree42", "192.168.0.0/16"], "word_list": {"CUSTOM": ["db3"]}},
    {"custom_patterns": [{"entity_type": "TICKET", "pattern": "655[0-3]5"}], "suspects": "keep"},
    {"preserve_entities": ["PORT"], "pins": {"tree43": "oak"}},
]
messages = st.builds(
    lambda message, values: message.format(**values),
    st.sampled_from(MESSAGES),
    st.fixed_dictionaries({name: st.sampled_from(values) for name, values in VALUES.items()}),
)
LAYOUTS = {
    "a.log": lambda lines: "".join(
        f"2026-01-05 10:{n % 60:02}:07 INFO {line}\n" for n, line in enumerate(lines)
    ),
    "syslog": lambda lines: "".join(f"Jan  5 10:00:07 gw app[7]: {line}\n" for line in lines),
    "a.csv": lambda lines: "n,message\n" + "".join(f'1,"{line}"\n' for line in lines),
}


@contextmanager
def uncached(working):
    """Each text is searched on its own, and no slot is noted."""
    alone = lambda _, key, numbers, texts, work: (  # noqa: E731
        by_shape.Part(work(text), [n], [text], True) for n, text in zip(numbers, texts, strict=True)
    )
    with (
        mock.patch.object(by_shape.ByShape, "get", lambda _, key, text, work: work(text)),
        mock.patch.object(by_shape.ByShape, "parts", alone),
    ):
        yield working


def outcome(working, name, text):
    source, out = InMemory(name, text.encode(errors="surrogateescape")), io.BytesIO()
    rewritten, known = working.run(File.open(source, working.settings), out)
    return out.getvalue(), rewritten.rows, rewritten.tally.entities, rewritten.suspects, known.names


@pytest.mark.parametrize("options", OPTIONS)
def test_the_output_is_that_of_the_uncached_path(options):
    cached, plain = engine(**options), engine(**options)

    @settings(max_examples=12, phases=[Phase.generate])
    @given(st.sampled_from(sorted(LAYOUTS)), st.lists(messages, min_size=40, max_size=60))
    def check(name, lines):
        text = LAYOUTS[name](lines)
        with mock.patch("scanveil.transforms.engine.passes.grouping._SHORTEST_LOG", 0):
            found = outcome(cached, name, text)
        with uncached(plain):
            assert found == outcome(plain, name, text)

    check()


def with_other_digits(text, chance):
    def other(number):
        if chance.random() < 0.5:
            return number[0]
        if not number[0].isdigit():
            return "".join(chance.choices("0123456789abcdef", k=len(number[0])))
        alike = chance.choice("0019") * len(number[0])
        last = number[0][:-1] + chance.choice("0123456789")
        return chance.choice([alike, last, "".join(chance.choices("0123456789", k=len(alike)))])

    return NUMBER.sub(other, text)


def differing(texts, times):
    """The texts for which others of their shape get findings that are not their own."""
    chance, plain = random.Random(0), engine().scanner
    names = {
        name
        for text in texts
        for span in searched(plain, DETECT, text).spans
        for name in names_from_span(span, span.value_in(text), True)
    }
    known = KnownNames(choose_names(names, ("en",)))
    plain, cached = plain.knowing(known), engine().scanner.knowing(known)
    for text in texts:
        alike = [text, *(with_other_digits(text, chance) for _ in range(times))]
        chance.shuffle(alike)
        for each in alike:
            if find(cached, DETECT, each).all_spans() != searched(plain, DETECT, each).all_spans():
                yield each


def test_every_rule_notes_the_digits_that_it_goes_by():
    rules = (*URL_RULES, *PASSAGE_RULES, *BLOCK_RULES)
    texts = [re.sub("«[A-Z_]+:|»", "", example) for rule in rules for example in rule.examples]
    cases = Path(__file__).parents[1] / "detect/cases/logs_and_tools.txt"
    texts += [case.text for case in read_cases(cases) if case.text.count("\n") < 3]
    assert list(differing([text for text in texts if NUMBER.search(text)], 8)) == []


@needs_shared
def test_real_logs_have_the_same_findings_with_other_digits():
    logs = sorted(SHARED.glob("logs/loghub/*.log"))
    lines = [line for log in logs for line in log.read_text().splitlines()[::100]]
    assert list(differing(lines, 8)) == []


def lines_like(count):
    return [
        f"10:00:{n % 60:02} job {n:05} came from 10.20.{n // 90 + 110}.{n % 90 + 110}\n"
        for n in range(count)
    ]


def test_a_shape_is_searched_once_in_each_pass():
    with mock.patch.object(groups, "searched", wraps=searched) as search:
        veiled = veil("".join(lines_like(3000)), "a.log")
    assert search.call_count == 2
    assert len(veiled.editor.rows) == veiled.editor.tally.entities["IP_ADDRESS"] == 3000


@pytest.mark.parametrize("capacity", [0, 5000])
def test_a_full_cache_changes_nothing(capacity):
    text = "".join(line + "x" * (n % 20) + " " for n, line in enumerate(lines_like(200)))
    text = text.replace("\n", " ").replace(" 10:00", "\n10:00")
    with mock.patch.object(by_shape, "Cache", lambda _: Cache(capacity)):
        small = veil(text, "a.log").data
    assert small == veil(text, "a.log").data


def test_numbers_and_ids_are_masked_but_not_names():
    assert shape_of("a 17 3fdb463d 0x1f") == shape_of("a 42 9e107d9d 0x20")
    assert shape_of("bdacad01") == "bdacad00"


@pytest.mark.parametrize(
    ("pattern", "text"),
    [(r"S-1-5", "S-1-5"), (r"x(?!0)\d", "x7"), (r"v(?:1|2c)*+;", "v2c;"), (r"[^0]\.", "5.")],
)
def test_a_relaxed_pattern_matches_the_shape_of_all_that_it_did(pattern, text):
    assert re.fullmatch(any_digits(pattern), digits_masked(text))


def test_a_pattern_that_takes_any_digit_stays():
    pattern = r"(?P<PORT_2>[0-9a-f]{1,5})\x1b[\u0300-\u036f]\d(?P=PORT_2)"
    assert any_digits(pattern) == pattern


ENTRY = "2026-01-05 10:00:07 INFO done\n"


def test_lines_without_a_time_stay_with_their_entry():
    trace = ENTRY + "java.io.IOException: no\n\tat a.B.c(B.java:12) 10:00:07\n"
    assert entries_of(ENTRY * 3 + trace + ENTRY, lambda *_: False)[0] == [
        *[ENTRY] * 3,
        trace,
        ENTRY,
    ]
    assert entries_of("Some prose.\n" * 20 + ENTRY * 4, lambda *_: False)[0] == []


@pytest.mark.parametrize(
    "inside",
    [
        "time;login;senha\n" + "10:00:07;kim;fraca\n" * 4,
        "Time      Login  Password\n--------  -----  --------\n" + "10:00:07  kim    fraca\n" * 4,
        "10:00:07 -----BEGIN EC PRIVATE KEY-----\n10:00:07 fracafraca\n"
        "10:00:07 -----END EC PRIVATE KEY-----\n",
        "10:00:07 INSERT INTO t (login, pwd, at) VALUES ('a', 'b', 1),\n"
        "('kim', 'fraca', '10:00:07');\n",
        f"10:00:07 0000: {b'ok; password=fra'.hex(' ')}\n"
        f"10:00:07 0010: {b'ca; and the rest'.hex(' ')}\n",
    ],
)
def test_what_runs_over_several_entries_is_still_read_as_one(inside):
    output = veil(ENTRY * 1200 + inside + "\n" + ENTRY * 5, "a.log").text
    assert "fraca" not in output
    assert b"=fra".hex(" ") not in output
    assert output.count(ENTRY) == 1205
