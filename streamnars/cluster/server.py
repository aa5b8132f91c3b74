"""A gateway's life: check the layout, recover the shards, listen, drain, save."""

import attrs
import trio

from streamnars.cluster.actors import Actor
from streamnars.cluster.gateway import Gateway
from streamnars.cluster.lane import Lane
from streamnars.cluster.log import Layout, Log
from streamnars.cluster.routing import Router
from streamnars.daemon.front import Front
from streamnars.daemon.server import lay_over
from streamnars.daemon.valkey import open_valkey
from streamnars.errors import SettingsError
from streamnars.runtime.log import log
from streamnars.runtime.scope import background
from streamnars.settings import Config
from streamnars.settings.load import Changes

SHARDS = 2
_SAVING_S = 20.0


@attrs.frozen
class Plan:
    """`shards` and `key` are None for those stored, or else the defaults."""

    url: str = attrs.field(repr=False)
    name: str
    shards: int | None
    key: str | None
    timeout_s: float


async def check(plan: Plan) -> None:
    """Raise what would stop the gateway, before Ray takes its seconds to start."""
    async with open_valkey(plan.url) as valkey:
        await _survey(Log(valkey, plan.name), plan)


async def _survey(journal: Log, plan: Plan) -> tuple[Layout, Config]:
    stored, settings = await journal.survey()
    base = stored or Layout(SHARDS, "context")
    layout = Layout(plan.shards or base.shards, plan.key or base.key)
    if stored is not None and layout != stored:
        raise SettingsError(
            f"{journal.title} has --shards {stored.shards} --key {stored.key}, and any other "
            "would look for its evidence in the wrong shards; start a new one with --name"
        )
    return layout, settings


async def live(front: Front, changes: Changes, plan: Plan) -> None:
    """Be the gateway until SIGTERM or SIGINT. Ray must be running."""
    async with open_valkey(plan.url) as valkey, background() as core:
        journal = Log(valkey, plan.name)
        layout, stored = await _survey(journal, plan)
        config = attrs.evolve(lay_over(stored, changes), serve=front.settings)
        front.bind()
        horizon = config.evidence.ids or max(4 * config.memory.concepts, 10_000)
        router = Router(layout.shards, layout.key, horizon)
        with trio.CancelScope() as starting:
            async with background() as listening:
                listening.start_soon(_cancel_on_signal, front, starting)
                lanes = [
                    Lane(number, Actor(number), journal, logged, config, plan.timeout_s)
                    for number, logged in enumerate(await journal.open(layout, config))
                ]
                gateway = Gateway(config, router, journal, lanes, core)
                await gateway.start()
        if starting.cancel_called:
            return
        await front.serve(gateway, name=plan.name, shards=layout.shards, key=layout.key)
        # All that was acknowledged is in the log already, so giving up here loses nothing.
        with trio.move_on_after(0 if gateway.refusal else _SAVING_S) as saving:
            await gateway.stop()
        if saving.cancelled_caught:
            log("warning", "no final snapshots; the log is kept")


async def _cancel_on_signal(front: Front, scope: trio.CancelScope) -> None:
    await front.stop_signal()
    scope.cancel()
