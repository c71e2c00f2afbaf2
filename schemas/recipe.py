"""How a training set's rows are made from pseudonymized records."""

from datetime import date
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from .documents import Document
from .policy import Strict

DEFAULT_TOKENIZER = "openai-community/gpt2"
SPLITS = ("train", "validation", "test")

Share = Annotated[float, Field(ge=0, lt=1)]


class TextTemplate(Strict):
    """Chooses, names and orders the fields of one kind of record."""

    when: tuple[str, ...] = ()
    """The fields that such a record has. Without any, all of its `fields` have to be there."""
    each: str = ""
    """The path of a list, or the end of an XML element's path, whose items are the records."""
    root: tuple[str, ...] = ()
    """For XML, the names that its root may have."""
    fields: dict[str, tuple[str, ...]] = Field(min_length=1)
    """Labels, each with the paths that may hold its value."""

    @field_validator("fields", mode="before")
    @classmethod
    def _short_forms(cls, given: Any) -> Any:
        given = {name: name for name in given} if isinstance(given, list) else given
        if not isinstance(given, dict):
            return given
        return {
            label: [paths] if isinstance(paths, str) else paths for label, paths in given.items()
        }


@cache
def built_in_templates() -> tuple[TextTemplate, ...]:
    by_scanner = Document(Path(__file__).with_name("texts.yaml")).parse(
        dict[str, list[TextTemplate]]
    )
    return tuple(template for templates in by_scanner.values() for template in templates)


class Recipe(Strict):
    """None stands for the default, which depends on the preset."""

    shard_megabytes: float = Field(default=256, gt=0)
    split_by: Literal["content", "source", "time"] = "content"
    validation: Share | date = 0
    test: Share | date = 0
    deduplicate: bool | None = None
    tokenizer: str = DEFAULT_TOKENIZER
    max_tokens: int = Field(default=1024, ge=64)
    min_tokens: int | None = Field(default=None, ge=0)
    keep_languages: tuple[str, ...] = ()
    boilerplate: Literal["keep", "drop"] | None = None
    templates: tuple[TextTemplate, ...] = Field(default=(), repr=False)
    license: str = Field(default="other", pattern=r"^[\w.+-]{1,64}$")

    @model_validator(mode="after")
    def _splits_fit(self) -> Self:
        given = [held for held in (self.validation, self.test) if held]
        if any(isinstance(held, date) != (self.split_by == "time") for held in given):
            raise ValueError(
                "`validation` and `test` are dates with `split_by: time`, and else shares"
            )
        if sum(held for held in given if isinstance(held, float)) >= 1:
            raise ValueError("`validation` and `test` leave nothing for training")
        if self.split_by == "time" and given != sorted(set(given)):
            raise ValueError("`test` has to start after `validation`")
        return self

    @field_validator("keep_languages", mode="before")
    @classmethod
    def _codes(cls, given: Any) -> Any:
        codes = given.split(",") if isinstance(given, str) else given
        return [str(code).strip().lower() for code in codes] if isinstance(codes, list) else codes

    def with_defaults(self, *, preset: bool) -> "Recipe":
        """Of a job file, only the recipe."""
        usual = {
            "deduplicate": preset,
            "min_tokens": 16 if preset else 0,
            "boilerplate": "drop" if preset else "keep",
        }
        given = {name: getattr(self, name) for name in Recipe.model_fields}
        given["templates"] += built_in_templates() if preset else ()
        return Recipe.model_validate(usual | {k: v for k, v in given.items() if v is not None})
