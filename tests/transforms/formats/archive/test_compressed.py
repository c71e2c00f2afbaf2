import bz2
import gzip
import io
import lzma
import pickle

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st
from scanveil.transforms.formats.common.streams import View
from scanveil.transforms.formats.limits import Budget
from support.harness import IP, IP_TOKEN, constants, rejection, veil
from support.strategies import planted, sizes

KINDS = {
    "gz": (gzip.compress, gzip.decompress),
    "bz2": (bz2.compress, bz2.decompress),
    "xz": (lambda data: lzma.compress(data, preset=0), lzma.decompress),
    "zst": (zstandard.compress, lambda data: zstandard.decompress(data, 1 << 24)),
}
each_kind = pytest.mark.parametrize("kind", KINDS)


@given(st.sampled_from(list(KINDS)), planted, sizes)
def test_members_are_one_stream_wherever_they_are_cut(kind, text, cut):
    pack, unpack = KINDS[kind]
    data = f"log {text}".encode()
    out = veil(pack(data[:cut]) + pack(data[cut:]), f"a.log.{kind}")
    assert unpack(out.data) == data.replace(IP.encode(), IP_TOKEN.encode())


@each_kind
def test_the_inner_format_gives_names_and_records(kind):
    out = veil(KINDS[kind][0](f"ip,n\n{IP},1\n".encode()), f"a.csv.{kind}")
    assert out.records() == [{"ip": IP_TOKEN, "n": "1"}]
    assert out.format.output_name(f"a.csv.{kind}") == f"a.csv.{kind}"
    assert out.format.exported_name(f"a.csv.{kind}", "jsonl") == "a.csv.jsonl"
    assert pickle.loads(pickle.dumps(out.format)).name == out.format.name


def test_the_gzip_header_loses_name_and_time():
    packed = io.BytesIO()
    with gzip.GzipFile("payroll.log", "wb", fileobj=packed, mtime=99) as file:
        file.write(b"ok\n")
    assert veil(packed.getvalue(), "a.gz").data[3:8] == bytes(5)


@each_kind
def test_a_cut_or_corrupt_stream_is_rejected(kind):
    packed = KINDS[kind][0](b"all is well\n" * 50)
    for end in range(12, len(packed)):
        assert "cut short" in rejection(packed[:end], f"a.{kind}")
    assert "corrupt" in rejection(packed + b"something else entirely", f"a.{kind}")


@each_kind
def test_expansion_is_bounded(kind):
    with constants({"limits.EXPANSION_FREE_BYTES": 1000, "limits.EXPANSION": 5}):
        assert "times its size" in rejection(KINDS[kind][0](b"ok\n" * 99_000), f"a.{kind}")


def test_layers_are_bounded():
    data = b"ok"
    for _ in range(8):
        data = gzip.compress(data)
    assert "times over" in rejection(data, "a.gz")


def test_a_huge_window_is_refused():
    assert "MiB to unpack" in rejection(b"\x28\xb5\x2f\xfd\x00\xa0\x11\x00\x00ok", "a.zst")


@given(st.lists(st.tuples(st.integers(0, 99_000), st.integers(0, 20_000)), max_size=6))
def test_a_view_seeks_like_a_file(reads):
    data = bytes(range(251)) * 390
    chunks = [data[at : at + 999] for at in range(0, len(data), 999)]
    with constants({"common.streams._HEAD_BYTES": 5000}), View(lambda: chunks, Budget(0)) as view:
        for at, size in reads:
            view.seek(at)
            assert view.read(size) == data[at : at + size]
        assert view.seek(0, io.SEEK_END) == len(data)
