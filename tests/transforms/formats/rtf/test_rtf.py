import gzip
import random
from email import message_from_bytes
from email.message import EmailMessage

import pytest
from support.harness import IP, IP_TOKEN, rejection, veil
from support.packages import compound, counted, packaged, packed, parts
from support.pages import picture, saved

START = (
    r"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0\fswiss Arial;}{\f1\fnil\fcharset204 Arial Cyr;}"
    r"{\f2\fcharset128{\*\panose 02020609}MS Mincho;}{\f3\fcharset2 Symbol;}}"
    r"{\colortbl;\red0\green0\blue0;}{\*\generator Riched20 10.0.19041}"
    "\r\n"
)


def rtf(body):
    return f"{START}{body}}}".encode("latin-1")


def text_of(body):
    return veil(rtf(body), "a.rtf").shapes


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"{\insrsid1 at 10.20}{\insrsid2 .4.17}", "at <IP_ADDRESS>"),
        ("at 10.2\r\n0.4.17\\\nOpenSSL 3.0.7", "at <IP_ADDRESS>\nOpenSSL 3.0.7"),
        (r"10.20.{\*\bkmkstart a}4\-.\'31\u55?", "<IP_ADDRESS>"),
        (r"a\'e7\'e3o \u231\'3f{\uc0\u231 x} " + "\xe7\xe3o", "ação ççx ção"),
        (r"\u-10179?\u-8704? {\f1\'c4\'e0} {\f2\'8eR\'93\'63}\f3 \'b7", "😀 Да 山田·"),
        (r"C:\\pictures\\bin \{a\} x\_y", r"C:\pictures\bin {a} x-y"),
        (r"{\upr{?}{\*\ud{\u1044?}}}{\v  hidden}", "Д hidden"),
        (
            r"10.20.30.{\deleted 7}{\revised 41}\par same",
            "<IP_ADDRESS>\nsame\n\n(Before tracked changes)\n<IP_ADDRESS>",
        ),
        (
            r'{\field{\*\fldinst{HYPER}{LINK "http://10.20.}{30.41/"}}{\fldrslt panel}} here',
            "panel here\n(Link) <URL>",
        ),
        (
            r"{\info{\title Audit}{\author Odete Varnhagen}{\operator ovarn}{\creatim\yr2031}}a",
            "a\n\n## Properties\n\nTitle: Audit\nAuthor: <PERSON>\nAuthor: <USERNAME>",
        ),
        (
            r"{\*\userprops{\propname MSIP_Label_1_SiteId}\proptype30{\staticval 5b1f}"
            r"{\propname Stage}\proptype30{\staticval Draft}}a",
            "a\n\n## Properties\n\nStage: Draft",
        ),
        (
            rf"{{\headerr top {IP}\par}}{{\footer end}}a{{\super\chftn{{\footnote\pard {IP}}}}}",
            "a [^1]\n\n## Headers\n\ntop <IP_ADDRESS>\n\n## Footers\n\nend"
            "\n\n## Footnotes\n\n[^1] <IP_ADDRESS>",
        ),
        (
            r"a{\*\atnid OV}{\*\atnauthor Odete Varnhagen}\chatn{\*\annotation{\*\atnref 1}why?}",
            "a\n\n## Comments\n\nAuthor: <PERSON>\nwhy?",
        ),
        (
            r"a{\shp{\*\shpinst{\sp{\sn fLine}{\sv 0}}{\shptxt box}}{\shprslt box}}{\*\odd thing}",
            "a\n\n## Text boxes\n\nbox\n\n## Other text\n\nthing",
        ),
        (
            r"Logins\par\trowd\cellx1\cellx2\pard\intbl Role\cell{\b Password\cell}\row"
            r"\pard\intbl night\par backup\cell zorblat\cell{\trowd\cellx1\cellx2\row}\pard end",
            "Logins\n\n| Role | Password |\n| --- | --- |\n| night backup | <PASSWORD> |\n\nend",
        ),
        (
            r"\intbl Item\cell State\cell\row\intbl a\par Role\nestcell Password\nestcell"
            r"{\*\nesttableprops\trowd\nestrow}{\nonesttables\par}b\nestcell zorblat\nestcell"
            r"{\*\nesttableprops\nestrow}\cell open\cell\row",
            "\n| Item | State |\n| --- | --- |\n| a | open |\n"
            "\n\n| Role | Password |\n| --- | --- |\n| b | <PASSWORD> |",
        ),
        (
            r"{\info{\upr{\title ?}{\*\ud\uc0{\title Relat\u243 rio}}}}a",
            "a\n\n## Properties\n\nTitle: Relatório",
        ),
    ],
)
def test_what_is_read(body, expected):
    assert text_of(body) == f"{expected}\n"


def test_an_address_goes_however_it_is_spelt():
    chance = random.Random(12)
    spellings = ("{c}", r"\'{n:x}", r"\u{n}?", "{{\\b {c}}}", "\r\n{c}", r"\lang1033 {c}")
    for _ in range(20):
        body = "".join(chance.choice(spellings).format(c=c, n=ord(c)) for c in f"at {IP} now")
        assert veil(rtf(body), "a.rtf").text == f"at {IP_TOKEN} now\n"


def test_pictures_are_read_or_marked():
    data = saved(picture(f"Login at {IP}"))
    body = (
        rf"a{{\*\shppict{{\pict{{\*\blipuid 00ff}}\pngblip\picw9 {data.hex()}}}}}"
        r"{\nonshppict{\pict\wmetafile8 0100}}b{\pict\emfblip\bin3 }{\}c"
    )
    veiled = veil(rtf(body), "a.rtf")
    assert veiled.shapes == (
        "a (Picture 1) b [WITHHELD: a vector drawing or damaged picture] c\n"
        "\n## Picture 1\n\nLogin at <IP_ADDRESS>\n"
    )
    assert len(veiled.editor.tally.withheld) == 1


@pytest.mark.parametrize(
    ("kind", "native", "expected"),
    [
        (b"Package", packaged("a.log", IP.encode()), "(Attachment 1) \n\n## Attachment 1\n\nName"),
        (b"Excel.Sheet.8", compound("Workbook", IP.encode()), "[WITHHELD: an embedded file] shown"),
    ],
    ids=["packaged", "foreign"],
)
def test_objects_are_read_or_marked(kind, native, expected):
    data = bytes(8) + counted(kind + b"\0") + bytes(8) + counted(native)
    text = text_of(rf"{{\object\objemb{{\*\objdata {data.hex()}}}{{\result shown}}}}")
    assert expected in text and IP not in text
    assert ("<IP_ADDRESS>" in text) == (kind == b"Package")


def test_it_is_recognized_under_any_name_and_inside_other_files():
    data, expected = rtf(r"at 10.20{\b .30.41}"), f"at {IP_TOKEN}\n".encode()
    assert veil(data, "a.doc").data == expected
    assert parts(veil(packed({"a.rtf": data}), "a.zip").data) == {"a.rtf.txt": expected}
    assert gzip.decompress(veil(gzip.compress(data), "a.rtf.gz").data) == expected
    for kind in ("application", "text"):
        mail = EmailMessage()
        mail["From"], mail["Subject"] = "a@example.com", "a"
        mail.add_attachment(data, kind, "rtf", filename="a.rtf")
        out = message_from_bytes(veil(bytes(mail), "a.eml").data).get_payload()[0]
        assert out.get_payload(decode=True).strip() == expected.strip()


def test_bad_input():
    assert "cut short" in rejection(rtf("{a")[:-1], "a.rtf")
    assert "nested deeper" in rejection(rtf("{" * 300 + "}" * 300), "a.rtf")
    assert text_of("{" * 240 + "a" + "}" * 240) == "a\n"
    assert veil(rtf("a") + IP.encode(), "a.rtf").text.startswith("a\n[WITHHELD: data after")
