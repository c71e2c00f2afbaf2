"""AnonShield's flags that are not a setting under another name."""

from typing import Any, Literal

import typer

from .options import Command, hidden, say, with_options

_TUNING = """log_level batch_size csv_chunk_size json_chunk_size nlp_batch_size max_cache_size
    json_stream_threshold_mb""".split()
_TUNING_SWITCHES = """use_cache no_use_cache disable_gc use_datasets force_large_xml
    preserve_row_context""".split()
# These changed AnonShield's result, so their users have to be told.
_IGNORED = ["min_word_length", "ner_aggregation_strategy", "ocr_engine"]
_IGNORED_SWITCHES = ["skip_numeric", "regex_priority", "ner_aggregate_record"]


def _list_entities(asked: bool) -> None:
    if asked:
        from .checks import entities

        entities()
        raise typer.Exit


def _list_languages(asked: bool) -> None:
    if asked:
        from ...schemas.cues import LANGUAGES

        print("\n".join(LANGUAGES))
        raise typer.Exit


_OPTIONS = {
    "db_mode": hidden("db_mode", Literal["persistent", "in-memory"]),
    "list_entities": hidden("list_entities", bool, is_eager=True, callback=_list_entities),
    "list_languages": hidden("list_languages", bool, is_eager=True, callback=_list_languages),
    **{name: hidden(name, str) for name in (*_TUNING, *_IGNORED)},
    **{name: hidden(name, bool) for name in ("optimize", *_TUNING_SWITCHES, *_IGNORED_SWITCHES)},
}


def with_anonshield_options(command: Command) -> Command:
    def call(**given: Any) -> None:
        theirs = {name: value for name in _OPTIONS if (value := given.pop(name))}
        # The strategy that --optimize chose is the default here.
        if theirs.get("db_mode") == "in-memory" or "optimize" in theirs:
            given["in_memory"] = True
        for name in sorted(theirs.keys() & {*_IGNORED, *_IGNORED_SWITCHES}):
            say(f"Warning: --{name.replace('_', '-')} has no effect here.")
        command(**given)

    return with_options(command, call, _OPTIONS)
