"""`--style surrogate`, pins and review."""

import base64
import ipaddress
import json
import re
import uuid
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scanveil.transforms.detect import ip
from scanveil.transforms.detect.lexicon import lists_of
from scanveil.transforms.pseudonyms.keys import Key
from scanveil.transforms.pseudonyms.surrogates.allotting import allot
from scanveil.transforms.pseudonyms.surrogates.shapes import Surrogates
from support import KEY, shapes, write
from support.harness import veil

make = Surrogates(Key(KEY.encode()), {}, {})
SURROGATE = ("--style", "surrogate")
PRIVATE = ip.Networks(ip.PRIVATE)


def surrogates(kind, *values):
    """As a run allots them."""
    key = Key(KEY.encode())
    asking = Surrogates(key, {}, {})
    for value in values:
        asking(kind, value)
    allotted = Surrogates(key, allot(key, asking.atoms.used, {}), {})
    return [allotted(kind, value) for value in values]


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
        ("PHONE_NUMBER", "+39 344 1234567", r"\+39 34\d \d{7}"),
        ("WINDOWS_SID", "3914027561-22084719-774102958", r"[1-3]\d{9}-[1-9]\d{7}-[1-9]\d{8}"),
        ("CLOUD_ID", "i-0a1b2c3d4e5f60718", r"i-[0-9a-f]{17}"),
        ("PASSWORD", "Welcome01!", r"[A-Z][a-z]{6}\d\d[#*@]"),
        ("MAC_ADDRESS", "00:1B:44:11:3A:B7", r"([0-9A-F]{2}:){5}[0-9A-F]{2}"),
        ("HOSTNAME", "FS-01", r"[A-Z]{2}-\d\d"),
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
            "USERNAME",
            "PERSON",
            "HOSTNAME",
            "URL",
            "BRAND",
            "EMAIL_ADDRESS",
            "PHONE_NUMBER",
            "IP_ADDRESS",
            "ORGANIZATION",
            "AUTH_TOKEN",
        ]
    ),
)
def test_any_value_of_any_type_gets_a_surrogate(value, kind):
    assert surrogates(kind, value)[0] not in ("", value)


@given(st.lists(st.ip_addresses(), min_size=1, max_size=6), st.integers(1, 8), st.integers(0, 255))
def test_an_address_keeps_its_class_and_its_subnet(addresses, host_bits, number):
    first = addresses[0]
    subnet = ipaddress.ip_network((first, first.max_prefixlen - host_bits), strict=False)
    assume(not getattr(first, "ipv4_mapped", None) and int(first) >> 8)
    inside = subnet[number % subnet.num_addresses]
    made, *others = surrogates("IP_ADDRESS", *map(str, (subnet, first, inside)))
    assert all(ipaddress.ip_address(other) in ipaddress.ip_network(made) for other in others)
    for old, new in zip(addresses, surrogates("IP_ADDRESS", *map(str, addresses)), strict=True):
        old, new = getattr(old, "ipv4_mapped", None) or old, ipaddress.ip_address(new)
        assert (old in PRIVATE, old.is_multicast) == (new in PRIVATE, new.is_multicast)
        assert new != old and (new.is_multicast or not new.is_global)


def test_a_wide_network_holds_its_hosts_and_gateways_stay_gateways():
    values = ("45.33.4.0/22", "45.33.7.9", "45.33.4.1", "10.20.0.0/16", "10.20.200.255")
    wide, host, gateway, lan, broadcast = surrogates("IP_ADDRESS", *values)
    assert {ipaddress.ip_address(a) in ipaddress.ip_network(wide) for a in (host, gateway)} == {
        True
    }
    assert ipaddress.ip_address(broadcast) in ipaddress.ip_network(lan)
    assert (gateway[-2:], broadcast[-4:]) == (".1", ".255")


def test_private_addresses_leave_the_sites_own_networks_where_they_can():
    for ours, outside in ((["10.0.0.0/8"], True), (ip.PRIVATE, False)):
        output = veil("10.1.2.3", "a.txt", style="surrogate", site={"networks": ours}).text
        made = ipaddress.ip_address(output)
        assert (made in ip.Networks(ip.PRIVATE[:3]), made not in ip.Networks(ours)) == (
            True,
            outside,
        )


def test_people_get_real_names_and_their_accounts_follow():
    text = "name: Beatriz Okonkwo\nuser=bokonkwo\nuser=okonkwob\nb.okonkwo@zorvia.com\nMs Okonkwo"
    made = veil(f"full {text}", "a.txt", style="surrogate").text
    given, surname = re.match(r"full name: (\w+) (\w+)", made).groups()
    assert lists_of(given) & {"G", "g"} and lists_of(surname) & {"F", "f"}
    a, b = given[0].lower(), surname.lower()
    assert re.search(rf"user={a}{b}\nuser={b}{a}\n{a}\.{b}@\w+\.example\nMs {surname}", made)


def test_public_knowledge_is_kept_or_a_token():
    text = "CVE-2021-44228 on port 8443 at https://zorvia.com:8443/"
    made = shapes(veil(text, "a.txt", style="surrogate").text)
    assert re.fullmatch(r"<CVE_ID> on port 8443 at https://\w+\.example:8443/", made)
    assert "<PORT>" in veil(text, "a.txt", style="surrogate", entities="PORT").shapes


def test_addresses_never_collide_and_stay_the_same_across_runs(scanveil):
    staying = [f"203.0.113.{n}" for n in range(1, 255)]
    public = [f"45.33.{n // 200}.{n % 200 + 1}" for n in range(900)]
    scanveil.regex({"a.txt": " ".join(staying + public)}, "--policy", "pentest")
    made = Path("out/a.txt").read_text().split()
    assert (made[:254], len(set(made))) == (staying, 254 + 900)
    assert not any(ipaddress.ip_address(address).is_global for address in made)
    assert sum(address.startswith(("192.0.2.", "198.51.100.")) for address in made) == 400
    assert scanveil("reveal", "out/a.txt").out.split() == staying + public

    scanveil.regex({"a.txt": f"44.1.1.1 {public[-1]}"}, "--policy", "pentest", "--overwrite")
    new, old = Path("out/a.txt").read_text().split()
    assert (new in made, old) == (False, made[-1])


def test_a_made_up_word_is_not_a_word_of_the_text(scanveil):
    first = make("HOSTNAME", "tamandua")
    text = f"hostname=tamandua\nIt rhymes with the {first} of old"
    scanveil.regex({"a.txt": text}, *SURROGATE, "--suspects", "keep")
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
            r"(?i)tamandua|10\.20\.|okafor|12345|Fak3", Path("out", name).read_text()
        )
        assert scanveil("reveal", f"out/{name}").out == content
    scanveil("verify", "out")


def test_a_pin_is_written_wherever_its_value_stands(scanveil):
    write({"pins.yaml": "Zorvia: Vendor\n45.33.1.1: 192.0.2.1\n"}, ".")
    text = "Zorvia at 45.33.1.1 ships com.zorvia.app and ZorviaPay"
    scanveil.regex({"a.txt": text}, "--policy", "pentest", "--pins", "pins.yaml")
    assert Path("out/a.txt").read_text() == "Vendor at 192.0.2.1 ships com.vendor.app and VendorPay"
    assert scanveil("reveal", "out/a.txt").out == text


@pytest.mark.parametrize("style", ["surrogate", "token"])
def test_a_pin_carries_to_every_form(scanveil, style):
    write({"pins.yaml": "Beatriz Okonkwo: Jane Smith\nZorvia Foods: Contoso\n"}, ".")
    text = r"Beatriz Okonkwo, Ms Okonkwo, C:\Users\bokonkwo, user=b.okonkwo of Zorvia Foods, Zorvia"
    mail = " at beatriz.okonkwo@zorvia.com" * (style == "surrogate")
    options = ("--pins", "pins.yaml", "--style", style, "--brand", "Zorvia Foods")
    scanveil.regex({"a.txt": text + mail}, *options)
    assert Path("out/a.txt").read_text() == (
        r"Jane Smith, Ms Smith, C:\Users\jsmith, user=j.smith of Contoso, Contoso"
        + " at jane.smith@contoso.example" * bool(mail)
    )
    assert scanveil("reveal", "out/a.txt").out.startswith(text.partition(" of ")[0])


def test_two_pinned_people_with_one_surname_stay_apart(scanveil):
    write({"pins.yaml": "Beatriz Okonkwo: Jane Smith\nPaulo Lindqvist: John Smith\n"}, ".")
    text = "Beatriz Okonkwo met Paulo Lindqvist. Ms Okonkwo told Mr Lindqvist."
    scanveil.regex({"a.txt": text}, "--pins", "pins.yaml", *SURROGATE)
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
