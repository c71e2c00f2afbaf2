"""Accuracy of each strategy: `python benchmarks/accuracy.py DATA [STRATEGY[:MODEL]...]`.

DATA holds `openvas/labels.jsonl`, `openvas/csv/` and `cases.jsonl`.
"""

import hashlib
import sys
from pathlib import Path

from scanveil.pipelines.cli.runners import local
from scanveil.pipelines.evaluate import job as evaluate
from scanveil.schemas import Settings
from scanveil.transforms import KeyRef, Veil
from scanveil.transforms.pseudonyms.keys import throwaway_key

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import leaks
from support.texts import Case, read_cases

STRATEGIES = ["standalone", "regex", "hybrid", "filtered", "presidio"]
OWN_CASES = Path(__file__).parents[1] / "tests/transforms/detect/cases"


def labelled_rows(data: Path, settings: Settings) -> list[str]:
    """All rows, and the third that is held out from work on the rules."""
    labels = evaluate.read_labels(data / "openvas/labels.jsonl")
    rows = {(label.file, label.row) for label in labels}
    ordered = sorted(rows, key=lambda row: hashlib.sha256(f"{row[0]}:{row[1]}".encode()).digest())
    held_out = [label for label in labels if (label.file, label.row) in ordered[: len(rows) // 3]]
    folder = data / "openvas/csv"
    scanner = evaluate.scanner_for([str(folder)], [], settings, local(settings, None))
    cells = []
    for part in (labels, held_out):
        score = evaluate.score(part, evaluate.tables_of(part, folder), settings, scanner)
        cells.append(f"{dict(score.rows())['all']['f1']:.3f}, {score.leaks} leaks")
    return cells


def gone_and_stayed(cases: list[Case], settings: Settings, key: KeyRef) -> str:
    """Each case is a run of its own."""
    gone, stayed = [], []
    for case in cases:
        output = Veil(settings, key=key, in_memory=True).text(case.text)
        gone += [not leaks(value, output) for value in case.gone]
        stayed += [value in output for value in case.stay]
    return f"{sum(gone)}/{len(gone)}, {sum(stayed)}/{len(stayed)}"


def main(data: Path, strategies: list[str]) -> None:
    shared = read_cases(data / "cases.jsonl")
    own = [case for path in sorted(OWN_CASES.glob("*.txt")) for case in read_cases(path)]
    unseen = read_cases(Path(__file__).with_name("unseen_cases.txt"))
    print("| Strategy | All rows | Held out | Shared cases | Own cases | Unseen cases |")
    with throwaway_key() as key:
        for given in strategies:
            strategy, _, model = given.partition(":")
            settings = Settings(strategy=strategy, **({"model": model} if model else {}))
            cells = [gone_and_stayed(cases, settings, key) for cases in (shared, own, unseen)]
            print(
                f"| `{given}` | {' | '.join([*labelled_rows(data, settings), *cells])} |",
                flush=True,
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or STRATEGIES)
