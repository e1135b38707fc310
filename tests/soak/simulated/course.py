"""What every simulated part shares: the virtual clock, the wheels' faults, and its own vitals.

The clock's sleep stands in for everything around the loop, such as the supervisor and the
hotplug's thread.
"""

import ctypes
import os
from contextlib import contextmanager
from unittest.mock import patch

from msgspec.structs import replace

from calibration.hardware.base_thread import BaseThread
from calibration.hardware.connected import OpenDevice
from calibration.hardware.hotplug_thread import Attached
from calibration.hardware.live_rig import LiveRig
from calibration.hardware.open_motor import open_emulated_gate
from calibration.hardware.selection import RigConfig
from calibration.profile.schema import WHEEL_KEY
from calibration.profile.store import load_profile
from drivers.clock import VirtualClock
from drivers.emulated.model import wheel_models
from drivers.emulated.rim import Hands
from drivers.emulated.wheel import EmulatedWheel, emulated_identity
from tests.soak.figures import figures_of
from tests.soak.script import ARMED, Script
from tests.soak.witness import vitals

STEP_NS, SPIN_NS = 20_000_000, 100_000
LIBC = ctypes.CDLL(None)


class Simulated(Script, VirtualClock):
    """A subclass supplies `faults` and `run`, and `serve`, which is called at each step."""

    calm_s = (10.0, 60.0)

    def __init__(self, folder, model, seconds, seed, feel, players=1):
        Script.__init__(self, seconds, seed, players)
        VirtualClock.__init__(self)
        self.model, self.profile = model, folder / "profile.toml"
        self.profile.write_text(f"version = 1\n{feel}")
        self.rigs, self.steps, self.most_late_ns = [], 0, 0
        self.course, self._next_step_ns, self._vitals = self._play(), 0, []

    now_s = wheel_time_s = property(lambda self: self.now_ns() / 1e9)
    rig = property(lambda self: self.rigs[self.player])

    def rig_config(self):
        wheel = emulated_identity(wheel_models()[self.model])
        return RigConfig(load_profile(str(self.profile), [wheel]), emulate=self.model)

    def make_rig(self, *arguments):
        self.rigs.append(LiveRig(*arguments))
        return self.rigs[-1]

    @contextmanager
    def clock_of(self, module):
        """Put a real-time process's module on this clock."""
        with (
            patch.object(module, "RealClock", lambda: self),
            patch.object(module, "LiveRig", self.make_rig),
            patch.object(module, "ask_for_real_time", lambda priority: False),
        ):
            yield
        assert self.course.gi_frame is None, f"it ended by itself: {self.said[-12:]}"

    def figures(self):
        return figures_of(self) | {"vitals": {"process": self._vitals}}

    def sleep_until(self, deadline_ns, readable=()):
        if deadline_ns <= self.now_ns():  # Time passes for a loop that spins, too.
            deadline_ns = self.now_ns() + SPIN_NS
        if self.most_late_ns:
            deadline_ns = max(deadline_ns, self.now_ns() + self.dice.randrange(self.most_late_ns))
        for witness in self.witnesses:
            witness.renewed_s = self.now_ns() / 1e9
        super().sleep_until(deadline_ns)
        if deadline_ns >= self._next_step_ns:
            self._next_step_ns = deadline_ns + STEP_NS
            if not self.steps:
                for player in range(len(self.rigs)):
                    self.watch_wheel(player)
            self.steps += 1
            self.serve()
            next(self.course, None)
            self.answer()

    def answer(self):
        """Pass on at once whatever the course has just done."""

    def watch_wheel(self, player):
        wheel, note = self.rigs[player].emulated, self.witnesses[player].note
        wheel.timers.append(lambda time_ns: note(time_ns / 1e9, wheel.torque_nm))

    def note_vitals(self):
        LIBC.malloc_trim(0)  # A backlog that has been freed is no leak.
        self._vitals.append((round(self.now_s), *vitals(os.getpid())))
        yield

    def warm_up(self):
        """Take every path once."""
        yield from self.rounds(self.faults, 0.0, (0.0, self.length(0.1, 1.0)))

    def wind_up(self):
        yield from self.until_full_force()
        yield from self.note_vitals()
        self.press("quit")

    def _play(self):
        yield from self.warm_up()
        if self.seconds:
            del self._vitals[:-1]
            yield from self.rounds(self.faults, self.seconds, self.calm_s)
        yield from self.wind_up()

    def wheel_replug(self):
        rig, old = self.rig, self.rig.emulated
        with self.listening() as hear:
            old.unplug()
            yield from hear("was unplugged")
            old.timers.clear()
            self.witness.note(self.now_s, 0.0)
            yield from self.wait(self.length(0.1, 3.0))
            wheel = rig.emulated = EmulatedWheel(old.model, self)
            wheel.rim.angle_rad, wheel.rim.hands = old.rim.angle_rad, Hands()
            gate = open_emulated_gate(wheel, rig.config.profile, rig.config.torque, None)
            self.watch_wheel(self.player)
            device = OpenDevice(wheel, gate)
            rig._heed(Attached(WHEEL_KEY, device, BaseThread(device, print)))
            yield from hear("is back")
        yield from self.stays_slack()

    def loop_frozen(self):
        self._freeze("frozen loop", self.dice.uniform(0.15, 0.9))
        yield from self.wait(0.2)
        assert self.motor.startswith(ARMED)

    def loop_frozen_with_endless_effects(self):
        wheel = self.rig.emulated
        model, wheel.model = wheel.model, replace(wheel.model, honours_length=False)
        yield from self.wait(0.2)
        yield from self.until_force()
        self._freeze("frozen loop, by the guardian alone", self.dice.uniform(0.15, 0.9))
        wheel.model = model

    def loop_frozen_for_long(self):
        self._freeze("frozen loop", self.length(1.1, 8.0))
        yield from self.stays_slack()
        assert all("stood still" in motor for motor in self.motors)

    def _freeze(self, cause, seconds):
        from_s = self.now_s
        assert self.rig.emulated.torque_nm
        self.advance(round(seconds * 1e9))
        self.rig.emulated.advance()
        self.note_end(cause, from_s)
