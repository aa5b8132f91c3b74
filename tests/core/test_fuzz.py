"""The fuzzer's targets hold on its seeds and on cuts of them, and the fuzzer itself runs."""

import runpy
import subprocess
import sys
from pathlib import Path

import pytest

FUZZ = Path(__file__).parents[2] / "fuzz"


@pytest.mark.parametrize(("name", "stride"), [("narsese", 1), ("records", 1), ("streams", 40)])
def test_a_target_holds_on_its_seeds_with_a_character_cut(name, stride):
    targets = runpy.run_path(FUZZ / "targets.py")
    target, seeds = targets[name], targets["seeds"](name)
    assert seeds
    for seed in seeds:
        for cut in range(len(seed), -1, -stride):
            target(seed[:cut] + seed[cut + 1 :])


@pytest.mark.once
def test_the_fuzzer_runs(tmp_path):
    pytest.importorskip("atheris")
    command = [sys.executable, FUZZ / "run.py", "narsese", "-runs=50", "-seed=1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert (done.returncode, "Done 50 runs" in done.stderr) == (0, True), done.stderr
