import subprocess
import sys
from pathlib import Path

import pytest

from streamnars import Config, Reasoner, SettingsError, load_config

CONFIGS = Path(__file__).parents[2] / "configs"


@pytest.mark.once
def test_the_default_file_is_printed_from_the_settings():
    printed = subprocess.check_output(
        [sys.executable, "-P", "-m", "streamnars.settings"], text=True
    )
    assert (CONFIGS / "default.toml").read_text() == printed
    assert load_config(CONFIGS / "default.toml") == Config()


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("small-memory", {"memory.concepts": 5000, "question.cycles": 50_000, "watch.limit": 1000}),
        ("sliding-window", {"evidence.window": 3600}),
        ("modern", {"logic.calculus": "modern"}),
    ],
)
def test_a_profile_changes_only_what_it_is_for(name, changes):
    config = load_config(CONFIGS / f"{name}.toml")
    assert config == load_config(None, changes)
    assert Reasoner(config).statistics().capacity == config.memory.concepts


def test_an_override_beats_the_file_and_may_be_text():
    config = load_config(
        CONFIGS / "sliding-window.toml", {"evidence.window": "off", "logic.k": "2"}
    )
    assert (config.evidence.window, config.logic.k) == (None, 2)


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("memory.concept", 5, "unknown setting 'memory.concept'; did you mean 'memory.concepts'"),
        ("half_life", 5, "did you mean 'evidence.half_life'"),
        ("memory.concepts", 1, "memory.concepts must be"),
        ("memory.concepts", "many", "memory.concepts cannot be 'many'"),
        ("logic.k", 0, "logic.k must be"),
        ("logic.k", "nan", "logic.k"),
        ("logic.calculus", "new", "'modern'"),
        ("evidence.window", -1, "evidence.window must be"),
        ("evidence.trust.rumour", 2, "evidence.trust.rumour must be"),
    ],
)
def test_a_wrong_setting_is_named(key, value, message):
    with pytest.raises(SettingsError, match=message):
        load_config(None, {key: value})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"[logic\n", "not valid TOML"),
        ("seed = 1".encode("utf-16"), "UTF-8"),
        (b"sead = 1", "'seed'"),
    ],
)
def test_a_wrong_file_is_named(tmp_path, content, message):
    path = tmp_path / "mine.toml"
    path.write_bytes(content)
    with pytest.raises(SettingsError, match=f"mine.toml.*{message}"):
        load_config(path)
