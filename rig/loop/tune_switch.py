"""Changing the car's tune in the middle of a drive."""

from sim.frame_input import Retune
from sim.vehicles.car.tuning import PRESETS, retuned
from sim.world import Refused, World


class TuneSwitch:
    """Steps through the presets, and then back to the tune that the drive began with."""

    def __init__(self, world: World) -> None:
        car = world.spec.entries[0].car
        self._tunes = [("as at the start", car.tune)]
        self._tunes += [(name, retuned(car, [name]).tune) for name in PRESETS]
        self._world, self._fitted = world, 0

    def fit_next(self) -> tuple[bool, str]:
        """Between frames: return whether the tune changed, and a line for the driver."""
        wanted = (self._fitted + 1) % len(self._tunes)
        name, tune = self._tunes[wanted]
        try:
            self._world.obey(Retune(0, tune))
        except Refused as refusal:
            return False, str(refusal)
        self._fitted = wanted
        return True, f"Tune: {name}."
