"""Feel settings adjusted while driving, and keeping them for next time."""

from pathlib import Path

from msgspec.structs import replace

from calibration.profile.editing import Changes, save_changes
from calibration.profile.schema import FEEL_SETTINGS, FeelSettings, ProfileError

STEP = 0.05
MOST = {"soft_lock": 1.0}  # It is already the stiffest that is stable.
MOST_OTHERWISE = 4.0


class Tuner:
    def __init__(self, feel: FeelSettings) -> None:
        self.feel = self._first = feel
        self._setting = FEEL_SETTINGS[0]

    @property
    def changed(self) -> dict[str, float]:
        now = {name: getattr(self.feel, name) for name in FEEL_SETTINGS}
        return {name: value for name, value in now.items() if value != getattr(self._first, name)}

    def choose(self, setting: str) -> None:
        self._setting = setting

    def choose_next(self) -> None:
        self._setting = FEEL_SETTINGS[(FEEL_SETTINGS.index(self._setting) + 1) % len(FEEL_SETTINGS)]

    def step(self, direction: int) -> None:
        value = round(getattr(self.feel, self._setting) + direction * STEP, 3)
        value = min(max(value, 0.0), MOST.get(self._setting, MOST_OTHERWISE))
        self.feel = replace(self.feel, **{self._setting: value})

    def describe(self, suggested_strength: float | None) -> str:
        text = f"Feel: {self._setting.replace('_', ' ')} {getattr(self.feel, self._setting):.0%}"
        if self._setting == "strength" and suggested_strength:
            text += f" (suggested: {suggested_strength:.0%})"
        return f"{text}."


def keep_deadband(path: Path, compensation: bool | None) -> str:
    """Save the setting, and return a line for the user."""
    try:
        save_changes(path, {("feel", "deadband_compensation"): compensation})
    except ProfileError as error:
        return f"The deadband's setting was not saved: {error}"
    return f"Saved the deadband's setting in {path}."


def keep_feel(path: Path, saved: FeelSettings, car: str, changed: dict[str, float]) -> str:
    """Save what was adjusted, and return a line for the user.

    A car's settings go under its exact name. A table that it only shares is copied, not changed.
    """
    own: dict[str, float] = {
        name: value for name, value in changed.items() if saved.is_per_car(car, name)
    }
    changes: Changes = {("feel", name): changed[name] for name in changed if name not in own}
    if own and car not in saved.cars:
        own = saved.settings_of(car) | own | {"exact": True}
    changes |= {("feel", "cars", car, name): value for name, value in own.items()}
    settings = ", ".join(f"{name} = {value:g}" for name, value in changed.items())
    try:
        save_changes(path, changes)
    except ProfileError as error:
        return f"The feel ({settings}) was not saved: {error}"
    return f"Saved the feel ({settings}){f' for {car}' if own else ''} in {path}."
