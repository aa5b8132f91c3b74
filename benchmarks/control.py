"""Scores on Pong, Alien and Cartpole, for streamnars and for a peer with the same protocol."""

import argparse
import random
import shlex
import statistics
import subprocess
import sys

from _tasks import TASKS

OURS = [sys.executable, "-m", "streamnars", "shell", "--dialect", "ona"]


def score(command, name, seed):
    task, operations = TASKS[name]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as shell:

        def act(*lines):
            shell.stdin.write("".join(f"{line}\n" for line in (*lines, "0")))
            shell.stdin.flush()
            executed = []
            for reply in shell.stdout:
                if reply.startswith("done with 0 "):
                    return executed
                if reply.startswith("^"):
                    executed.append(reply.split()[0])
            raise EOFError(f"{command[0]} ended")

        act("*volume=0", f"*babblingops={len(operations)}", "*motorbabbling=0.2")
        act(*(f"*setopname {number} {each}" for number, each in enumerate(operations, 1)))
        # Cartpole has no chance in it, and a peer's seed cannot be set. This moves both on.
        act(*["warming_up! :|:"] * seed, "100")
        try:
            return task(act, random.Random(seed))
        finally:
            shell.kill()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", metavar="COMMAND", help="starts another shell, such as ONA's")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    args = parser.parse_args()
    programs = {"streamnars": OURS, **({"peer": shlex.split(args.peer)} if args.peer else {})}
    for name in TASKS:
        failures = {}
        for program, command in programs.items():
            scores = [score(command, name, seed) for seed in args.seeds]
            failures[program] = 1 - statistics.mean(scores)
            each = " ".join(f"{value:.3f}" for value in scores)
            print(f"{name:9}{program:11}mean {statistics.mean(scores):.4f}  ({each})", flush=True)
        if failures.get("peer"):
            print(f"{name:9}{failures['streamnars'] / failures['peer']:.2f} of the peer's failures")


if __name__ == "__main__":
    main()
