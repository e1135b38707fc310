"""Changing the car's tune in the middle of a drive."""

from sim.frame_input import Retune
from sim.vehicles.car.tuning import PRESETS, retuned
from sim.world import World


class TuneSwitch:
    """Steps through the presets, and then back to the tune that the drive began with."""

    def __init__(self, world: World, vehicle_index: int) -> None:
        car = world.spec.entries[vehicle_index].car
        self._tunes = [("as at the start", car.tune)]
        self._tunes += [(name, retuned(car, [name]).tune) for name in PRESETS]
        self._vehicle_index, self._next = vehicle_index, 1

    def next_tune(self) -> Retune:
        return Retune(self._vehicle_index, self._tunes[self._next][1])

    def note_fitted(self) -> str:
        """The world has taken `next_tune`. Return a line for the driver."""
        name, self._next = self._tunes[self._next][0], (self._next + 1) % len(self._tunes)
        return f"Tune: {name}."
