"""`--style surrogate`, pins and review."""

import base64
import ipaddress
import json
import re
import uuid
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scanveil.transforms.pseudonyms.keys import Key
from scanveil.transforms.pseudonyms.surrogates.shapes import Surrogates
from support import KEY, write

make = Surrogates(Key(KEY.encode()), {}, {})
SURROGATE = ("--style", "surrogate")


def encoded(value):
    return (
        base64.urlsafe_b64encode(json.dumps(value, separators=(",", ":")).encode())
        .decode()
        .rstrip("=")
    )


def decoded(text):
    return base64.urlsafe_b64decode(text + "==")


@pytest.mark.parametrize(
    ("kind", "value", "shape"),
    [
        ("IP_ADDRESS", "185.20.77.41", r"(192\.0\.2|198\.51\.100|203\.0\.113)\.\d+"),
        ("IP_ADDRESS", "2a0e:97c4:51f:20::3a", r"2001:db8:[\w:]+"),
        ("HOSTNAME", "api.db7.zorviabank.com", r"api\.[a-z]{2}\d\.[a-z]+\.example"),
        ("EMAIL_ADDRESS", "k.okafor@zorviabank.com", r"[a-z]\.[a-z]{6}@[a-z]+\.example"),
        ("PHONE_NUMBER", "+39 344 1234567", r"\+39 34\d \d{7}"),
        ("PERSON", "Zoë da Silva-Lins", r"[A-Z]\w\w da [A-Z][a-z]{4}-[A-Z][a-z]{3}"),
        ("WINDOWS_SID", "3914027561-22084719-774102958", r"[1-3]\d{9}-[1-9]\d{7}-[1-9]\d{8}"),
        ("CLOUD_ID", "i-0a1b2c3d4e5f60718", r"i-[0-9a-f]{17}"),
        ("PASSWORD", "Welcome01!", r"[A-Z][a-z]{6}\d\d[#*@]"),
        ("MAC_ADDRESS", "00:1B:44:11:3A:B7", r"([0-9A-F]{2}:){5}[0-9A-F]{2}"),
        ("URL", "https://zorviabank.com:8443/a/b?c=1", r"https://\w+\.example:\d{4}/\w/\w\?\w=\d"),
        ("BRAND", "Zorvia-Bank", r"[A-Z][a-z]{5}-[A-Z][a-z]{3}"),
    ],
)
def test_the_shape_and_length_stay(kind, value, shape):
    made = make(kind, value)
    assert re.fullmatch(shape, made)
    assert (len(made), made == value) == (len(value), False)


def test_what_parsed_still_parses():
    assert uuid.UUID(make("UUID", "7c1e9a52-3b6d-4f08-9d41-e2a85c07b3f6")).version == 4
    basic = make("AUTH_TOKEN", base64.b64encode(b"kim:fake-pass").decode())
    assert re.fullmatch(rb"\w{3}:\w{4}.\w{4}", base64.b64decode(basic, validate=True))

    claims = encoded({"sub": "kokafor", "exp": 1735689600})
    jwt = f"{encoded({'alg': 'HS256'})}.{claims}.{'c2ln' * 10}abc"
    made = make("AUTH_TOKEN", jwt)
    header, claims, _ = map(decoded, made.split("."))
    assert (json.loads(header), len(json.loads(claims)), len(made)) == (
        {"alg": "HS256"},
        2,
        len(jwt),
    )
    assert not any(jwt[at : at + 8] in made for at in range(len(jwt) - 7))


@given(*[st.text("0123456789abcdef", min_size=16, max_size=16)] * 3)
def test_keys_keep_no_character_and_share_their_start(start, one, other):
    a, b = make("HASH", start + one), make("HASH", start + other)
    assert not any(map(str.__eq__, a, start + one))
    assert (a[:16], a == b) == (b[:16], one == other)


@given(
    st.text(min_size=1).filter(lambda text: any(map(str.isalnum, text))),
    st.sampled_from(
        [
            "PERSON",
            "HOSTNAME",
            "URL",
            "BRAND",
            "PORT",
            "EMAIL_ADDRESS",
            "PHONE_NUMBER",
            "IP_ADDRESS",
            "ORGANIZATION",
            "AUTH_TOKEN",
        ]
    ),
)
def test_any_value_of_any_type_gets_a_surrogate(value, kind):
    assert make(kind, value) not in ("", value)


def test_addresses_never_collide_and_stay_the_same_across_runs(scanveil):
    staying = [f"203.0.113.{n}" for n in range(1, 255)]
    public = [f"45.33.{n // 200}.{n % 200 + 1}" for n in range(900)]
    scanveil.regex({"a.txt": " ".join(staying + public)}, "--policy", "pentest")
    made = Path("out/a.txt").read_text().split()
    assert (made[:254], len(set(made))) == (staying, 254 + 900)
    assert not any(ipaddress.ip_address(address).is_global for address in made)
    assert sum(address.startswith(("192.0.2.", "198.51.100.")) for address in made) == 508
    assert scanveil("reveal", "out/a.txt").out.split() == staying + public

    scanveil.regex({"a.txt": f"44.1.1.1 {public[-1]}"}, "--policy", "pentest", "--overwrite")
    new, old = Path("out/a.txt").read_text().split()
    assert (new in made, old) == (False, made[-1])


def test_a_made_up_word_is_not_a_word_of_the_text(scanveil):
    first = make("HOSTNAME", "tamandua")
    scanveil.regex({"a.txt": f"hostname=tamandua\nIt rhymes with the {first} of old"}, *SURROGATE)
    made, *_, stayed, _, _ = Path("out/a.txt").read_text().removeprefix("hostname=").split()
    assert (made in ("tamandua", first), stayed) == (False, first)


def test_any_policy_takes_surrogates_and_reveal_reverses_them(scanveil):
    files = {
        "a.csv": "ip,hostname,port,user\n10.20.4.17,Tamandua.zorvia.lan,8443,k.okafor\n",
        "b.json": '{"note": "TAMANDUA has CVE-2020-12345", "password": "Fak3 pass!"}',
    }
    scanveil.regex(files, *SURROGATE)
    for name, content in files.items():
        assert not re.search(
            r"(?i)tamandua|10\.20|8443|okafor|12345|Fak3|\[", Path("out", name).read_text()
        )
        assert scanveil("reveal", f"out/{name}").out == content
    scanveil("verify", "out")


def test_a_pin_is_written_wherever_its_value_stands(scanveil):
    write({"pins.yaml": "Zorvia: Vendor\n45.33.1.1: 192.0.2.1\n"}, ".")
    text = "Zorvia at 45.33.1.1 ships com.zorvia.app and ZorviaPay"
    scanveil.regex({"a.txt": text}, "--policy", "pentest", "--pins", "pins.yaml")
    assert Path("out/a.txt").read_text() == "Vendor at 192.0.2.1 ships com.vendor.app and VendorPay"
    assert scanveil("reveal", "out/a.txt").out == text


def test_guesses_are_replaced_and_queued_and_decisions_hold(scanveil):
    files = {"a.txt": "X-Quillon-Auth and X-Brastel-Id: Quillon, Brastel, the Trelvo module.\n"}

    def output():
        scanveil.regex(
            files,
            "--policy",
            "pentest",
            "--style",
            "token",
            "--slug-length",
            "0",
            "--overwrite",
            "--project",
            "a",
        )
        return Path("out/a.txt").read_text().partition(": ")[2]

    assert output() == "[BRAND], [BRAND], the Trelvo module.\n"
    queue = [line.split("\t") for line in scanveil("review", "list").out.splitlines()]
    assert [row[1:] for row in queue] == [
        ["BRAND", "waiting", "Brastel", "X-Brastel-I", "a"],
        ["BRAND", "waiting", "Quillon", "X-Quillon-A", "a"],
    ]
    scanveil("review", "keep", queue[0][0])
    scanveil("review", "edit", "quillon", "--substitute", "Vendor")
    scanveil("review", "add", "Trelvo", "--type", "person")
    assert output() == "Vendor, Brastel, the [PERSON] module.\n"
    assert scanveil("review", "list").out == ""
    scanveil("review", "approve", "Brastel")
    assert output() == "Vendor, [BRAND], the [PERSON] module.\n"


def test_accounts_guessed_from_a_name_do_not_fill_the_queue(scanveil):
    Path("a.txt").write_text("They thought that Tupaq Quispehuaman knew.\n")
    scanveil("run", "a.txt", "-o", "out")
    queue = [line.split("\t") for line in scanveil("review", "list").out.splitlines()]
    assert {row[1] for row in queue} == {"PERSON"}
