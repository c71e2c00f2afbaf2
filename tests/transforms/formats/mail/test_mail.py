import base64
import email
import email.policy
import mailbox
from email.message import EmailMessage
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.harness import IP, IP_TOKEN, policy, rejection, veil
from support.strategies import plain, planted, sizes

ENVELOPE = "From ana@lumen.example Mon Jan  5 10:00:00 2026\n"
ways = st.tuples(
    st.sampled_from(["base64", "quoted-printable", "8bit"]),
    st.sampled_from(["utf-8", "gb18030"]),
    st.sampled_from([email.policy.default, email.policy.SMTP]),
)


def parsed(data):
    return email.message_from_bytes(data, policy=email.policy.default)


def composed(text, encoding, charset, style):
    inner, message = EmailMessage(), EmailMessage()
    for each in (inner, message):
        each["Subject"] = "né " + " ".join(text.split())
        each.set_content("so " * 22 + text, cte=encoding, charset=charset)
    message.add_alternative(f"<p>{text}", subtype="html", cte=encoding, charset=charset)
    message.set_boundary("inner")
    message.add_attachment(f"log {text}".encode(), "application", "x-log", filename="né.log")
    message.add_attachment(inner)
    message.set_boundary("outer")
    message.preamble = message.epilogue = text.encode("ascii", "ignore").decode()
    return message.as_bytes(policy=style)


def contents(data):
    return [
        (
            part.get_content_type(),
            str(part["Subject"]),
            "" if part.is_multipart() else str(part.get_content()),
            part.preamble or "",
        )
        for part in parsed(data).walk()
    ]


@settings(max_examples=25)
@given(plain, ways)
def test_a_message_without_identifiers_comes_back_equal(text, way):
    data = composed(text, *way)
    assert veil(data, "a.eml").data == data


@settings(max_examples=25)
@given(planted, ways)
def test_a_planted_identifier_never_survives(text, way):
    data = composed(text, *way)
    out = veil(data, "a.eml").data
    before, after = contents(data), contents(out)
    assert IP not in str(after)
    assert IP.encode() not in out
    assert [part[:2] for part in after] == [(p[0], p[1].replace(IP, IP_TOKEN)) for p in before]


@given(sizes, sizes)
def test_an_mbox_is_the_same_wherever_it_is_split(piece, block):
    box = f"{ENVELOPE}Subject: {IP}\n\n>From {IP}\n\n" * 4
    out = veil(box, "inbox", piece=piece, block=block)
    assert out.data == veil(box, "inbox").data
    assert out.pieces > 1
    assert IP not in out.text


def test_an_mbox_loses_only_its_bad_message(tmp_path):
    good = f"{ENVELOPE}Subject: {IP}\n\nok\n\n"
    cut = f"{ENVELOPE}Content-Type: multipart/mixed; boundary=b\n\n--b\n\nok\n\n"
    out = veil(good + cut + good, "a.mbox")
    subjects = [IP_TOKEN, "[WITHHELD: a message that cannot be read]", IP_TOKEN]
    (tmp_path / "box").write_bytes(out.data)
    box = mailbox.mbox(tmp_path / "box")
    assert [message["Subject"] for message in box] == subjects
    box.close()
    assert [reject.place for reject in out.editor.rejects] == ["message at line 6"]
    assert [record["subject"] for record in out.records()] == subjects
    assert "cut short" in rejection(cut, "a.eml")


ADDRESSED = (
    'From: "Varga, Quillon" <qv@lumen.example>\n'
    "To: =?iso-8859-1?q?In=EAs_Brandt?= <ib@lumen.example>,\n tk@lumen.example (Tibor Kalm)\n"
    "Message-ID: <77.1@mx.lumen.example>\n"
    "Received: from zorvak (zorvak [10.1.1.9]) by quenlo with SMTP; 5 Jan 2026 10:00 +0000\n"
    "DKIM-Signature: v=1; d=lumen.example; bh=Zk3Jq0vX9w==;\n b=Qm9x7Lp2\n Vt5Rr8Hs\n"
    "\nQuillon Varga wrote.\n"
)


def test_headers_lose_their_names_and_still_parse():
    out = veil(ADDRESSED, "saved")
    for gone in ("Varga", "Brandt", "Tibor", "lumen", "zorvak", "quenlo", "Zk3J", "Vt5R"):
        assert gone not in out.text
    message = parsed(out.data)
    assert not [name for name in ("From", "To", "Message-ID") if message[name].defects]
    assert len(message["To"].addresses) == 2


def test_verify_and_reveal(scanveil):
    scanveil.regex({"a.eml": ADDRESSED})
    scanveil("verify", "out")
    message = parsed(scanveil("reveal", str(Path("out/a.eml"))).out.encode())
    for name in ("From", "To", "Message-ID"):
        assert message[name] == parsed(ADDRESSED.encode())[name]


@pytest.mark.parametrize("eol", ["\r\n", "\r"])
def test_line_ends(eol):
    expected = veil(ADDRESSED, "a.eml").text.replace("\n", eol)
    assert veil(ADDRESSED.replace("\n", eol), "a.eml").text == expected


def test_a_value_split_across_encoded_words():
    out = veil(f"Subject: =?utf-8?q?at_{IP[:4]}?=\n =?utf-8?q?{IP[4:]}?= ok\n\n", "a.eml")
    assert parsed(out.data)["Subject"] == f"at {IP_TOKEN} ok"


def test_attachments_names_and_boundaries():
    message = EmailMessage()
    message.set_content("ok")
    message.add_attachment(bytes(range(256)), "application", "octet-stream", filename="a.bin")
    message.add_attachment("password\ntulip\n", subtype="csv", filename=f"né {IP}.csv")
    message.get_payload()[2].set_param("name", f"né {IP}.csv")
    message.set_boundary(f"at {IP}")
    out = veil(message.as_bytes(), "a.eml")
    _, binary, table = parsed(out.data).iter_parts()
    assert binary.get_content().strip() == "[WITHHELD: a part that cannot be read]"
    assert out.editor.tally.withheld == [("part 2", "a part that cannot be read")]
    assert [reject.place for reject in out.editor.rejects] == ["a.bin"]
    assert table.get_filename() == table.get_param("name") == f"né {IP_TOKEN[1:-1]}.csv"
    assert "tulip" not in table.get_content()
    assert IP not in out.text


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        ("Content-Transfer-Encoding: base64", "c2Vj*cmV0"),
        ("Content-Transfer-Encoding: x-rot", "c2Vj"),
        ("Content-Type: multipart/mixed; boundary=b", "c2Vj"),
        ("Content-Type: multipart/encrypted; boundary=b", "--b\n\nc2Vj\n--b--"),
    ],
)
def test_a_body_that_cannot_be_read_gives_way_to_a_notice(headers, body):
    out = veil(f"Subject: a\n{headers}\n\n{body}\n", "a.eml")
    assert parsed(out.data).get_content() == "[WITHHELD: a part that cannot be read]\n"
    assert out.editor.tally.rejected == 1


@pytest.mark.parametrize("charset", ["utf-16", "utf-7", "iso-2022-jp", "cp500"])
def test_charsets_that_hide_ascii(charset):
    body = base64.b64encode(f"at {IP}".encode(charset)).decode()
    head = f"Content-Type: text/plain; charset={charset}\nContent-Transfer-Encoding: base64"
    assert parsed(veil(f"{head}\n\n{body}\n", "a.eml").data).get_content() == f"at {IP_TOKEN}"


def test_a_policy_names_headers():
    chosen = policy({"Subject": "drop", "X-Ip": "keep"}, "detect")
    assert veil(f"Subject: a\nX-Ip: {IP}\n\n", "a.eml", policy=chosen).text == f"X-Ip: {IP}\n\n"


@pytest.mark.parametrize(
    "text", ["Error: disk full\nDate: today\n", "Subject: down\nFrom: desk\n\nok", "From here on\n"]
)
def test_a_ticket_is_not_mail(text):
    assert veil(text, "a.txt").format.name == "text"
