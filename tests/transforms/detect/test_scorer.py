"""The scorer, its evidence, and how far a finding spreads."""

import random

import pytest
from scanveil.schemas import Settings, cues
from scanveil.schemas.labels import LABEL_TRIGGER, type_of_label
from scanveil.schemas.spans import LIKELY
from scanveil.transforms.detect import lexicon
from scanveil.transforms.detect.known import KnownNames, choose_names
from scanveil.transforms.detect.names import Name
from scanveil.transforms.detect.rule import Rule, RuleSet
from scanveil.transforms.detect.scorer.network import shared_network
from scanveil.transforms.detect.scorer.scoring import score
from scanveil.transforms.detect.scorer.structure import slots
from support import TOKEN, shapes, token
from support.texts import veil, veil_record

EVENTS = [
    "<14>Mar  3 10:00:01 quokka7 gatekeeperd[41]: session opened for lzorvane",
    'devname="BRN-EDGE2" action=deny policy="allow-web" version=7.2.1',
    "Thanks to Ingeborg Quillan, Gradle now caches org.shop.Cart.toString.",
    "PID: WS-C3850-24T , VID: V02, SN: FOC1741U0ZZ",
]


def likely(text, heading=""):
    return [(s.value_in(text), s.type) for s in score(text, heading) if s.score >= LIKELY]


def test_it_tells_names_from_public_words():
    assert [found for event in EVENTS for found in likely(event)] == [
        ("quokka7", "HOSTNAME"),
        ("lzorvane", "USERNAME"),
        ("BRN-EDGE2", "HOSTNAME"),
        ("Ingeborg Quillan", "PERSON"),
        ("FOC1741U0ZZ", "CERT_SERIAL"),
    ]


def test_a_fields_name_is_evidence():
    assert likely("tamandua", "guest vm") == [("tamandua", "HOSTNAME")]
    assert likely("tamandua", "species") == []


def test_a_score_does_not_depend_on_other_passages():
    alone = [(s.value_in(event), s.score) for event in EVENTS for s in score(event)]
    text = "\n".join(EVENTS * 300)
    assert [(s.value_in(text), s.score) for s in score(text)] == alone * 300


def test_no_span_runs_over_a_line_end_or_a_quote():
    rng = random.Random(1)
    pieces = [*" ".join(EVENTS).split(), "\n", '"', "\t", "\r\n", "Ana", "Prado"]
    values = []
    for _ in range(200):
        text = " ".join(rng.choices(pieces, k=20))
        values += (span.value_in(text) for span in score(text))
    assert len(values) > 200
    assert [value for value in values if set(value) & set('\n\r\t"=')] == []


@pytest.mark.parametrize(
    ("text", "value", "heading"),
    [
        ("Port   System Name   State\nGi0    zorvia        up", "zorvia", "System Name"),
        ("# name:host:mode\nbilling:zorvia:ro", "zorvia", "host"),
        ("mirrors:\n  - zorvia\nmode: fast", "zorvia", "mirrors"),
        ("[relays]\nzorvia", "zorvia", "relays"),
    ],
)
def test_headings(text, value, heading):
    at = text.index(value)
    assert [slot.heading for slot in slots(text) if slot.start <= at < slot.end][-1] == heading


def test_a_column_with_a_host_is_a_column_of_hosts():
    rows = [f"{n}|{host}|ok" for n, host in enumerate(["fin-srv-db01", "HQPRX-SRV84", "wombatine"])]
    assert shapes(veil("\n".join(rows))) == "\n".join(f"{n}|<HOSTNAME>|ok" for n in range(3))


def test_the_weights_have_a_row_for_no_word_that_is_only_a_name():
    named = [word for word in shared_network().vocabulary if lexicon.is_name(word)]
    assert [word for word in named if not lexicon.lists_of(word) & lexicon.PUBLIC] == []


def test_the_lexicon_is_in_the_order_that_its_search_needs():
    assert lexicon.entries() == sorted(lexicon.entries())
    assert lexicon.lists_of("SHA384") & lexicon.TECHNICAL
    assert not lexicon.lists_of("finsql")


PUBLIC = ["com.google.guava", "toString", "us-east-1", "CWE-798", "Unassigned", "lodash"]
SENTENCE = f"We looked at {', '.join(PUBLIC)} again."


@pytest.mark.parametrize("field", ["host", "username", "full_name", "owner"])
def test_a_misread_cell_takes_no_public_word_from_other_fields(field):
    record = {"rows": [{field: word} for word in PUBLIC], "note": SENTENCE}
    assert veil_record(record)["note"] == SENTENCE


@pytest.mark.parametrize("kind", ["HOSTNAME", "USERNAME", "PERSON", "ORGANIZATION"])
def test_nor_does_an_older_vault(kind):
    known = KnownNames(choose_names([Name(w, kind) for w in [*PUBLIC, "zorvia"]], ("en",)))
    text = f"{SENTENCE} And at zorvia."
    assert [span.value_in(text) for span in known.find(text)] == ["zorvia"]


def test_a_public_word_goes_where_its_own_label_says_so():
    assert veil("host=lodash runs lodash") == f"host={token('HOSTNAME', 'lodash')} runs lodash"


@pytest.mark.parametrize("name", ["Soledad Arriaga", "Dolores Ibarra", "Pilar Quesada"])
def test_a_further_language_leaves_no_more_names(name):
    text = f"El ticket lo abrió {name} ayer. {name.split()[0]} llamó después."
    for lang in ("en,pt", "en,pt,es", ",".join(cues.LANGUAGES)):
        output = veil(text, strategy="standalone", lang=lang)
        assert TOKEN.sub("", output) == "El ticket lo abrió  ayer.  llamó después."


def test_each_label_of_a_cue_table_is_read_without_a_pattern_of_its_own():
    triggered = RuleSet([Rule("any", LABEL_TRIGGER + ":", r"(?P<HASH>:)", ())])
    listed = [(kind, label) for kind, labels in cues.labels().items() for label in labels]
    assert [pair for pair in listed if type_of_label(pair[1:]) != pair[0]] == []
    assert [label for _, label in listed if not triggered.find(f"{label}:")] == []


def test_a_language_without_a_table_is_refused():
    with pytest.raises(ValueError, match="the languages are de, en"):
        Settings(lang="en,xx")


def test_a_name_that_begins_like_a_month_is_no_date():
    assert "Juliana" not in veil("Ticket 17 Juliana 2024 closed")
    assert "marcos" not in veil("drwxr-xr-x 2 1001 marcos 4096 x")
    for date in ("del 6 al 17 de julio de 2026", "dal 4 maggio 2026", "am 11. Mai 2026"):
        assert veil(date) == date
