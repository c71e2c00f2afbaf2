"""How long the web page's requests take on a large output, beside the first run's time."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx


@contextmanager
def timed(what: str) -> Iterator[None]:
    started = time.monotonic()
    yield
    print(f"{what}: {time.monotonic() - started:.2f} s", flush=True)


def measure(page: httpx.Client) -> None:
    def settled() -> str:
        while (state := page.get("state").json())["busy"]:
            time.sleep(0.2)
        assert state["current"], state["error"]
        return f"{state['result']['redone']} of {len(state['result']['outputs'])} files redone"

    with timed("The first run"):
        page.post("run")
        print(settled())
    with timed("The list"):
        items = page.get("items").json()["items"]
    print(f"{len(items):,} items")
    for item in items[:: len(items) // 3]:
        with timed(f"The places of a value that stands {item['count']:,} times"):
            found = page.post("places", json={"value": item["value"]}).json()["places"]
        with timed(f"Before and after, at the first of {len(found)}"):
            place = {name: found[0][name] for name in ("file", "at")} if found else {"file": 0}
            page.get("view", params=place).raise_for_status()
    left = sorted((item for item in items if item["kind"] == "left"), key=lambda i: i["count"])
    for item in (left[len(left) // 2], left[-1]):
        with timed(f"Replacing a value that stands {item['count']:,} times"):
            with timed("  until the page can go on"):
                page.post("decide", content=json.dumps({"values": [[item["value"], item["type"]]]}))
            print(" ", settled())


def main(folder: str, *options: str) -> None:
    command = [Path(sys.executable).with_name("scanveil"), "ui", folder, "--no-browser", *options]
    with tempfile.TemporaryDirectory() as state:
        own = os.environ | {"SCANVEIL_KEY": secrets.token_hex(32), "SCANVEIL_STATE": state}
        with subprocess.Popen(command, env=own, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = f"{server.stdout.readline().strip()}api/"
                with httpx.Client(base_url=address, trust_env=False, timeout=None) as page:
                    measure(page)
            finally:
                server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
