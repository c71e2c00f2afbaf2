"""Writes an invented scan export: `python benchmarks/generate.py MEGABYTES OUT [--unique]`.

OUT ends in .csv, .json or .xml. Advisories repeat, as in a real fleet. With --unique no text does,
and each result has a sentence for the model.
"""

import csv
import itertools
import json
import random
import sys
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.sax.saxutils import escape

Row = dict[str, str]

PRODUCTS = ["Apache Tomcat", "OpenSSH", "nginx", "PostgreSQL", "Jenkins", "Samba", "PHP"]
WORDS = """a flaw in the request parser of service allows remote attackers to read memory or
    cause denial by sending crafted input when option is enabled and update fixes this""".split()


def coined(rng: random.Random) -> str:
    return "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(4))


def advisory(rng: random.Random, number: int) -> Row:
    product, version = rng.choice(PRODUCTS), ".".join(str(rng.randrange(12)) for _ in range(3))
    sentences = (" ".join(rng.choices(WORDS, k=16)).capitalize() + "." for _ in range(9))
    return {
        "NVT Name": f"{product} < {version} Multiple Vulnerabilities",
        "NVT OID": f"1.3.6.1.4.1.99999.1.0.{number}",
        "CVEs": f"CVE-2021-{10000 + number % 80000}",
        "Summary": "\n".join(sentences),
        "Solution": f"Update {product} to version {version} or later.",
    }


def rows(*, unique: bool) -> Iterator[Row]:
    rng = random.Random(0)
    advisories = [advisory(rng, number) for number in range(1500)]
    for n in itertools.count():
        if unique or n % 50 == 0:
            address = ".".join(map(str, (10, *rng.choices(range(1, 255), k=3))))
            host = f"{coined(rng)}.corp.example"
        port = rng.choice(["22", "80", "443", "5432", "8080"])
        result = "Installed version: 1.0.2\nFixed version: 2.4.1"
        if unique or n % 8 == 0:
            result += f"\nFound at https://{host}:{port}/{coined(rng)} from {address}."
        if unique:
            result += f"\nIt was reported by {coined(rng).title()} {coined(rng).title()}."
        yield {
            "IP": address,
            "Hostname": host,
            "Port": port,
            **(advisory(rng, n) if unique else rng.choice(advisories)),
            "Specific Result": result,
            "Result ID": str(uuid.UUID(int=rng.getrandbits(128), version=4)),
        }


def write(source: Iterable[Row], out: Path) -> None:
    with out.open("w", newline="", encoding="utf-8") as file:
        if out.suffix == ".csv":
            writer = csv.writer(file)
            for n, row in enumerate(source):
                writer.writerows([row, row.values()][n > 0 :])
        elif out.suffix == ".json":
            file.writelines(
                ("," if n else "[") + json.dumps(row) + "\n" for n, row in enumerate(source)
            )
            file.write("]\n")
        else:
            file.write("<results>\n")
            for row in source:
                tags = {"".join(filter(str.isalnum, name)): text for name, text in row.items()}
                cells = "".join(f"<{tag}>{escape(text)}</{tag}>" for tag, text in tags.items())
                file.write(f"<result>{cells}</result>\n")
            file.write("</results>\n")


def generate(megabytes: float, out: Path, *, unique: bool = False) -> Path:
    def enough() -> Iterator[Row]:
        left = megabytes * 1e6
        for row in rows(unique=unique):
            yield row
            if (left := left - sum(map(len, row.values()))) <= 0:
                return

    write(enough(), out)
    return out


if __name__ == "__main__":
    generate(float(sys.argv[1]), Path(sys.argv[2]), unique="--unique" in sys.argv)
