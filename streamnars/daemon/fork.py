"""A snapshot written by a forked child, which sees memory frozen while the daemon goes on."""

import gc
import os
import signal
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from typing import NoReturn

import trio

from streamnars.errors import StateError

_DONE = b"done"


class Writer:
    """A child that runs `write` on the open file `descriptor`, which it takes over."""

    def __init__(self, descriptor: int, write: Callable[[int], None]) -> None:
        with ExitStack() as ours, ExitStack() as theirs:
            theirs.callback(os.close, descriptor)
            try:
                incoming, report = os.pipe()
                theirs.callback(os.close, report)
                self._report = trio.lowlevel.FdStream(incoming)
                ours.callback(self._report.close)
                with warnings.catch_warnings():
                    # The other threads only wait for the disk; the child needs no lock of theirs.
                    warnings.simplefilter("ignore", DeprecationWarning)
                    self._pid = os.fork()
            except OSError as error:
                raise StateError(f"cannot start a snapshot: {error.strerror}") from None
            if self._pid == 0:
                _child(descriptor, report, write)
            ours.pop_all()

    async def wait(self) -> None:
        report = await self._report.receive_some()
        if report != _DONE:
            cause = report.decode(errors="replace") or "its process was killed"
            raise StateError(f"cannot write a snapshot: {cause}")

    async def aclose(self) -> None:
        self._report.close()
        os.kill(self._pid, signal.SIGKILL)
        with trio.CancelScope(shield=True):
            await trio.to_thread.run_sync(os.waitpid, self._pid, 0)


def _child(descriptor: int, report: int, write: Callable[[int], None]) -> NoReturn:
    try:
        gc.disable()
        signal.set_wakeup_fd(-1)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)
        # If the daemon is killed, its ports and its lock must not live on in this process.
        low, high = sorted((descriptor, report))
        os.closerange(0, low)
        os.closerange(low + 1, high)
        os.closerange(high + 1, os.sysconf("SC_OPEN_MAX"))
        write(descriptor)
        os.write(report, _DONE)
    except Exception as error:
        os.write(report, (getattr(error, "strerror", None) or repr(error)).encode()[:500])
    finally:
        os._exit(0)
