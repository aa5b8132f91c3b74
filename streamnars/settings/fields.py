"""How one setting is declared."""

from typing import Any

import attrs

from streamnars.errors import SettingsError


def about(text: str, example: object = None) -> dict[str, Any]:
    """A setting's description. `example` is shown for a setting that is off by default."""
    return {"about": text, "example": example}


@attrs.frozen
class Within:
    """A validator of the closed range from `low` to `high`. None, which is "off", passes."""

    low: float
    high: float

    def __call__(self, _: object, field: "attrs.Attribute[Any]", value: float | None) -> None:
        if value is not None and not self.low <= value <= self.high:
            raise SettingsError(
                f"{field.name} must be from {self.low:g} to {self.high:g}, not {value}"
            )
