from contextlib import ExitStack

import pytest

from tests.daemon.harness import Daemon

ANY_PORT = "127.0.0.1:0"


@pytest.fixture
def serve(tmp_path):
    """Start a daemon on a free TCP port, with its state in `tmp_path / "state"`."""
    with ExitStack() as cleanup:

        def start(*args, tcp=ANY_PORT, state=("--state", "state"), **options):
            return Daemon(cleanup, tmp_path, ["--tcp", tcp, *state, *args], **options)

        yield start


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """One daemon with every listener, for tests that keep to statements of their own."""
    listeners = [word for kind in ("--tcp", "--udp", "--http") for word in (kind, ANY_PORT)]
    with ExitStack() as cleanup:
        args = [*listeners, "--unix", "nars.sock", "--state", "state", "--set", "serve.watches=3"]
        daemon = Daemon(cleanup, tmp_path_factory.mktemp("shared"), args)
        yield daemon
        daemon.stop()
