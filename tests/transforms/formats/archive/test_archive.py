import gzip
import io
import re
import tarfile
import warnings
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.harness import IP, IP_TOKEN, constants, rejection, veil
from support.strategies import texts

BARE = IP_TOKEN.strip("[]")


def zipped(members, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(out, "w") as archive:
        archive.comment = b"packed by quillon"
        for name, data in members:
            info = zipfile.ZipInfo(name)
            info.comment = b"quillon"
            archive.writestr(info, data, method)
    return out.getvalue()


def tarred(members):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, data in members:
            info = tarfile.TarInfo(name)
            info.uname, info.pax_headers = "quillon", {"comment": "quillon"}
            if data is None:
                info.type, info.linkname = tarfile.SYMTYPE, "/home/quillon"
            info.size = len(data or b"")
            archive.addfile(info, io.BytesIO(data or b""))
    return out.getvalue()


def unpacked(data):
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return [(info.filename, archive.read(info)) for info in archive.infolist()]
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        return [(info.name, archive.extractfile(info).read()) for info in archive]


both = pytest.mark.parametrize("pack", [zipped, tarred])


@given(st.sampled_from([zipped, tarred]), st.lists(texts, min_size=1, max_size=3))
def test_only_identifiers_change(pack, contents):
    members = [(f"d/{n}.txt", f"log {text}".encode()) for n, text in enumerate(contents)]
    out = veil(pack(members), "a").data
    assert unpacked(out) == [(n, d.replace(IP.encode(), IP_TOKEN.encode())) for n, d in members]
    assert b"quillon" not in out


@both
def test_names_are_pseudonymized_relative_and_distinct(pack):
    names = ["/a.txt", "../../a.txt", "C:\\A.txt", "x\\..\\b", "x/b/c", f"{IP}/{IP}.log", ".."]
    out = veil(pack([(name, b"ok") for name in names]), "a")
    expected = ["a.txt", "a-2.txt", "A-3.txt", "x/b", "x/b-2/c", f"{BARE}/{BARE}.log", "unnamed"]
    assert [name for name, _ in unpacked(out.data)] == expected


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_zip_methods(method):
    out = veil(zipped([("a.txt", IP)], method), "a.zip")
    assert unpacked(out.data) == [("a.txt", IP_TOKEN.encode())]


def test_a_symbolic_link_is_marked_in_its_place():
    out = veil(tarred([("link", None), ("a.txt", b"ok")]), "a.tar")
    marker = ("link.withheld.txt", b"[WITHHELD: a symbolic link]\n")
    assert unpacked(out.data) == [marker, ("a.txt", b"ok")]
    assert out.editor.tally.withheld == [("link", "a symbolic link")]


def test_a_hard_link_follows_its_file():
    def link(name, target):
        info = tarfile.TarInfo(name)
        info.type, info.linkname = tarfile.LNKTYPE, target
        return info.tobuf()

    data = tarred([(f"./{IP}.log", IP.encode())]).rstrip(b"\0")
    data += bytes(-len(data) % 512) + link("b.log", f"./{IP}.log") + link("c", "/etc/shadow")
    out = veil(data + bytes(1024), "a.tar")
    assert unpacked(out.data) == [
        (f"{BARE}.log", IP_TOKEN.encode()),
        ("b.log", IP_TOKEN.encode()),
        ("c.withheld.txt", b"[WITHHELD: a hard link]\n"),
    ]
    assert IP.encode() not in out.data and b"shadow" not in out.data
    assert out.records()[1] == {"member": "b.log", "record": {"text": IP_TOKEN}}


def test_bad_members_are_rejected_alone():
    members = [(f"{IP}.txt", "locked"), ("b.txt", "damaged"), ("c.txt", "ok")]
    data = bytearray(zipped(members, zipfile.ZIP_STORED).replace(b"damaged", b"dAmaged"))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    out = veil(bytes(data), "a.zip")
    marker = b"[WITHHELD: a file that cannot be read]\n"
    members = [(re.sub("-[0-9a-f]{8}", "", name), data) for name, data in unpacked(out.data)]
    assert members == [*[("unread.withheld.txt", marker)] * 2, ("c.txt", b"ok")]
    found = [(reject.place, reject.cause[:10]) for reject in out.editor.rejects]
    assert found == [(f"{BARE}.txt", "is encrypt"), ("b.txt", "is corrupt")]


def test_a_cut_archive_is_rejected_whole():
    members = [("a.txt", b"ok"), ("b.zip", zipped([("c.txt", b"ok")])), ("d.txt", b"ok" * 99)]
    data = tarred(members)
    for end in range(512, len(data.rstrip(b"\0")) + 512, 256):
        assert "cut short" in rejection(data[:end], "a.tar")
    data = zipped(members, zipfile.ZIP_STORED)
    for end in range(40, len(data) - 30, 23):
        assert "cut short" in rejection(data[:end], "a.zip")


def test_nested_layers_and_their_records():
    inner = zipped([("a.jsonl.gz", gzip.compress(b'{"ip":"%b"}\n' % IP.encode()))])
    data = gzip.compress(tarred([("b.zip", inner)]))
    out = veil(data, "a.tgz")
    assert out.format.output_name("a.tgz") == "a.tgz"
    assert out.records() == [
        {"member": "b.zip", "record": {"member": "a.jsonl.gz", "record": {"ip": IP_TOKEN}}}
    ]
    assert veil(data, "a.tgz").data == out.data


def test_nested_layers_share_one_budget():
    members = [(f"{n}.gz", gzip.compress(b"ok\n" * 3000)) for n in range(40)]
    with constants({"limits.EXPANSION_FREE_BYTES": 100_000, "limits.EXPANSION": 2}):
        assert "times its size" in rejection(zipped(members), "a.zip")


@both
def test_members_are_counted(pack):
    with constants({"limits.MEMBERS": 2}):
        assert "2 members" in rejection(pack([(name, b"ok") for name in "abc"]), "a")
