"""The tests' own measure of a leak."""

import pytest
from support import leaks, token

TOKEN = token("X", "x")


@pytest.mark.parametrize(
    ("value", "text", "leaked"),
    [
        ("Kim Ndlovu", "by KIM NDLOVU", True),
        ("Kim Ndlovu", f"by {TOKEN} Ndlovu", True),
        ("db7.zorvia.lan", f"on db7.{TOKEN}", True),
        ("two words", f"pwd = {TOKEN} words", True),
        ("Kim Ndlovu", f"by {TOKEN} {TOKEN}", False),
        ("db7.zorvia.lan", f"on {TOKEN}.", False),
    ],
)
def test_half_a_value_is_a_leak(value, text, leaked):
    assert leaks(value, text) == leaked
