"""What a child process costs. Linux only."""

import ctypes
import multiprocessing
import os
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple


class Cost(NamedTuple):
    cpu_s: float
    peak_mb: float


def cpu_s(process):
    """So far, in all its threads. /proc has this only to a hundredth of a second."""
    clock = ctypes.c_int()
    if error := ctypes.CDLL(None).clock_getcpuclockid(process.pid, ctypes.byref(clock)):
        raise OSError(error, os.strerror(error))
    return time.clock_gettime(clock.value)


def reap(process):
    """Wait for its end, and return what its whole life cost."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1_024)


def run(command, source, target):
    """Run a command from one file into another.

    A child's peak memory starts at its parent's, so a fresh interpreter is made the parent.
    """
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return fresh.submit(_run, command, source, target).result()


def _run(command, source, target):
    with open(source, "rb") as given, open(target, "wb") as printed:
        process = subprocess.Popen(command, stdin=given, stdout=printed)
        cost = reap(process)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return cost
