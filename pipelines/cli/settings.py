"""One option for each setting, and `--config`, for the commands that detect."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .options import Command, hidden, is_file, say, with_options

if TYPE_CHECKING:
    from ...schemas.settings import Settings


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
    "preset": _choice(
        str, "NAME", "share keeps outside indicators, and training public knowledge."
    ),
    "site": _choice(Path, "FILE", "The site profile. Default: SCANVEIL_SITE, or `site init`'s."),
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
    "suspects": _detection(str, "NAME", "replace (default) or keep the likely suspects."),
    "lang": _detection(str, "A,B", "Languages whose ordinary words are not names. Default: en,pt."),
    "entities": _choice(list[str], "A,B", "Only these types."),
    "preserve_entities": _choice(list[str], "A,B", "All types but these."),
    "allow_list": _choice(list[str], "A,B|FILE", "Values that stay."),
    "word_list": _choice(Path, "FILE", "Terms that go, by type."),
    "custom_patterns": _choice(Path, "FILE", "Regular expressions for types of your own."),
    "brand": _choice(list[str], "NAME", "A customer or product, to go in every form. Repeatable."),
    "project": _choice(str, "NAME", "Apply this project's review decisions to keep."),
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
        bool, None, "Give PDF, DOCX, PPTX and ODT back as themselves.", "--keep-layout"
    ),
    "image_decisions": _files(Path, "FILE", "Regions of embedded images to cover."),
    "encoding": _files(str, "NAME", "For text that is not UTF-8, UTF-16 or cp1252."),
    "delimiter": _files(str, "CHAR", "For tables whose delimiter is ambiguous."),
    "header_row": _files(int, "N", "The row of a table's header, or 0 for none."),
}
_ANONSHIELDS = {
    "anonymization_config": "policy",
    "anonymization_strategy": "strategy",
    "transformer_model": "model",
    "ner_score_threshold": "score_threshold",
}
_IN_CONFIG = {"output_dir": "output", "db_dir": "state", **_ANONSHIELDS}
_REPEATABLE = ("entities", "preserve_entities", "allow_list", "brand")
_MAY_BE_INLINE = ("policy", "site", "word_list", "custom_patterns", "pins", "image_decisions")


def _read_config(context: typer.Context, path: Path | None) -> None:
    """What the file says becomes the options' defaults, so that the command line overrules it."""
    if path is None:
        return
    from ...schemas.documents import Document
    from ...schemas.settings import Settings

    document = Document(path)
    commands: Any = context.find_root().command
    of_run = {option.name for option in commands.commands["run"].params} - {"config", "inputs"}
    context.default_map = {}
    for key, value in document.parse(dict[str, Any]).items():
        name = key.replace("-", "_")
        name = _IN_CONFIG.get(name, name)
        if name not in of_run:
            raise document.error_at(key, "unknown setting")
        # Another command takes from a run's file only what decides detection.
        if context.command.name != "run" and name not in (*_SETTINGS, "key_file", "state"):
            continue
        if name in _MAY_BE_INLINE and isinstance(value, list | dict):
            shape: Any = Settings.model_fields[name].annotation
            context.meta[name] = document.parse(shape, key)
        elif isinstance(value, dict):
            raise document.error_at(key, "expected a value or a list")
        elif value not in (None, "", "null", "~"):
            items = value if isinstance(value, list) else [value]
            context.default_map[name] = items if name in _REPEATABLE else ",".join(map(str, items))


_CONFIG = typer.Option(
    metavar="FILE", help="Options, as YAML or JSON.", is_eager=True, callback=_read_config
)


def with_settings(command: Command) -> Command:
    """Gives a command one option for each setting, and calls it with them as `settings`."""

    def call(context: typer.Context, config: Path | None, **given: Any) -> None:
        chosen = {name: given.pop(name) or context.meta.get(name) for name in _MAY_BE_INLINE}
        chosen |= {name: given.pop(name) for name in _SETTINGS.keys() - chosen.keys()}
        theirs = {ours: value for name, ours in _ANONSHIELDS.items() if (value := given.pop(name))}
        if theirs and not chosen["exact_values"] and context.command.name == "run":
            say("For AnonShield's own tokens, add --exact-values and its --slug-length (64).")
        command(settings=checked_settings(chosen | theirs), **given)

    options = {
        "context": typer.Context,
        "config": Annotated[Path | None, _CONFIG],
        **_SETTINGS,
        **{name: hidden(name, str) for name in _ANONSHIELDS},
    }
    return with_options(command, call, options, without="settings")


def checked_settings(given: dict[str, Any]) -> "Settings":
    from pydantic import ValidationError

    from ...schemas.errors import UsageError
    from ...schemas.settings import Settings, read_lines

    values = {name: value for name, value in given.items() if value not in (None, [])}
    for name, items in values.items():
        if name in _REPEATABLE and name != "brand":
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
