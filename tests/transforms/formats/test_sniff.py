import io

import pytest
from scanveil.schemas.settings import Settings
from scanveil.transforms.formats.sniff import sniff
from support.harness import rejection, veil

CONTENTS = [
    ("csv", "host,score\nalpha,7.5\n"),
    ("csv", "Host name;Score (CVSS)\r\nalpha;7,5\r\nbeta;1,0\r\n"),
    ("csv", 'Weekly scan\n\nhost\tnote\tn\nalpha\t"a\nb"\t1\nbeta\tc, d\t2\n'),
    ("xml", "<r>\n<a b='1'/>\n</r>\n"),
    ("xml", "<!-- export -->\n<r>a, b</r>"),
    ("xml", "<r>" + "<a>so it goes</a>" * 16_000 + "</r>"),
    ("jsonl", '{"a": 1, "b": 2}\n{"a": 2, "b": 3}\n'),
    ("jsonl", '{"a": 1}\n{"a": 2}\n{"a'),
    ("json", '{\n "a": [1, 2]\n}\n'),
    ("json", '{"all": [\n{"a": 1}\n,{"a": [\n{"b": 2}\n]}\n,\n{"a": 3}\n]}'),
]


def sniffed(text, name):
    return sniff(io.BytesIO(text.encode()), name, Settings(strategy="regex")).name


@pytest.mark.parametrize(("expected", "text"), CONTENTS, ids=[name for name, _ in CONTENTS])
@pytest.mark.parametrize(
    "name", ["export", "a.txt", "a.log", "a.json", "a.jsonl", "a.xml", "a.CSV"]
)
def test_content_decides(expected, text, name):
    assert sniffed(text, name) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Mar  1 10:00:00 gw sshd[1]: up, port 22\nMar  1 10:00:01 gw sshd[1]: down, port 22\n",
        "<34>1 2024-03-01T10:00:00Z gw app - - - a;b\n<34>1 2024-03-01T10:00:01Z gw app c;d/>\n",
        "2024-03-01 10:00:00,123 INFO up\n2024-03-01 10:00:01,456 INFO down\n",
        "INFO|2024-03-01 10:00:00|up\nWARN|2024-03-01 10:00:01|down\n",
        "CEF:0|Acme|Gate|1.0|100|up|5|a=b\nCEF:0|Acme|Gate|1.0|100|down|5|a=c\n",
        "a=1,b=2\na=3,b=4\n",
        "Hello, all\nThanks, bye\n",
        "<ivo> hello\n<odile> see </usr>\n",
        '[INFO] up\n{"a": 1}\n{"a": 2}\ndown\n',
        "",
    ],
)
@pytest.mark.parametrize("name", ["messages", "a.log"])
def test_logs_and_prose_stay_text(text, name):
    assert sniffed(text, name) == ("syslog" if text.startswith("Mar") else "text")


@pytest.mark.parametrize(("name", "said"), [("a.json", "JSON"), ("a.xml", "XML")])
def test_a_damaged_file_does_not_pass_as_text(name, said):
    assert said in rejection("quince", name)


def test_binary_data_is_rejected():
    assert rejection(bytes(range(256)) * 4, "a.txt") == "not a format that scanveil reads"


def test_an_unknown_encoding_is_rejected_until_named():
    data = "привет мир, как дела".encode("cp1251")
    assert rejection(data, "a.txt").endswith("give --encoding")
    assert veil(data, "a.txt", encoding="cp1251").data == data
