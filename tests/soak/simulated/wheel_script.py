"""A script's wheel: the loop behind `rig.open_wheel`, and the checks of `set_torque`."""

from types import SimpleNamespace
from unittest.mock import patch

import msgspec

from drivers.emulated.rim import Hands
from rig.api import wheel as api
from rig.loop.motor_text import describe_motor
from rig.protocol.sockets import drain, socket_pair
from rig.protocol.wheel_frame import WheelOrder
from rig.scripting import wheel_loop as process
from tests.soak.script import BARE_FEEL
from tests.soak.simulated.course import Simulated
from tests.soak.user_script import ScriptFaults, act


class UnstartedWheel(api.Wheel):
    """It starts no process, and is never read, since a reading waits on the real clock."""

    def __init__(self, line):
        self._line = line


class WheelScript(ScriptFaults, Simulated):
    def __init__(self, folder, model, seconds, seed):
        super().__init__(folder, model, seconds, seed, BARE_FEEL)
        self._conduct, self._asked_nm = "sound", 0.0

    @property
    def faults(self):
        return [
            self.script_hangs, self.script_sends_nan, self.script_floods, self.wheel_replug,
            self.loop_frozen, self.loop_frozen_with_endless_effects, self.loop_frozen_for_long,
        ]  # fmt: skip

    @property
    def motors(self):
        return [describe_motor(self.rig.gate, False) if self.rig.gate else ""]

    def run(self):
        self._line, theirs = socket_pair()
        self._wheel = UnstartedWheel(self._line)
        with (
            self.clock_of(process),
            patch.object(api, "time", SimpleNamespace(monotonic_ns=self.now_ns)),
        ):
            rig = self.make_rig(self.rig_config(), None, self.said.append)
            self._loop = process.WheelLoop(rig, theirs, None)
            self._loop.run()
        return self.figures() | {"asked_nm": self._asked_nm}

    def serve(self):
        if self.steps == 1:
            self.rig.emulated.rim.hands = Hands()
        if self._conduct != "sleep":
            list(drain(self._line, api.TICK_BYTES))
        if force_loop := self._loop._loop:
            self._asked_nm = max(self._asked_nm, abs(force_loop.asked_nm))

    def answer(self):
        act(self._wheel, self._conduct, self.now_s)

    def behave(self, conduct):
        self._conduct = conduct

    def press(self, command):
        if command == "quit":
            self._line.close()
            self._conduct = "sleep"
        else:
            self._line.send(msgspec.msgpack.encode(WheelOrder(command)))
