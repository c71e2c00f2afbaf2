"""Everything that decides what a job writes, apart from its inputs and the key."""

import codecs
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, field_validator, model_validator

from .cues import LANGUAGES
from .documents import Document, read_text
from .entities import CATALOGUE
from .images import ImageDecisions
from .policies import AUTO, is_template, keeps_templates, load_policy
from .policy import FieldRules, Policy, Strict, TypeName
from .site import Site

DEFAULT_MODEL = "dslim/bert-base-NER"


def _has_cues(language: str) -> str:
    if language not in LANGUAGES:
        raise ValueError(f"the languages are {', '.join(LANGUAGES)}")
    return language


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a valid regular expression, at position {error.pos}") from None
    return pattern


class CustomPattern(Strict):
    pattern: Annotated[str, AfterValidator(_compiles)]
    entity_type: TypeName = "CUSTOM"
    score: float = Field(default=0.8, ge=0, le=1)
    flags: str | tuple[str, ...] = ()
    name: str = ""
    description: str = ""


class Settings(Strict):
    """The settings of `scanveil run`, under the names of its flags.

    `policy`, `site`, `word_list` and `custom_patterns` also take a file's path, which is read at
    once. Without a `site`, a job takes the profile in its usual place, if there is one.
    """

    preset: Literal["share", "training"] | None = None
    site: Site | None = Field(default=None, repr=False)
    policy: Literal["auto"] | Policy = "auto"
    fields: FieldRules = Field(default={}, repr=False)
    """Rules that come before those of the policy, or of whichever template a file gets."""
    strategy: Literal["standalone", "regex", "filtered", "hybrid", "presidio", "slm"] = "standalone"
    model: str = DEFAULT_MODEL
    device: Literal["auto", "cpu", "cuda"] = "auto"
    slm_model: str = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
    slm_server: str | None = None
    slm_prompts: Literal["one", "per-category"] = "one"
    score_threshold: float = Field(default=0.4, ge=0, le=1)
    suspects: Literal["replace", "keep"] = "replace"
    """Whether the likely suspects go. Either way they are listed."""
    lang: tuple[Annotated[str, AfterValidator(_has_cues)], ...] = ("en", "pt")

    entities: tuple[TypeName, ...] = ()
    preserve_entities: tuple[TypeName, ...] = ()
    # Lists hold originals, so they stay out of the repr.
    allow_list: tuple[str, ...] = Field(default=(), repr=False)
    word_list: dict[TypeName, tuple[str, ...]] = Field(default={}, repr=False)
    custom_patterns: tuple[CustomPattern, ...] = Field(default=(), repr=False)

    brand: tuple[str, ...] = Field(default=(), repr=False)
    project: str = Field(default="", repr=False)
    """Review decisions to keep hold only in the project for which they were made."""

    style: Literal["token", "surrogate"] | None = None
    """By default, the preset's or the policy's."""
    pins: dict[str, str] = Field(default={}, repr=False)
    slug_length: int = Field(default=16, ge=0, le=64)
    exact_values: bool = False

    format: Literal["same", "jsonl", "parquet"] = "same"
    keep_names: bool = False
    keep_layout: bool = False
    image_decisions: ImageDecisions = Field(default={}, repr=False)
    encoding: str | None = None
    delimiter: str | None = None
    header_row: int | None = Field(default=None, ge=0)

    @field_validator("policy", mode="before")
    @classmethod
    def _load_policy(cls, given: Any) -> Any:
        return load_policy(given) if isinstance(given, str | Path) and given != AUTO else given

    @field_validator("site", mode="before")
    @classmethod
    def _load_site(cls, given: Any) -> Any:
        return Site.load(Path(given)) if isinstance(given, str | Path) else given

    @field_validator("word_list", mode="before")
    @classmethod
    def _load_word_list(cls, given: Any) -> Any:
        if not isinstance(given, str | Path):
            return given
        if Path(given).suffix.lower() == ".txt":
            return {"CUSTOM": read_lines(Path(given))}
        return Document(Path(given)).parse(dict[TypeName, tuple[str, ...]])

    @field_validator("pins", mode="before")
    @classmethod
    def _load_pins(cls, given: Any) -> Any:
        return (
            Document(Path(given)).parse(dict[str, str]) if isinstance(given, str | Path) else given
        )

    @field_validator("image_decisions", mode="before")
    @classmethod
    def _load_image_decisions(cls, given: Any) -> Any:
        return (
            Document(Path(given)).parse(ImageDecisions) if isinstance(given, str | Path) else given
        )

    @field_validator("brand", mode="before")
    @classmethod
    def _one_or_many(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given

    @field_validator("custom_patterns", mode="before")
    @classmethod
    def _load_patterns(cls, given: Any) -> Any:
        is_path = isinstance(given, str | Path)
        return Document(Path(given)).parse(tuple[CustomPattern, ...]) if is_path else given

    @field_validator("lang", "entities", "preserve_entities", "allow_list", mode="before")
    @classmethod
    def _split(cls, given: Any) -> Any:
        if isinstance(given, Path):
            return read_lines(given)
        if isinstance(given, str):
            return [item.strip() for item in given.split(",") if item.strip()]
        return given

    @field_validator("model", "slm_model")
    @classmethod
    def _anchor_folder(cls, model: str) -> str:
        """Workers have other working folders."""
        return str(Path(model).resolve()) if Path(model).is_dir() else model

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        try:
            "".encode(encoding or "ascii")
        except LookupError:
            raise ValueError("not a text encoding that Python knows") from None
        return encoding and codecs.lookup(encoding).name

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, delimiter: str | None) -> str | None:
        delimiter = "\t" if delimiter in ("tab", "\\t") else delimiter
        if delimiter is not None and not re.fullmatch(r"[\t !#-/:-@^`|~]", delimiter):
            raise ValueError("give one ASCII punctuation character, or `tab`")
        return delimiter

    @model_validator(mode="after")
    def _known_types(self) -> "Settings":
        """A misspelt type would silently leave the intended one in clear."""
        treated = self.policy.types if isinstance(self.policy, Policy) else {}
        named = {*self.entities, *self.preserve_entities, *treated}
        unknown = sorted(named - self.known_types())
        # Presidio's own types are checked when it is loaded.
        if unknown and self.strategy != "presidio":
            raise ValueError(f"unknown entity type {', '.join(unknown)}; see `scanveil entities`")
        return self

    @model_validator(mode="after")
    def _one_scope(self) -> "Settings":
        if self.shares and (self.customer_only or not self.detects):
            raise ValueError("the preset `share` goes with neither `pentest` nor `default: keep`")
        if self.trains and (self.surrogates or self.keep_layout or self.slug_length < 8):
            raise ValueError(
                "the preset `training` numbers the tokens, so it goes with no surrogates, no "
                "`keep_layout` and no `slug_length` under 8"
            )
        return self

    @model_validator(mode="after")
    def _fields_go_with_templates(self) -> "Settings":
        if self.fields and isinstance(self.policy, Policy) and not is_template(self.policy):
            raise ValueError("`fields` adds to the templates. Write its rules into your policy")
        return self

    def known_types(self) -> set[str]:
        """The catalogue's types and those that these settings make up."""
        own = self.policy.fields.values() if isinstance(self.policy, Policy) else ()
        rules = (*own, *self.fields.values())
        return {
            *CATALOGUE,
            *self.word_list,
            *(self.site.values if self.site else ()),
            *(["CUSTOM"] if self.pins else []),
            *(pattern.entity_type for pattern in self.custom_patterns),
            *(name for rule in rules for name in rule.types),
        }

    @property
    def fixed_policy(self) -> Policy | None:
        """The policy for all inputs, or None if each gets the template that fits it."""
        return (
            self.policy
            if isinstance(self.policy, Policy) and not keeps_templates(self.policy)
            else None
        )

    @property
    def surrogates(self) -> bool:
        usual = self.policy.style if isinstance(self.policy, Policy) else "token"
        return (self.style or ("surrogate" if self.shares else usual)) == "surrogate"

    @property
    def shares(self) -> bool:
        return self.preset == "share"

    @property
    def trains(self) -> bool:
        return self.preset == "training"

    @property
    def languages(self) -> tuple[str, ...]:
        """A report can be in any language, so there all count unless some are named."""
        usual = self.lang == Settings.model_fields["lang"].default
        return LANGUAGES if self.customer_only and usual else self.lang

    @property
    def customer_only(self) -> bool:
        return isinstance(self.policy, Policy) and self.policy.scope == "customer"

    @property
    def detects(self) -> bool:
        return not isinstance(self.policy, Policy) or self.policy.detects

    @property
    def uses_model(self) -> bool:
        return self.detects and self.strategy != "regex"


def read_lines(path: Path) -> list[str]:
    return [line.strip() for line in read_text(path).splitlines() if line.strip()]
