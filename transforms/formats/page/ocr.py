"""Reads the text in a picture with Tesseract."""

import io
import os
import subprocess
from functools import cache
from itertools import groupby, pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np
from PIL import Image

from ....schemas.errors import UnreadableInput, UsageError
from .fragments import Fragment

LONGEST_SIDE = 32_000
"""Tesseract keeps coordinates in 16 bits."""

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


class Reading(NamedTuple):
    fragments: list[Fragment]
    """In the picture's pixels, after it was turned."""
    turned: int = 0
    """By how many degrees, anticlockwise."""
    words: tuple[Fragment, ...] = ()
    """Of all fragments, in order. Within a fragment, one character parts each from the next."""


def read(picture: Image.Image, languages: tuple[str, ...], dpi: float) -> Reading:
    """The lines in a grey picture, whichever way up it is."""
    # Left to guess the resolution, Tesseract erases aligned letters as a table's rules.
    options = ["-l", _models(languages), "--dpi", str(min(max(round(dpi), 70), 2400))]
    darkest, lightest = picture.getextrema()
    if darkest == lightest:
        return Reading([])
    # Layout analysis takes a short line on its own for noise.
    words = _words(picture, options, _FIND_LAYOUT) or _words(picture, options, _ONE_BLOCK)
    best, turn = picture, 0
    for angle in (180, 270, 90):
        if not words or _legibility(words) >= _LEGIBLE:
            break
        turned = picture.rotate(angle, expand=True)
        other = _words(turned, options, _FIND_LAYOUT) or _words(turned, options, _ONE_BLOCK)
        if other and _legibility(other) >= _LEGIBLE:
            words, best, turn = other, turned, angle
    lines = ([word.box for word in line] for _, line in groupby(words, lambda word: word.line))
    fragments = [part for line in lines for part in _parts(line, best)]
    return Reading(fragments, turn, tuple(word.box for word in words))


def _legibility(words: list[Word]) -> float:
    """Tesseract can read a page on its side, but then its boxes do not make rows."""
    long = [word.box for word in words if len(word.box.text) > 3]
    if sum(box.height > box.right - box.left for box in long) * 2 > len(long):
        return 0
    return fmean([w.confidence for w in words], [len(w.box.text) for w in words])


@cache
def _installed() -> tuple[str, frozenset[str]]:
    import pytesseract  # It loads pandas, which a PDF of plain text need not wait for.

    try:
        return pytesseract.pytesseract.tesseract_cmd, frozenset(pytesseract.get_languages())
    except pytesseract.TesseractNotFoundError:
        raise UsageError(
            "Reading pictures and scanned pages takes Tesseract, which is not on the PATH. "
            "Install it with `apt-get install tesseract-ocr tesseract-ocr-por`, "
            "`brew install tesseract tesseract-lang` or `conda install -c conda-forge tesseract`."
        ) from None


def missing_packages(languages: tuple[str, ...]) -> list[str]:
    """Debian's names for the languages that Tesseract lacks."""
    wanted = (_MODELS[language] for language in languages)
    return [f"tesseract-ocr-{model}" for model in wanted if model not in _installed()[1]]


def _models(languages: tuple[str, ...]) -> str:
    wanted = [_MODELS[language] for language in languages]
    if present := [model for model in wanted if model in _installed()[1]]:
        return "+".join(present)
    packages = " ".join(missing_packages(languages))
    raise UsageError(
        f"Tesseract has none of the languages of --lang. Add them: `apt-get install {packages}`."
    )


def _words(picture: Image.Image, options: list[str], layout: str) -> list[Word]:
    # Through pipes: pytesseract uses named files, which a kill would leave behind.
    data = io.BytesIO()
    picture.save(data, "PPM")
    options = [*options, "--psm", layout, "-c", "tessedit_create_tsv=1"]
    try:
        table = subprocess.run(
            [_installed()[0], "stdin", "stdout", *options],
            input=data.getvalue(),
            capture_output=True,
            check=True,
            timeout=_SECONDS,
            # Pages are already read in parallel, and its own threads only get in each other's way.
            env={**os.environ, "OMP_THREAD_LIMIT": "1"},
        ).stdout.decode(errors="replace")
    except subprocess.TimeoutExpired:
        raise UnreadableInput(f"Tesseract did not finish in {_SECONDS} seconds") from None
    except subprocess.CalledProcessError as error:
        raise UnreadableInput(f"Tesseract failed with status {error.returncode}") from None
    words = []
    for row in (line.split("\t") for line in table.split("\n")):
        if row[0] == "5" and (text := row[11].strip()):
            left, top, width, height = map(int, row[6:10])
            box = Fragment(left, top, left + width, top + height, text)
            words.append(Word(tuple(row[2:5]), box, float(row[10])))
    return words


def _parts(line: list[Fragment], picture: Image.Image) -> list[Fragment]:
    """A line's words, joined except across the gaps between cells or columns."""
    top, bottom = min(word.top for word in line), max(word.bottom for word in line)
    parts = [line[0]._replace(top=top, bottom=bottom)]
    for before, word in pairwise(line):
        if word.left - before.right > 2 * (bottom - top):
            parts.append(word._replace(top=top, bottom=bottom))
        else:
            gap = "_" if _underscored(before, word, picture) else " "
            parts[-1] = parts[-1]._replace(right=word.right, text=parts[-1].text + gap + word.text)
    return parts


def _underscored(a: Fragment, b: Fragment, picture: Image.Image) -> bool:
    """Tesseract often reads an underscore as a space, which cuts a host name in two.

    One shows as a short, low stroke with nothing above it, near where the words meet.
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
