"""Files as Windows, spreadsheets and mail programs save them."""

import base64

import pytest
from scanveil.transforms.formats.charset import read_declared, readable
from support import token
from support.harness import IP, IP_TOKEN, policy, rejection, veil

BOM = "\ufeff"
FORCE_OWNER = policy({"owner": {"force": "PERSON"}})
SAVED_AS = [
    ("", "utf-8"),
    (BOM, "utf-8"),
    ("", "cp1252"),
    ("", "utf-16-le"),
    ("", "utf-16-be"),
    (BOM, "utf-16-le"),
    (BOM, "utf-16-be"),
    (BOM, "utf-32-le"),
    (BOM, "utf-32-be"),
]


@pytest.mark.parametrize(("bom", "codec"), SAVED_AS)
@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("short.csv", "owner\r\n@"),
        ("excel.csv", "café;owner\r\n5 €;@\r\n"),
        ("unicode text.txt", "café\towner\r\n5 €\t@\r\n"),
        ("a.json", '{"café": "5 €", "owner": "@"}'),
    ],
)
def test_a_name_gets_one_token_and_the_file_keeps_its_encoding(bom, codec, name, layout):
    out = veil((bom + layout).replace("@", "Zoë").encode(codec), name, policy=FORCE_OWNER)
    assert out.data == (bom + layout).replace("@", token("PERSON", "Zoë")).encode(codec)


@pytest.mark.parametrize("text", ["até\n", "café", "é\r\n\r\nb", "instalação"])
def test_a_very_short_cp1252_file(text):
    records = veil(text.encode("cp1252"), "a.txt").records()
    assert [record["text"] for record in records] == text.splitlines()


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("text", ["é", "主机名"])
def test_a_byte_order_mark_decides_whatever_follows(codec, text):
    assert veil((BOM + text).encode(codec), "a.txt").records() == [{"text": text}]


def test_a_log_that_mixes_cp1252_and_utf8():
    data = "café\n".encode("cp1252") + "Água\n".encode()
    assert veil(data, "a.log").records() == [{"text": "café"}, {"text": "Água"}]


@pytest.mark.parametrize("nuls", [30, 99, 4096])
def test_nuls_from_a_crash_do_not_make_a_log_utf16(nuls):
    layout = "conexão não aceita, failed login from @ " * 3 + "\0" * nuls + "São Paulo ok @\r\n"
    out = veil(layout.replace("@", IP).encode("cp1252"), "a.log")
    assert out.data == layout.replace("@", IP_TOKEN).encode("cp1252")


def test_cp1252_between_nuls_is_rejected_and_not_taken_for_utf16():
    data = f"José\0{IP}\0failed\0login\0usuário\0".encode("cp1252") * 5
    assert rejection(data, "a.log") == "not a format that scanveil reads"


@pytest.mark.parametrize(
    ("given", "codec"),
    [("cp1251", "cp1251"), ("utf-16", "utf-16-le"), ("utf-8-sig", "utf-8"), ("koi8-r", "utf-16")],
)
def test_the_encoding_option_yields_only_to_a_byte_order_mark(given, codec):
    layout = "привет мир, как дела у вас сегодня @"
    out = veil(layout.replace("@", IP).encode(codec), "a.txt", encoding=given)
    assert out.data == layout.replace("@", IP_TOKEN).encode(codec)


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        (None, "cp1252", "Zoë"),
        ("us-ascii", "utf-8", "Zoë"),
        ("unknown-8bit", "cp1252", "Zoë"),
        ("ISO-8859-1", "cp1252", "5 €"),
        ("iso-8859-1", "utf-8", "Zoë"),
        ("utf-16", "utf-8", "Zoe"),
        ("utf-16", "utf-16-be", "привет мир"),
        ("utf-16", "utf-16-le", "привет мир"),
        ("utf-16le", "utf-16-le", "鈴木"),
        ("utf-16be", "utf-16-be", "鈴木"),
        ("unicode-1-1-utf-7", "utf-7", "Zoë"),
        ("iso-2022-kr", "iso2022_kr", "서울"),
        ("ks_c_5601-1987", "cp949", "똠방"),
        ("gb2312", "gb18030", "朱镕基 ß"),
        ("x-sjis", "shift_jis", "田中"),
        ("windows-874", "cp874", "ไทย"),
        ("windows-936", "gbk", "主机名"),
        ("iso-8859-8-i", "iso8859-8", "שלום"),
        ("x-mac-roman", "mac-roman", "Zoë"),
        ("x-made-up", "ascii", "Zoe"),
    ],
)
def test_charset_labels(label, codec, text):
    assert readable(read_declared(text.encode(codec), label)[0]) == text


def test_a_body_in_an_unknown_charset_is_left_out():
    body = base64.b64encode(f"Zoë {IP}".encode("cp1252")).decode()
    head = "Content-Type: text/plain; charset=x-made-up\nContent-Transfer-Encoding: base64"
    out = veil(f"{head}\n\n{body}\n", "a.eml")
    assert out.text.endswith("[WITHHELD: a part that cannot be read]\n")


def test_xml_in_an_unknown_charset_is_rejected_until_it_is_named():
    data = '<?xml version="1.0" encoding="made-up"?><a>да</a>'.encode("koi8-r")
    assert rejection(data, "a.xml").endswith("--encoding")
    assert veil(data, "a.xml", encoding="koi8-r").records()[0]["text"] == "да"
