import email
import email.policy
import io
import re

import openpyxl
from support import shapes
from support.harness import rejection, veil
from support.windows import as_msg

MESSAGE = {
    "sender": ("Zoë Quorvane", "zoe@quorvex.lab"),
    "to": ("Baxter, Tiberius", "tbaxter@quorvex.lab"),
    "subject": "Alert on 10.20.4.17 – urgent",
    "body": "The password: Fak3-pass1 works on tamandua.\r\n",
}


def parsed(result):
    return email.message_from_bytes(result.data, policy=email.policy.default)


def all_text(message):
    parts = list(message.walk())
    bodies = (part.get_payload(decode=True) or b"" for part in parts)
    return str([part.items() for part in parts]) + b"".join(bodies).decode("latin-1")


def test_a_message_becomes_eml_with_its_attachments():
    book = openpyxl.Workbook()
    book.active.append(["hostname"])
    book.active.append(["tamandua"])
    book.save(sheet := io.BytesIO())
    files = {
        "hosts.xlsx": sheet.getvalue(),
        "fwd": MESSAGE,
        "link.txt": None,
        "a.bin": b"\0\1" * 99,
    }
    data = as_msg(**MESSAGE, files=files, more={0x1013: b"<p>See <b>10.20</b>.4.17</p>"})
    result = veil(data, "a.msg")
    message = parsed(result)
    assert result.format.output_name("a.msg") == "a.msg.eml"
    assert not re.search(r"(?i)quorv|baxter|10\.20|Fak3|tamandua", all_text(message))
    assert shapes(message["Subject"]) == "Alert on <IP_ADDRESS> – urgent"
    assert len(message["To"].addresses) == 1
    body = message.get_body(("plain",)).get_content()
    assert shapes(body) == "The password: <PASSWORD> works on <HOSTNAME>.\r\n"
    table, forwarded, *_ = message.iter_attachments()
    cell = openpyxl.load_workbook(io.BytesIO(table.get_content())).active["A2"].value
    assert cell in body
    assert forwarded.get_content()["Subject"] == message["Subject"]
    assert len(result.editor.tally.withheld) == 2
    assert veil(data, "a.msg").data == result.data


def test_the_headers_that_it_arrived_with_are_kept():
    arrived = (
        "Received: from relay.quorvex.lab ([10.20.4.9])\r\n\tby mx.quorvex.lab; 3 Mar 2026\r\n"
        "From: zoe@quorvex.lab\r\nContent-Type: application/ms-tnef\r\nX-Mailer: Outlook 16.0\r\n"
    )
    message = parsed(veil(as_msg(**MESSAGE, more={0x7D: arrived}), "a.msg"))
    assert shapes(message["Received"]).startswith("from <HOSTNAME> ([<IP_ADDRESS>])")
    assert (message["X-Mailer"], len(message.get_all("From"))) == ("Outlook 16.0", 1)
    assert message.get_content_type() == "multipart/alternative"


def test_what_is_damaged_or_no_message_is_rejected():
    assert "damaged" in rejection(as_msg(**MESSAGE)[:1500], "a.msg")
    assert "no message" in rejection(as_msg(**MESSAGE, more={0x1A: "IPM.Contact"}), "a.msg")
