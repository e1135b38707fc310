"""The loop's peer: cyclictest, from rt-tests, which shows the machine's own floor for lateness."""

import shutil
import subprocess

import numpy as np
from numpy.typing import NDArray

from drivers.priority import OWNER_PRIORITY
from sim.channels import TICK_HZ

PERIOD_US = round(1e6 / TICK_HZ)
LONGEST_US = 100_000  # the histogram's range; anything later counts as this


class CyclictestMissing(Exception):
    """The message says why, and what to do."""


def lateness_s(seconds: float) -> NDArray[np.float64]:
    """Run it at the loop's period and priority, and return how late each period began."""
    program = shutil.which("cyclictest") or shutil.which("cyclictest", path="/usr/sbin:/sbin")
    if program is None:
        raise CyclictestMissing(
            "cyclictest is not installed. On Debian or Ubuntu: apt install rt-tests"
        )
    words = [program, "--quiet", "--default-system", f"--priority={OWNER_PRIORITY}"]
    words += [f"--interval={PERIOD_US}", f"--loops={round(seconds * TICK_HZ)}"]
    done = subprocess.run(
        [*words, f"--histogram={LONGEST_US}"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    return read_histogram(done.stdout)


def read_histogram(text: str) -> NDArray[np.float64]:
    """After a stall cyclictest skips the periods that it missed, while the loop makes them up.

    So that both count the same thing, each missed period is put back here, as late as it was.
    """
    late_us: list[int] = []
    for line in text.splitlines():
        match line.split():
            case ["#", "Histogram", "Overflows:", count] if count.isdecimal():
                late_us += [*range(LONGEST_US, -1, -PERIOD_US)] * int(count)
            case [micros, count] if micros.isdecimal() and count.isdecimal():
                late_us += [*range(int(micros), -1, -PERIOD_US)] * int(count)
    if not late_us:
        cause = text.strip().partition("\n")[0] or "it printed nothing"
        raise CyclictestMissing(
            f"cyclictest gave no result ({cause}). It needs real-time priority."
        )
    return np.array([micros / 1e6 for micros in late_us])
