"""Accuracy on files that no rule was tuned on: `python benchmarks/unfamiliar.py FILE.jsonl...`.

Each line has a file's `name` and `text`, and the strings that must be `gone` and must `stay`.
Each is a run of its own, with default settings. It prints counts only, so the misses stay unread.
"""

import io
import json
import sys
from pathlib import Path

from scanveil.schemas import Settings
from scanveil.schemas.errors import UnreadableInput
from scanveil.transforms.engine.batches import File
from scanveil.transforms.engine.engine import Engine
from scanveil.transforms.pseudonyms.keys import Key

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import KEY, leaks
from support.harness import InMemory


def main(paths: list[str]) -> None:
    engine = Engine(Settings(), Key(KEY.encode()))
    for path in map(Path, paths):
        gone, stayed, rejected = [], [], 0
        for row in map(json.loads, path.read_text().rstrip().split("\n")):
            source, out = InMemory(row.get("name", "a.txt"), row["text"].encode()), io.BytesIO()
            try:
                engine.run(File.open(source, engine.settings), out)
            except UnreadableInput:
                rejected += 1
                continue
            output = out.getvalue().decode()
            gone += [not leaks(value, output) for value in row["gone"]]
            stayed += [value in output for value in row["stay"]]
        print(
            f"{path.name}: gone {sum(gone)}/{len(gone)}, stay {sum(stayed)}/{len(stayed)}, "
            f"{rejected} rejected"
        )


if __name__ == "__main__":
    main(sys.argv[1:])
