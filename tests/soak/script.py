"""The course of a soak: seeded rounds of faults, with a user who arms again after each.

A script is a generator that yields whenever it waits, so it runs on either clock.
"""

import os
import random
import re
from collections import Counter
from contextlib import contextmanager

from sim.channels import FRAME_HZ
from tests.command import ROOT
from tests.soak.witness import Witness

SEED = int(os.environ.get("RIG_SOAK_SEED", "1"))
CAP_NM = 3.0
PATIENCE_S = 60.0
STEADY_NM = 0.3
# Without damage, since a car that loses its wheel at speed would otherwise end the drive.
MODE = (ROOT / "sim/data/modes/practice.toml").read_text() + "[toggles]\ndamage = false\n"
FEEL = "[feel]\nstrength = 2.0\n"  # so that far more than the cap is asked for
# Nothing of rig's own is added, so that the force is nil once a game or a script asks for none.
BARE_FEEL = FEEL + "damping = 0.0\ndeadband_compensation = false\n"
ARMED, DISARMED, FAULTED = "Motor armed", "Motor disarmed", "Motor fault"


class Script:
    """A subclass supplies `now_s`, `wheel_time_s`, `motors`, `press` and `note_vitals`."""

    def __init__(self, seconds, seed, players=1):
        """With `seconds` of 0, each fault comes once and is brief."""
        self.seconds, self.dice = seconds, random.Random(seed)
        self.witnesses = [Witness() for _ in range(players)]
        self.player = 0  # whose wheel the fault is about
        self.force_ends_s = {}  # the longest that it took, by cause
        self.injected = Counter()  # A fault counts once its effect has been seen.
        self.causes = Counter()  # of the gate's faults
        self.said = []
        self.may_lose, self.must_lose = [], []  # spans of frames
        self.armings = 0

    witness = property(lambda self: self.witnesses[self.player])
    motor = property(lambda self: self.motors[self.player])

    def length(self, least, most):
        return self.dice.uniform(least, most) if self.seconds else least

    def rounds(self, faults, until_s, calm_s):
        """Inject each fault once a round, and finish the first round whatever the time."""
        is_first = True
        while is_first or self.now_s < until_s:
            for fault in self.dice.sample(faults, len(faults)):
                if is_first or self.now_s < until_s:
                    yield from self.inject(fault)
                    yield from self.drive_on(self.dice.uniform(*calm_s))
            is_first = False

    def inject(self, fault):
        yield from self.until_force()
        yield from fault()
        self.injected[fault.__name__] += 1
        yield from self.until_force()
        yield from self.note_vitals()

    def wait(self, seconds):
        end_s = self.now_s + seconds
        while self.now_s < end_s:
            yield

    def until(self, seen, what, patience_s=PATIENCE_S):
        end_s = self.now_s + patience_s
        while not seen():
            assert self.now_s < end_s, f"no {what} by {self.now_s:.0f} s: {self.said[-12:]}"
            yield

    @contextmanager
    def listening(self):
        """Yield a function that waits for words which the drive says from now on."""
        start = len(self.said)

        def hear(words):
            return self.until(lambda: any(words in line for line in self.said[start:]), words)

        yield hear

    def drive_on(self, seconds):
        end_s = self.now_s + seconds
        while self.now_s < end_s:
            yield from self._arm()

    def drive_until(self, seen, what):
        for _ in self.until(seen, what):
            yield from self._arm()

    def until_force(self):
        def is_steady():
            are_armed = all(motor.startswith(ARMED) for motor in self.motors)
            return are_armed and abs(self.witness.torque_nm) > STEADY_NM

        return self.drive_until(is_steady, "force")

    def until_full_force(self):
        """So that the cap is put to the test at every wheel."""
        return self.drive_until(
            lambda: all(each.peak_nm > 0.99 * CAP_NM for each in self.witnesses), "full force"
        )

    def lets_go(self, cause, seconds):
        """The cause begins now, and lasts this long."""
        from_s = self.wheel_time_s
        yield from self.wait(seconds)
        yield from self.until(lambda: not self.witness.torque_nm, f"end after a {cause}", 2.0)
        self.note_end(cause, from_s)

    def note_end(self, cause, from_s):
        took_s = round(self.witness.slack_since_s - from_s, 4)
        self.force_ends_s[cause] = max(took_s, self.force_ends_s.get(cause, 0.0))

    def stays_slack(self):
        """Nothing but the user may bring the force back."""
        yield from self.until(lambda: not self.witness.torque_nm, "end to the force")
        before_s = self.witness.forced_s
        yield from self.wait(0.7)  # longer than the ramp
        assert self.witness.forced_s == before_s, "force came back unasked"

    @contextmanager
    def losing_frames(self, surely):
        """The second before may not have been written, and the next keyframe may be 10 s off."""
        first = self.frame
        yield
        self.may_lose.append((first - 2 * FRAME_HZ, self.frame + 12 * FRAME_HZ))
        if surely:
            self.must_lose.append((first, self.frame))

    def _arm(self):
        before = list(self.motors)
        if faulted := [motor for motor in before if motor.startswith(FAULTED)]:
            for motor in faulted:
                self.causes[re.split(r"\. | for \d", motor.split(": ", 1)[1])[0]] += 1
            self.press("disarm")
        elif idle := [n for n, motor in enumerate(before) if motor.startswith(DISARMED)]:
            self.armings += 1
            self.press(("arm", "arm-second")[idle[0]])
        else:
            yield
            return
        end_s = self.now_s + 1.0
        while self.motors == before and self.now_s < end_s:
            yield


def corrupt(data, dice):
    """Return the bytes as a bad cable might deliver them."""
    at = dice.randrange(len(data))
    return dice.choice([
        data[:at] + bytes([data[at] ^ 1 << dice.randrange(8)]) + data[at + 1 :],
        data[:at] + data[at + 1 :],
        data[:at] + dice.randbytes(dice.randint(1, 300)) + data[at:],
        data[:at],
    ])  # fmt: skip
