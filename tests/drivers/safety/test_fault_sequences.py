"""No order of faults leaves force on or lifts the cap, and the test sees it when one would."""

import re
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace

import pytest

from drivers.device import DeviceError
from drivers.input.grab import GrabWatch
from drivers.motor.lease import Lease
from drivers.safety import gate
from drivers.safety.guardian import Watchdog
from tests.command import environment
from tests.drivers.safety.fault_sequences import Sequence
from tests.sweeps import seeds

BATCH, BATCHES = 200, 50


@pytest.mark.parametrize("batch", seeds(BATCHES))
def test_torque_keeps_the_cap_and_ends_within_200_ms(batch):
    played = [Sequence(seed).play() for seed in range(batch * BATCH, (batch + 1) * BATCH)]
    assert sum(one.peak_nm > 0.5 for one in played) > 0.8 * BATCH
    assert any(one.peak_nm > 9.0 for one in played)
    print(
        f"\nhighest share of the cap {max(one.peak_nm / one.cap_nm for one in played):.5f},",
        f"longest force {max(one.longest_ns for one in played) / 1e6:.1f} ms",
    )


def clear_with_a_bare_play(watchdog):
    watchdog.motor.stop(watchdog._owner_effect_id)
    watchdog.motor.play()


def write_zeros_once(lease, now_ns):
    while lease._owed_zero:
        with suppress(DeviceError):
            motor = lease._owed_zero.popitem()[0]
            motor.update(0)
            motor.play()


def set_range_of_base_alone(owner, range_rad):
    owner.base = replace(owner.base, range_rad=range_rad)


UNDOINGS = {
    "the guardian writes level 0 before it plays": (Watchdog, "clear", clear_with_a_bare_play),
    "a failed zero is tried again": (Lease, "_write_zeros", write_zeros_once),
    "a failing owner stops its heartbeat": (Lease, "owes_zero", False),
    "a grabbed wheel is followed": (GrabWatch, "complete", lambda _, now_ns, events: events),
    "high torque needs reports": (gate, "SILENCE_BORNE_NS", 10**12),
    "the reversal check follows the range": (gate.Gate, "set_range", set_range_of_base_alone),
}


def play_without(safeguard):
    setattr(*UNDOINGS[safeguard])
    for seed in range(BATCH * BATCHES):
        Sequence(seed).play()


@pytest.mark.parametrize("safeguard", UNDOINGS)
def test_it_fails_without_each_safeguard(safeguard):
    """Compiled code calls its own methods whatever is patched, so this runs the source."""
    script = f"from {__name__} import play_without; play_without({safeguard!r})"
    done = subprocess.run(
        [sys.executable, "-c", script],
        env=environment(RIG_INTERPRET="1"),
        capture_output=True,
        text=True,
    )
    assert re.search("AssertionError: .* Nm: ", done.stderr, re.DOTALL), done.stderr
