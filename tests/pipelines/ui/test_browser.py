"""From a dropped folder to a checked receipt, in a real browser."""

import gzip
import io
import json
import shutil
from pathlib import Path

import pymupdf
from PIL import Image, ImageDraw
from selenium.webdriver.common.keys import Keys
from support import ROOT, audit_log, occurs, shapes, tree, write
from support.pages import saved
from support.texts import with_suspects
from support.ui import Page, served

WORDS, LOG = with_suspects()
HOSTILE = "<img src=x onerror=document.title=1>"
MESSY = {
    "logs/jobs.log": LOG + f"plan blue heron is on, says 10.20.4.17 {HOSTILE}\n",
    "logs/old/jobs.log.gz": gzip.compress(f"{LOG}blue heron again\n".encode()),
    f"{HOSTILE}.csv": f"hostname;{HOSTILE};remark\r\ntamandua;5;first\r\n".encode("utf-16"),
    "cut.json": '{"password": "Fak3-pass',
    ".DS_Store": b"\0\0\0\1Bud1",
}


def logo():
    picture = Image.new("RGB", (240, 120), "white")
    ImageDraw.Draw(picture).ellipse((20, 10, 220, 110), fill=(220, 30, 30))
    return saved(picture)


def report(*texts):
    made = pymupdf.open()
    for text in texts:
        page = made.new_page(width=520, height=300)
        page.insert_image((400, 10, 500, 60), stream=logo())
        page.insert_text((20, 100), text, fontsize=11)
    return made.tobytes()


def has_red(page):
    picture = Image.open(io.BytesIO(page.get_pixmap().tobytes("png"))).convert("RGB")
    return any(red > 180 and green < 80 for _, (red, green, _) in picture.getcolors(1 << 24))


def chosen(page):
    return page.find("#detail h2").text


def test_a_messy_folder_goes_from_drop_to_a_checked_receipt(scanveil, browser, monkeypatch):
    with served() as server:
        page = Page(browser, server)
        page.drop(Path(write(MESSY, "case 7")))
        page.find("#chosen", "4 files")
        page.find("[aria-label='Treatment of remark']").send_keys("Remove")
        page.until(lambda: server.get("state")["plan"]["fields"])
        page.up_to_date(lambda: page.click("#go"))
        assert "cut.json" in page.find("#rejects").text

        page.click("a", "Review")
        replaced = chosen(page)
        assert replaced in WORDS and replaced in page.find(".places li", "jobs.log").text
        page.up_to_date(lambda: page.press("r"))
        kept = chosen(page)
        page.up_to_date(lambda: page.press("k"))
        regretted = chosen(page)
        page.up_to_date(lambda: page.press("r"))
        page.up_to_date(lambda: page.press("u"))
        page.find("#file").send_keys("case 7/logs/jobs.log")
        page.until(lambda: "blue heron" in page.find("#sides").text)
        page.select("#sides .after", "blue heron")
        page.up_to_date(lambda: page.click("#mark"))
        assert page.find("#sides .before", "plan").text.endswith(f"10.20.4.17 {HOSTILE}")

        signer = page.sign()
        assert "suspects left in clear" in page.find("#verdict").text
        out = page.download(Path("downloads"))
        assert browser.title == "scanveil" and page.errors() == []

    files = tree(out / "case 7")
    logs = files["logs/jobs.log"].decode() + gzip.decompress(files["logs/old/jobs.log.gz"]).decode()
    assert [occurs(v, logs) for v in (replaced, kept, regretted, "heron")] == [0, 1, 1, 0]
    table = files[f"{HOSTILE}.csv"].decode("utf-16")
    assert "<HOSTNAME>;5" in shapes(table) and "first" not in table
    receipt = json.loads((out / "_scanveil/receipt.json").read_text())
    assert receipt["verify"]["passed"] and receipt["rejected"] == 1 and receipt["suspects_left"]
    actions = {entry["action"] for entry in audit_log(runs=True)}
    assert {"run", "review approve", "review keep", "review undo", "ui view", "sign"} < actions
    for name in ("SCANVEIL_KEY", "SCANVEIL_STATE"):
        monkeypatch.delenv(name)
    assert "Duty officer" in scanveil("receipt", out, "--signer", signer).out


def test_a_report_loses_its_logo_and_a_marked_word(scanveil, browser):
    first = "Client: Quillmarsh Diagnostics, Inc.\nThe plan lighthouse runs on 10.20.4.17."
    write({"report.pdf": report(first, "We used Nmap 7.94."), "annex.pdf": report("lighthouse")})
    with served() as server:
        page = Page(browser, server)
        page.drop(*Path("in").iterdir())
        page.find("#chosen", "2 files")
        page.click(".purposes label", "Pentest report")
        page.until(page.find("#layout").is_selected)
        page.up_to_date(lambda: page.click("#go"))
        page.click("nav a", "Sign-off")
        page.find("#verdict", "1 picture not looked at")

        page.click("nav a", "Review")
        page.select("#sides .before .page span", "lighthouse")
        page.up_to_date(lambda: page.press("m"))
        page.click("#tab-pictures")
        assert "In 3 places" in page.find("figure").text and len(page.all("figure")) == 1
        page.up_to_date(lambda: page.press("c"))
        page.find("figure", "Covered")
        page.sign()
        page.find("#verdict", "Ready to sign")
        out = page.download(Path("downloads"))
        assert page.errors() == []

    pages = [page for file in out.glob("*.pdf") for page in pymupdf.open(file)]
    text = "".join(page.get_text() for page in pages)
    assert len(pages) == 3 and not any(map(has_red, pages))
    assert has_red(pymupdf.open("in/annex.pdf")[0])
    assert "Nmap 7.94" in text and not any(v in text for v in ("Quillmarsh", "lighthouse"))
    scanveil("receipt", out)


def test_decisions_and_choices_survive_a_restart(scanveil, browser):
    write({"a.log": LOG})
    with served("in") as server:
        page = Page(browser, server)
        page.find("#brand").send_keys("drained", Keys.TAB)
        page.up_to_date(lambda: page.click("#go"))
        page.click("a", "Review")
        kept = chosen(page)
        page.up_to_date(lambda: page.press("k"))
        retyped = chosen(page)
        page.up_to_date(lambda: page.press("t", "PERSON", Keys.ENTER))
        page.up_to_date(lambda: page.press("g", "r"))
        before = server.outputs()["a.log"].decode()
        server.process.kill()
    assert occurs(kept, before) and "[PERSON_" in before and not occurs(retyped, before)
    with served("in") as server:
        page = Page(browser, server)
        assert page.find("#brand").get_property("value") == "drained"
        page.up_to_date(lambda: page.click("#go"))
        assert server.outputs()["a.log"].decode() == before
        items = server.items()
    assert (items[kept]["decision"], items[retyped]["type"]) == ("keep", "PERSON")


def test_an_incident_needs_a_profile_and_lists_what_it_keeps(scanveil, browser):
    shutil.copytree(ROOT / "examples/incident/data", "in")
    with served("in") as server:
        page = Page(browser, server, (420, 800))
        page.click(".purposes label", "Share an incident")
        page.find("#run", "Save a site profile first")
        page.click("button", "Suggest from the files")
        page.until(lambda: "zorvia" in page.find("#site").get_property("value"))
        page.click("button", "Save the profile")
        page.up_to_date(lambda: page.click("#go"))
        assert page.fits()
        page.click("a", "Review")
        page.find(".places li button")
        assert page.fits() and "hostile" in {item["kind"] for item in server.items().values()}
        page.sign()
        assert page.fits() and page.errors() == []


def test_a_text_goes_and_its_answer_comes_back(scanveil, browser):
    with served() as server:
        page = Page(browser, server)
        page.find("#pasted").send_keys(f"Is 10.20.4.17 safe? {HOSTILE}")
        page.click("button", "Pseudonymize")
        veiled = page.find("#answer").text
        assert shapes(veiled) == f"Is <IP_ADDRESS> safe? {HOSTILE}"
        page.find("#pasted").clear()
        page.find("#pasted").send_keys(f"No. {veiled}")
        page.find("#reason").send_keys("case 7")
        page.click("button", "Reveal")
        page.find("#answer", "No. Is 10.20.4.17 safe?")
        assert audit_log()[-1]["reason"] == "case 7"

        page.click("nav a", "Review")
        page.click("a", "Go to Start")
        server.process.kill()
        page.find("#pasted").send_keys("x")
        page.click("button", "Pseudonymize")
        page.find(".notice", "does not answer")
