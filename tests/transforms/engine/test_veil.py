"""The plain Python API."""

import re
import subprocess
import sys
from collections import deque
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scanveil.schemas import RunFailed, Settings, UsageError
from scanveil.transforms import Veil
from support import audit_log, shapes, token, write

HOST, ADDRESS = token("HOSTNAME", "tamandua"), token("IP_ADDRESS", "10.20.4.17")


def rules(**settings):
    return Veil(Settings(strategy="regex", **settings))


def test_a_text_goes_and_comes_back():
    veil, text = Veil(), "The badge of Wojciech Grzegorzewski was used at 10.20.4.17."
    veiled = veil.text(text)
    assert shapes(veiled) == "The badge of <PERSON> was used at <IP_ADDRESS>."
    with pytest.warns(UserWarning, match="PORT_00ff00ff"):
        revealed = veil.reveal(f"Answer: {veiled} [PORT_00ff00ff]", reason="case 7")
    assert revealed == f"Answer: {text} [PORT_00ff00ff]"
    (entry,) = audit_log()
    assert (entry["reason"], entry["count"], entry["unknown"]) == ("case 7", 2, 1)


@pytest.mark.parametrize("style", ["token", "surrogate"])
def test_it_agrees_with_the_command_line(scanveil, style):
    text = "hostname=tamandua at 10.20.4.17, for kim@zorvia.example"
    veil = rules(style=style)
    veiled = veil.text(text)
    scanveil.regex({"a.txt": text}, "--style", style)
    assert (
        scanveil("reveal", veiled, "--run", "out").out == veil.reveal(veiled) + "\n" == text + "\n"
    )
    assert Path("out/a.txt").read_text() == veiled == veil.text(text) != text


def test_names_reach_earlier_records_and_later_calls():
    veil, records = rules(), [{"note": "TAMANDUA is down"}, {"hostname": "tamandua", "up": False}]
    assert veil.records(iter(records)) == [
        {"note": f"{HOST} is down"},
        {"hostname": HOST, "up": False},
    ]
    assert records[1]["hostname"] == "tamandua"
    assert veil.text("ping tamandua") == f"ping {HOST}"
    assert veil.record({"a": [{"b": "tamandua"}]}) == {"a": [{"b": HOST}]}


def test_what_cannot_be_scanned_is_an_error_without_the_data():
    with pytest.raises(RunFailed, match="record 1, field 0: holds a deque") as raised:
        rules().records([{}, {"hosts": deque(["tamandua"])}])
    assert raised.value.__context__ is None
    with pytest.raises(RunFailed, match="column 0, row 0: holds a deque"):
        rules().frame(pd.DataFrame({"hosts": [deque(["tamandua"])]}))
    with pytest.raises(UsageError, match="Expected a string"):
        rules().text(b"10.20.4.17")
    with pytest.raises(UsageError, match="would stay in clear"):
        rules(policy={"default": "keep"}).text("10.20.4.17")
    with pytest.raises(RunFailed, match="collision"):
        rules(slug_length=1).text(" ".join(f"10.0.0.{n}" for n in range(1, 30)))


def test_in_memory_stores_nothing(tmp_path):
    veil = Veil(Settings(strategy="regex"), state=tmp_path / "state", in_memory=True)
    assert veil.text("10.20.4.17") == ADDRESS
    assert list(tmp_path.iterdir()) == []
    with pytest.raises(UsageError, match="nothing is stored"):
        veil.reveal(ADDRESS)


def test_a_frame_keeps_its_shape_and_its_other_types():
    frame = pd.DataFrame(
        {
            "note": pd.array(["TAMANDUA is down", pd.NA], "string"),
            "hostname": pd.Categorical(["tamandua", None], ["tamandua", "unused-sagui"]),
            "dst_port": [4444.0, np.nan],
            "count": pd.array([3, pd.NA], "Int64"),
            "seen": pd.to_datetime(["2024-01-05", None], utc=True),
            "tags": [["10.20.4.17"], {"ok": True}],
            "ok": [True, False],
        },
        index=[7, 7],
    )
    frame.attrs["source"] = "tamandua"
    before = frame.copy(deep=True)
    veiled = rules().frame(frame)
    pd.testing.assert_frame_equal(frame, before)
    same = ["count", "seen", "ok"]
    pd.testing.assert_frame_equal(veiled[same], frame[same])
    assert veiled.iloc[0, :3].tolist() == [f"{HOST} is down", HOST, token("PORT", "4444")]
    assert veiled.iloc[1, :3].isna().all()
    assert veiled["note"].dtype == frame["note"].dtype
    assert veiled["hostname"].cat.categories.tolist() == [HOST]
    assert veiled["tags"].tolist() == [[ADDRESS], {"ok": True}]
    assert veiled.attrs == {}


def test_labels_and_the_index_are_replaced_too():
    scans = pd.DataFrame(
        {"hostname": ["tamandua", "sagui-02"], "ip": ["10.20.4.17", "10.9.9.9"], "n": [1, 2]}
    )
    veiled = rules().frame(scans.pivot(index="hostname", columns="ip", values=["n"]))
    assert veiled.loc[HOST, ("n", ADDRESS)] == 1
    sliced = rules().frame(scans.set_index(["hostname", "ip"]).iloc[:1])
    assert [level.tolist() for level in sliced.index.levels] == [[HOST], [ADDRESS]]
    assert rules().frame(scans.iloc[:0]).columns.tolist() == scans.columns.tolist()


@pytest.mark.parametrize(
    "reshape",
    [
        lambda d: pd.crosstab(d.n, d.hostname),
        lambda d: d.pivot(index="n", columns="user", values=["hostname"]),
        lambda d: d.groupby("n").agg({"hostname": ["first", "count"], "user": list}),
        lambda d: d.merge(d, on="n"),
        lambda d: d.set_index("hostname")[["n"]].T,
    ],
)
def test_a_reshaped_frame_still_says_what_its_values_are(reshape):
    frame = reshape(pd.DataFrame({"hostname": ["tamandua"], "user": ["bokonkwo"], "n": [1]}))
    veiled = rules().frame(frame)
    assert veiled.shape == frame.shape
    assert HOST in veiled.to_csv()
    assert not {"tamandua", "bokonkwo"} & set(re.findall("[a-z]+", veiled.to_csv()))


def test_times_and_ranges_stay_unless_they_are_forced():
    days = pd.date_range("2024-01-05", periods=2)
    frame = pd.DataFrame(
        {"month": days.to_period("M"), "band": pd.cut([1, 2], [0, 5, 10]), "hired": days}, days
    )
    pd.testing.assert_frame_equal(rules().frame(frame), frame)
    forcing = rules(policy={"fields": {"hired": {"force": "DATE"}}})
    assert forcing.frame(frame)["hired"].map(shapes).tolist() == ["<DATE>"] * 2
    record = {"hired": date(1980, 2, 3), "none": pd.NA, "hosts": {"10.20.4.17"}}
    assert shapes(str(forcing.record(record))) == (
        "{'hired': '<DATE>', 'none': <NA>, 'hosts': {'<IP_ADDRESS>'}}"
    )
    with pytest.warns(UserWarning, match="`hired` matched no field"):
        forcing.frame(frame[["band"]])


def test_a_frame_follows_the_policy():
    frame = pd.DataFrame(
        [["owner", "blue", "10.20.4.17", "x", "10.20.4.17"], ["colour", "red", "", "y", ""]],
        columns=["name", "value", "ip", "cookie", "ip"],
    )
    fields = {"value[name=owner]": {"force": "TEAM"}, "cookie": "drop"}
    assert rules(policy={"fields": fields}).frame(frame).to_numpy().tolist() == [
        ["owner", token("TEAM", "blue"), ADDRESS, ADDRESS],
        ["colour", "red", "", ""],
    ]


def test_it_imports_no_beam(scanveil):
    program = """
import sys
from scanveil.schemas import Settings
from scanveil.transforms import Veil
print(Veil(Settings(strategy="regex")).text("10.20.4.17"), "apache_beam" in sys.modules)
"""
    write({"program.py": program}, ".")
    printed = subprocess.check_output([sys.executable, "program.py"], text=True)
    assert printed == f"{ADDRESS} False\n"


@pytest.mark.parametrize(
    ("labelled", "bare"),
    [
        ('{"latitude": 48.137154, "longitude": -11.576124}', "48.137154"),
        ('{"latitude": 48.137154, "longitude": -11.576124}', "11.576124"),
        ("Last seen at 48.137154, 11.576124", "11.576124"),
        ("Date of birth: 1984-03-12", "1984-03-12"),
        ("mac address: 3c22fb7a9e41", "3c22fb7a9e41"),
    ],
)
def test_what_a_label_gives_away_also_goes_where_it_has_none(labelled, bare):
    assert bare not in rules().text(f"{labelled}\nThe notes only say {bare} about it.")
