"""Runs each test of scenarios.py in a network namespace of its own."""

import os
import re
import sys
from pathlib import Path

import pytest

from tests.cluster.isolation import obstacle, run_isolated

pytestmark = [pytest.mark.cluster, pytest.mark.once]

SCENARIOS = Path(__file__).with_name("scenarios.py")


@pytest.mark.parametrize("name", re.findall(r"def (test_\w+)", SCENARIOS.read_text()))
def test_scenario(name, tmp_path):
    if reason := obstacle():
        (pytest.fail if os.environ.get("STREAMNARS_NEEDS_CLUSTER") else pytest.skip)(reason)
    words = [
        "-m",
        "pytest",
        "-q",
        "--tb=short",
        "-p",
        "no:cacheprovider",
        f"--basetemp={tmp_path / 'inner'}",
    ]
    done = run_isolated(
        sys.executable, *words, f"{SCENARIOS}::{name}", capture_output=True, text=True, timeout=115
    )
    assert done.returncode == 0, done.stdout + done.stderr
