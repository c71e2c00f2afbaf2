"""Speed and memory, as ratios within one run. Without arguments, it runs on generated data."""

import os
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
def logs(folder: Path) -> None:
    """Real logs, whose lines do not repeat, with rules alone and by default."""
    megabytes = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6
    for name, options in {"regex": REGEX, "default": ()}.items():
        cost = scanveil(folder, *options)
        print(f"{name}, {megabytes:.1f} MB: {cost}, {megabytes / cost.seconds:.3f} MB/s")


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
def scaling(small: Path, large: Path) -> None:
    """Two sizes of the same data."""
    a, b = scanveil(small, *REGEX), scanveil(large, *REGEX)
    print(f"{small.name}: {a}; {large.name}: {b}")
    print(
        f"  {b.seconds / a.seconds:.1f} times the time, {b.megabytes / a.megabytes:.2f} the memory"
    )


@app.command()
def startup() -> None:
    """One line of text against importing Beam, each as the best of five."""
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as line:
        print(
            "Accepted password for kim from 10.1.2.3 port 50122 on db1.corp.example",
            file=line,
            flush=True,
        )
        beam = min(process(sys.executable, "-c", "import apache_beam").seconds for _ in range(5))
        ours = min(scanveil(Path(line.name), *REGEX).seconds for _ in range(5))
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


@app.command()
def unique(megabytes: float = 5) -> None:
    """The worst case: no text repeats, and every row has a sentence for the model."""
    with tempfile.TemporaryDirectory() as scratch:
        table = generate(megabytes, Path(scratch, "unique.csv"), unique=True)
        regex, default = scanveil(table, *REGEX), scanveil(table)
    print(f"{megabytes} MB without repeats: regex {regex}; default {default}")


@app.callback(invoke_without_command=True)
def everything(context: typer.Context) -> None:
    if context.invoked_subcommand:
        return
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        startup()
        model(generate(9, folder / "9.csv"))
        bulk(generate(300, folder / "300.csv"), [generate(300, folder / "300.json")])
        scaling(generate(30, folder / "30.xml"), generate(300, folder / "300.xml"))
        unique()
        ocr()


if __name__ == "__main__":
    app()
