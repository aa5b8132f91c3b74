"""Logging that leaves all configuration to the host program."""

import logging
from contextlib import suppress
from typing import Any, Literal

import structlog

_PROCESSORS: Any = [
    structlog.processors.format_exc_info,
    structlog.processors.KeyValueRenderer(key_order=["event"]),
]


def log(level: Literal["debug", "info", "warning", "error"], event: str, **values: Any) -> None:
    """Log through the host's structlog if it has set that up, or else through `logging`.

    Unconfigured, structlog would print to standard output, which belongs to the host.
    """
    if structlog.is_configured():
        logger = structlog.get_logger("streamnars")
    else:
        logger = structlog.wrap_logger(logging.getLogger("streamnars"), _PROCESSORS)
    # The log may be on the very disk whose filling up it is to report.
    with suppress(OSError):
        getattr(logger, level)(event, **values)
