"""Shards as Ray actors. Ray places them, and restarts one that dies, empty."""

import logging
import os
import site
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import trio

from streamnars.cluster.shard import Astray, Shard
from streamnars.collector import tune_collector
from streamnars.errors import StreamnarsError
from streamnars.runtime.log import log


class ShardActor(Shard):
    def __init__(self) -> None:
        import ray

        super().__init__()
        node = ray.util.get_node_ip_address()  # type: ignore[no-untyped-call]
        self._place = {"node": node, "pid": os.getpid()}
        tune_collector()

    def call(self, method: str, *arguments: object) -> tuple[object, object]:
        """Where it runs, and the result. Expected errors are results, or Ray would wrap them."""
        try:
            return self._place, getattr(self, method)(*arguments)
        except (Astray, StreamnarsError) as error:
            return self._place, error


class Actor:
    """One shard's process."""

    def __init__(self, number: int) -> None:
        import ray

        self._number = number
        self._place = None
        # Hardly any CPU, so that a lost node's shards fit in. With none, Ray would not spread them.
        options = {"max_restarts": -1, "num_cpus": 0.001, "scheduling_strategy": "SPREAD"}
        self._handle: Any = ray.remote(ShardActor).options(**options).remote()
        self._thread = trio.CapacityLimiter(1)

    async def call(self, method: str, *arguments: object) -> Any:
        """Call a method of the shard. After `Astray`, it may or may not have run."""
        return await trio.to_thread.run_sync(
            self._call, method, arguments, abandon_on_cancel=True, limiter=self._thread
        )

    def _call(self, method: str, arguments: tuple[object, ...]) -> object:
        import ray
        from ray import exceptions

        try:
            place, result = ray.get(self._handle.call.remote(method, *arguments))
        except exceptions.RayTaskError:
            raise
        except exceptions.RayError as error:
            if getattr(error, "actor_init_failed", False):
                raise StreamnarsError(f"Ray cannot start a shard: {error}") from None
            raise Astray(type(error).__name__) from None
        if place != self._place:
            self._place = place
            log("info", "a shard is running", shard=self._number, **place)
        if isinstance(result, Exception):
            raise result
        return result


@contextmanager
def running_ray(address: str | None) -> Iterator[None]:
    """Join the Ray cluster at `address`, or else start one of this process's own, on loopback."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    if address is None:
        # Otherwise Ray looks for the machine's public address, and listens on it.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    import ray

    with tempfile.TemporaryDirectory(prefix="streamnars-") as home:
        try:
            if address is None:
                _move_home(Path(home))
                ray.init(
                    address="local",
                    include_dashboard=False,
                    _node_ip_address="127.0.0.1",
                    logging_level=logging.ERROR,
                )
            else:
                ray.init(address=address, logging_level=logging.ERROR)
        except (OSError, ValueError, RuntimeError) as error:
            raise StreamnarsError(f"cannot use Ray at {address or 'localhost'}: {error}") from None
        try:
            yield
        finally:
            ray.shutdown()


def _move_home(home: Path) -> None:
    """Even with usage reports off, Ray probes cloud metadata addresses if it lacks this file."""
    (home / "ray_bootstrap_config.yaml").write_text("{}\n")
    os.environ["PYTHONUSERBASE"] = site.getuserbase()
    os.environ["HOME"] = str(home)
