"""The laws under every kind of input at once. STREAMNARS_SEEDS=50 runs more seeds."""

import gc
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import streamnars
from streamnars.control import reasoner as core
from streamnars.records import Answers, Ask, Peek, Unwatch, Watch
from tests.core.support import audit, near
from tests.daemon.inputs import SETTINGS
from tests.simulation import outputs, reasoner, records, restored

SEEDS = range(int(os.environ.get("STREAMNARS_SEEDS", 3)))
seeds = pytest.mark.parametrize("seed", SEEDS)
# In seed 6, the order of a retraction's events matters, and one overfills the budget of links.
seeds_with_retractions = pytest.mark.parametrize("seed", sorted({*SEEDS, 6}))


@seeds_with_retractions
def test_restored_again_and_again_it_goes_on_as_one_that_never_stops(seed):
    unbroken, broken = reasoner(seed), reasoner(seed)
    for number, record in enumerate(records(seed)):
        reply, again = outputs(unbroken, record)[0], outputs(broken, record)[0]
        if not isinstance(record, Unwatch):  # watches are not stored
            assert again == reply
        if number % 37 == 36:
            assert broken.snapshot() == unbroken.snapshot()
            broken = restored(broken)


@seeds_with_retractions
def test_everything_is_bounded_and_every_proof_adds_up(seed):
    nars, audited = reasoner(seed), 0
    for record in records(seed):
        reply = outputs(nars, record)[0]
        if isinstance(record, Ask) and record.explain:
            for answer in reply:
                audit(answer)
                audited += 1
        held = nars.statistics()
        assert held.concepts <= SETTINGS["memory.concepts"]
        assert held.ids <= SETTINGS["evidence.ids"]
        assert held.events <= SETTINGS["temporal.events"]
        assert held.links <= SETTINGS["temporal.links"]
    assert audited


@seeds
def test_a_watcher_has_heard_what_a_new_question_would_say(seed):
    nars = reasoner(seed)
    watch = Watch("<t1 --> u1>", id="standing")
    heard = nars.step(watch)
    for record in records(seed, 200):
        for output in outputs(nars, record)[1:]:
            if isinstance(output, Answers) and output.id == watch.id:
                heard = output
        fresh = nars.step(Peek(watch.statement))
        within = 2 * nars.config.watch.threshold if nars.config.evidence.half_life else 1e-9
        assert sum(a.confidence for a in heard) == near(sum(a.confidence for a in fresh), within)


@seeds
def test_nothing_is_left_for_the_garbage_collector(seed):
    """Its pauses would stall the loop, and what waited for it would be outside the budget."""
    nars, given = reasoner(seed), list(records(seed, 300))
    gc.collect()
    gc.disable()
    try:
        for record in given:
            outputs(nars, record)
        assert gc.collect() == 0
    finally:
        gc.enable()


@pytest.mark.once
@pytest.mark.skipif(core.__file__.endswith(".py"), reason="this build is not compiled")
def test_compiling_changes_no_output_and_no_state(tmp_path):
    package = Path(streamnars.__file__).parent
    shutil.copytree(package, tmp_path / "source/streamnars", ignore=shutil.ignore_patterns("*.so"))
    shutil.copytree(Path(__file__).parent, tmp_path / "tests")

    def run(path, *words):
        environment = {**os.environ, "PYTHONPATH": str(path)}
        command = [sys.executable, "-m", *words]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    printed = {}
    for path in package.parent, tmp_path / "source":
        build = run(path, "streamnars", "--version").split()[-1]
        printed[build] = run(path, "tests.simulation", *map(str, SEEDS)).splitlines()
    assert printed["(compiled)"] == printed["(interpreted)"]
