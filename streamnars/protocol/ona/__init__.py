"""The shell protocol of OpenNARS for Applications, as an adapter over the reasoner."""

from streamnars.protocol.ona.session import DEFAULTS, Session

__all__ = ["DEFAULTS", "Session"]
