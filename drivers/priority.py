"""Real-time scheduling, where the system grants it."""

import os
import resource
from contextlib import suppress
from pathlib import Path

OWNER_PRIORITY = 60  # of whoever holds a wheel; its guardian's is higher


def ask_for_real_time(priority: int) -> bool:
    """Move the calling thread to SCHED_FIFO. Without it, at least make its sleeps precise."""
    allowed = resource.getrlimit(resource.RLIMIT_RTPRIO)[0]
    for attempt in (priority, min(priority, allowed)):
        with suppress(OSError):
            os.sched_setscheduler(
                0, os.SCHED_FIFO | os.SCHED_RESET_ON_FORK, os.sched_param(attempt)
            )
            return True
    with suppress(OSError):
        Path("/proc/self/timerslack_ns").write_text("1")
    return False


def give_up_real_time() -> None:
    with suppress(OSError):
        os.sched_setscheduler(0, os.SCHED_OTHER | os.SCHED_RESET_ON_FORK, os.sched_param(0))
