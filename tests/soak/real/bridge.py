"""`rig bridge`, with a socket in place of uinput and the soak as its game."""

import json
import time

from tests.command import RIG
from tests.soak.game import Game, GameFaults
from tests.soak.real.course import GUARDIAN, Real
from tests.soak.script import BARE_FEEL

MODULES = {"loop": "rig.bridge.loop", "guardian": GUARDIAN, "receiver": "drivers.virtual.receiver"}


class Bridge(GameFaults, Real):
    modules = MODULES

    def __init__(self, folder, sysfs, seconds, seed):
        super().__init__(folder, sysfs, seconds, seed, BARE_FEEL)
        self.game, self.log = Game(time.monotonic_ns), folder / "bridge.mcap"
        self.handed_over.append(self.game.bridge_end.fileno())

    def command(self, stack):
        stack.callback(self.game.close)
        return [
            *RIG, "bridge", "--json", "--profile", self.profile, "--range-deg", 900,
            "--log", self.log,
        ]  # fmt: skip

    def run(self):
        wheel = {"RIG_SOAK_UINPUT": str(self.game.bridge_end.fileno())}
        figures, summary = super().run(**wheel), json.loads(self.output)
        assert summary["updates"] == self.game.uploads, "the bridge missed some of the game's"
        return figures | {"uploads": self.game.uploads, "reports": self.game.reports}

    def play(self):
        yield from self.begin()
        self.game.start()
        yield from self.soak([
            *self.game_faults, self.wheel_replug, self.loop_and_guardian_frozen,
            self.loop_frozen_with_endless_effects, self.loop_frozen_for_long, self.cpu_load,
        ])  # fmt: skip
        self.take_figures()
        self.game.die()
        yield from self.wait(0.3)
        yield from self.quit()

    def move(self, now_s):
        super().move(now_s)
        self.game.step()

    def receiver_stopped(self):
        return self.stopped("receiver")
