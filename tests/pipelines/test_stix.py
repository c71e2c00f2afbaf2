import json
from pathlib import Path

import stix2
from support import token

SHA256 = "0123456789abcdef" * 4


def bundle():
    who = stix2.Identity(name="Quill Traders", identity_class="organization")
    address = stix2.IPv4Address(value="10.20.4.17")
    marked = {"created_by_ref": who, "object_marking_refs": [stix2.TLP_AMBER]}
    pattern = f"[file:hashes.'SHA-256' = '{SHA256}' AND network-traffic:dst_port = 4444]"
    indicator = stix2.Indicator(pattern=pattern, pattern_type="stix", **marked)
    return stix2.Bundle(
        who,
        address,
        indicator,
        stix2.TLP_AMBER,
        stix2.File(hashes={"MD5": SHA256[:32], "SHA-256": SHA256}),
        stix2.NetworkTraffic(dst_ref=address, dst_port=4444, protocols=["tcp"]),
        stix2.Sighting(indicator, where_sighted_refs=[who]),
    )


def test_a_bundle_stays_valid_and_comes_back(scanveil):
    before = bundle()
    scanveil.regex({"b.json": before.serialize(pretty=True)})
    text = Path("out/b.json").read_text()
    who, address, indicator, marking, file, traffic, sighting = stix2.parse(text).objects

    assert (who.name, address.value) == (
        token("ORGANIZATION", "Quill Traders"),
        token("IP_ADDRESS", "10.20.4.17"),
    )
    assert (indicator.created_by_ref, traffic.dst_ref) == (who.id, address.id)
    assert (sighting.sighting_of_ref, marking) == (indicator.id, stix2.TLP_AMBER)
    assert (
        f"'{file.hashes['SHA-256']}' AND network-traffic:dst_port = {traffic.dst_port}]"
        in indicator.pattern
    )
    assert file.hashes["SHA-256"].startswith(token("HASH", SHA256)[6:-1])
    assert traffic.dst_port != 4444
    assert [o.id for o in before.objects if o.id in text] == [stix2.TLP_AMBER.id]

    scanveil("verify", "out", "--strict")
    assert json.loads(scanveil("reveal", "out/b.json").out) == json.loads(before.serialize())
    scanveil("run", "out/b.json", "-o", "again", "--strategy", "regex")
    assert stix2.parse(Path("again/b.json").read_text()).objects[0] == who
