"""AnonShield's flags and `--config` file, turned into those of `scanveil run`."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import typer

from .options import say

_RENAMED = {
    "anonymization_config": "policy",
    "anonymization_strategy": "strategy",
    "transformer_model": "model",
    "ner_score_threshold": "score_threshold",
}
_TUNING = """log_level batch_size csv_chunk_size json_chunk_size nlp_batch_size max_cache_size
    json_stream_threshold_mb""".split()
_TUNING_SWITCHES = """use_cache no_use_cache disable_gc use_datasets force_large_xml
    preserve_row_context""".split()
# These changed AnonShield's result, so their users have to be told.
_IGNORED = ["min_word_length", "ner_aggregation_strategy", "ocr_engine"]
_IGNORED_SWITCHES = ["skip_numeric", "regex_priority", "ner_aggregate_record"]
_CONFIG_NAMES = {"output_dir": "output", "db_dir": "state"}
_LISTS = ("entities", "preserve_entities", "allow_list", "brand")


def _read_config(context: typer.Context, path: Path | None) -> None:
    """What the file says becomes the options' defaults, so that the command line overrules it."""
    if path is None:
        return
    from ...schemas.documents import Document
    from ...schemas.settings import CustomPattern

    document = Document(path)
    options = {option.name for option in context.command.params} - {"config", "inputs"}
    context.default_map = {}
    for key, value in document.parse(dict[str, Any]).items():
        name = key.replace("-", "_")
        name = _CONFIG_NAMES.get(name) or _RENAMED.get(name, name)
        if name not in options:
            raise document.error_at(key, "unknown setting")
        if name == "custom_patterns" and isinstance(value, list):
            context.meta[name] = document.parse(tuple[CustomPattern, ...], key)
        elif value not in (None, "", "null", "~"):
            items = value if isinstance(value, list) else [value]
            context.default_map[name] = items if name in _LISTS else ",".join(map(str, items))


def _list_entities(asked: bool) -> None:
    if asked:
        from .checks import entities

        entities()
        raise typer.Exit


def _list_languages(asked: bool) -> None:
    if asked:
        from ...schemas.settings import Language

        print("\n".join(get_args(Language)))
        raise typer.Exit


def _hidden(name: str, kind: Any, **more: Any) -> Any:
    return Annotated[kind | None, typer.Option(f"--{name.replace('_', '-')}", hidden=True, **more)]


_OPTIONS = {
    "config": Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Options, as YAML or JSON.", is_eager=True, callback=_read_config
        ),
    ],
    "db_mode": _hidden("db_mode", Literal["persistent", "in-memory"]),
    "list_entities": _hidden("list_entities", bool, is_eager=True, callback=_list_entities),
    "list_languages": _hidden("list_languages", bool, is_eager=True, callback=_list_languages),
    **{name: _hidden(name, str) for name in (*_RENAMED, *_TUNING, *_IGNORED)},
    **{name: _hidden(name, bool) for name in ("optimize", *_TUNING_SWITCHES, *_IGNORED_SWITCHES)},
}


def with_anonshield_options(command: Callable[..., None]) -> Callable[..., None]:
    """For a command that has been through `with_settings`."""
    kind = inspect.Parameter.KEYWORD_ONLY
    parameters = [
        *inspect.signature(command).parameters.values(),
        inspect.Parameter("context", kind, annotation=typer.Context),
        *(inspect.Parameter(n, kind, default=None, annotation=a) for n, a in _OPTIONS.items()),
    ]

    @functools.wraps(command)
    def wrapper(context: typer.Context, **given: Any) -> None:
        theirs = {name: value for name in _OPTIONS if (value := given.pop(name))}
        given |= {ours: theirs[name] for name, ours in _RENAMED.items() if name in theirs}
        given["custom_patterns"] = given["custom_patterns"] or context.meta.get("custom_patterns")
        if theirs.get("db_mode") == "in-memory" or "optimize" in theirs:
            given["in_memory"] = True
        if "optimize" in theirs:
            given["strategy"] = "standalone"
        for name in sorted(theirs.keys() & {*_IGNORED, *_IGNORED_SWITCHES}):
            say(f"Warning: --{name.replace('_', '-')} has no effect here.")
        if theirs.keys() & _RENAMED.keys() and not given["exact_values"]:
            say("For AnonShield's own tokens, add --exact-values and its --slug-length (64).")
        command(**given)

    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {p.name: p.annotation for p in parameters}
    return wrapper
