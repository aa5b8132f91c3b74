"""The one place where logging is configured. A program that embeds the library sets its own."""

import logging
import sys

import structlog

from streamnars.protocol.text import wants_colour


def configure_logs() -> None:
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.dev.ConsoleRenderer(
                colors=wants_colour(sys.stderr),
                # Values may come from clients, and repr escapes their control characters.
                repr_native_str=True,
                exception_formatter=structlog.dev.plain_traceback,
            ),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
        logger_factory=structlog.PrintLoggerFactory(sys.stderr),
    )
