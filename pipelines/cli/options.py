"""The options that several commands share."""

import functools
import inspect
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from ...schemas.settings import Settings
    from ...transforms.pseudonyms.state import State

REJECTED = 3

KeyFile = Annotated[
    Path | None,
    typer.Option(help="The key. Default: SCANVEIL_KEY, or the one in your configuration folder."),
]
StateFolder = Annotated[
    Path | None,
    typer.Option(
        "--state", "--db-dir", help="Holds the vault. Default: SCANVEIL_STATE, or your data folder."
    ),
]
Reason = Annotated[str, typer.Option(metavar="TEXT", help="For the audit log.", show_default=False)]
Workers = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Processes. Default: one per core.")
]


def open_state(key_file: Path | None, state: Path | None, *, create: bool = False) -> "State":
    from ...transforms.pseudonyms.keys import KeyRef, load_key
    from ...transforms.pseudonyms.state import State, state_folder

    return State(state_folder(state), load_key(KeyRef.find(key_file, create=create)))


def say(line: str) -> None:
    """Standard output is for data."""
    print(line, file=sys.stderr)


def printable(text: str) -> str:
    """Text from the inputs must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def _option(panel: str, kind: Any, metavar: str | None, text: str, *names: str) -> Any:
    option = typer.Option(
        *names, metavar=metavar, help=text, rich_help_panel=panel, show_default=False
    )
    return Annotated[kind | None, option]


_detection = functools.partial(_option, "Detection")
_choice = functools.partial(_option, "What to replace")
_tokens = functools.partial(_option, "Tokens")
_files = functools.partial(_option, "Files")

_SETTINGS = {
    "policy": _detection(str, "NAME|FILE", "A template or a policy file. Default: auto."),
    "strategy": _detection(
        str,
        "NAME",
        "standalone (rules and model; default), regex, filtered, hybrid, presidio or slm.",
    ),
    "model": _detection(str, "NAME|DIR", "A token-classification model."),
    "device": _detection(str, "NAME", "auto (default), cpu or cuda."),
    "slm_model": _detection(str, "NAME|DIR", "The language model for --strategy slm."),
    "slm_server": _detection(
        str, "URL", "Your OpenAI-compatible server, in place of transformers."
    ),
    "slm_prompts": _detection(str, "NAME", "one (default) or per-category."),
    "score_threshold": _detection(
        float, "0..1", "The least score for a model's finding. Default: 0.4."
    ),
    "lang": _detection(str, "A,B", "Languages whose ordinary words are not names. Default: en,pt."),
    "entities": _choice(list[str], "A,B", "Only these types."),
    "preserve_entities": _choice(list[str], "A,B", "All types but these."),
    "allow_list": _choice(list[str], "A,B|FILE", "Values that stay."),
    "word_list": _choice(Path, "FILE", "Terms that go, by type."),
    "custom_patterns": _choice(Path, "FILE", "Regular expressions for types of your own."),
    "brand": _choice(list[str], "NAME", "A customer or product, to go in every form. Repeatable."),
    "style": _tokens(str, "NAME", "token, or surrogate: a plausible value of the same shape."),
    "pins": _tokens(Path, "FILE", "Substitutes of your own, as `original: substitute`."),
    "slug_length": _tokens(int, "N", "Hex digits per token, 0 to 64. Default: 16."),
    "exact_values": _tokens(
        bool, None, "Hash values as spelt, as AnonShield does.", "--exact-values"
    ),
    "format": _files(str, "NAME", "same (default), jsonl or parquet."),
    "keep_names": _files(
        bool, None, "Leave the names of files and folders as they are.", "--keep-names"
    ),
    "keep_layout": _files(
        bool, None, "Give PDF, DOCX and PPTX back as themselves.", "--keep-layout"
    ),
    "image_decisions": _files(Path, "FILE", "Regions of embedded images to cover."),
    "encoding": _files(str, "NAME", "For text that is not UTF-8, UTF-16 or cp1252."),
    "delimiter": _files(str, "CHAR", "For tables whose delimiter is ambiguous."),
    "header_row": _files(int, "N", "The row of a table's header, or 0 for none."),
}


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command one option for each setting, and calls it with them as `settings`."""
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "settings"]
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in _SETTINGS.items()
    ]

    @functools.wraps(command)
    def wrapper(**given: Any) -> None:
        chosen = {name: given.pop(name) for name in _SETTINGS}
        command(settings=checked_settings(chosen), **given)

    wrapper.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    wrapper.__annotations__ = {p.name: p.annotation for p in (*own, *added)}
    return wrapper


def checked_settings(given: dict[str, Any]) -> "Settings":
    from pydantic import ValidationError

    from ...schemas.errors import UsageError
    from ...schemas.settings import Settings, read_lines

    values = {name: value for name, value in given.items() if value not in (None, [])}
    for name, items in values.items():
        if isinstance(items, list) and name != "brand":
            values[name] = [
                value.strip()
                for item in items
                for value in (
                    read_lines(Path(item))
                    if name == "allow_list" and is_file(item)
                    else item.split(",")
                )
                if value.strip()
            ]
    try:
        return Settings(**values)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        flag = f"--{str(first['loc'][0]).replace('_', '-')}: " if first["loc"] else ""
        raise UsageError(f"{flag}{first['msg'].removeprefix('Value error, ')}.") from None


def is_file(text: str) -> bool:
    """Raises if it can only have been meant as one."""
    from ...schemas.errors import UsageError

    if os.path.isfile(text):  # noqa: PTH113  A value may be too long for a Path.
        return True
    if re.fullmatch(r"[^\s,:]+\.(?:txt|lst|list|[ct]sv|jsonl?|xml|log)", text) and not re.search(
        r"_[0-9a-f]{8}", text
    ):
        raise UsageError(f"{text}: no such file.")
    return False
