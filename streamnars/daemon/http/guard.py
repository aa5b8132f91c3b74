"""Who may use the HTTP API."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers

from streamnars.client.address import is_loopback
from streamnars.daemon.context import Context

_PUBLIC = ("/healthz", "/page/")


def objection(context: Context, path: str, headers: Headers) -> tuple[int, str] | None:
    """The status and message with which to refuse a request, if it is to be refused."""
    host = headers.get("host", "").lower()
    # A page that has rebound its own name to this address still has that name in Host. With a
    # token any name will do, since the page lacks the token.
    if context.settings.token is None and not _is_local(host):
        return 403, "without a token, Host must be localhost or a loopback address"
    # The page is the same for all and holds no data, so a link to it may be anywhere.
    if path == "/":
        return None
    origin = headers.get("origin")
    foreign = origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}")
    # An image or a frame sends no Origin.
    if foreign or headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        return 403, "requests from other sites' pages are refused"
    scheme, _, token = headers.get("authorization", "").partition(" ")
    if path.startswith(_PUBLIC) or context.accepts(
        token.strip() if scheme.lower() == "bearer" else None
    ):
        return None
    return 401, "wrong or missing token; send the header Authorization: Bearer TOKEN"


def _is_local(host: str) -> bool:
    try:
        return "@" not in host and is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False
