import pytest
from scanveil.schemas.settings import Settings
from scanveil.transforms.detect.known import KnownNames, as_blurred, choose_names
from scanveil.transforms.detect.names import Name, names_from
from scanveil.transforms.detect.scanner import Scanner
from scanveil.transforms.engine.fields import Handling
from scanveil.transforms.engine.finder import find

HOST = "filmora10.zelmira_labnet"


def values(text, *names):
    names = names or [Name(name, "HOSTNAME") for name in (HOST, "mailserver")]
    scanner = Scanner(Settings(strategy="regex")).knowing(KnownNames(choose_names(names, ("en",))))
    found = find(scanner, Handling("detect", blurred=True), text)
    return [span.value_in(text) for span in found.spans]


@pytest.mark.parametrize(
    "read",
    [
        "fi1moralO.zelmira_labnet",
        "filrnora10.zeImira_labnet",
        "filmora10.zelmira labnet",
        "filmora10.zelmiralabnet",
        "filmora1l0O.zelmira_labnet",
        "filmora10,zelmira__labnet",
        "filmora10. zel mira_labnet",
        "\ufb01lmora10.zelmira_labnet",
        "film\n,→ora10.zelmira_labnet",
        "filmora10.zelmi\n<>ra_labnet",
    ],
)
def test_a_misread_name_has_its_clean_value(read):
    assert values(f"seen on {read} today") == [HOST]


@pytest.mark.parametrize(
    "read",
    ["192.168.10.4l", "l92.168.1O.41", "192,168. 10.41", "192.16\n,→8.10.41", "192.168.10.41lcpe"],
)
def test_a_misread_address_has_its_clean_value(read):
    assert values(f"seen on {read} today") == ["192.168.10.41"]


def test_an_address_that_lost_a_dot_still_goes():
    assert values("seen on 192.16810.41 today") == ["192.16810.41"]


def test_a_misread_url_has_its_clean_value():
    assert f"http://{HOST}:8080/a" in values("http: //filmoralO.zelmira labnet :8080/a")


@pytest.mark.parametrize(
    "text",
    ["fixed in 10.2, 10.3", "steps 1,2,3,4", "10,200,100,100 rows", "the mail server", "5.6.1. 2"],
)
def test_versions_numbers_and_words_stay(text):
    assert values(text) == []


def test_a_misreading_from_discovery_yields_to_the_clean_spelling():
    misread = "filmoral0.zelmira_labnet"
    names = (Name(HOST, "HOSTNAME"), as_blurred(Name(misread, "HOSTNAME")))
    assert values(f"on {misread} now", *names) == [HOST]


def test_clean_names_that_look_alike_stay_apart():
    names = [Name(name, "HOSTNAME") for name in ("quorvex1", "quorvexl")]
    assert values("quorvex1 and quorvexl", *names) == ["quorvex1", "quorvexl"]


def test_a_person_on_a_page_is_no_misreading_of_their_account():
    names = map(as_blurred, names_from("PERSON", "Marisol Quintanar"))
    text = "Marisol Quintanar has marisolquintanar"
    assert values(text, *names) == ["Marisol Quintanar", "marisolquintanar"]
