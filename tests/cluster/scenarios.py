"""Real gateways, Ray and Valkey. test_servers.py runs these, cut off from every network."""

import json
import os
import random
import re
import resource
import shlex
import signal
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest
import trio

import streamnars
from tests.cluster.isolation import is_isolated, running_valkey
from tests.cluster.stories import EAST, QUESTIONS, WEST, alone, exact, sightings, totals
from tests.daemon.harness import BIRD, Daemon, ask, command, environment, report, until

ADDRESS = "127.0.0.1:6277"
PAGE = Path(__file__).parents[2] / "docs" / "cluster.md"
# What `ray start --address` does. That command needs RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=1, under
# which Ray finds its own address by way of a public one, so the tests leave it at 0.
JOIN = """
import sys
from ray._private.node import Node
from ray._private.parameter import RayParams

place = {"gcs_address": sys.argv[1], "node_ip_address": sys.argv[2]}
options = RayParams(**place, num_cpus=1, object_store_memory=100_000_000, node_manager_port=0)
Node(options, head=False, shutdown_at_exit=False, spawn_reaper=False)
"""


@pytest.fixture(autouse=True)
def cleanup(tmp_path):
    if not is_isolated():
        pytest.skip("Ray may run only in a private network")
    # This is the HOME of all that the tests start.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}\n")
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def valkey(cleanup, tmp_path):
    return cleanup.enter_context(running_valkey(tmp_path))


@pytest.fixture
def start(cleanup, tmp_path):
    return lambda verb, *args, **extra: Daemon(cleanup, tmp_path, args, verb=verb, **extra)


def whereabouts(gateway):
    """Each shard's node and process, as last logged."""
    found = re.findall(r"node='([\d.]+)' pid=(\d+) shard=(\d+)", gateway.log)
    return {int(shard): (node, int(pid)) for node, pid, shard in found}


def whole_answer(line, question):
    """None while a shard is absent, as it may seem to be on a busy machine."""
    (reply,) = line.call(ask(question))
    return reply if reply["complete"] else None


def agrees(gateway, lines):
    one, line = alone(lines), gateway.connect()
    for question in QUESTIONS:
        reply = until(partial(whole_answer, line, question))
        assert exact(one.ask(question)) == totals(reply["answers"])


def test_the_manual(valkey, start, tmp_path):
    starting, talking, *_ = re.findall(r"```sh\n(.*?)```", PAGE.read_text(), re.DOTALL)
    assert "--appendonly yes --appendfsync always" in starting
    gateway = start(*shlex.split(starting.splitlines()[-1])[1:])
    output = subprocess.check_output(
        ["sh", "-ec", talking], env=environment(tmp_path, no_proxy="*"), text=True
    )
    replies = [json.loads(line) for line in output.splitlines()]
    assert [reply["answers"][0]["positive"] for reply in replies] == [13, 5]

    lines = list(sightings(random.Random(1), 200))
    gateway.connect().call({"op": "retract", "source": "manual", "id": 1})
    gateway.connect().call(*({"op": "retract", "source": key, "id": 1} for key in (EAST, WEST)))
    assert gateway.http().post("/records", json=lines).status_code == 200
    agrees(gateway, lines)
    assert gateway.metric("shards") == 2
    assert (
        gateway.http().get("/stats", headers={"origin": "http://page.example"}).status_code == 403
    )
    with gateway.http().stream("GET", "/watch", params={"statement": BIRD}) as response:
        events = (row for row in response.iter_lines() if row.startswith("data: "))
        assert '"answers":[]' in next(events)
        gateway.connect().send(report(source=WEST))
        assert '"positive":1.0' in next(events)
    listening = subprocess.check_output(["ss", "-Hltn"], text=True).splitlines()
    assert all("127.0.0.1" in row.split()[3] for row in listening)
    gateway.stop()
    assert [valkey.call("XLEN", f"streamnars:{{default}}:log:{n}") for n in (0, 1)] == [b":0"] * 2

    for options, cause in (
        (["--shards", "3"], "has --shards 2 --key context"),
        (["--key", "source"], "has --shards 2 --key context"),
        (["--valkey", "redis://:secret@127.0.0.1:1"], "Valkey at 127.0.0.1:1"),
        (["--valkey", "localhost"], "redis://HOST:PORT"),
    ):
        refused = command(tmp_path, "cluster", *options)
        assert refused.returncode == 2
        assert cause in refused.stderr
        assert "secret" not in refused.stderr
    valkey.call("CONFIG", "SET", "appendfsync", "everysec")
    assert "could lose" in command(tmp_path, "cluster").stderr


async def test_killing_a_shard_the_gateway_or_valkey_loses_and_repeats_nothing(valkey, start):
    launch = partial(start, "cluster", "--tcp", ADDRESS, "--set", "serve.journal_bytes=60000")
    gateway = launch()
    lines, chance = [], random.Random(2)
    stream = sightings(chance, 10**9)
    sender, receiver = trio.open_memory_channel(0)

    async def feed():
        with sender:
            while not calm.is_set():
                batch = [next(stream) for _ in range(3 * chance.randint(1, 20))]
                lines.extend([*batch, report(context=EAST), report(context=WEST)])
                await sender.send([*batch, report(context=EAST), report(context=WEST)])
                await trio.sleep(0.01)

    async def progress(updates):
        """Wait until both shards have taken more input."""
        target = 2 * sum(line.get("context") == EAST for line in lines) + 10
        while sum(answer.positive for answer in await anext(updates)) < target:
            pass

    calm = trio.Event()
    async with streamnars.connect(ADDRESS) as nars, nars.watch(BIRD) as updates:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(feed)
            nursery.start_soon(nars.ingest, receiver)
            await progress(updates)
            os.kill(whereabouts(gateway)[1][1], signal.SIGKILL)
            await progress(updates)
            assert "recovering a shard" in gateway.log
            valkey.kill()
            await trio.sleep(0.3)
            valkey.start()
            await progress(updates)
            assert "waiting for Valkey" in gateway.log
            shards = [Path(f"/proc/{pid}") for _, pid in whereabouts(gateway).values()]
            gateway.kill()
            gateway = await trio.to_thread.run_sync(launch)
            await progress(updates)
            assert not any(shard.exists() for shard in shards)
            calm.set()
        assert exact(await nars.ask(BIRD)) == exact(alone(lines).ask(BIRD))
    agrees(gateway, lines)

    valkey.call("FLUSHALL")
    line = gateway.connect()
    line.send(report(id="never"))
    assert (gateway.process.wait(30), line.rest()) == (2, [])
    assert "has lost entries" in gateway.log


def test_two_nodes_in_two_networks(valkey, start, cleanup, tmp_path):
    here, there = "10.77.0.1", "10.77.0.2"
    secret = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": "made-up-for-this-test"}
    run = partial(subprocess.run, check=True, env=environment(tmp_path, **secret))
    other = subprocess.Popen(["unshare", "--net", "sleep", "infinity"])
    cleanup.callback(other.wait)
    cleanup.callback(other.kill)
    until(lambda: os.readlink(f"/proc/{other.pid}/ns/net") != os.readlink("/proc/self/ns/net"))
    inside = ["nsenter", "--target", str(other.pid), "--net"]
    run(["ip", "link", "add", "near", "type", "veth", "peer", "far", "netns", str(other.pid)])
    run([*inside, "ip", "link", "set", "lo", "up"])
    for prefix, name, address in (([], "near", here), (inside, "far", there)):
        run([*prefix, "ip", "address", "add", f"{address}/30", "dev", name])
        run([*prefix, "ip", "link", "set", name, "up"])
    ray = [sys.executable, "-m", "ray.scripts.scripts", "start", "--disable-usage-stats"]
    ray += ["--num-cpus=1", "--object-store-memory=100000000"]
    run([*ray, "--head", "--include-dashboard=false", "--port=6380", f"--node-ip-address={here}"])
    run([*inside, sys.executable, "-c", JOIN, f"{here}:6380", there])

    options = ["--ray", f"{here}:6380", "--shard-timeout", "1"]
    gateway = start("cluster", "--tcp", ADDRESS, *options, **secret)
    nodes = {node: shard for shard, (node, _) in whereabouts(gateway).items()}
    assert nodes.keys() == {here, there}
    lines = [*sightings(random.Random(3), 100), report(context=EAST), report(context=WEST, id=1)]
    line = gateway.connect()
    line.send(*lines)
    line.read()
    agrees(gateway, lines)

    run(["ip", "link", "set", "near", "down"])
    reply = until(lambda: next((each for each in line.call(ask()) if each["answers"]), None))
    assert (reply["complete"], reply["answers"][0]["positive"]) == (False, 1)
    run(["ip", "link", "set", "near", "up"])
    agrees(gateway, lines)

    successor = start("cluster", "--tcp", "127.0.0.1:0", *options, **secret)
    line.send(report(context=EAST, id="never"))
    assert gateway.process.wait(30) == 2
    assert "another gateway has taken over" in gateway.log
    assert line.rest() == []
    assert until(partial(whole_answer, successor.connect(), BIRD))["answers"][0]["positive"] == 2
    successor.stop()


def test_a_daemon_takes_each_entry_of_a_stream_once(valkey, start, tmp_path):
    def add(count):
        return valkey.pipeline([("XADD", "reports", "*", "record", json.dumps(report()))] * count)

    def drained(daemon, total):
        line = daemon.connect()
        until(lambda: line.total() >= total and pending() == b"0")
        return line.total() == total

    def pending():
        script = "return redis.call('XPENDING', 'reports', 'streamnars')[1]"
        return valkey.call("EVAL", script, 0).removeprefix(b":")

    options = ["--tcp", "127.0.0.1:0", "--state", "state", "--stream", "reports"]
    first, *_ = add(1_500)
    valkey.call("XADD", "reports", "*", "record", f"bad\n{BIRD}?\n{BIRD}. %1;0.5%")
    valkey.call("XADD", "reports", "*", "other", "field")
    # This one dies between its commit and its acknowledgement.
    dying = (
        "import os, sys, streamnars.cli, streamnars.daemon.consumer as module\n"
        "module.Consumer._acknowledge = lambda *_: os._exit(9)\n"
        "streamnars.cli.main()"
    )
    assert start("serve", *options, program=[sys.executable, "-c", dying]).process.wait() == 9
    assert (pending(), streamnars.load(tmp_path / "state").ask(BIRD)[0].positive) == (
        b"1000",
        1_000,
    )
    assert valkey.call("XDEL", "reports", first) == b":1"
    daemon = start("serve", *options)
    assert drained(daemon, 1_501)
    assert "a line in the stream was refused" in daemon.log

    add(500)
    valkey.kill()
    valkey.start()
    add(500)
    assert drained(daemon, 2_501)

    _, unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (1, unlimited))
    add(100)
    line = daemon.connect()
    until(lambda: pending() != b"0")
    assert line.call(report(id=1))[0]["message"].startswith("not stored")
    assert (line.total(), pending() != b"0") == (2_501, True)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    assert drained(daemon, 2_601)
    daemon.stop()
    assert "needs state" in command(tmp_path, "serve", "--ephemeral", "--stream", "x").stderr
