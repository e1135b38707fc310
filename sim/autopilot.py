"""A driver for a vehicle alone on a track. In a race, `RaceControl.autopilot` minds the rest."""

from sim.world import World

EFFORT = 0.86


class Autopilot:
    """Call `controls` once a frame. `effort` is the share of grip that it plans to use.

    `mind` is all that it remembers, as bytes that may be saved and written back.
    """

    def __init__(self, world: World, car_index: int, effort: float = EFFORT) -> None:
        spec, entry = world.spec, world.entries[car_index]
        self.controls, self.mind = world.fleet.kinds[car_index].autopilot(
            spec.track, entry, spec.weather, effort, world.cars, car_index
        )
