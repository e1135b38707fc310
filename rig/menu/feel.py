"""The feel as a menu shows it: that of the car on show, which may not be the one that is loaded."""

from collections.abc import Callable

from msgspec.structs import replace

from calibration.profile.schema import FEEL_SETTINGS, FeelSettings
from rig.ffb.tuning import Tuner
from rig.menu.pages import Item, beside, title
from rig.protocol.drive_config import LoopCommand

_NOTES = {
    "strength": "All of the force, for the {car}. The torque cap still holds.",
    "tyre": "The front tyres' pull, which fades as they slide.",
    "yaw": "The cue that the rear is stepping out.",
    "road": "Kerbs and the surface.",
    "slip": "The judder of locked or spinning tyres, and the pulse of ABS.",
    "impact": "Knocks from walls and other cars.",
    "parking": "The weight of the steering at low speed.",
    "soft_lock": "The stop at the car's steering lock.",
    "damping": "Resistance to turning the rim quickly.",
}
_DEADBAND = {None: "Automatic", True: "On", False: "Off"}
_DEADBAND_NOTE = (
    "Lifts small forces over the wheel's measured deadband, from the next drive on. "
    "Automatic is on, except on direct drive."
)


class MenuFeel:
    """The loop adjusts what the loaded car uses. Any other change waits here to be saved."""

    def __init__(self, saved: FeelSettings, loaded_car: str) -> None:
        self._saved, self._loaded_car = saved, loaded_car
        # By a setting's owner and name: the car that was on show, and the new value.
        self._waiting: dict[tuple[str | None, str], tuple[str, float]] = {}
        self.deadband_compensation = saved.deadband_compensation

    @property
    def needs_a_new_drive(self) -> bool:
        return self.deadband_compensation != self._saved.deadband_compensation

    def items(
        self, car: str, changed_in_loop: dict[str, float], order: Callable[[LoopCommand], None]
    ) -> list[Item]:
        def item(name: str, value: float) -> Item:
            def step(way: int) -> None:
                if self.is_in_use(car, name):
                    order(LoopCommand("feel-up" if way > 0 else "feel-down", name))
                else:
                    self.step(car, name, way)

            return Item(title(name), f"{value:.0%}", _NOTES[name].format(car=car), step)

        shown = _DEADBAND[self.deadband_compensation]
        return [
            *(item(name, value) for name, value in self.values(car, changed_in_loop).items()),
            Item("Deadband", shown, _DEADBAND_NOTE, self._step_deadband),
        ]

    def _step_deadband(self, way: int) -> None:
        self.deadband_compensation = beside(list(_DEADBAND), self.deadband_compensation, way)

    def is_in_use(self, car: str, setting: str) -> bool:
        """Whether this setting of this car is the very one that the loaded car drives with."""
        return self._owner(car, setting) == self._owner(self._loaded_car, setting)

    def values(self, car: str, changed_in_loop: dict[str, float]) -> dict[str, float]:
        values = {name: self._value(car, name) for name in FEEL_SETTINGS}
        return values | {
            name: value for name, value in changed_in_loop.items() if self.is_in_use(car, name)
        }

    def step(self, car: str, setting: str, way: int) -> None:
        tuner = Tuner(replace(FeelSettings(), **{setting: self._value(car, setting)}))
        tuner.choose(setting)
        tuner.step(way)
        self._waiting[self._owner(car, setting), setting] = car, getattr(tuner.feel, setting)

    def changes_by_car(self) -> dict[str, dict[str, float]]:
        changes: dict[str, dict[str, float]] = {}
        for (_, setting), (car, value) in self._waiting.items():
            if value != getattr(self._saved.for_car(car), setting):
                changes.setdefault(car, {})[setting] = value
        return changes

    def _value(self, car: str, setting: str) -> float:
        saved: float = getattr(self._saved.for_car(car), setting)
        return self._waiting.get((self._owner(car, setting), setting), (car, saved))[1]

    def _owner(self, car: str, setting: str) -> str | None:
        """None is the rig."""
        return car if self._saved.is_per_car(car, setting) else None
