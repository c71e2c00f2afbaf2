"""Networks and wildcards in the user's lists."""

import pytest
from support import shapes
from support.texts import veil


@pytest.mark.parametrize(
    ("term", "text", "expected"),
    [
        ("10.20.0.0/16", "10.20.4.17, not 10.21.0.1", "<OURS>, not 10.21.0.1"),
        ("10.20.4.1/255.255.255.0", "at 10.20.4.17:", "at <OURS>:"),
        ("10.20.4.10-20", "10.20.4.17 10.20.4.21", "<OURS> 10.20.4.21"),
        ("10.20.4.10 - 10.20.5.1", "10[.]20[.]4[.]200", "<OURS>"),
        ("10.20.*", "10.20.4.17. 110.20.4.1", "<OURS>. 110.20.4.1"),
        ("fd00:12::/32", "FD00:12::7 and fd00:13::7", "<OURS> and fd00:13::7"),
        ("*.zorvia", "db.eu.Zorvia and zorvias", "<OURS> and zorvias"),
        ("finsql*", "FINSQL, finsql-b7. myfinsql", "<OURS>, <OURS>. myfinsql"),
        ("PRJ-???", "prj-417 PRJ-41", "<OURS> PRJ-41"),
        ("Project *", "see Project Larch today", "see <OURS> today"),
        ("**", "a ** b c", "a <OURS> b c"),
    ],
)
def test_in_a_word_list(term, text, expected):
    assert shapes(veil(text, word_list={"OURS": [term]}, entities="CVE_ID")) == expected


@pytest.mark.parametrize(
    ("term", "stays", "goes"),
    [
        ("8.8.8.0/24", "8.8.8.8", "8.8.4.4"),
        ("2001:4860::/32", "2001:4860:4860::8888", "2001:4861::1"),
        ("192.168.*.*", "192.168.7.7", "192.169.7.7"),
        ("*.brisamar.com", "cdn.eu.brisamar.com", "cdn.brisamar.com.zorvia.net"),
        ("*.brisamar.com", "WWW2.brisamar.com", "kim@mail.brisamar.com"),
        ("*@brisamar.com", "help@brisamar.com", "kim@zorvia.net"),
        ("https://brisamar.com/docs/*", "https://brisamar.com/docs/a/b?c=1", "https://zorvia.net/"),
        ("*", "seen", "10.20.4.17"),
    ],
)
def test_in_an_allow_list(term, stays, goes):
    first, second = veil(f"{stays} and {goes}", allow_list=[term]).split(" and ")
    assert (first, shapes(second)[0], shapes(second)[-1]) == (stays, "<", ">")
