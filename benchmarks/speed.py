"""Speed and memory, as ratios within one run. Without arguments, it runs all but `scaling`."""

import gzip
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Annotated

import typer
from generate import generate
from measure import copy, distinct_cells, per_cell, process, scanveil

app = typer.Typer(help=__doc__, add_completion=False)

SHARED = Path(__file__).parents[2] / "shared"
LINE = "Mar  3 09:14:07 db1 sshd[811]: Accepted password for kim from 10.1.2.3 port 50122 ssh2\n"
REGEX = ("--strategy", "regex")
BERT = "dslim/bert-base-NER"


@app.command()
def bulk(
    table: Path,
    others: Annotated[list[Path] | None, typer.Argument()] = None,
    forcing: Path | None = None,
) -> None:
    """A CSV file against a copy of it, and other files against its time per byte."""
    forcing = forcing or Path(__file__).with_name("forcing.yaml")
    reference, size = copy(table), table.stat().st_size
    print(f"copy of {table.name} ({size / 1e6:.0f} MB): {reference:.1f} s")
    for name, options in {"forcing": ("--policy", forcing), "regex": REGEX, "default": ()}.items():
        cost = scanveil(table, *options)
        print(f"{name}: {cost}, {cost.seconds / reference:.2f} copies", flush=True)
        for other in others or ():
            its = scanveil(other, *options)
            ratio = its.seconds / other.stat().st_size / (cost.seconds / size)
            print(f"  {other.name}: {its}, {ratio:.2f} times the time per byte", flush=True)
        if name == "regex":
            one = scanveil(table, *options, "--workers", 1)
            print(f"  one worker: {one}, {one.seconds / cost.seconds:.2f} times as long")


@app.command()
def logs(folder: Path, tools: Path = SHARED / "tools", megabytes: float = 200) -> None:
    """A folder's `*.log`, scaled and as they are, against a plain script of eight patterns."""
    real = sorted(folder.glob("*.log"))
    with tempfile.TemporaryDirectory() as scratch:
        scaled, unscaled = Path(scratch, "scaled"), Path(scratch, "unscaled")
        process(sys.executable, tools / "scale_logs.py", megabytes, scaled, *real)
        unscaled.mkdir()
        for log in real:
            shutil.copy(log, unscaled)

        def plain(logs: Path) -> float:
            return process(
                sys.executable, tools / "plain_script.py", logs, f"{scratch}/out"
            ).seconds

        reference = plain(scaled)
        print(f"plain script, {megabytes:.0f} MB of scaled logs: {reference:.1f} s", flush=True)
        for name, options in {"regex": REGEX, "default": ()}.items():
            cost = scanveil(scaled, *options)
            print(f"  {name}: {cost}, {reference / cost.seconds:.2f} times as fast", flush=True)
        reference, start = min(plain(unscaled) for _ in range(3)), _one_line(3)
        cost = min(scanveil(unscaled) for _ in range(3))
        size = sum(log.stat().st_size for log in real) / 1e6
        print(f"plain script, {size:.1f} MB of real logs: {reference:.2f} s")
        ratio = reference / (cost.seconds - start)
        print(f"  default: {cost}, less {start:.1f} s for one line, {ratio:.2f} times as fast")


@app.command()
def prose(files: list[Path], sample: int = 300) -> None:
    """The `text` of JSON lines, a sentence to a line, against a pipeline on each sentence."""
    rows = (json.loads(row) for file in files for row in file.read_bytes().splitlines())
    sentences = list(dict.fromkeys(line for row in rows for line in row["text"].splitlines()))
    with tempfile.TemporaryDirectory() as scratch:
        (text := Path(scratch, "prose.txt")).write_text("\n".join(sentences), encoding="utf-8")
        cost = scanveil(text)
    from transformers import pipeline

    tagger = pipeline("ner", BERT, aggregation_strategy="max", stride=64)
    reference = per_cell(tagger, sentences, sample)
    print(f"pipeline, from {sample} of {len(sentences)} sentences: {reference:.0f} s")
    print(f"  default: {cost}, {reference / cost.seconds:.1f} times as fast")


@app.command()
def xml(megabytes: float = 200) -> None:
    """The same generated records as XML, gzip and UTF-16, against JSON's time per byte."""
    with tempfile.TemporaryDirectory() as scratch:
        plain = generate(megabytes, Path(scratch, "a.json"))
        markup = generate(megabytes, Path(scratch, "a.xml"))
        (packed := Path(scratch, "a.json.gz")).write_bytes(gzip.compress(plain.read_bytes(), 1))
        (wide := Path(scratch, "wide.json")).write_text(plain.read_text(), encoding="utf-16")
        reference = scanveil(plain, *REGEX)
        print(f"JSON: {reference}", flush=True)
        for name, file, content in (
            ("XML", markup, markup),
            ("gzip", packed, plain),
            ("UTF-16", wide, plain),
        ):
            cost = scanveil(file, *REGEX)
            ratio = (
                cost.seconds / content.stat().st_size / (reference.seconds / plain.stat().st_size)
            )
            print(f"  {name}: {cost}, {ratio:.2f} times the time per byte", flush=True)


@app.command()
def model(table: Path, sample: int = 400) -> None:
    """A CSV file against NER on each of its distinct cells, and against stock Presidio."""
    default, generic = scanveil(table), scanveil(table, "--policy", "generic", "--model", BERT)
    from transformers import pipeline

    cells = distinct_cells(table)
    tagger = pipeline("ner", BERT, aggregation_strategy="max", stride=64)
    reference = per_cell(tagger, cells, sample)
    print(f"per-cell NER, from {sample} of {len(cells)} distinct cells: {reference:.0f} s")
    print(f"default: {default}, {reference / default.seconds:.0f} times faster")
    print(f"generic: {generic}, {reference / generic.seconds:.0f} times faster")

    import spacy
    from presidio_analyzer import AnalyzerEngine

    if not spacy.util.is_package("en_core_web_lg"):
        print("Presidio: not run. It needs `python -m spacy download en_core_web_lg`.")
        return
    analyzer = AnalyzerEngine()
    print(f"Presidio: {per_cell(lambda cell: analyzer.analyze(cell, 'en'), cells, sample):.0f} s")


@app.command()
def scaling(small: Path, large: Path, strategy: str = "regex") -> None:
    """Two sizes of the same data."""
    a, b = (scanveil(data, "--strategy", strategy) for data in (small, large))
    print(f"{small.name}: {a}; {large.name}: {b}")
    print(
        f"  {b.seconds / a.seconds:.1f} times the time, {b.megabytes / a.megabytes:.2f} the memory"
    )


def _one_line(tries: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        (log := Path(scratch, "one.log")).write_text(LINE)
        return min(scanveil(log).seconds for _ in range(tries))


@app.command()
def startup() -> None:
    """One line of a log against importing Beam, each as the best of five."""
    beam = min(process(sys.executable, "-c", "import apache_beam").seconds for _ in range(5))
    ours = _one_line(5)
    print(f"one line: {ours:.2f} s, {ours / beam:.2f} times `import apache_beam` ({beam:.2f} s)")


@app.command()
def ocr(pages: int = 12) -> None:
    """Scanned pages against Tesseract alone, which gets one page after another."""
    import pymupdf
    from generate import rows

    with tempfile.TemporaryDirectory() as scratch:
        scan = pymupdf.open()
        for number, row in zip(range(pages), rows(unique=True), strict=False):
            page = pymupdf.open().new_page()
            page.insert_textbox(page.rect + (50, 50, -50, -50), "\n".join(row.values()))  # noqa: RUF005
            picture = page.get_pixmap(dpi=300, colorspace="gray")
            picture.save(f"{scratch}/{number}.png")
            scan.new_page().insert_image(page.rect, pixmap=picture)
        scan.save(f"{scratch}/scan.pdf", deflate=True)
        started = time.monotonic()
        for picture in Path(scratch).glob("*.png"):
            command = ["tesseract", picture, "-", "-l", "eng+por"]
            subprocess.run(
                command, capture_output=True, check=True, env=os.environ | {"OMP_THREAD_LIMIT": "1"}
            )
        alone = time.monotonic() - started
        ours = scanveil(Path(scratch, "scan.pdf"), *REGEX).seconds
    print(f"OCR: {pages / ours:.2f} pages/s; Tesseract on one core: {pages / alone:.2f} pages/s")


@app.callback(invoke_without_command=True)
def everything(context: typer.Context) -> None:
    if context.invoked_subcommand:
        return
    startup()
    xml()
    ocr()
    if not SHARED.is_dir():
        print(f"The benchmarks on real logs, prose and scans need {SHARED}.")
        return
    logs(SHARED / "data/logs/loghub")
    prose(sorted(SHARED.glob("data/prose/*.jsonl")))
    with tempfile.TemporaryDirectory() as scratch:
        for name, megabytes in {"real.csv": 0, "large.csv": 565}.items():
            process(
                sys.executable, SHARED / "tools/scale_openvas.py", megabytes, Path(scratch, name)
            )
        model(Path(scratch, "real.csv"))
        bulk(Path(scratch, "large.csv"))


if __name__ == "__main__":
    app()
