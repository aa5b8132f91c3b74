"""Logging that leaves all configuration to the host program."""

import logging
from typing import Any

import structlog

_RENDER = structlog.processors.KeyValueRenderer(key_order=["event"])


def logger() -> Any:
    """The host's structlog logger if it has set one up, or else one that writes to `logging`.

    Unconfigured, structlog would print to standard output, which belongs to the host.
    """
    if structlog.is_configured():
        return structlog.get_logger("streamnars")
    processors: Any = [structlog.processors.format_exc_info, _RENDER]
    return structlog.wrap_logger(logging.getLogger("streamnars"), processors)
