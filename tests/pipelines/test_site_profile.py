"""The site profile: all that it covers goes, through every entry point."""

import re
from pathlib import Path

import pytest
from scanveil.pipelines.cli.options import open_state
from scanveil.pipelines.common.stored import stored_run
from scanveil.schemas import Settings, UsageError
from scanveil.schemas.site import Site, default_site_file
from scanveil.transforms import Veil
from support import shapes, tree, write
from support.harness import veil
from support.pipelines import pseudonymized

PROFILE = """
networks: [3.1.4.0/24, 10.20.0.0/16, "2a0e:97c4::/32"]
domains: [quorvex.dev]
hosts: [backup, "till-##", 'lab\\d+[ab]']
people: [Will Baxter]
staff_numbers: ["QX#####"]
"""
COVERED = [
    "version «3.1.4.7», Tool/«3.1.4.9» and «010.020.000.005», but version 3.1.5.7",
    "«10-20-3-4» and «4.3.20.10».in-addr.arpa and «10.20.0.1»-«10.20.0.9»",
    "«2a0e:97c4:1::5» and «2A0E:97C4::»",
    "import «a.b.quorvex.dev» as «QUORVEX», or my«Quorvex»App",
    "the «backup» failed at «till-07» and «LAB12b», not at till-7 or labs",
    "«will baxter» or «Baxter» or «wbaxter», who will see «qx12345»_report",
]


def plain(marked):
    return re.sub("[«»]", "", marked)


def as_marks(text):
    return re.sub(r"\[[A-Z_]+\]", "«»", text)


@pytest.fixture
def profile(tmp_path):
    (path := tmp_path / "site.yaml").write_text(PROFILE)
    return path


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"policy": "pentest"},
        {"preset": "share"},
        {"preserve_entities": "IP_ADDRESS,HOSTNAME,URL"},
        {"entities": "CVE_ID"},
    ],
    ids=lambda options: "-".join(options),
)
@pytest.mark.parametrize("marked", COVERED)
def test_what_it_covers_goes_whatever_detection_thinks(profile, marked, options):
    output = veil(plain(marked), "a.txt", site=profile, style="token", slug_length=0, **options)
    assert as_marks(output.text) == re.sub("«.*?»", "«»", marked)


def test_a_value_keeps_the_token_that_it_has_without_a_profile(profile):
    text = "10.20.3.4 db.quorvex.dev kim@quorvex.dev https://quorvex.dev/a"
    assert veil(text, "a.txt", site=profile).text == veil(text, "a.txt").text


def test_every_entry_point_finds_it(scanveil):
    default_site_file().parent.mkdir(parents=True)
    default_site_file().write_text(PROFILE)
    text, expected = "the backup failed", "the <HOSTNAME> failed"
    scanveil.regex({"a.txt": text})
    assert shapes(Path("out/a.txt").read_text()) == expected
    assert shapes(Veil(Settings(strategy="regex"), in_memory=True).text(text)) == expected
    assert shapes(pseudonymized([text])[0][0]) == expected
    assert "site" in scanveil("inspect", "in/a.txt", "--strategy", "regex").out
    write({"job.yaml": "inputs: [in]\noutput: set\nformat: jsonl\nstrategy: regex\n"}, ".")
    scanveil("refresh", "job.yaml", "--state", "other")
    assert b"backup" not in b"".join(tree("set/latest").values())


def test_it_stays_secret(scanveil):
    write({"site.yaml": PROFILE, "a.txt": "Will Baxter"})
    scanveil("run", "in", "-o", "out", "--strategy", "regex", "--site", "in/site.yaml")
    everything = tree("out", reports=True)
    assert [name for name in everything if "_scanveil" not in name] == ["a.txt"]
    assert not re.search(rb"(?i)quorvex|baxter|till-|QX#", b"".join(everything.values()))
    assert "quorvex" not in repr(Settings(site="in/site.yaml"))
    refused = scanveil("run", "out/a.txt", "-o", "in", "--site", "in/site.yaml", status=2)
    assert "outside the output folder" in refused.err


def test_the_preset_needs_one_and_a_named_one_must_be_there(scanveil, monkeypatch):
    assert "site init" in scanveil.regex({"a.txt": "x"}, "--preset", "share", status=2).err
    monkeypatch.setenv("SCANVEIL_SITE", "gone.yaml")
    assert "gone.yaml" in scanveil.regex({"a.txt": "x"}, status=2).err


@pytest.mark.parametrize(
    "typed",
    [
        "networks: 10.20.0.0/16\ndomains: '*.Quorvex.dev'\nbrands:\n",
        "Networks:\n  - 10.20.3.4 / 16\nDomains: ['@quorvex.dev.']\n",
        "networks: [10.20.0.0 255.255.0.0]\ndomains: ['https://quorvex.dev/']\n",
        "networks: ['10.20.*']\ndomains: [.quorvex.dev, '']\n",
        "networks: [10.20.0.0-10.20.255.255]\ndomains: [quorvex.dev]\n",
    ],
)
def test_as_people_type_it(tmp_path, typed):
    (path := tmp_path / "site.yaml").write_text(typed)
    site = Site.load(path)
    assert (site.networks, site.domains) == (("10.20.0.0/16",), ("quorvex.dev",))


@pytest.mark.parametrize(
    ("typed", "problem"),
    [
        ("brands: [a]\nnetworks: [10.0.0.0/8, 10.20.300.0/24]", "line 2: entry 2 is no network"),
        ("hosts: ['quorvex[0-9']", "entry 1 is no valid regular expression"),
        ("hosts: ['*']", "entry 1 would match ordinary words"),
        ("network: [10.0.0.0/8]", "line 1: unknown setting"),
    ],
)
def test_a_fault_is_named_by_its_place(tmp_path, typed, problem):
    (path := tmp_path / "site.yaml").write_text(typed)
    with pytest.raises(UsageError, match=problem) as raised:
        Site.load(path)
    assert not re.search("quorvex|300", str(raised.value))


@pytest.mark.parametrize(
    ("assets", "staff"),
    [
        ("Host name,IP,OS\nmonitor,3.1.4.7,Linux\n", "Name,Login\nWill Baxter,cloud\n"),
        (
            "Assets;;\n\nName;IP address;OS\nmonitor;3.1.4.7;Linux\n",
            "First name\tLast name\tUser name\tDept\nWill\tBaxter\tQX\\cloud\tLinux\n",
        ),
        ("monitor\n3.1.4.7\n", 'Full name,Account\n"Baxter, Will",cloud\n'),
    ],
)
def test_the_tables_of_assets_and_staff(tmp_path, assets, staff):
    files = {"site.yaml": "assets: a.csv\nstaff: b.csv\n", "a.csv": assets, "b.csv": staff}
    folder = write(files, str(tmp_path))
    marked = "«will baxter» saw «monitor» run Linux version «3.1.4.7» as «cloud»"
    output = veil(plain(marked), "a.txt", site=f"{folder}/site.yaml", slug_length=0).text
    assert as_marks(output) == re.sub("«.*?»", "«»", marked)


def test_a_table_that_says_nothing_is_refused(tmp_path):
    write({"site.yaml": "assets: a.csv\n", "a.csv": "colour,size\nred,3\n"}, str(tmp_path))
    with pytest.raises(UsageError, match="no column that says what it holds"):
        veil("x", "a.txt", site=tmp_path / "site.yaml")


def test_who_is_forgotten_leaves_the_runs_copy_of_it(scanveil, profile):
    scanveil.regex({"a.txt": "Will Baxter"}, "--site", profile)
    scanveil("vault", "forget", "Will Baxter")
    site = stored_run(Path("out"), open_state(None, None))[2].settings.site
    assert (site.people, site.domains) == ((), ("quorvex.dev",))


def test_lines_of_one_shape_are_matched_each_by_its_own_digits():
    words = ["till-17", "till-27", "ab12345", "ac12345", "a1b2345", "ab12346"]
    log = "".join(f"2026-03-03 09:15:00 INFO 1 {word}.\n" for word in words * 400)
    site = {"hosts": ["till-2#"], "staff_numbers": ["ab#####"]}
    output = veil(log, "a.log", site=site, entities="CVE_ID").text
    assert set(words) & set(re.findall(r"\S+(?=\.)", output)) == {"till-17", "ac12345", "a1b2345"}
