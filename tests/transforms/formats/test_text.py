import base64

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.harness import IP, IP_TOKEN, constants, rejection, veil
from support.strategies import sizes, texts

BODY = "QUJD" * 16
WRAPPED = base64.encodebytes(f"{'so it goes ' * 5}{IP} {'and on ' * 12}".encode()).decode()


@given(st.lists(texts, max_size=8), st.sampled_from(["\n", "\r\n", "\r"]), sizes, sizes)
def test_only_the_identifier_changes_wherever_the_file_is_cut(lines, end, piece, block):
    text = end.join(["start", *lines])
    assert veil(text, "t.log", piece=piece, block=block).text == text.replace(IP, IP_TOKEN)


@pytest.mark.parametrize(
    "value",
    [
        f"-----BEGIN PRIVATE KEY-----\n{BODY}\n{BODY}\nQUJD\n-----END PRIVATE KEY-----\n",
        f"-----BEGIN PGP PRIVATE KEY BLOCK-----\n\n{BODY}\n-----END PGP PRIVATE KEY BLOCK-----\n",
        "caf=C3=A9 at 10.20.=\n30.41 too\n",
        WRAPPED,
    ],
    ids=["pem", "pgp", "quoted-printable", "base64"],
)
def test_a_value_over_several_lines_is_never_cut(value):
    text = f"one\ntwo\n{value}ten.\nend\n" * 2
    whole = veil(text, "t.log").text
    assert value not in whole
    assert {veil(text, "t.log", piece=size).text for size in range(1, 260, 6)} == {whole}


def test_mixed_encodings_and_control_bytes_come_back():
    layout = b"caf\xe9 @ caf\xc3\xa9 \x81\r\n" + b"\x00" * 99 + b"\x1b[0m " + b"and on " * 9
    out = veil(layout.replace(b"@", IP.encode()), "t.log")
    assert out.data == layout.replace(b"@", IP_TOKEN.encode())


@pytest.mark.parametrize("name", ["t.log", "t.csv"])
def test_appended_utf16_is_rejected(name):
    data = b"all,well\n" * 200 + f"from {IP}\n".encode("utf-16-le")
    assert rejection(data, name).startswith("line 201: changes to UTF-16")


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("more", [f"from {IP}", f"{IP}\n", "lontra is up\r\n", "ana@zor.lan\n"])
def test_8_bit_text_appended_to_utf16_is_rejected(codec, more):
    start = (
        "\ufeffall is well\n主机名已更改，请重新启动。こんにちは…※カタカナ ㅋㅋㅋㅋ ║═══╣\n".encode(
            codec
        )
    )
    assert veil(start, "t.log").data == start
    assert rejection(start + more.encode(), "t.log").startswith("line 3: changes from UTF-16")


def test_damaged_utf16_is_rejected_with_its_place():
    said = rejection("one\ntwo\n".encode("utf-16") + b"\x00\xd8a\x00", "t.log")
    assert said.startswith("line 3: not valid utf-16-le")


def test_a_line_over_the_limit_is_rejected():
    with constants({"limits.RECORD_BYTES": 100}):
        assert "longer than the limit" in rejection("x" * 999, "t.log", piece=16)
