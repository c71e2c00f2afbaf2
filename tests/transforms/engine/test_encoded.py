"""Nothing rides along unread in base64 or hex."""

import ast
import base64
import binascii
import bz2
import gzip
import hashlib
import io
import json
import quopri
import random
import re
import zlib

import docx
import pyarrow as pa
import pytest
from scanveil.schemas.errors import UnreadableInput
from scanveil.transforms.detect.disguises import blobs
from scanveil.transforms.engine.batches import File, Records
from scanveil.transforms.engine.passes.base import Pass
from scanveil.transforms.engine.passes.verify import LeakFinder, Verifying
from support import texts
from support.encodings import (
    CAPTURES,
    FILES,
    HOLDERS,
    SPELLINGS,
    b64,
    chunked,
    decodings,
    response,
    wrapped,
    xxd,
    zipped,
)
from support.harness import IP, IP_TOKEN, InMemory, constants, engine, policy, veil

NOTE = "The quarterly audit is done.\nThe gateway at {} is down, and was\nso all of last week.\n"
PLANTED, CLEAN = NOTE.format(IP).encode(), NOTE.format("the edge").encode()
VEILED = NOTE.format(IP_TOKEN).encode()
# Ethernet, IPv4 and TCP, from 10.20.30.41 to 10.20.30.7.
PACKET = bytes.fromhex(
    "001b44113ab7005056c0000808004500003a1c46400040069c2b0a141e290a141e07"
    "c3500015a1b2c3d4e5f607185018faf0e1a20000"
)


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def field(value, **options):
    out = veil(json.dumps({"blob": value}), "a.json", **options)
    return json.loads(out.data)["blob"], out.editor.tally


def stack(seed, data):
    """A file that has the data under some layers, and their names."""
    chance, names = random.Random(seed), []

    def pick(table):
        names.append(chance.choice(list(table)))
        return table[names[-1]]

    if chance.random() < 0.2:
        data = data.decode().encode("utf-16-le")
    for _ in range(chance.randint(1, 2)):
        for table in (FILES, FILES | CAPTURES, CAPTURES):
            data = pick(table)(data) if chance.random() < 0.35 else data
        text = pick(SPELLINGS)(data)
        data = pick(HOLDERS)(text).encode()
    return pick(FILES)(data) if chance.random() < 0.3 else data, names


def holds(data, value):
    return any(value.encode() in decoded for decoded in decodings(data))


@pytest.mark.parametrize("seed", range(120))
def test_a_planted_value_is_in_no_decoding_of_the_output(seed):
    data, names = stack(seed, PLANTED)
    assert holds(data, IP), names
    out = veil(data, "a")
    assert not holds(out.data, IP), names
    assert not out.editor.rejects
    # What is not read is marked and reported. A packet is never read.
    assert holds(out.data, "[WITHHELD: " if out.editor.tally.withheld else "_"), names
    assert "packet" in names or not out.editor.tally.withheld, names


def verified(data):
    working = engine()
    finder = LeakFinder(working.scanner, None, working.pseudonymizer, *[frozenset()] * 3)
    verifying = Verifying(working.settings, finder)
    File.open(InMemory("a", data), working.settings).edit(verifying)
    return {sighting.type for sighting in verifying.sightings}, verifying.rejects


@pytest.mark.parametrize("seed", range(200, 240))
def test_verify_finds_a_planted_value_and_passes_the_output(seed):
    data, names = stack(seed, PLANTED)
    types, rejects = verified(data)
    assert types & {"IP_ADDRESS", "HASH"} or rejects, names
    assert verified(veil(data, "a").data) == (set(), []), names


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_content_comes_back_in_its_spelling(spelling):
    spell, around = SPELLINGS[spelling], HOLDERS["text"]
    assert veil(around(spell(CLEAN)), "a.txt").text == around(spell(CLEAN))
    out = veil(around(spell(PLANTED)), "a.txt").text
    assert [blob.data for blob in blobs(out)] == [VEILED]
    # Whether a value is padded, or in which alphabet, does not always show.
    if spelling not in ("url-safe", "escaped"):
        assert out == around(spell(VEILED))


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_packet_is_withheld(spelling):
    out = veil(HOLDERS["text"](SPELLINGS[spelling](PACKET + b"PASS tulip\r\n")), "a.txt")
    if spelling == "hex":
        assert out.shapes == HOLDERS["text"]("<HASH>")
    else:
        assert re.fullmatch(
            r"It was sent as\n.*\[WITHHELD: a network packet\].?\nand .*\n", out.text
        )
        assert out.editor.tally.withheld == [("", "a network packet")]


@pytest.mark.parametrize("spelling", ["wrapped", "folded", "xxd -p", "hexdump", "tcpdump"])
def test_where_a_file_is_cut_changes_nothing(spelling):
    text = HOLDERS["text"](SPELLINGS[spelling](PLANTED * 2)) * 2
    whole = veil(text, "a.txt").text
    assert {veil(text, "a.txt", piece=size).text for size in range(60, 900, 71)} == {whole}


@pytest.mark.parametrize(
    ("data", "what"),
    [
        (PACKET, "a network packet"),
        (PACKET[14:], "a network packet"),
        (
            b"\x9a\x41\x01\x00\x00\x01" + bytes(6) + b"\x04wiki\x03zor\x03lan\0\0\1\0\1",
            "binary data",
        ),
        (noise(20) + IP.encode() + noise(9), "binary data"),
        (noise(400), "binary data"),
        (b"\x89PNG\r\n\x1a\n" + noise(30), "a picture"),
        (gzip.compress(PLANTED)[:-9], "a file that cannot be read"),
    ],
    ids=range(7),
)
def test_what_no_reader_takes_is_marked_and_reported(data, what):
    value, tally = field(b64(data))
    assert (value, tally.withheld) == (f"[WITHHELD: {what}]", [("field blob", what)])
    assert tally.rejected == 0


@pytest.mark.parametrize("codec", ["cp1252", "utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["Conexão de {}", "Olá,\nà máquina {} não\nresponde."])
def test_text_keeps_its_encoding(codec, text):
    assert field(b64(text.format(IP).encode(codec)))[0] == b64(text.format(IP_TOKEN).encode(codec))


def test_opaque_values_and_long_names_stay():
    values = [
        SPELLINGS[name](noise(size, seed))
        for seed in range(60)
        for size in (16, 20, 32, 48, 64)
        for name in ("base64", "url-safe", "base32")
    ]
    values += [
        "/usr/lib/jvm/temurin/jre/lib/security/policy/unlimited/" * 4 + "README",
        "AbstractSingletonProxyFactoryBeanPostProcessorRegistrationDelegate" * 3,
        "org/apache/hadoop/mapreduce/v2/app/rm/RMContainerAllocator/" * 3,
        "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384-" * 5,
        "application_1485248649253_0147/container_1485248649253_0147_01_000002/" * 3 + "Stderr",
        "A" * 400,
        "A" * 200 + "B" * 4 + "C" * 200,
        "1234567890" * 30,
        "10 20 30 40 50 60 70 80 90 10 11 12 13 14 15 16 17 18 19 00 00 00 00 00 00 00",
        "\n".join(SPELLINGS["url-safe"](noise(32, seed)) for seed in range(9)),
        "\n".join(b64(noise(24, seed)) for seed in range(9)),
    ]
    out = veil(json.dumps(values), "a.json")
    assert json.loads(out.data) == values


def test_short_ids_that_decode_to_text_by_chance_stay():
    ids = [noise(size, seed) for seed in range(1500) for size in (8, 9)]
    text = "".join(f"{n.hex() if len(n) == 8 else b64(n)} ok\n" for n in ids) + "4849c83e5840684c"
    assert veil(text, "a.txt", policy={"default": "rules"}).text == text


def test_a_list_of_digests_is_not_one_hex_string():
    text = "".join(f"{hashlib.sha256(bytes(n)).hexdigest()}\n" for n in range(40))
    assert veil(text, "a.txt").shapes == "<HASH>\n" * 40
    assert veil(text, "a.txt", preserve_entities=["HASH"]).text == text


def test_a_key_goes_whole_or_stays_as_the_settings_say():
    pem = f"-----BEGIN CERTIFICATE-----\n{wrapped(b64(noise(400)), 64)}\n-----END CERTIFICATE-----"
    assert veil(pem, "a.txt").shapes == "<CERTIFICATE>"
    assert veil(pem, "a.txt", preserve_entities=["CERTIFICATE"]).text == pem
    header = f"Authorization: Bearer {wrapped(b64(noise(400)), 64)}"
    assert veil(header, "a.txt").shapes == "Authorization: Bearer <AUTH_TOKEN>"


@pytest.mark.parametrize("name", ["gzip", "bzip2", "xz", "zstd", "zlib", "deflate", "chunked"])
def test_what_does_not_change_keeps_its_bytes(name):
    value = b64((FILES | CAPTURES)[name](CLEAN))
    assert field(value)[0] == value


def test_the_name_in_a_gzip_header_does_not_ride_along():
    packed = gzip.compress(CLEAN)
    named = packed[:3] + b"\x08" + packed[4:10] + f"{IP}.log\0".encode() + packed[10:]
    new = base64.b64decode(field(b64(named))[0])
    assert gzip.decompress(new) == CLEAN and IP.encode() not in new


@pytest.mark.parametrize(
    ("name", "pack", "unpack"),
    [
        (b"gzip", gzip.compress, gzip.decompress),
        (b"deflate", zlib.compress, zlib.decompress),
        (
            b"br",
            lambda data: pa.compress(data, "brotli", asbytes=True),
            lambda data: pa.decompress(data, len(VEILED), "brotli", asbytes=True),
        ),
    ],
)
def test_a_compressed_response_stays_valid(name, pack, unpack):
    def message(body):
        return response(body, b"Content-Encoding: " + name, b"Content-Length: %d" % len(body))

    new = base64.b64decode(field(b64(message(pack(PLANTED))))[0])
    body = new.partition(b"\r\n\r\n")[2]
    assert (new, unpack(body)) == (message(body), VEILED)


def test_a_value_that_chunks_cut_in_two():
    new = base64.b64decode(field(b64(chunked(b"the gateway is " + IP.encode())))[0])
    body = f"the gateway is {IP_TOKEN}".encode()
    assert new.partition(b"\r\n\r\n")[2] == b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body)


def test_only_the_binary_part_of_an_upload_is_withheld():
    upload = (
        b"POST /a HTTP/1.1\r\nContent-Type: multipart/form-data; boundary=x\r\n\r\n--x\r\n"
        b'Content-Disposition: form-data; name="password"\r\n\r\n%b\r\n--x\r\n'
        b'Content-Disposition: form-data; name="f"; filename="a"\r\n\r\n%b\r\n--x--\r\n'
    )
    new = base64.b64decode(field(b64(upload % (b"tulip", noise(99))))[0])
    assert re.sub(rb"_\w{16}", b"", new) == upload % (b"[PASSWORD]", b"[WITHHELD: binary data]")


def test_inner_fields_are_read_and_their_names_go_everywhere():
    inner = zipped(b"hostname,n\nlontra,1\nariranha,2\n")
    record = texts.veil_record({"note": "lontra is down", "blob": b64(inner)})
    assert re.fullmatch(r"\[HOSTNAME_\w+\] is down", record["note"])
    assert holds(record["blob"].encode(), record["note"].split()[0])


def test_a_policy_that_keeps_other_fields_does_not_keep_the_inner_ones():
    value, _ = field(b64(b'{"peer": "%b"}' % IP.encode()), policy=policy({"blob": "detect"}))
    assert json.loads(base64.b64decode(value)) == {"peer": IP_TOKEN}


def test_json_that_a_capture_cut_short_is_read_as_text():
    cut = '{"rows": [{"peer": "%s"}, {"pe'
    assert field(b64((cut % IP).encode()))[0] == b64((cut % IP_TOKEN).encode())


def test_stix_stays_valid():
    artifact = {"type": "artifact", "spec_version": "2.1", "id": "a", "payload_bin": b64(PACKET)}
    new = json.loads(veil(json.dumps(artifact), "a.json").data)["payload_bin"]
    assert base64.b64decode(new, validate=True) == b"[WITHHELD: a network packet]"


def test_counts_depend_neither_on_caches_nor_on_repeats():
    row = {"a": b64(PACKET), "b": b64(gzip.compress(PLANTED)), "c": b64(zipped(bytes(99) + PACKET))}
    working = engine()
    tallies = [working.run(Records([row] * 3))[0].tally for _ in range(2)]
    table = "a,b,c\n" + f"{','.join(row.values())}\n" * 3
    for tally in (*tallies, veil(table, "a.csv").editor.tally):
        assert (tally.records, tally.rejected, tally.entities) == (3, 3, {"IP_ADDRESS": 3})
        assert sorted((place.split("-")[0], what) for place, what in tally.withheld) == [
            *[("field a", "a network packet")] * 3,
            *[("field c, unread", "a file that cannot be read")] * 3,
        ]


@pytest.mark.parametrize(
    "dump",
    [
        # The text beside the bytes is not theirs.
        xxd(CLEAN).replace("The quarterly", f"{IP}  "),
        # `hexdump` swaps the bytes of each group.
        "0000000 3031 322e 2e30 3033 342e 2031 7369 6420\n0000010 776f 0a6e\n0000014",
        # A log has each row as a record.
        xxd(PLANTED).split("\n")[2],
        xxd(PLANTED[:50]).split("\n")[3],
    ],
    ids=range(4),
)
def test_a_dump_that_cannot_be_read_with_certainty_is_withheld(dump):
    assert field(dump)[0] == "[WITHHELD: a dump of bytes]"


def od(data):
    rows = (f"{at:07o} {data[at : at + 16].hex(' ')}\n" for at in range(0, len(data), 16))
    return f"{''.join(rows)}{len(data):07o}"


def uuencoded(data):
    rows = (binascii.b2a_uu(data[at : at + 45], backtick=True) for at in range(0, len(data), 45))
    return f"begin 644 a\n{b''.join(rows).decode()}`\nend\n"


@pytest.mark.parametrize(
    "spell",
    [
        od,
        uuencoded,
        lambda data: base64.a85encode(data, adobe=True).decode(),
        lambda data: "[ 12.5] rx: " + xxd(data).replace("\n", "\n[ 12.5] rx: "),
        lambda data: "> " + wrapped(b64(data), 64, "\n> "),
        lambda data: '"V"=hex:' + wrapped(data.hex(","), 72, "\\\r\n  "),
        lambda data: f"GET /api/v1/show/{b64(data)}",
        lambda data: f"INSERT INTO t VALUES (0x{data.hex()});",
    ],
)
def test_rarer_spellings(spell):
    assert field(spell(PLANTED))[0] == spell(VEILED)


def test_a_bytes_literal():
    value, _ = field(f"sent {gzip.compress(PLANTED)!r}")
    assert gzip.decompress(ast.literal_eval(value.removeprefix("sent "))) == VEILED


def test_base64_with_the_soft_breaks_of_quoted_printable():
    out = field(quopri.encodestring(f"data {b64(PLANTED * 2)}".encode()).decode())[0]
    assert quopri.decodestring(out.encode()).decode() == f"data {b64(VEILED * 2)}"


def test_a_document_in_a_calendar():
    document = docx.Document()
    document.add_paragraph(f"The gateway is {IP}.")
    document.save(saved := io.BytesIO())
    event = "BEGIN:VEVENT\r\n{}\r\nSUMMARY:Audit\r\nEND:VEVENT\r\n".format
    out = veil(event(SPELLINGS["folded"](saved.getvalue())), "a.ics")
    assert out.text == event(SPELLINGS["folded"](f"The gateway is {IP_TOKEN}.\n".encode()))


def test_a_saved_response_is_read_like_a_captured_one():
    out = veil(chunked(gzip.compress(PLANTED)), "reply.txt")
    assert out.records()[-2] == {"text": f"The gateway at {IP_TOKEN} is down, and was"}


@pytest.mark.parametrize("name", [*FILES, "nothing"])
def test_a_bomb_is_refused_before_it_is_scanned(name):
    data = FILES.get(name, bytes)(bz2.compress(b"all is well\n" * 9000) * 300)
    with constants({"limits.EXPANSION_FREE_BYTES": 1 << 20, "limits.EXPANSION": 20}):
        value, tally = field(b64(data))
        assert holds(value.encode(), "[WITHHELD: content that unpacks to too much]")
        assert tally.rejected and tally.texts < 20
        with pytest.raises(UnreadableInput, match="times its size"):
            file = File.open(InMemory("a", data), engine().settings)
            # A mail's attachments are only measured as it is read.
            assert name == "mail"
            file.edit(Pass(engine().settings))
