"""Settings from a TOML file and from dotted keys."""

import tomllib
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from operator import attrgetter
from os import PathLike
from pathlib import Path
from typing import Any, get_args, get_origin

import attrs
import msgspec

from streamnars.errors import SettingsError, suggest
from streamnars.settings.sections import Config

Changes = Callable[[Config], Config]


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
    return load_changes(path, overrides)(Config())


def load_changes(
    path: str | PathLike[str] | None = None, overrides: Mapping[str, object] | None = None
) -> Changes:
    """As `load_config`, but to be laid over any settings, such as those of stored state."""
    settings = declared()
    values: dict[str, Any] = {}
    for origin, table in ((f"{path}: ", _read(path)), ("", overrides or {})):
        for key, value in _flatten(table):
            try:
                _assign(values, settings, key, value)
            except SettingsError as error:
                raise SettingsError(f"{origin}{error}") from None
    return partial(_lay, values, "")


def differences(config: Config, base: Config) -> dict[str, object]:
    """The settings of `config` that are not as in `base`, under their dotted keys."""
    pairs = ((key, attrgetter(key)) for key in declared())
    return {key: value(config) for key, value in pairs if value(config) != value(base)}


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


def _lay(values: dict[str, Any], prefix: str, section: Any) -> Any:
    given = {}
    for field in attrs.fields(type(section)):
        key, held = prefix + field.name, getattr(section, field.name)
        if attrs.has(field.type):
            given[field.name] = _lay(values, f"{key}.", held)
        elif key in values:
            given[field.name] = held | values[key] if isinstance(held, dict) else values[key]
    try:
        return attrs.evolve(section, **given)
    except SettingsError as error:
        raise SettingsError(f"{prefix}{error}") from None
