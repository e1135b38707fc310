"""A user's script for `rig.open_wheel`, and what goes wrong with it. It runs on either clock."""

import math
from contextlib import suppress


def act(wheel, conduct, now_s):
    """Do what the script does between two readings. Hung, it does nothing."""
    if conduct == "nan":
        with suppress(ValueError):
            wheel.set_torque(math.nan)
    for _ in range({"sound": 1, "flood": 100}.get(conduct, 0)):
        pull_nm = 6.0 * math.sin(2.0 * now_s)
        wheel.set_torque(pull_nm, stiffness_nm_per_rad=2.0, damping_nm_s_per_rad=0.05)


class ScriptFaults:
    """For a Script whose `behave` sets the user's script's conduct."""

    def script_hangs(self):
        return self.misbehave("sleep", "hung script")

    def script_sends_nan(self):
        return self.misbehave("nan", "NaN")

    def script_floods(self):
        """A flood must leave no backlog that outlasts it."""
        self.behave("flood")
        yield from self.drive_on(self.length(0.3, 2.0))
        yield from self.until_force()
        yield from self.script_hangs()

    def misbehave(self, conduct, cause):
        self.behave(conduct)
        yield from self.lets_go(cause, self.length(0.4, 3.0))
        self.behave("sound")
