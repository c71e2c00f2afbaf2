import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.harness import IP, IP_TOKEN, policy, veil

W3C = (
    "#Software: Microsoft Internet Information Services 10.0\r\n"
    "#Fields: date time c-ip s-port cs-username time-taken\r\n"
    f"2024-01-05 10:00:01 {IP} 443 kim 15\r\n"
    "#Fields: date time cs-username s-computername\r\n"
    "2024-01-05 10:00:02 - orion\r\n"
    f"a line that does not fit {IP}"
)
ZEEK = (
    "#separator \\x09\n#path\tdns\n#fields\tts\tuid\tid.orig_h\tid.resp_p\tquery\tnote\n"
    f"1704448801.5\tCabc123\t{IP}\t53\torionte\t\n#close\t2024-01-05-11-00-00\n"
)


@pytest.mark.parametrize("piece", [40, 1 << 20])
def test_w3c_columns_may_change(piece):
    assert veil(W3C, "u_ex.log", piece=piece).shapes.split("\r\n")[2:] == [
        "2024-01-05 10:00:01 <IP_ADDRESS> <PORT> <USERNAME> 15",
        "#Fields: date time cs-username s-computername",
        "2024-01-05 10:00:02 - <HOSTNAME>",
        "a line that does not fit <IP_ADDRESS>",
    ]


def test_zeek():
    result = veil(ZEEK, "dns.log")
    assert result.shapes == ZEEK.replace(f"{IP}\t53\torionte", "<IP_ADDRESS>\t<PORT>\t<HOSTNAME>")
    assert result.records()[0]["id.orig_h"] == IP_TOKEN


def test_a_dropped_column_keeps_its_place():
    result = veil(W3C, "a.log", policy=policy({"c-ip": "drop"}))
    assert "10:00:01 - 443 kim 15" in result.text


def test_syslog_hosts_go_whatever_they_are_called():
    log = (
        f"Jan  5 10:00:01 mail cron[7]: got mail\n\tfrom {IP}\n"
        f"<34>1 2024-01-05T10:00:02Z web su 1 - - ok\n"
    )
    result = veil(log + "Jan  5 10:00:03 mail kernel: up\n", "messages")
    assert result.format.name == "syslog"
    assert result.shapes == (
        "Jan  5 10:00:01 <HOSTNAME> cron[7]: got mail\n\tfrom <IP_ADDRESS>\n"
        "<34>1 2024-01-05T10:00:02Z <HOSTNAME> su 1 - - ok\nJan  5 10:00:03 <HOSTNAME> kernel: up\n"
    )


cells = st.sampled_from(["-", "GET", "200", '"a b"', "é", IP, f"x={IP}"])


@given(
    st.lists(st.lists(cells, max_size=4), max_size=8), st.sampled_from(" \t"), st.integers(20, 200)
)
def test_only_the_planted_address_changes(rows, gap, size):
    text = "#Version: 1.0\n#Fields: a b c\n" + "\n".join(map(gap.join, rows))
    assert veil(text, "a.log", piece=size, block=size).text == text.replace(IP, IP_TOKEN)
