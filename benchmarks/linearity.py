"""Looks for input on which detection takes more than linear time.

Each rule's examples are cut into pieces, and each piece is repeated to two lengths.
"""

import gc
import os
import re
import secrets
import sys
import time
from collections.abc import Callable

from scanveil.schemas import Settings
from scanveil.transforms import Veil
from scanveil.transforms.detect.known import KnownName, KnownNames, Reach, choose_names
from scanveil.transforms.detect.names import Name
from scanveil.transforms.detect.ner.segments import segments
from scanveil.transforms.detect.rules import BLOCK_RULES, PASSAGE_RULES, REPORT_RULES, URL_RULES
from scanveil.transforms.detect.scanner import Scanner
from scanveil.transforms.engine.fields import Handling
from scanveil.transforms.engine.finder import find

SHORT, LONG = 4_000, 32_000
# Linear time gives a ratio of 8, and quadratic time 64.
LIMIT = 24
SHORTEST_TIME = 0.005
"""Below this, noise decides the ratio."""
PLAIN = [
    *"a1A.:-_/\\@=%&\"'<[(, \n\t|#$é",
    "a.",
    "1.",
    "a:",
    "a ",
    "A ",
    "Aa ",
    "1 ",
    "a-",
    "a\n",
    "a=",
    "1,",
]
ON_PAGES = ["1 ", "l.", "\n<", "quorvex10. ", "http: //"]


def pieces() -> list[tuple[str, str]]:
    """A start, and what to repeat after it."""
    found = {("", piece) for piece in PLAIN}
    for rule in (*BLOCK_RULES, *URL_RULES, *PASSAGE_RULES, *REPORT_RULES):
        for example in rule.examples:
            cue = example.partition("«")[0][-40:]
            whole = re.sub("«[A-Z_]+:|»", "", example)
            found |= {("", whole + " "), ("", cue), ("", whole[: len(cue) + 4])}
            found |= {(cue, piece) for piece in ("a", " ", "a.", "1,", ":", "\n")}
    return sorted(pair for pair in found if pair[1])


def seconds(work: Callable[[str], object], text: str) -> float:
    gc.disable()  # A collection walks all that the caches hold.
    started = time.process_time()
    work(text)
    took = time.process_time() - started
    gc.enable()
    return took


def with_names(count: int) -> float:
    """The time for each of so many known names that share their first word."""
    names = [Name(f"Maria Quorv{n:x}ex Lima", "PERSON") for n in range(count)]
    known = KnownNames(KnownName(name, Reach.ANY_CASE) for name in names)
    text = ", ".join(name.text for name in names)
    return seconds(lambda text: list(known.find(text)), text) / count


def calls_of_one_veil(count: int) -> tuple[float, float]:
    """The time of the second tenth of so many calls with new names, and of the last."""
    veil, tenths = Veil(Settings(strategy="regex"), in_memory=True), []
    for tenth in range(10):
        started = time.process_time()
        for n in range(tenth * count // 10, (tenth + 1) * count // 10):
            veil.text(
                f"login of user=kim{n} on host=node{n}.quorvex.lab from 10.1.{n // 250}.{n % 250}"
            )
        tenths.append(time.process_time() - started)
    return tenths[1], tenths[-1]


def main() -> None:
    os.environ.setdefault("SCANVEIL_KEY", secrets.token_hex(32))
    growth = with_names(20_000) / with_names(2_000)
    print(f"Ten times the names with one first word: {growth:.1f} times as long for each.")
    early, late = calls_of_one_veil(5000)
    print(
        f"One Veil, 5,000 calls: the last 500 take {late / early:.1f} times as long as early ones."
    )
    settings = Settings(strategy="regex")
    scanner = Scanner(settings)
    knowing = scanner.knowing(
        KnownNames(choose_names([Name("quorvex10.lab", "HOSTNAME")], ("en",)))
    )

    def detect(text: str) -> None:
        list(segments(text, find(scanner, Handling("rules"), text).spans))

    def on_page(text: str) -> None:
        find(knowing, Handling("detect", blurred=True), text)

    ratios = []
    jobs = [*((detect, *pair) for pair in pieces()), *((on_page, "", p) for p in ON_PAGES)]
    for work, start, piece in jobs:
        work(start + piece * 3)
        short, long = (seconds(work, start + piece * (n // len(piece))) for n in (SHORT, LONG))
        ratios.append((long / max(short, SHORTEST_TIME), long, start, piece))
    for ratio, long, start, piece in sorted(ratios, reverse=True)[:12]:
        print(
            f"{ratio:5.1f} times for {LONG // SHORT} times the text, {long:.2f} s: {start!r} + "
            f"{piece!r}..."
        )
    print(f"{len(ratios)} inputs; the slowest took {max(row[1] for row in ratios):.2f} s.")
    sys.exit(max(ratios)[0] > LIMIT)


if __name__ == "__main__":
    main()
