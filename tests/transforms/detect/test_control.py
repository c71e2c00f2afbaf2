"""What the user can choose, under every strategy."""

import ipaddress
import socket

import pytest
from scanveil.schemas import UsageError
from scanveil.transforms.detect.ner.judge import names_in
from scanveil.transforms.detect.ner.tagger import Entity
from support import shapes
from support.texts import veil

STRATEGIES = ["regex", "standalone", "filtered", "hybrid", "presidio"]
TEXT = "10.1.2.3 mailed kim@zorvia.com on CVE-2020-12345: quillfeather PRJ-17"


@pytest.fixture(autouse=True)
def _no_network(monkeypatch, default_model):
    attempts = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments, **_: attempts.append(arguments))
    monkeypatch.setattr(socket.socket, "connect", lambda *arguments: attempts.append(arguments))
    yield
    assert attempts == []


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "<IP_ADDRESS> mailed <EMAIL_ADDRESS> on <CVE_ID>: quillfeather PRJ-17"),
        ({"entities": "cve_id"}, "10.1.2.3 mailed kim@zorvia.com on <CVE_ID>: quillfeather PRJ-17"),
        (
            {"preserve_entities": "CVE_ID,EMAIL_ADDRESS"},
            "<IP_ADDRESS> mailed kim@zorvia.com on CVE-2020-12345: quillfeather PRJ-17",
        ),
        (
            {"allow_list": "10.1.2.3,KIM@zorvia.com"},
            "10.1.2.3 mailed kim@zorvia.com on <CVE_ID>: quillfeather PRJ-17",
        ),
        (
            {
                "word_list": {"project": ["Quillfeather"]},
                "custom_patterns": [{"entity_type": "ticket", "pattern": r"prj-\d+"}],
            },
            "<IP_ADDRESS> mailed <EMAIL_ADDRESS> on <CVE_ID>: <PROJECT> <TICKET>",
        ),
    ],
)
def test_controls(strategy, settings, expected):
    assert shapes(veil(TEXT, strategy=strategy, **settings)) == expected


def test_the_presidio_strategies_differ():
    text = "Filed as 219-09-9999, version 1.2.3.4, IBAN gb82 west 1234 5698 7654 32"
    assert {name: shapes(veil(text, strategy=name)) for name in STRATEGIES[1:]} == {
        "standalone": text,
        "hybrid": "Filed as 219-09-9999, version 1.2.3.4, IBAN <IBAN>",
        "filtered": "Filed as 219-09-9999, version <IP_ADDRESS>, IBAN <IBAN>",
        "presidio": "Filed as <US_SSN>, version <IP_ADDRESS>, IBAN <IBAN>",
    }


def test_a_misspelt_type_is_refused_under_presidio():
    with pytest.raises(UsageError, match="US_SNN"):
        veil("", strategy="presidio", entities="US_SNN")


def test_the_threshold_governs_the_model():
    text = "It was returned by Szczepankiewicz."
    entity = Entity(19, 34, "PERSON", 0.6)
    assert [len(list(names_in(text, [entity], least, ("en",)))) for least in (0.5, 0.7)] == [1, 0]


def test_the_language_says_which_words_are_ordinary():
    text = "hostname=heute\nDas ist heute noch offen."
    assert shapes(veil(text)).endswith("Das ist <HOSTNAME> noch offen.")
    assert shapes(veil(text, lang="de")).endswith("Das ist heute noch offen.")


def treated(text, **types):
    return shapes(veil(text, policy={"types": types}))


def test_a_policy_treats_each_type():
    text = "10.1.2.3 2001:db8:1:2::9 CVE-2020-12345 kim@zorvia.com /etc/ssh/a.conf"
    output = treated(
        text, IP_ADDRESS={"mask": 8}, CVE_ID="keep", EMAIL_ADDRESS="redact", FILE_PATH="token"
    )
    assert output == "10.1.2.0 2001:db8:1:: CVE-2020-12345 [EMAIL_ADDRESS] <FILE_PATH>"


def test_prefix_preserving_addresses_keep_their_subnets():
    originals = ["10.1.2.3", "10.1.2.130", "10.1.200.3"]
    output = treated(" ".join(originals), IP_ADDRESS="prefix-preserving").split()
    a, b, c = (int(ipaddress.ip_address(address)) for address in output)
    assert [(a ^ b).bit_length(), (a ^ c).bit_length()] == [8, 16]
    assert not set(output) & set(originals)


def test_a_kept_url_does_not_show_its_secrets():
    output = shapes(veil("ftp://kim7:Fak3pw@10.1.2.3/pub", preserve_entities="URL"))
    assert output == "ftp://<USERNAME>:<PASSWORD>@<IP_ADDRESS>/pub"


def test_what_the_user_names_goes_whatever_entities_says():
    settings = {
        "word_list": {"project": ["josé"]},
        "custom_patterns": [{"pattern": r"\bÉ\d{,3}\b"}],
    }
    assert (
        shapes(veil("José É12 10.1.2.3", entities="CVE_ID", **settings))
        == "<PROJECT> <CUSTOM> 10.1.2.3"
    )
