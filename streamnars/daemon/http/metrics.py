"""The daemon's counters, in Prometheus's terms."""

from collections.abc import Iterator

import attrs
from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from streamnars.daemon.context import Context

_CUMULATIVE = (
    "inputs",
    "cycles",
    "derivations",
    "forgotten",
    "late",
    "unsettled",
    "executions",
    "failed",
)


def _gauge(name: str, about: str, value: float) -> Metric:
    return GaugeMetricFamily(f"streamnars_{name}", about, value)


def _counter(name: str, about: str, value: float) -> Metric:
    return CounterMetricFamily(f"streamnars_{name}", about, value)


class _Daemon(Collector):
    def __init__(self, context: Context) -> None:
        self._context = context

    def collect(self) -> Iterator[Metric]:
        engine, counters = self._context.engine, self._context.counters
        for name, value in attrs.asdict(engine.statistics()).items():
            if name not in ("id", "time"):
                kind = _counter if name in _CUMULATIVE else _gauge
                yield kind(name, f"The {name} field of a stats record.", value)
        for name, about, value, cumulative in engine.figures():
            yield (_counter if cumulative else _gauge)(name, about, value)
        yield _gauge("refusing", "1 while state cannot be written.", engine.refusal is not None)
        yield _gauge("connections", "Clients connected.", counters.connections)
        yield _counter("turned_away", "Connections and requests refused.", counters.turned_away)
        yield _counter("stalled", "Clients dropped for not reading.", counters.stalled)
        about = "Surprises and decisions that found a full outbox."
        yield _counter("notices_dropped", about, counters.notices_dropped)
        yield _counter("udp_datagrams", "Datagrams read.", counters.datagrams)
        yield _counter("udp_errors", "Lines in datagrams refused.", counters.udp_errors)
        dropped = CounterMetricFamily(
            "streamnars_udp_dropped", "Datagrams lost.", labels=["reason"]
        )
        for reason, count in counters.dropped.items():
            dropped.add_metric([reason], count)
        yield dropped


def registry_for(context: Context) -> CollectorRegistry:
    registry = CollectorRegistry()
    registry.register(_Daemon(context))
    ProcessCollector(registry=registry)
    return registry
