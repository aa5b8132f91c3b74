"""Settings: their names, defaults and ranges, and how they are read."""

from streamnars.settings.load import load_config
from streamnars.settings.sections import Config

__all__ = ["Config", "load_config"]
