"""Changing the car's tune in the middle of a drive."""

from sim.frame_input import Retune
from sim.vehicles.parts.spec import Tune
from sim.vehicles.parts.tuning import presets_for, retuned
from sim.world import World


class TuneSwitch:
    """Steps through the presets, and then back to the tune that the drive began with."""

    def __init__(self, world: World, vehicle_index: int) -> None:
        car = world.spec.entries[vehicle_index].car
        self._tunes = [("as at the start", car.tune)]
        self._tunes += [(name, retuned(car, [name]).tune) for name in presets_for(car)]
        self._vehicle_index, self._next = vehicle_index, 1
        self._from_garage: Tune | None = None
        self.is_wanted = False

    def want(self, from_garage: Tune | None = None) -> None:
        """Ask for that tune, or else for the next preset."""
        self.is_wanted, self._from_garage = True, from_garage

    def take(self) -> Retune:
        self.is_wanted = False
        return Retune(self._vehicle_index, self._from_garage or self._tunes[self._next][1])

    def note_fitted(self) -> str:
        """The world has fitted what `take` gave. Return a line for the driver."""
        if self._from_garage:
            return "The garage's set-up is fitted."
        name, self._next = self._tunes[self._next][0], (self._next + 1) % len(self._tunes)
        return f"Tune: {name}."
