"""What must go and what must stay, with default settings."""

from pathlib import Path

import pytest
from support import SHARED, leaks, needs_shared
from support.texts import read_cases, veil

CASES = [
    pytest.param(case, id=f"{path.stem}-{number}")
    for path in sorted(Path(__file__).with_name("cases").glob("*.txt"))
    for number, case in enumerate(read_cases(path), 1)
]


def check(case):
    output = veil(case.text, strategy="standalone")
    assert [value for value in case.gone if leaks(value, output)] == []
    assert [value for value in case.stay if value not in output] == []
    assert veil(output, strategy="standalone") == output


@pytest.mark.parametrize("case", CASES)
def test_case(case):
    check(case)


@needs_shared
def test_shared_cases():
    for case in read_cases(SHARED / "cases.jsonl"):
        check(case)
