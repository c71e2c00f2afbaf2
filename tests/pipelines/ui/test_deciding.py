"""What the page's decisions do to the output."""

import io
import json
import os
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from PIL import Image
from support import manifest, occurs, shapes, tree, write
from support.pages import picture, saved
from support.texts import with_suspects
from support.ui import served

FILES = {
    "a.log": "plan blue heron starts at 10.20.4.17\n",
    "b.json": '{"note": "Blue  Heron", "hostname": "tamandua", "size": 5}',
    "c.csv": "hostname,remark\ncapivara,fine\n",
    "d.txt": "Ask tamandua.\n",
}


def texts(outputs):
    return {name: content.decode() for name, content in outputs.items() if "/" not in name}


@pytest.mark.parametrize("style", ["token", "surrogate"])
def test_only_what_a_decision_bears_on_is_redone(scanveil, style):
    with served(write(FILES), "--style", style, "--project", "p") as server:
        assert server.run(project="p")["result"]["redone"] == 4
        first = texts(server.outputs())
        assert server.decide("replace", ("blue heron", "ORGANIZATION"))["result"]["redone"] == 2
        assert "heron" not in str(texts(server.outputs())).lower()
        server.post("undo")
        assert texts(server.outputs()) == first
        assert server.post("sign", by="x", purpose="x", recipient="x")["failures"] == []
        assert server.decide("keep", ("tamandua", "HOSTNAME"))["result"]["redone"] == 2
        server.decide("replace", ("fine", "PERSON"), ("10.20.4.17", "HOSTNAME"))
        last = texts(server.outputs())
    assert last["d.txt"] == FILES["d.txt"] and "fine" not in last["c.csv"]
    scanveil.regex(FILES, "--style", style, "--project", "p")
    assert texts(tree("out")) == last


def test_items_are_grouped_by_value_with_the_riskiest_first(scanveil):
    _, log = with_suspects()
    with served(write({"a.log": log, "b.log": log})) as server:
        server.run()
        items = list(server.items().values())
        left = [item for item in items if item["kind"] == "left"]
        assert left and items[: len(left)] == left and {item["count"] for item in items} == {2}
        assert left[0]["score"] > left[-1]["score"]
        gone = next(item["value"] for item in items if item["kind"] == "replaced")
        places = server.post("places", value=gone)["places"]
        assert [place["file"] for place in places] == [0, 1]
        assert gone in [part[0] for part in places[0]["text"] if isinstance(part, list)]
        server.decide("replace", *((item["value"], item["type"]) for item in left))
        assert not any(occurs(item["value"], texts(server.outputs())["a.log"]) for item in left)
        assert server.get("release")["open"] == []


def test_each_field_shows_what_it_gets_and_can_get_something_else(scanveil):
    with served(write({"b.json": FILES["b.json"]})) as server:
        (table,) = server.get("fields")["tables"]
        found = {field["path"]: field["found"] for field in table["fields"]}
        assert found["hostname"] == [["HOSTNAME", 1]] and found["note"] == []
        rules = {"note": {"action": "force", "types": ["BRAND"]}, "hostname": {"action": "keep"}}
        server.run(fields=rules)
        written = json.loads(shapes(texts(server.outputs())["b.json"]))
        assert written == {"note": "<BRAND>", "hostname": "tamandua", "size": 5}
        assert server.get("release")["kept_fields"] == ["hostname"]


def test_a_table_stands_beside_its_original(scanveil):
    with served(write({"c.csv": FILES["c.csv"]})) as server:
        server.run()
        view = server.get("view", file=0)
    ((before, after),), remark = view["rows"][0]
    assert view["columns"] == [["hostname"], ["remark"]]
    assert (before, shapes(after), remark) == ("capivara", "<HOSTNAME>", ["fine"])


def test_a_long_text_is_shown_a_window_at_a_time(scanveil):
    lines = [f"step {n} " + "word " * (2000 * (n == 70)) for n in range(200)]
    with served(write({"a.log": "\n".join(lines)})) as server:
        server.run()
        shown, at = [], 0
        while at is not None:
            view = server.get("view", file=0, at=at)
            shown, at = [*shown, *(cell for (cell,) in view["rows"])], view["next"]
    assert "".join(text for (text,) in shown) == "".join(lines)


def test_a_training_set_is_reviewed_and_signed(scanveil):
    text = "The blue heron project moved its database to 10.20.4.17 last week, and the old "
    with served(write({"a.txt": text + "machine was switched off for good."})) as server:
        server.run(purpose="training")
        assert ["10.20.4.17", "[IP_1]"] in server.get("view", file=0)["rows"][0][1]
        server.decide("replace", ("blue heron", "BRAND"))
        signed = server.post("sign", by="Duty officer", purpose="Training", recipient="Our lab")
        assert signed["failures"] == signed["problems"] == []
        outputs = server.outputs()
    (shard,) = (content for name, content in outputs.items() if name.endswith(".parquet"))
    assert pq.read_table(io.BytesIO(shard))["text"][0].as_py().startswith("The [BRAND_1] project")
    scanveil("receipt", write(outputs, "sent"))


def test_nothing_stale_is_downloaded_or_signed(scanveil):
    with served(write(FILES), "-o", "out") as server:
        server.run()
        server.post("sign", by="Duty officer", purpose="Case 7", recipient="A peer")
        server.post("plan", plan={"brand": "heron"})
        assert server.http.get("api/download").status_code == 400
        release = dict.fromkeys(("by", "purpose", "recipient"), "x")
        assert server.http.post("api/sign", json=release).status_code == 400
        server.run(brand="heron")
    assert not Path("out/_scanveil/receipt.json").exists()


def test_a_colleagues_covered_picture_is_covered_here_after_a_merge(scanveil):
    with served(write({"a.png": saved(picture("A logo"))}), "--state", "theirs") as server:
        server.run(keep_layout=True)
        server.post("decide_picture", number=0, action="cover")
    scanveil.regex({}, "--keep-layout")
    assert Image.open("out/a.png").convert("L").getextrema() == (0, 255)
    scanveil("vault", "merge", "theirs")
    release = "--by", "x", "--purpose", "x", "--recipient", "x"
    assert "covered after this run" in scanveil("sign", "out", *release, status=1).err
    scanveil.regex({}, "--keep-layout", "--overwrite")
    assert Image.open("out/a.png").convert("L").getextrema() == (0, 0)


def test_only_runs_that_were_handed_out_stay_on_record(scanveil):
    with served(write(FILES)) as server:
        server.run()
        server.decide("replace", ("fine", "PERSON"))
        write(server.outputs(), "sent")
        for word in ("heron", "starts", "plan"):
            server.decide("replace", (word, "PERSON"))
    records = [run.name for run in Path(os.environ["SCANVEIL_STATE"]).glob("*/runs/*")]
    assert len(records) == 2 and manifest("sent")["run"] in records


def test_a_name_that_is_not_utf8_can_be_downloaded(scanveil):
    with served(write({"caf\udce9.txt": "open\n"})) as server:
        server.run()
        assert texts(server.outputs()) == {"café.txt": "open\n"}
