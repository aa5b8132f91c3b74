"""Runs the examples in the README and the manual.

A block with a title is written to that file. A `python` block is run, as a doctest if it has
prompts. In a `console` block each `$` line is run, and `...` in its output stands for anything.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+)")?\n((?:.*\n)*?)```$', re.MULTILINE)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
ENVIRONMENT = {
    **os.environ,
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "PYTHONUTF8": "1",
}


def run(*command):
    return subprocess.run(
        command, env=ENVIRONMENT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    )


def trimmed(text):
    return "".join(line.rstrip() + "\n" for line in text.strip().splitlines())


@pytest.mark.once
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("examples", "configs"):
        shutil.copytree(ROOT / folder, folder)
    names = {}
    for language, title, body in BLOCK.findall(page.read_text(encoding="utf-8")):
        if title:
            Path(title).write_text(body, encoding="utf-8")
        elif language == "python" and ">>>" in body:
            test = doctest.DocTestParser().get_doctest(body, names, page.name, None, 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
            assert not runner.run(test, clear_globs=False).failed
            names = test.globs
        elif language == "python":
            done = run(sys.executable, "-c", body)
            assert done.returncode == 0, done.stdout
        elif language == "toml":
            assert tomllib.loads(body)
        elif language == "console":
            for command, wanted in COMMAND.findall(body):
                printed = trimmed(run("bash", "-c", command).stdout)
                agrees = doctest.OutputChecker().check_output
                assert agrees(trimmed(wanted), printed, doctest.ELLIPSIS), f"{command}\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_the_rule_reference_is_the_table():
    printed = run(sys.executable, "-m", "streamnars.rules").stdout
    assert printed == (ROOT / "docs" / "rules.md").read_text(encoding="utf-8")
