"""Accuracy on files of other products: `python benchmarks/unfamiliar.py FILE.jsonl...`.

Each line has an `id`, a file's `name` and `text`, and the strings that must be `gone` and must
`stay`. Each is a run of its own. It prints counts only, so the misses stay unread.
"""

import argparse
import io
import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

from scanveil.schemas import Settings
from scanveil.transforms.detect.scorer import columns, features, network, weighing
from scanveil.transforms.detect.scorer.scorer import Scorer
from scanveil.transforms.detect.training.labelled import is_set_aside
from scanveil.transforms.engine.batches import File, Records
from scanveil.transforms.engine.engine import Engine
from scanveil.transforms.pseudonyms.keys import Key

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import KEY, leaks
from support.harness import InMemory

Row = dict[str, Any]

# Evidence is switched off in the trained scorer, which has learnt to count on it.
_WITHOUT: dict[str, list[tuple[Any, str, Any]]] = {
    "scorer": [(Scorer, "spans", lambda *_: [])],
    "columns": [
        (weighing, "slots", lambda _: ()),
        (columns, "SURE", 2),
    ],
    "cues": [(features, "cues_of", lambda _: []), (features, "type_of_field", lambda _: None)],
    "lexicon": [(features, "lists_of", lambda _: frozenset())],
}
_RANKED = 500


def _results(engine: Engine, rows: list[Row]) -> Iterator[tuple[Row, str]]:
    for row in rows:
        source, out = InMemory(row.get("name", "a.txt"), row["text"].encode()), io.BytesIO()
        engine.run(File.open(source, engine.settings), out)
        yield row, out.getvalue().decode()


def _shares(engine: Engine, rows: list[Row]) -> str:
    results = list(_results(engine, rows))
    gone = [not leaks(value, output) for row, output in results for value in row["gone"]]
    stay = [value in output for row, output in results for value in row["stay"]]
    return ", ".join(
        f"{name} {sum(of)}/{len(of)} ({sum(of) / max(len(of), 1):.1%})"
        for name, of in (("gone", gone), ("stay", stay))
    )


def _among_suspects(engine: Engine, rows: list[Row]) -> str:
    rewritten, _ = engine.run(Records([{"text": row["text"]} for row in rows]))
    outputs = zip(rows, rewritten.output.values(), strict=True)
    missed = {value for row, out in outputs for value in row["gone"] if leaks(value, out["text"])}
    left = [suspect.value for suspect in rewritten.suspects if not suspect.replaced][:_RANKED]
    listed = sum(any(word in value or value in word for word in left) for value in missed)
    return f"In one run, {listed} of {len(missed)} misses are among the first {len(left)} suspects."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--without", choices=_WITHOUT)
    parser.add_argument("--one-run", action="store_true", help="Also rank the suspects of all.")
    for name in ("strategy", "suspects", "model"):
        parser.add_argument(f"--{name}", default=Settings.model_fields[name].default)
    given = parser.parse_args()
    settings = Settings(strategy=given.strategy, suspects=given.suspects, model=given.model)
    engine, everything = Engine(settings, Key(KEY.encode())), []
    print(f"Weights {network.version()}")
    with ExitStack() as switched_off:
        for module, name, stub in _WITHOUT.get(given.without, ()):
            switched_off.enter_context(patch.object(module, name, stub))
        for path in given.files:
            everything += (rows := list(map(json.loads, path.read_bytes().splitlines())))
            for part, aside in (("set aside", True), ("others", False)):
                chosen = [row for row in rows if is_set_aside(row) == aside]
                print(f"{path.name}, {part}: {_shares(engine, chosen)}")
        if given.one_run:
            print(_among_suspects(engine, everything))


if __name__ == "__main__":
    main()
