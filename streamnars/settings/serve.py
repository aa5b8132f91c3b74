"""The daemon's settings."""

from attrs import field, frozen

from streamnars import limits
from streamnars.settings.fields import Within, about


@frozen(kw_only=True)
class ServeSettings:
    token: str | None = field(
        default=None,
        repr=False,
        metadata=about(
            "The secret that network clients must give. STREAMNARS_TOKEN also sets it.",
            "a long random text",
        ),
    )
    tls_certificate: str | None = field(
        default=None,
        metadata=about("A PEM certificate chain. It turns on TLS for TCP and HTTP.", "cert.pem"),
    )
    tls_key: str | None = field(
        default=None,
        metadata=about("The PEM private key, if the certificate file lacks it.", "key.pem"),
    )
    plaintext: bool = field(
        default=False,
        metadata=about("Allow listeners beyond loopback without TLS, on a network you trust."),
    )
    allow_reset: bool = field(
        default=False, metadata=about("Let any client erase all evidence with *reset.")
    )
    connections: int = field(
        default=1_000, validator=Within(1, 1e6), metadata=about("Clients connected at once.")
    )
    watches: int = field(
        default=1_000, validator=Within(0, 1e7), metadata=about("Watches of one connection.")
    )
    cycles: int = field(
        default=1_000_000,
        validator=Within(0, limits.CYCLES),
        metadata=about("The most cycles that one request may name."),
    )
    stall_timeout: float = field(
        default=60.0,
        validator=Within(0.01, 1e6),
        metadata=about("Seconds until a client that has stopped reading is disconnected."),
    )
    journal_bytes: int = field(
        default=32_000_000,
        validator=Within(1_000, 1e12),
        metadata=about("The size of journal at which a snapshot is taken and the journal trimmed."),
    )
