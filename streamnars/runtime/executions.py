"""Running the function behind an operation."""

import math
from collections.abc import Awaitable, Callable

import trio

from streamnars.records import Execute, Result
from streamnars.runtime.log import log

Function = Callable[[Execute], Awaitable[object]]


async def carry_out(function: Function, execute: Execute, timeout_s: float) -> Result:
    error = f"timed out after {timeout_s:g} s"
    with trio.move_on_after(timeout_s or math.inf):
        try:
            await function(execute)
            return Result(execute.execution)
        except Exception as failure:
            error = ascii(failure)[:1_000]
    log("warning", "operation failed", operation=execute.statement, cause=error)
    return Result(execute.execution, error)
