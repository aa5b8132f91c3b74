"""Fuzz one target with atheris: `python fuzz/run.py narsese|records|streams [options]`.

The options are libFuzzer's, such as -max_total_time=60. Coverage comes from the bytecode, so use
the interpreted install. An input that fails is saved as crash-*: name that file to run it again.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["streamnars"]):
    import targets


def main():
    name, *options = sys.argv[1:]
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(targets.seeds(name)):
            Path(corpus, str(number)).write_bytes(seed)
        given = [option for option in options if not option.startswith("-")]
        arguments = [sys.argv[0], "-timeout=10", "-max_len=600", *options]
        atheris.Setup(arguments if given else [*arguments, corpus], getattr(targets, name))
        atheris.Fuzz()


if __name__ == "__main__":
    main()
