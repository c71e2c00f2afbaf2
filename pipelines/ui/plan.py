"""What the user has chosen on the first screen, and the settings that follow from it."""

from typing import Any, Literal

from pydantic import Field

from ...schemas.policy import FieldRules, Strict
from ...schemas.settings import Settings

Purpose = Literal["all", "share", "pentest", "training"]

_SETTINGS: dict[Purpose, dict[str, Any]] = {
    "all": {},
    "share": {"preset": "share"},
    "pentest": {"policy": "pentest"},
    "training": {"preset": "training", "keep_layout": False},
}


class Plan(Strict):
    purpose: Purpose = "all"
    project: str = Field(default="", max_length=200)
    brand: str = Field(default="", max_length=500)
    keep_layout: bool = False
    fields: FieldRules = Field(default_factory=dict)

    @classmethod
    def from_options(cls, given: Settings) -> "Plan":
        purpose: Purpose = given.preset or ("pentest" if given.customer_only else "all")
        return cls(purpose=purpose, project=given.project, keep_layout=given.keep_layout)

    def settings(self, given: Settings, project: str) -> Settings:
        """`given` are the command's own options."""
        brands = (*given.brand, *filter(None, map(str.strip, self.brand.split(","))))
        own: dict[str, Any] = {
            "project": self.project or project,
            "brand": brands,
            "fields": self.fields,
        }
        own |= {"preset": None, "keep_layout": self.keep_layout}
        own |= {"policy": "auto"} if given.customer_only else {}
        return Settings.model_validate(dict(given) | own | _SETTINGS[self.purpose])
