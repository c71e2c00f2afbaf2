"""Large compressed and transcoded files are shared among the workers."""

import bz2
import gzip
import lzma
from pathlib import Path

import pytest
import zstandard
from scanveil.transforms.engine import files, staging
from support import shapes

ROWS = [f"café 10:00:{n % 60:02} from 10.20.{n // 200}.{n % 200 + 1} done\n" for n in range(3000)]
TEXT = "".join(ROWS) + "hostname: zorvia-db\n"
EXPECTED = "".join(row.split("from")[0] + "from <IP_ADDRESS> done\n" for row in ROWS)


def unzstd(data):
    return zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True).read()


WRAPPERS = {
    "a.log.gz": (gzip.compress, gzip.decompress, "utf-8"),
    "a.log.bz2": (bz2.compress, bz2.decompress, "utf-8"),
    "a.log.xz": (lzma.compress, lzma.decompress, "utf-8"),
    "a.log.zst": (zstandard.compress, unzstd, "utf-8"),
    "a.log": (bytes, bytes, "utf-16"),
    "wide.log.gz": (gzip.compress, gzip.decompress, "utf-16"),
}


@pytest.fixture
def units(monkeypatch):
    """The units that were rewritten, in a run whose sizes are scaled down."""
    monkeypatch.setattr(files, "_STAGED_BYTES", 0)
    monkeypatch.setattr(files, "_unit_size", lambda _: 40_000)
    monkeypatch.setattr(staging, "_SEGMENT_BYTES", 25_000)
    seen, rewrite = [], files._rewrite

    def noting(engine, unit, stem, space, known):
        seen.append(unit.source.name)
        assert not any(b"zorvia" in f.read_bytes() for f in Path(space.folder.path).glob("staged*"))
        return rewrite(engine, unit, stem, space, known)

    monkeypatch.setattr(files, "_rewrite", noting)
    return seen


def put(name, data):
    Path("in").mkdir(exist_ok=True)
    Path("in", name).write_bytes(data)


def test_each_is_split_and_comes_back_in_its_own_wrapping(scanveil, units):
    for name, (pack, _, encoding) in WRAPPERS.items():
        put(name, pack(("on zorvia-db\n" + TEXT).encode(encoding)))
    scanveil("run", "in", "-o", "out", "--strategy", "regex", "--workers", "1")
    for name, (_, unpack, encoding) in WRAPPERS.items():
        assert units.count(name) > 2
        text = unpack(Path("out", name).read_bytes()).decode(encoding)
        assert shapes(text) == f"on <HOSTNAME>\n{EXPECTED}hostname: <HOSTNAME>\n"
    assert not list(Path("out").rglob("staged*"))
    scanveil("verify", "out")


def test_a_stream_that_is_cut_short_is_rejected_whole(scanveil, units):
    put("a.log.gz", gzip.compress(TEXT.encode() * 30)[:-20])
    result = scanveil("run", "in", "-o", "out", "--strategy", "regex", "--workers", "1", status=3)
    assert "cut short" in result.err
    assert not Path("out/a.log.gz").exists()
