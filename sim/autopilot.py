"""The AI for a vehicle alone on a track. In a race, `RaceControl.autopilot` minds the rest."""

import numpy as np

from sim.ai.drivers import Drivers, Guidance
from sim.ai.skill import Briefing
from sim.compiler.kernel import records
from sim.compiler.views import bytes_of
from sim.controls import Controls
from sim.vehicles.driving import Mind
from sim.world import World

SKILL = 70.0
OUTSIDE_SKILL = 25.0  # Its plan is for the car whose body an outside vehicle borrows.


class Autopilot:
    """Call `controls` once a frame. `mind` is all that it remembers, to save and write back."""

    def __init__(self, world: World, car_index: int, skill: float = SKILL) -> None:
        minds = np.asarray(records(Mind, 1))
        skill = min(skill, OUTSIDE_SKILL) if world.spec.outside_vehicle else skill
        briefing = Briefing(world.entries[car_index], skill, human=True)
        self._driver = Drivers(world.scene, [briefing], minds, only=car_index)
        self.mind = bytes_of(minds)

    def take_aims(self) -> None:
        """Let guidance send it to a place, as a game's does."""
        self._driver.take_aims()

    def controls(self, guidance: Guidance | None = None, drifts: bool = False) -> Controls:
        """With `guidance`, it minds vehicles that are not in its own world."""
        if guidance:
            self._driver.think_within(guidance, int(drifts))
        else:
            self._driver.think()
        return self._driver.wish(0)
