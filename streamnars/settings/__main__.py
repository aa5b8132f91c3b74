"""Print the commented default configuration: `python -m streamnars.settings`."""

import json
from collections.abc import Iterator

import attrs

from streamnars.settings.load import declared


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + " }"
    return json.dumps(value)


def _lines() -> Iterator[str]:
    yield "# Every setting at its default. A setting that is commented out is off or unset."
    section = ""
    for key, field in declared().items():
        if (owner := key.rpartition(".")[0]) != section:
            section = owner
            yield f"\n[{section}]"
        yield f"# {field.metadata['about']}"
        if field.default is None or isinstance(field.default, attrs.Factory):  # type: ignore[arg-type]
            yield f"# {field.name} = {_toml(field.metadata['example'])}"
        else:
            yield f"{field.name} = {_toml(field.default)}"


if __name__ == "__main__":
    print("\n".join(_lines()))
