"""The two clocks that the outermost loops run on."""

import select
import time
from collections.abc import Sequence
from typing import Protocol


class Clock(Protocol):
    def now_ns(self) -> int: ...

    def sleep_until(self, deadline_ns: int, readable: Sequence[int] = ()) -> None:
        """The sleep also ends once one of the `readable` descriptors can be read."""

    def was_suspended(self) -> bool:
        """Whether the computer has slept since the last call. `now_ns` does not show that."""


class RealClock:
    def __init__(self) -> None:
        self._slept_ns = _slept_ns()

    def was_suspended(self) -> bool:
        slept_ns = _slept_ns()
        # Being preempted between the two readings can only make the figure too small.
        suspended = slept_ns - self._slept_ns > 500_000_000
        self._slept_ns = max(self._slept_ns, slept_ns)
        return suspended

    def now_ns(self) -> int:
        return time.monotonic_ns()

    def sleep_until(self, deadline_ns: int, readable: Sequence[int] = ()) -> None:
        remaining_ns = deadline_ns - time.monotonic_ns()
        if remaining_ns > 0 and readable:
            select.select(readable, (), (), remaining_ns / 1e9)
        elif remaining_ns > 0:
            time.sleep(remaining_ns / 1e9)


class VirtualClock:
    """Sleeping takes no time, so the same code runs unpaced and repeatably."""

    def __init__(self) -> None:
        self._now_ns = 0

    def now_ns(self) -> int:
        return self._now_ns

    def sleep_until(self, deadline_ns: int, readable: Sequence[int] = ()) -> None:
        self._now_ns = max(self._now_ns, deadline_ns)

    def was_suspended(self) -> bool:
        return False

    def advance(self, duration_ns: int) -> None:
        self._now_ns += duration_ns


def _slept_ns() -> int:
    return time.clock_gettime_ns(time.CLOCK_BOOTTIME) - time.monotonic_ns()
