"""A script that uses `rig.open_wheel`, with the loop, guardian and recorder behind it."""

import sys

from tests.soak.real import pulling_script
from tests.soak.real.course import GUARDIAN, Real
from tests.soak.script import BARE_FEEL, DISARMED
from tests.soak.user_script import ScriptFaults

KEYS = {conduct: key for key, conduct in pulling_script.CONDUCTS.items()}
MODULES = {
    "loop": "rig.scripting.wheel_loop",
    "guardian": GUARDIAN,
    "recorder": "rig.scripting.wheel_recorder",
}


class WheelScript(ScriptFaults, Real):
    """The script is the `supervisor`."""

    modules = MODULES

    def __init__(self, folder, sysfs, seconds, seed):
        super().__init__(folder, sysfs, seconds, seed, BARE_FEEL + "[wheel]\nrange_deg = 900\n")

    def command(self, stack):
        return [sys.executable, "-m", pulling_script.__name__, self.profile, self.folder]

    def play(self):
        yield from self.begin()
        # These come first, since each starts new processes, which would hide a leak.
        for _ in range(5 if self.seconds else 1):
            yield from self.inject(self.script_raises)
        yield from self.soak([
            self.script_hangs, self.script_spins, self.script_sends_nan, self.script_floods,
            self.wheel_replug, self.loop_and_guardian_frozen,
            self.loop_frozen_with_endless_effects, self.loop_frozen_for_long, self.cpu_load,
        ])  # fmt: skip
        yield from self.until_force()
        self.take_figures()
        self.process.kill()
        yield from self.lets_go("killed script", 0.4)
        yield from self.until_all_is_put_back()

    def lasting_samples(self):
        """The script's own count from its first reopening of the wheel."""
        script = self.samples["supervisor", self.process.pid]
        return super().lasting_samples() | {"supervisor": script}

    def behave(self, conduct):
        self.type(KEYS[conduct])

    def script_spins(self):
        return self.misbehave("spin", "hung script")

    def script_raises(self):
        """It leaves its `with` block, and opens the wheel again."""
        with self.listening() as hear:
            self.behave("raise")
            yield from self.lets_go("script's exception", 0.4)
            yield from hear("The wheel is open")
            yield from hear(DISARMED)
        self.pids |= self.children()
        yield from self.stays_slack()
