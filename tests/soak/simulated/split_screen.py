"""A drive of two players, each with a wheel."""

from tests.soak.script import FAULTED
from tests.soak.simulated.drive import Drive
from tests.soak.two_players import PlayerFaults


class SplitScreen(PlayerFaults, Drive):
    def __init__(self, folder, model, seconds, seed):
        super().__init__(folder, model, seconds, seed, players=2)

    @property
    def faults(self):
        return [*self.player_faults, self.loop_frozen_for_long, self.pause]

    def wheel_faulted(self):
        self.rig.gate.fault("the soak says so")
        yield from self.lets_go("fault", 0.2)
        yield from self.stays_slack()
        assert self.motor.startswith(FAULTED)
