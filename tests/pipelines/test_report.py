"""The HTML report, in a real browser."""

from pathlib import Path

import pytest
from selenium.webdriver.common.by import By
from support import manifest, write

HOSTILE = "<img src=x onerror=document.title=1><script>document.title=1<"
FILES = {
    "tamandua.csv": f"hostname,{HOSTILE},<b>score\ntamandua,10.20.4.17,5\ntamandua,10.20.4.17,6\n",
    "<i>hosts.json": '{"up": {"10.20.4.18": {"seen": "by 10.20.4.17"}, "10.20.4.19": "10.9.9.9"}}',
    "<u>cut.json": '{"password": "Fak3-pass',
}


@pytest.fixture
def page(scanveil, browser):
    write({"policy.yaml": 'fields: {"<b>score": keep}'}, ".")
    scanveil.regex(FILES, "--policy", "policy.yaml", status=3)
    browser.get(Path("out/_scanveil/report.html").absolute().as_uri())
    return browser


def rows(page, section):
    found = page.find_elements(By.CSS_SELECTOR, f"#{section} tbody tr")
    return [[cell.text for cell in row.find_elements(By.CSS_SELECTOR, "th, td")] for row in found]


def counts(page, section):
    return {label: int(count) for label, count, _ in rows(page, section)}


def test_the_charts_show_the_manifests_counts(page):
    assert counts(page, "types") == manifest()["entities"] == {"IP_ADDRESS": 6, "HOSTNAME": 2}
    assert sorted(counts(page, "files").values()) == [4, 4]
    assert counts(page, "fields") == {
        "hostname": 2,
        HOSTILE: 2,
        "#name": 2,
        "up.[IP_ADDRESS]": 1,
        "up.[IP_ADDRESS].seen": 1,
    }
    longer, shorter = (
        bar.rect["width"] for bar in page.find_elements(By.CSS_SELECTOR, "#types .bar")
    )
    assert longer / shorter == pytest.approx(3, abs=0.1)
    assert {"Plan", "Find names", "Rewrite"} < {row[0] for row in rows(page, "stages")}
    assert "Texts that had been searched already" in dict(rows(page, "caches"))


def test_text_from_the_inputs_stays_text(page):
    assert "<i>hosts.json" in [row[0] for row in rows(page, "files")]
    assert page.find_element(By.CSS_SELECTOR, "#kept li").text == "<b>score"
    assert page.title.startswith("scanveil run")
    assert page.find_elements(By.CSS_SELECTOR, "script, img, b, u, td i, th i") == []


def test_it_loads_nothing_and_holds_no_original(page):
    assert page.execute_script("return performance.getEntriesByType('resource')") == []
    assert page.get_log("browser") == []
    assert [v for v in ("tamandua", "10.20.4", "10.9.9", "Fak3") if v in page.page_source] == []


def test_it_fits_a_narrow_window(page):
    page.set_window_size(500, 800)
    root = "document.documentElement"
    assert page.execute_script(f"return {root}.scrollWidth <= {root}.clientWidth")


def test_no_report_also_removes_an_earlier_one(scanveil):
    scanveil.regex({"a.txt": "nothing"})
    assert "Nothing was replaced" in Path("out/_scanveil/report.html").read_text()
    scanveil.regex({}, "--overwrite", "--no-report")
    assert not Path("out/_scanveil/report.html").exists()


def test_it_leads_with_what_remains_and_ends_with_the_timings(page):
    first, *_, last = page.find_elements(By.CSS_SELECTOR, "section")
    assert first.text.startswith("Not ready to send") and "1 field left in clear" in first.text
    assert last.get_attribute("id") in ("stages", "caches")
