"""Field names, known names, disguises and overlaps."""

import base64
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scanveil.schemas.spans import Span
from scanveil.transforms.detect.resolve import resolve
from support import TOKEN, shapes, token
from support.texts import veil, veil_record


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ({"database_password": "hunter"}, "<PASSWORD>"),
        ({"Senha": 4711}, "<PASSWORD>"),
        ({"resetToken": "abcdefg"}, "<AUTH_TOKEN>"),
        ({"user": {"name": "kim"}}, "<USERNAME>"),
        ({"user.name": "nokafor (contractor)"}, "<USERNAME>"),
        ({"src_ip": 167772161}, "<IP_ADDRESS>"),
        ({"id.resp_p": 53}, "<PORT>"),
        ({"WorkstationName": "kali"}, "<HOSTNAME>"),
        ({"name": "password", "value": "hunter"}, "<PASSWORD>"),
        ({"asset": "kestrel"}, "<HOSTNAME>"),
        ({"Ativo afetado": "CAIXA02"}, "<HOSTNAME>"),
        ({"Aberto por": "acunha"}, "<USERNAME>"),
        ({"Técnico": "acunha"}, "<USERNAME>"),
        ({"victim": "tbrandt"}, "<USERNAME>"),
        ({"ldapBindCredential": "hemmelig"}, "<PASSWORD>"),
        ({"device": "eth0"}, "eth0"),
        ({"device": "Computer"}, "Computer"),
        ({"endpoint": "/healthz"}, "/healthz"),
        ({"node": "v18"}, "v18"),
        ({"Risco técnico": "elevado"}, "elevado"),
        ({"note": "device=nvidia0 node: esnext"}, "device=nvidia0 node: esnext"),
        ({"field": "password"}, "password"),
        ({"server": "Apache"}, "Apache"),
        ({"pkg_version": "10.1.2.3"}, "10.1.2.3"),
        ({"total_ports": 12}, "12"),
        ({"password": "N/A"}, "N/A"),
    ],
)
def test_a_fields_name_is_evidence(record, expected):
    value = veil_record(record)
    while isinstance(value, dict):
        value = list(value.values())[-1]
    assert shapes(str(value)) == expected


@pytest.mark.parametrize(
    ("host", "text", "expected"),
    [
        (
            "quati.zorvia.lan",
            "QUATI, quati_old and Zorvia",
            "<HOSTNAME>, <HOSTNAME>_old and <HOSTNAME>",
        ),
        ("mail", "Your mail bounced on host mail.", "Your mail bounced on host <HOSTNAME>."),
        ("medium.zorvia.lan", "Medium severity", "Medium severity"),
        ("apache.zorvia.lan", "Apache 2.4", "Apache 2.4"),
        ("gitlab01.zorvia.lan", "GitLab on gitlab01", "GitLab on <HOSTNAME>"),
        (
            "vpn-old.zorvia.lan",
            "reboot vpn-old, not vpn-old-style",
            "reboot <HOSTNAME>, not vpn-old-style",
        ),
    ],
)
def test_a_known_host_goes_everywhere_and_wrecks_nothing(host, text, expected):
    assert (
        shapes(veil_record({"hostname": host, "text": text}, suspects="keep")["text"]) == expected
    )


def test_an_address_from_a_field_does_not_pass_as_a_version():
    assert (
        shapes(veil_record({"ip": "5.6.7.8", "text": "nginx 5.6.7.8"})["text"])
        == "nginx <IP_ADDRESS>"
    )


@pytest.mark.parametrize(
    "spelt",
    [
        "10[.]20[.]4[.]17",
        "10%2E20%2E4%2E17",
        "10&#46;20&#46;4&#46;17",
        r"10\u002e20.4.17",
        "10-20-4-17",
        "10.20.4.1\u200b7",
    ],
)
def test_a_disguised_address_has_the_token_of_the_plain_one(spelt):
    assert veil(f"saw {spelt} today") == f"saw {token('IP_ADDRESS', '10.20.4.17')} today"


@pytest.mark.parametrize("cut", range(1, 18))
def test_a_value_that_a_report_wraps(cut):
    host = "quati.zorvia_lab.io"
    line = "x" * (79 - cut) + f" {host[:cut]}!\n{host[cut:]} is up"
    assert veil(line) == "x" * (79 - cut) + f" {token('HOSTNAME', host)} is up"


def test_base64_keeps_what_is_not_an_identifier():
    encoded = base64.b64encode(b"GET /a HTTP/1.1\r\nHost: wiki.zorvia.lan\r\n").decode()
    decoded = base64.b64decode(veil(encoded)).decode()
    assert decoded == f"GET /a HTTP/1.1\r\nHost: {token('HOSTNAME', 'wiki.zorvia.lan')}\r\n"


VALUES = [
    "10.20.4.17",
    "2001:db8::77",
    "kim@zorvia.com",
    "db7.zorvia.com",
    "00:1b:44:11:3a:b7",
    "CVE-2020-12345",
]


@given(
    st.lists(st.sampled_from(VALUES), min_size=1, max_size=5),
    st.sampled_from([" ", ",", ", ", ";", "\n", "\t", "|", '" "', ") ("]),
    st.sampled_from([str, lambda text: quote(text, safe="")]),
)
def test_neighbours_stay_separate_tokens_and_a_second_run_changes_nothing(values, gap, disguise):
    output = veil(disguise(gap.join(values)))
    assert TOKEN.sub("X", output) == disguise(gap.join("X" * len(values)))
    assert veil(output) == output


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(1, 9))))
def test_overlaps_leave_no_fragment(ranges):
    settled = resolve(Span(start, start + length, "X", "") for start, length in ranges)
    covered = [at for span in settled for at in range(span.start, span.end)]
    assert covered == sorted(
        {at for start, length in ranges for at in range(start, start + length)}
    )
