"""The preset `share`: what stays on evidence, and what goes in doubt."""

import base64
import gzip
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scanveil.schemas import Settings
from scanveil.transforms import Veil
from support import occurs, write
from support.harness import veil

SITE = {"networks": ["45.33.7.0/28"], "domains": ["quorvex.com"], "brands": ["Quorvex"]}
SHA = "9f2b6c1d8e4a7f3b5c0d9e8f7a6b5c4d3e2f1a0b9c8d7e6f5a4b3c2d1e0f9a8b"
MD5 = "8846f7eaee8fb117ad06bdd830b7586c"
SIGN_IN = "Mar  3 09:14:07 db1 sshd[811]: Accepted password for kmorel from 81.2.69.160 port 5012\n"


def shared(text, name="a.txt", **options):
    return veil(text, name, preset="share", site=SITE, **options)


def failed(*accounts):
    line = "Mar  3 09:13:07 db1 sshd[81]: Failed password for {} from 81.2.69.160 port 5011 ssh2\n"
    return "".join(map(line.format, accounts))


# What stands in «» has to go, and all else has to stay.
TEXTS = [
    "«10.1.2.3» and «45.33.7.9» called 45.33.7.16, 185.220.101.4 and 2a0e:97c4::3a on port 4444",
    "«172.16.9.1», «100.64.3.3», «169.254.9.9», «fd12:3456::7», «fe80::1c2d:3e4f», but 224.0.0.251",
    "CVE-2021-44228, CWE-502 and cpe:/a:apache:log4j:2.14.1 on 443/tcp",
    "«www.quorvex.com», «db7.plant.local», «quorvex.net», but badcdn.top and abcdefgh234567.onion",
    "GET https://«app.quorvex.com»/item?id=1'+OR+'1'='1&x=<script>",
    "GET http://«intranet»/a and http://«10.1.2.3»:8080/b, http://localhost:3000/c",
    "see https://badcdn.top/a/b.php?victim=«kim@quorvex.com»&pc=«10.1.2.3»&n=7",
    "see https://badcdn.top/go?to=http://«wiki»/start and ftp://«kim»:«S3cr3t!x»@badcdn.top/a",
    "see https://badcdn.top/a?password=«Tr0pical7»&lang=en",
    "https://docs.google.com/document/d/«1xQ9zLk3Vb7Tn2Pw8Rj5Yh4Mc6Fs0Ad»/edit",
    "The phishing page is https://docs.google.com/forms/d/1xQ9zLk3Vb7Tn2Pw8Rj5Yh4Mc6Fs0Ad/view",
    "The malware calls http://badcdn.top/1xQ9zLk3Vb7Tn2Pw8Rj5/pay_2291.blob",
    "«quorvex»-login.top, secure.«qu0rvex».top, «quorvexx»-pay.top, my«qourvex».top, quorum.top",
    "«xn--qurvex-xqf».top",
    "«quorvex.com».badcdn.top and «10-1-2-3.badcdn.top» and «c-45-33-7-9.hsd1.isp.net»",
    "«payroll-zq.s3.amazonaws.com», but login.microsoftonline.com",
    "The phishing kit is on xk9store.blob.core.windows.net",
    "user=«kmorel» on «fin-db-02»; query «fin-db-02».«kmorel».badcdn.top",
    "«k.morel81@gmail.com» and «john.baxter@partner.org» wrote to billing@badcdn.top",
    "The attacker wrote from xk92j@gmail.com",
    "The phishing mail was sent to «xk92j@gmail.com»",
    "The phishing mail came from her personal address «xk92j@gmail.com»",
    "The C2 is badcdn.top. We also saw xk92j@badcdn.top and «mary.baxter@badcdn.top»",
    "Indicators:\n- xk92j@proton.me\n- " + SHA,
    f"sha256={SHA} and again {SHA}",
    f"id «{SHA}»",
    f"NTLM hash: «{MD5}», and the file's md5 is «{MD5}»",
    f"The attacker got «svc_sql»:1104:«{MD5[::-1]}»:«{MD5}»:::",
    f"The attacker ran psexec.py -hashes :«{MD5}» against «10.1.2.3»",
    f"The attacker ran x.exe /ntlm:«{MD5}» /aes256:«{SHA}»",
    f"* NTLM : «{MD5}»\n* SHA1 : «{SHA[:40]}»",
    f"The malware x.exe has md5:{MD5} and sha256:{SHA}",
    "«Ana Prado» clicked the phishing link from «81.2.69.160».",
    "She clicked the link, and then the attacker connected from 81.2.69.160.",
    "query «nnuw2qdrovxxe5tfpaxgg33n».t.badcdn.top and bafybeigdyrztsfp7udm7hu76uh.badcdn.top",
    "query default-first-site-name.badcdn.top and 20260105.33445566.badcdn.top",
    "The attacker made a rule forwarding to xk92j@gmail.com",
    "Failed password for root from 5.188.10.7",
    "user=«kmorel» app 00000002-0000-0ff1-ce00-000000000000",
    "«Ana Prado» signed in from «81.2.69.160». Later «81.2.69.160» pinged us.",
    "The attacker signed in as user «kmorel» from 81.2.69.160.",
    "The attacker used 5.188.10.7, and the user was at home on «81.2.69.160».",
    "The attacker used 5.188.10.7 and not «81.2.69.160» (her home address).",
    '«81.2.69.160» - «kmorel» [03/Mar/2026:09:14:07 +0000] "GET /mail HTTP/1.1" 200 51',
    '81.2.69.160 - - [03/Mar/2026:09:14:07 +0000] "GET /login?user=«kmorel» HTTP/1.1" 200 51',
    "src=«10.1.2.3» user=«kmorel» dst=81.2.69.160 action=allow",
    "An account was successfully logged on.\n\nNew Logon:\n\tAccount Name:\t«kmorel»\n\n"
    "Network Information:\n\tSource Network Address:\t«81.2.69.160»\n",
    "An account failed to log on.\n\nAccount For Which Logon Failed:\n\tAccount Name:\t«kmorel»\n\n"
    "Network Information:\n\tSource Network Address:\t81.2.69.160\n",
    "O usuário «kmorel» autenticou a partir de «81.2.69.160». O atacante usou 5.188.10.7.",
]


@pytest.mark.parametrize("marked", TEXTS)
def test_ours_goes_and_theirs_stays(marked):
    output = shared(re.sub("[«»]", "", marked), style="token", slug_length=0).text
    assert re.sub(r"\[[A-Z_]+\]", "«»", output) == re.sub("«.*?»", "«»", marked)


@pytest.mark.parametrize(
    ("evidence", "stays"),
    [
        ("", False),
        (failed("kmorel", "kmorel"), False),
        (failed("root", "admin", "kmorel"), True),
        ("Block 81[.]2[.]69[.]160\n", True),
        ("81.2.69.160 is the attacker's proxy.\n", True),
        ("81.2.69.160 is not the attacker.\n", False),
        ("We found no malicious use of 81.2.69.160 at all.\n", False),
        ("The attacker hit 81.2.69.160 too. Her home address 81.2.69.160 is known.\n", False),
    ],
)
def test_an_address_that_signed_in_stays_only_on_evidence(evidence, stays):
    result = shared(SIGN_IN + evidence + "Mar  3 09:15:00 fw1 kernel: SRC=81.2.69.160 PROTO=TCP\n")
    assert ("81.2.69.160" in result.text) == stays
    assert ("81.2.69.160" in {kept.value for kept in result.editor.tally.indicators}) == stays
    assert ("81.2.69.160", not stays) in {(s.value, s.replaced) for s in result.editor.suspects}


def test_an_address_that_only_failed_stays():
    assert "81.2.69.160" in shared(failed("kmorel")).text


SIGN_INS = [
    {"user": "kmorel", "client_ip": "81.2.69.160", "result": "success"},
    {"user": "kmorel", "client_ip": "5.188.10.7", "result": "failure"},
    {"user": "", "client_ip": "5.188.10.8", "result": "success"},
]
AS_CSV = "user;client_ip;result\n" + "".join(";".join(r.values()) + "\n" for r in SIGN_INS)
NESTED = [
    {"id": n, "time": 1, "actor": {"username": r["user"]}, "client": {"ip": r["client_ip"]}}
    | {"status": {"errorCode": 50126 * (r["result"] == "failure")}}
    for n, r in enumerate(SIGN_INS)
]
AS_XML = "".join(
    f"<Event><System><EventID>{4624 + (r['result'] == 'failure')}</EventID></System><EventData>"
    f'<Data Name="TargetUserName">{r["user"]}</Data><Data Name="IpAddress">{r["client_ip"]}</Data>'
    "</EventData></Event>"
    for r in SIGN_INS[:2]
)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", AS_CSV),
        ("a.csv", AS_CSV.encode("utf-16")),
        ("a.csv", "Sign-ins\n\nuser;client_ip;result\n" + "x;10.0.0.1;no\n" * 40 + AS_CSV[22:]),
        ("a.jsonl", "".join(json.dumps(row) + "\n" for row in SIGN_INS) + "{broken\n"),
        ("a.json", json.dumps({"value": NESTED}, indent=1)),
        ("a.xml", f"<Events>{AS_XML}<x>5.188.10.8</x></Events>"),
        ("a.txt", base64.b64encode(gzip.compress(AS_CSV.encode() * 3))),
    ],
    ids=range(7),
)
def test_a_records_fields_are_read_together(name, data):
    kept = shared(data, name, piece=100).editor.tally.indicators
    assert {indicator.value for indicator in kept} == {"5.188.10.7", "5.188.10.8"}


def test_the_api_reads_records_and_later_calls_remember():
    sharing = Veil(Settings(preset="share", site=SITE, strategy="regex"))
    assert [
        r["client_ip"] == s["client_ip"]
        for r, s in zip(sharing.records(SIGN_INS), SIGN_INS, strict=True)
    ] == [False, True, True]
    assert not occurs("81.2.69.160", sharing.text("ping from 81.2.69.160"))


def test_an_earlier_run_without_the_preset_takes_no_indicator_away():
    text = "«fin-db-02.plant.local» got xk9cdn7.badzorp.top/a from billing@badzorp.top"
    Veil(Settings(strategy="regex")).text(re.sub("[«»]", "", text) + " or xk9cdn7.badzorp.top")
    settings = Settings(preset="share", site=SITE, strategy="regex", style="token", slug_length=0)
    output = Veil(settings).text(re.sub("[«»]", "", text) + " or xk9cdn7.badzorp.top")
    assert output == re.sub("«.*»", "[HOSTNAME]", text) + " or xk9cdn7.badzorp.top"


def test_a_look_alike_domain_cannot_become_a_bystanders():
    first, second, ours = shared(
        "quorvex-sso.com https://quorvex-sso.com/a quorvex.com"
    ).text.split()
    assert first == ours.replace(".example", "-sso.com.example")
    assert second == f"https://{first}/a"


def test_one_value_has_one_surrogate_in_each_spelling():
    spellings = "FS01.quorvex.com fs01.quorvex[.]com 10.1.2.3 3.2.1.10.in-addr.arpa 10[.]1.2[.]3"
    upper, defanged, address, reverse, bracketed = shared(spellings).text.split()
    assert upper.lower() == defanged.replace("[.]", ".")
    assert reverse.split(".")[:4] == address.split(".")[::-1]
    assert bracketed.replace("[.]", ".") == address != bracketed


OCTETS = st.sampled_from([0, 1, 2, 7, 9, 10, 15, 16, 33, 45, 69, 81, 160, 172, 192, 168, 224, 255])
ADDRESSES = st.one_of(
    st.tuples(OCTETS, OCTETS, OCTETS, OCTETS).map(lambda octets: ".".join(map(str, octets))),
    st.sampled_from(["45.33.7.15", "45.33.7.16", "81.2.69.160", "81.2.69.161", "10.33.7.16"]),
)


@settings(max_examples=25)
@given(st.lists(ADDRESSES, min_size=4, max_size=8))
def test_lines_of_one_shape_are_judged_each_by_its_own_address(addresses):
    lines = [f"2026-03-03 09:15:00 drop src={a} url=http://{a}/x" for a in addresses]
    table = "a,b\n" + "".join(f"1,{line}\n" for line in (*lines, SIGN_IN.strip()))
    together = shared(table, "a.csv", style="token").text.splitlines()[1:-1]
    alone = [shared(f"a,b\n1,{line}\n1,{SIGN_IN}", "a.csv", style="token") for line in lines]
    assert together == [each.text.splitlines()[1] for each in alone]


def test_a_stix_pattern_keeps_its_mail_address_and_a_paste_site_is_not_hostile():
    pattern = (
        "[url:value = 'https://pastebin.com/raw/Xk2'] OR [email-addr:value = 'm.voss@mail.ru']"
    )
    indicator = {"type": "indicator", "labels": ["malicious-activity"], "pattern": pattern}
    result = shared(json.dumps(indicator), "a.json")
    assert json.loads(result.text) == indicator
    hostile = {kept.value for kept in result.editor.tally.indicators if kept.hostile}
    assert "m.voss@mail.ru" in hostile and "pastebin.com" not in hostile


def test_its_own_surrogates_pass_verify_and_are_revealed(scanveil):
    label = b"dc01.quorvex.com/a.b".hex()
    text = f"From: billing@qu0rvex-sso.com\nquery {label}.badcdn.top\nmysql -u kim -pTr0pical7x\n"
    text += f"query {label[:21]}.{label[21:]}.badcdn.top and www.wrzesniakconsulting.com\n"
    write({"site.yaml": json.dumps(SITE | {"people": ["Ilse Wrzesniak"]})}, ".")
    scanveil.regex({"a.txt": text}, "--preset", "share", "--site", "site.yaml")
    scanveil("verify", "out")
    assert scanveil("reveal", "out/a.txt").out == text


@pytest.mark.parametrize("code", [base64.b16encode, base64.b32encode])
@pytest.mark.parametrize("width", [63, 32, 21, 10, 5])
@pytest.mark.parametrize(
    "data",
    [
        b"kmorel@orion.plant.local Ana Prado",
        b"\x91\x03\xe8\x00\x1fplant\\kmorel\n",
        "orion07".encode("utf-16-le"),
    ],
)
def test_tunnelled_text_goes_however_it_is_cut(code, width, data):
    digits = code(data).decode().rstrip("=").lower()
    labels = ".".join(re.findall(f".{{1,{width}}}", digits))
    output = shared(f"query {labels}.ns1.badcdn.top\n", style="token", slug_length=0).text
    left = re.fullmatch(r"query ((?:\w+\.)*)\[AUTH_TOKEN\](?:\.\w)?\.ns1\.badcdn\.top\n", output)
    # Only labels of a binary header stay.
    assert left and len(left[1].replace(".", "")) <= (10 if data[0] > 127 else 0)


@pytest.mark.parametrize(
    "marked",
    [
        "www.«wrzesniakconsulting».com, https://«thewrzesniak».net/a and my-«tamanduabackup».top",
        "«ilsewrzesniak».com, «quorvexwrzesniak».top and «iwrzesniakpay24».top",
        "bakerstreet.com, ilsefashion.com and tamanduatei.com.br",
    ],
)
def test_a_listed_name_goes_from_a_label_that_joins_it_to_a_word(marked):
    listed = {
        "people": ["Ilse Wrzesniak", "Tom Baker"],
        "accounts": ["iwrzesniak"],
        "hosts": ["tamandua"],
    }
    text = re.sub("[«»]", "", marked)
    output = veil(text, "a.txt", preset="share", site=SITE | listed, style="token", slug_length=0)
    assert re.sub(r"\[[A-Z_]+\]", "«»", output.text) == re.sub("«.*?»", "«»", marked)
