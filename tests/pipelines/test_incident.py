"""The invented incident in `examples/`, shared with a peer who loads it into their own tools."""

import csv
import email
import io
import ipaddress
import json
import os
import re
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import duckdb
import pytest
import stix2
from libnmap.parser import NmapParser
from pymisp import MISPEvent
from scanveil.schemas.site import Site, default_site_file
from support import KEY, ROOT, tree
from support.windows import as_evtx

INCIDENT = ROOT / "examples/incident"
SHA256 = "7d1a54127b222502f5b79b5fb0803061152a44f92b37e23c6527baf665d4da9a"
OURS = r"""z[o0]rvia beatriz okonkwo tiberius lindqvist vasquez quati tamandua zf-ws zf-vpn zf\d{5}
    \b10\.20\. 198\.51\.100\. 192\.0\.2\.144 192\.0\.2\.201 Tr0pical 5f1d7c0b9a3e 3914027561
    mail\.example""".split()
THEIRS = {
    *("203.0.113.25", "203.0.113.50", "203.0.113.77", "203.0.113.91", SHA256),
    *("cdn-sync.example", "files.invoice-relay.example", "mx1.invoice-relay.example"),
    *("k.dravik@invoice-relay.example", "bounce@invoice-relay.example"),
    *(
        "http://files.invoice-relay.example/dl/invoice_0342.docm",
        "http://cdn-sync.example/gate.php",
    ),
}
TRIAGE = {
    "Which host first spoke to the attacker?": (
        "SELECT host(src_ip) FROM firewall WHERE dst_ip = '203.0.113.50' ORDER BY time LIMIT 1"
    ),
    "Which accounts did the attacker sign in with?": (
        "SELECT account FROM vpn WHERE source = '203.0.113.50' ORDER BY rowid"
    ),
    "Who downloaded the lure, and is it the mail's?": (
        "SELECT account, client FROM proxy, mail WHERE contains(mail.body, url) ORDER BY time"
    ),
    "Which servers did the attacker's tunnels reach, as whom?": (
        "SELECT computer, w.account FROM windows w JOIN vpn ON address = assigned "
        "AND w.account = vpn.account WHERE source = '203.0.113.50'"
    ),
    "Which machines of the first victim's subnet beacon, and what are they called?": (
        "SELECT DISTINCT host(src_ip), workstation FROM ticket, firewall "
        "LEFT JOIN windows ON address = host(src_ip) "
        "WHERE dst_port = 4444 AND src_ip <<= subnet::INET ORDER BY workstation NULLS LAST"
    ),
}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """A folder with `in` and `out`, and a way to call the command there."""
    folder = tmp_path_factory.mktemp("incident")
    shutil.copytree(INCIDENT / "data", folder / "in")
    (folder / "in/security.evtx").write_bytes(as_evtx((folder / "in/security.xml").read_bytes()))

    def scanveil(*arguments, given=None):
        environment = {"SCANVEIL_KEY": KEY, "SCANVEIL_STATE": "state", "XDG_CONFIG_HOME": "."}
        done = subprocess.run(
            [Path(sys.executable).with_name("scanveil"), *arguments],
            cwd=folder,
            env={**os.environ, **environment},
            input=given,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr + done.stdout
        return done

    told = scanveil("run", "in", "-o", "out", "--preset", "share", "--site", INCIDENT / "site.yaml")
    return folder, scanveil, told.stderr


def database(folder):
    """The incident as typed tables."""
    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    (extension,) = Path(str(files("duckdb_extension_inet"))).rglob("*.duckdb_extension")
    db.execute(f"LOAD '{extension}'")
    db.execute(
        "CREATE TABLE firewall (time TIMESTAMP, action TEXT, src_ip INET, src_port USMALLINT, "
        "dst_ip INET, dst_port USMALLINT, protocol TEXT, bytes BIGINT)"
    )
    db.execute("INSERT INTO firewall FROM read_csv(?)", [str(folder / "firewall.csv")])
    db.execute(
        "CREATE TABLE eve AS SELECT src_ip::INET, dest_ip::INET, src_port + dest_port "
        "FROM read_json(?)",
        [str(folder / "eve.jsonl")],
    )

    def table(name, columns, rows):
        db.execute(f"CREATE TABLE {name} ({' TEXT, '.join(columns.split())} TEXT)")
        db.executemany(f"INSERT INTO {name} VALUES ({','.join('?' * len(rows[0]))})", rows)

    def found(name, pattern):
        return [m.groups() for m in re.finditer(pattern, (folder / name).read_text())]

    table("vpn", "account source assigned", found("vpn.log", r"=(\S+) from (\S+) .* (\S+)"))
    proxy = found("proxy.log", r"(\S+) +\d+ (\S+) \S+ \d+ \w+ (\S+) (\S+)")
    table("proxy", "time client url account", proxy)
    logons = found(
        "security.xml",
        r'(?s)4624<.*?<Computer>(.*?)<.*?UserName">(.*?)<.*?stationName">(.*?)<.*?Address">(.*?)<',
    )
    table("windows", "computer account workstation address", logons)
    table("ticket", "subnet", found("ticket.md", r"([\d.]+/28)"))
    mail = email.message_from_bytes((folder / "phish.eml").read_bytes())
    table("mail", "body", [(mail.get_payload(),)])
    return db


def test_none_of_ours_is_left(shared):
    folder, scanveil, _ = shared
    written = tree(folder / "out", reports=True)
    everything = b"\n".join([*map(str.encode, written), *written.values()]).decode()
    originals = b"".join(tree(folder / "in").values()).decode("latin-1")
    assert all(re.search(value, originals, re.I) for value in OURS)
    assert [value for value in OURS if re.search(value, everything, re.I)] == []
    scanveil("verify", "out")


def test_the_attackers_indicators_stay_wherever_they_stood(shared):
    folder, *_ = shared
    public = ["CVE-2021-41773", "CWE-22", "cpe:/a:apache:http_server:2.4.49", "4444", "UNION"]
    for name, before in tree(INCIDENT / "data").items():
        after = (folder / "out" / name).read_bytes()
        counts = {v: (before.count(v.encode()), after.count(v.encode())) for v in THEIRS}
        counts |= {v: (before.count(v.encode()), after.count(v.encode())) for v in public}
        assert {v: pair for v, pair in counts.items() if pair[0] > pair[1]} == {}, name


def test_the_run_lists_what_it_kept(shared):
    _, scanveil, told = shared
    rows = list(csv.DictReader(io.StringIO(scanveil("indicators", "out").stdout)))
    unaltered = {row["value"] for row in rows if row["altered"] == "no"}
    bystanders = {"nvd.nist.gov", "https://nvd.nist.gov/vuln/detail/CVE-2021-44228", "192.0.2.9"}
    assert unaltered == THEIRS | bystanders
    assert {r["value"] for r in rows if r["hostile"] == "no"} == {*bystanders, "203.0.113.25"}
    assert all(row["value"] in told for row in rows)

    bundle = stix2.parse(scanveil("indicators", "out", "--format", "stix").stdout)
    named = {each.name for each in bundle.objects if each.type == "indicator"}
    assert named == THEIRS - {"203.0.113.25"}
    assert stix2.IPv4Address(value="203.0.113.50") in bundle.objects


def test_the_output_loads_in_real_tools(shared):
    out = shared[0] / "out"
    bundle = stix2.parse((out / "stix.json").read_text())
    traffic = next(each for each in bundle.objects if each.type == "network-traffic")
    source, target = (bundle.get_obj(ref)[0].value for ref in (traffic.src_ref, traffic.dst_ref))
    assert (target, traffic.dst_port) == ("203.0.113.50", 4444)
    assert ipaddress.ip_address(source) in ipaddress.ip_network("10.0.0.0/8")

    (event := MISPEvent(strict_validation=True)).load((out / "misp.json").read_text())
    assert {a.type: a.value for a in event.attributes}["ip-src"] == source

    scan = NmapParser.parse_fromfile(str(out / "scan.xml"))
    scanned = ipaddress.ip_network(scan.commandline.split()[-1])
    assert all(ipaddress.ip_address(host.address) in scanned for host in scan.hosts)
    assert [host.get_ports() for host in scan.hosts] == [[(443, "tcp")], [(22, "tcp"), (80, "tcp")]]

    assert database(out).execute("SELECT count(*) FROM firewall, eve").fetchone() == (28,)
    events = [json.loads(line) for line in (out / "security.evtx.jsonl").read_text().splitlines()]
    assert events[1]["Event"]["EventData"]["IpAddress"] == source


def test_triage_gives_the_answers_that_the_originals_give(shared):
    folder, scanveil, _ = shared
    before, after = database(folder / "in"), database(folder / "out")
    expected = {ask: before.execute(query).fetchall() for ask, query in TRIAGE.items()}
    answers = {ask: after.execute(query).fetchall() for ask, query in TRIAGE.items()}
    assert all(expected[ask] and expected[ask] != answers[ask] for ask in TRIAGE)
    revealed = scanveil("reveal", "-", "--run", "out", given=json.dumps(answers)).stdout
    assert json.loads(revealed) == json.loads(json.dumps(expected))


def test_the_forms_of_one_person_and_one_host_belong_together(shared):
    out = shared[0] / "out"
    to = email.message_from_bytes((out / "phish.eml").read_bytes())["To"]
    given, surname, domain = re.fullmatch(r"(\w+) (\w+) <\w+\.\w+@(.*)>", to).groups()
    assert to.endswith(f"<{given}.{surname}@{domain}>".lower())
    ticket = (out / "ticket.md").read_text()
    assert f"Ms {surname} " in ticket
    login = f"{given[0]}{surname}".lower()
    assert rf"C:\Users\{login}\AppData" in (out / "security.xml").read_text()
    (shop,) = re.findall(r"http://(\S+)/item\.php\?id=1'\+UNION\+SELECT", ticket)
    assert shop.endswith(f".{domain}")
    assert f'name="{shop}"' in (out / "scan.xml").read_text()


@pytest.mark.parametrize("name", ["phish.eml", "proxy.log", "ticket.md", "security.xml"])
def test_a_file_is_revealed_as_it_was(shared, name):
    folder, scanveil, _ = shared
    assert scanveil("reveal", f"out/{name}").stdout == (folder / "in" / name).read_text()


def test_a_profile_is_proposed_from_it(scanveil):
    scanveil("site", "init", INCIDENT / "data")
    site = Site.load(default_site_file())
    assert set(site.networks) == {"10.20.0.0/16", "198.51.100.0/28"}
    assert set(site.domains) == {"zorvia.example", "zorvia.lan"}
    assert site.brands == ("zorvia",)
    assert default_site_file().stat().st_mode & 0o077 == 0
    assert "exists" in scanveil("site", "init", INCIDENT / "data", status=2).err
