"""The daemon's settings."""

from attrs import field, frozen

from streamnars.settings.fields import Within, about


@frozen(kw_only=True)
class ServeSettings:
    connections: int = field(
        default=1_000, validator=Within(1, 1e6), metadata=about("Clients connected at once.")
    )
