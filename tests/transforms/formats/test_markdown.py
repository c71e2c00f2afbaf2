import pytest
from support.harness import IP, veil


@pytest.mark.parametrize(
    ("text", "gone"),
    [
        ("See [the panel](https://panel.lumen.example/a) now.", "lumen"),
        ("[panel]: https://panel.lumen.example/a 'Panel'", "lumen"),
        ("Write to <ana@lumen.example>.", "lumen"),
        (f"**{IP}** and `{IP}` and ~~{IP}~~", IP),
        (f"It was _{IP}_ again.", IP),
        ("It was __db7.lumen.example__ again.", "lumen"),
        (f"| Host | State |\n|---|---|\n|{IP}|up|\n", IP),
        ("| User | Password |\n|---|---|\n| qvarga | tulip77 |\n", "tulip77"),
        (r"Write to quill\_varga@lumen.example today.", "quill"),
        (r"At 10\.20\.30\.41 today.", "41"),
    ],
)
def test_markup_hides_no_identifier(text, gone):
    assert gone not in veil(f"# Notes\n\n{text}\n", "a.md").shapes


def test_markup_stays():
    text = "# A\n\n- [x] *done*, a\\_b\n\n| a | b |\n|:--|--:|\n| 1 | 2 |\n\n[top](#a)\n"
    assert veil(text, "a.md").text == text
