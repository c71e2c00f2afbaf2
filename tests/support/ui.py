"""`scanveil ui` as a process of its own, and its page in a browser."""

import io
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import httpx
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from support.cluster import until

_PATIENCE = 180


class Server:
    def __init__(self, process):
        self.process, self.address = process, process.stdout.readline().strip()
        self.http = httpx.Client(base_url=self.address, trust_env=False, timeout=_PATIENCE)

    def get(self, name, **query):
        return self._answer(self.http.get(f"api/{name}", params=query))

    def post(self, name, **body):
        return self._answer(self.http.post(f"api/{name}", json=body))

    def _answer(self, response):
        assert response.status_code == 200, response.text
        return response.json()

    def upload(self, name, content):
        return self.http.put("api/file", content=content, headers={"X-Name": quote(name)})

    def settled(self):
        until(lambda: not self.get("state")["busy"], "the run's end", _PATIENCE)
        state = self.get("state")
        assert state["current"], state["error"]
        return state

    def run(self, **plan):
        self.post("look")
        self.post("plan", plan=plan)
        self.post("run")
        return self.settled()

    def decide(self, action, *values):
        self.post("decide", action=action, values=values)
        return self.settled()

    def items(self):
        return {item["value"]: item for item in self.get("items")["items"]}

    def outputs(self):
        self.settled()
        with zipfile.ZipFile(io.BytesIO(self.http.get("api/download").content)) as archive:
            return {name: archive.read(name) for name in archive.namelist()}


@contextmanager
def served(*arguments, strategy="regex", **options):
    command = [Path(sys.executable).with_name("scanveil"), "ui", "--no-browser", *arguments]
    command += ["--strategy", strategy]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            server = Server(process)
            with server.http:
                yield server
        finally:
            process.terminate()


class Page:
    def __init__(self, browser, server, size=(1400, 900)):
        self.browser = browser
        browser.set_window_size(*size)
        browser.get_log("browser")
        browser.get(server.address)
        self.find("#run")

    def until(self, condition):
        ignored = [StaleElementReferenceException]
        return WebDriverWait(self.browser, _PATIENCE, 0.1, ignored).until(lambda _: condition())

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def find(self, selector, text=""):
        """Waits until it is in view."""
        return self.until(
            lambda: next(
                (e for e in self.all(selector) if e.is_displayed() and text in e.text), None
            )
        )

    def click(self, selector, text=""):
        def clicked():
            element = self.find(selector, text)
            self.browser.execute_script("arguments[0].scrollIntoView({block: 'nearest'})", element)
            return element.is_enabled() and not element.click()

        self.until(clicked)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def drop(self, *paths):
        box = self.find("#drop").rect
        data = {"items": [], "files": [str(p.absolute()) for p in paths], "dragOperationsMask": 1}
        place = {"x": box["x"] + 20, "y": box["y"] + 20, "data": data}
        for step in ("dragEnter", "dragOver", "drop"):
            self.browser.execute_cdp_cmd("Input.dispatchDragEvent", {"type": step, **place})

    def select(self, selector, text):
        """As the mouse does, the first place of this text in such an element."""
        script = """
            const [element, text] = arguments, nodes = document.createTreeWalker(element, 4);
            while (!nodes.nextNode().data.includes(text));
            const node = nodes.currentNode, at = node.data.indexOf(text);
            getSelection().setBaseAndExtent(node, at, node, at + text.length);
            return true"""
        self.until(lambda: self.browser.execute_script(script, self.find(selector, text), text))
        self.find(".marker", text)

    def up_to_date(self, after):
        """`after` starts a run."""
        script = "return fetch('api/state').then((r) => r.json()).then((s) => s.version)"
        version = self.browser.execute_script(script)
        after()
        self.until(lambda: self.browser.execute_script(script) > version)
        self.find("#status", "Up to date")

    def download(self, folder):
        where = {"behavior": "allow", "downloadPath": str(folder.absolute())}
        self.browser.execute_cdp_cmd("Browser.setDownloadBehavior", where)
        self.click("#download")
        self.until((file := folder / "scanveil-output.zip").exists)
        with zipfile.ZipFile(file) as archive:
            archive.extractall(folder / "out")
        return folder / "out"

    def sign(self):
        self.click("nav a", "Sign-off")
        for name, text in {
            "by": "Duty officer",
            "purpose": "Case 7",
            "recipient": "A peer",
        }.items():
            self.find(f"#{name}").send_keys(text)
        self.click("#sign")
        self.find("#receipt", "checks out")
        return self.find("#signer").text

    def fits(self):
        root = "document.documentElement"
        return self.browser.execute_script(f"return {root}.scrollWidth <= {root}.clientWidth")

    def errors(self):
        return [entry["message"] for entry in self.browser.get_log("browser")]
