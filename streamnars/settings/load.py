"""Settings from a TOML file and from dotted keys."""

import tomllib
from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, get_args, get_origin

import attrs
import msgspec

from streamnars.errors import SettingsError, suggest
from streamnars.settings.sections import Config


def declared(section: Any = Config, prefix: str = "") -> dict[str, "attrs.Attribute[Any]"]:
    """Every setting under its dotted key."""
    found = {}
    for field in attrs.fields(section):
        if attrs.has(field.type):
            found.update(declared(field.type, f"{prefix}{field.name}."))
        else:
            found[prefix + field.name] = field
    return found


def load_config(
    path: str | PathLike[str] | None = None, overrides: Mapping[str, object] | None = None
) -> Config:
    """The defaults, then the file at `path`, then `overrides` such as {"logic.k": 2}.

    A value may be given as text, as on a command line; "off" turns an optional setting off.
    """
    settings = declared()
    values: dict[str, Any] = {}
    for origin, table in ((f"{path}: ", _read(path)), ("", overrides or {})):
        for key, value in _flatten(table):
            try:
                _assign(values, settings, key, value)
            except SettingsError as error:
                raise SettingsError(f"{origin}{error}") from None
    config: Config = _build(Config, "", values)
    return config


def _read(path: str | PathLike[str] | None) -> Mapping[str, object]:
    if path is None:
        return {}
    try:
        return tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SettingsError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SettingsError(f"{path}: not valid TOML: {error}") from None


def _flatten(table: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _assign(
    values: dict[str, Any], settings: dict[str, "attrs.Attribute[Any]"], key: str, value: object
) -> None:
    for name, field in settings.items():
        if get_origin(field.type) is dict and key.startswith(f"{name}."):
            entry = _convert(key, value, get_args(field.type)[1])
            values.setdefault(name, {})[key.removeprefix(f"{name}.")] = entry
            return
    if key not in settings:
        raise SettingsError(f"unknown setting {key!r}; {suggest(key, settings)}")
    kind = settings[key].type
    values[key] = (
        None if value == "off" and type(None) in get_args(kind) else _convert(key, value, kind)
    )


def _convert(key: str, value: object, kind: Any) -> object:
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        choices = [repr(choice) for choice in get_args(kind) if isinstance(choice, str)]
        cause = f"use {' or '.join(choices)}" if choices else str(error).replace("`", "").lower()
        raise SettingsError(f"{key} cannot be {value!r}: {cause}") from None


def _build(section: Any, prefix: str, values: dict[str, Any]) -> Any:
    given = {}
    for field in attrs.fields(section):
        key = prefix + field.name
        if attrs.has(field.type):
            given[field.name] = _build(field.type, f"{key}.", values)
        elif key in values:
            given[field.name] = values[key]
    try:
        return section(**given)
    except SettingsError as error:
        raise SettingsError(f"{prefix}{error}") from None
