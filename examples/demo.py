"""Runs scanveil on the invented files in `data/`, with a key and a vault that it throws away."""

import os
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

DATA = Path(__file__).parent / "data"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out")
        own = {"SCANVEIL_KEY": secrets.token_hex(32), "SCANVEIL_STATE": f"{scratch}/state"}

        def scanveil(*arguments: str | Path) -> None:
            command = [Path(sys.executable).with_name("scanveil"), *arguments]
            subprocess.run(command, env=os.environ | own, check=True)

        scanveil("run", DATA, "-o", out, "--slug-length", "6")
        for path in sorted(DATA.iterdir()):
            print(f"\n--- {path.name}, before\n{path.read_text()}", end="")
            print(f"--- {path.name}, after\n{(out / path.name).read_text()}", end="")
        print("\n--- ticket.txt, revealed with the key", flush=True)
        scanveil("reveal", out / "ticket.txt")


if __name__ == "__main__":
    main()
