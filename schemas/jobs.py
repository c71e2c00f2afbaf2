"""The job files of `scanveil refresh` and `scanveil stream`."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from .documents import Document
from .policies import AUTO, template_names
from .recipe import Recipe
from .settings import Settings

_PATHS = (
    "output",
    "key_file",
    "state",
    "workspace",
    "dead_letters",
    "metrics",
    "site",
    "word_list",
    "custom_patterns",
    "pins",
    "image_decisions",
)


class JobFile(Settings):
    """The settings of a run, with where it reads, writes and runs."""

    inputs: tuple[str, ...] = Field(min_length=1)
    output: str
    key_file: Path | None = None
    state: Path | None = None
    workspace: str | None = None
    workers: int | None = Field(default=None, ge=1)
    runner: Literal["direct", "flink", "DirectRunner", "FlinkRunner"] = "direct"
    beam_options: tuple[str, ...] = ()
    kafka: dict[str, str] = Field(default={}, repr=False)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Paths in the file are taken from its folder, since a scheduler's is anywhere."""
        document = Document(path)
        if isinstance(document.data, dict):
            document.data = _anchored(document.data, path.absolute().parent)
        return document.parse(cls)

    @field_validator("inputs")
    @classmethod
    def _no_pipe(cls, inputs: tuple[str, ...]) -> tuple[str, ...]:
        if "-" in inputs:
            raise ValueError("a job file cannot read standard input")
        return inputs

    @field_validator("kafka", "output_kafka", mode="before", check_fields=False)
    @classmethod
    def _as_text(cls, given: Any) -> Any:
        """YAML reads `false` and `500` as what they are, and Kafka's client takes text."""
        if not isinstance(given, dict):
            return given
        return {k: str(v).lower() if isinstance(v, bool | int) else v for k, v in given.items()}

    @model_validator(mode="before")
    @classmethod
    def _with_underscores(cls, given: Any) -> Any:
        return (
            {k.replace("-", "_"): v for k, v in given.items()} if isinstance(given, dict) else given
        )

    def settings(self) -> Settings:
        """Only what decides each file's output, so that changing the rest redoes nothing."""
        return Settings(
            **{name: getattr(self, name) for name in Settings.model_fields if name != "format"}
        )


class RefreshJob(JobFile, Recipe):
    format: Literal["parquet", "jsonl"] = "parquet"
    retention: int = Field(default=3, ge=1)
    metrics: Path | None = None


class StreamJob(JobFile):
    format: Literal["parquet", "jsonl"] = "jsonl"
    dead_letters: str | None = None
    output_kafka: dict[str, str] | None = Field(default=None, repr=False)
    roll_seconds: float | None = Field(default=None, gt=0)


def _anchored(given: dict[str, Any], folder: Path) -> dict[str, Any]:
    def anchored(text: Any) -> Any:
        is_path = isinstance(text, str) and "://" not in text and text != "-"
        return str(folder / Path(text).expanduser()) if is_path else text

    values = dict(given)
    for key, value in given.items():
        name = key.replace("-", "_")
        if name == "inputs" and isinstance(value, list):
            values[key] = list(map(anchored, value))
        elif (
            name in _PATHS
            or (name == "policy" and value not in (AUTO, *template_names()))
            or (name == "model" and isinstance(value, str) and Path(anchored(value)).is_dir())
            or (name == "tokenizer" and isinstance(value, str) and Path(anchored(value)).exists())
        ):
            values[key] = anchored(value)
        elif name == "allow_list" and isinstance(value, str) and value.endswith(".txt"):
            values[key] = Path(anchored(value))
    return values
