"""Reads the text in a picture with Tesseract."""

import os
from collections import ChainMap
from functools import cache
from itertools import groupby
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from ....schemas.errors import UnreadableInput, UsageError
from .fragments import Fragment

LONGEST_SIDE = 32_000  # Tesseract keeps coordinates in 16 bits.

_MODELS = {
    "en": "eng",
    "pt": "por",
    "es": "spa",
    "fr": "fra",
    "de": "deu",
    "it": "ita",
    "nl": "nld",
}
_SECONDS = 600
_FIND_LAYOUT, _ONE_BLOCK = "3", "6"
_LEGIBLE = 60
_INK = 160


class Word(NamedTuple):
    line: tuple[str, ...]
    box: Fragment
    confidence: float


class Line(NamedTuple):
    fragment: Fragment
    words: dict[int, Fragment]  # By their offset in the fragment's text.


def read(picture: Image.Image, languages: tuple[str, ...], dpi: float) -> tuple[list[Line], int]:
    """The lines in a grey picture, and the degrees by which it was turned left to read them."""
    # Left to guess the resolution, Tesseract erases aligned letters as a table's rules.
    options = f"-l {_models(languages)} --dpi {min(max(round(dpi), 70), 2400)}"
    darkest, lightest = picture.getextrema()
    if darkest == lightest:
        return [], 0
    words, best, turn = _words(picture, options), picture, 0
    for angle in (180, 270, 90):
        if not words or _legibility(words) >= _LEGIBLE:
            break
        turned = picture.rotate(angle, expand=True)
        if (other := _words(turned, options)) and _legibility(other) >= _LEGIBLE:
            words, best, turn = other, turned, angle
    rows = ([word.box for word in row] for _, row in groupby(words, lambda word: word.line))
    return [line for row in rows for line in _lines(row, best)], turn


def _legibility(words: list[Word]) -> float:
    """The mean confidence, or 0 for a page on its side, whose words would not form rows."""
    long = [word.box for word in words if len(word.box.text) > 3]
    if sum(box.height > box.right - box.left for box in long) * 2 > len(long):
        return 0
    return fmean([w.confidence for w in words], [len(w.box.text) for w in words])


@cache
def _pytesseract() -> Any:
    # Imported late because it loads pandas, which a PDF of plain text need not wait for.
    from pytesseract import pytesseract

    # Pages already run in parallel. In `os.environ` this limit would slow PyTorch down too.
    pytesseract.environ = ChainMap({"OMP_THREAD_LIMIT": "1"}, os.environ)
    return pytesseract


@cache
def _installed() -> list[str]:
    try:
        return list(_pytesseract().get_languages())
    except _pytesseract().TesseractNotFoundError:
        raise UsageError(
            "Reading pictures and scanned pages takes Tesseract, which is not on the PATH. "
            "Install it with `apt-get install tesseract-ocr tesseract-ocr-por`, "
            "`brew install tesseract tesseract-lang` or `conda install -c conda-forge tesseract`."
        ) from None


def missing_packages(languages: tuple[str, ...]) -> list[str]:
    """Debian's names for the languages that Tesseract lacks."""
    wanted = (_MODELS[language] for language in languages)
    return [f"tesseract-ocr-{model}" for model in wanted if model not in _installed()]


def _models(languages: tuple[str, ...]) -> str:
    if present := [_MODELS[code] for code in languages if _MODELS[code] in _installed()]:
        return "+".join(present)
    packages = " ".join(missing_packages(languages))
    raise UsageError(
        f"Tesseract has none of the languages of --lang. Add them: `apt-get install {packages}`."
    )


def _words(picture: Image.Image, options: str) -> list[Word]:
    words = []
    # Layout analysis takes a short line on its own for noise, so one block is tried second.
    for mode in (_FIND_LAYOUT, _ONE_BLOCK):
        for row in (line.split("\t") for line in _tsv(picture, f"{options} --psm {mode}")):
            if row[0] == "5" and (text := row[11].strip()):
                left, top, width, height = map(int, row[6:10])
                box = Fragment(left, top, left + width, top + height, text)
                words.append(Word(tuple(row[2:5]), box, float(row[10])))
        if words:
            break
    return words


def _tsv(picture: Image.Image, options: str) -> list[str]:
    """Runs Tesseract on unnamed files, since a kill would leave `image_to_data`'s files behind."""
    descriptors = Path("/proc/self/fd").resolve()
    with TemporaryFile() as pixels, TemporaryFile() as table, TemporaryDirectory() as folder:
        picture.save(pixels, "PPM")
        pixels.flush()
        # Tesseract adds ".tsv" to the name of its output, so that has to be a link.
        Path(folder, "words.tsv").symlink_to(descriptors / str(table.fileno()))
        paths = f"{descriptors}/{pixels.fileno()}", f"{folder}/words"
        config = f"{options} -c tessedit_create_tsv=1"
        try:
            _pytesseract().run_tesseract(*paths, "tsv", None, config, timeout=_SECONDS)
        except _pytesseract().TesseractError as error:
            raise UnreadableInput(f"Tesseract failed with status {error.status}") from None
        except RuntimeError:
            raise UnreadableInput(f"Tesseract did not finish in {_SECONDS} seconds") from None
        return table.read().decode(errors="replace").split("\n")


def _lines(row: list[Fragment], picture: Image.Image) -> list[Line]:
    """Joins a row's words, except across the gaps between cells or columns."""
    top, bottom = min(word.top for word in row), max(word.bottom for word in row)
    lines: list[Line] = []
    for before, word in zip([None, *row], row, strict=False):
        if before is None or word.left - before.right > 2 * (bottom - top):
            lines.append(Line(word._replace(top=top, bottom=bottom), {0: word}))
        else:
            part, words = lines.pop()
            text = part.text + ("_" if _underscored(before, word, picture) else " ")
            joined = part._replace(right=word.right, text=text + word.text)
            lines.append(Line(joined, words | {len(text): word}))
    return lines


def _underscored(a: Fragment, b: Fragment, picture: Image.Image) -> bool:
    """Tesseract often reads an underscore as a space, which cuts a host name in two.

    An underscore shows as a short, low stroke with nothing above it, near where the words meet.
    """
    if not (a.text[-1].isalnum() and b.text[0].isalnum()):
        return False
    top, bottom = min(a.top, b.top), max(a.bottom, b.bottom)
    height = int(bottom - top)
    left, right = max(a.right - height, a.left), min(b.left + height, b.right)
    if left >= right or height < 8:
        return False
    window = (int(left), int(top), int(right), min(int(bottom) + height // 4, picture.height))
    ink = np.asarray(picture.crop(window)) < _INK
    low = int(height * 0.68)
    # A row that is dark throughout is an underline or a table's rule.
    ink[ink.mean(axis=1) > 0.85] = False
    bare = ink[low:].any(axis=0) & ~ink[:low].any(axis=0)
    longest = max((len(list(run)) for dark, run in groupby(np.ravel(bare)) if dark), default=0)
    return longest >= height * 0.35
