"""A game's settings, adjusted from the terminal or the wheel while it runs."""

from msgspec.structs import replace

from rig.bridge.settings import LEAST_RANGE_DEG, MOST_RANGE_DEG, GameSettings
from rig.ffb.tuning import MOST_OTHERWISE, STEP
from rig.protocol.bridge_frame import EFFECT_GROUPS

ADJUSTABLE = ("strength", "range", "invert", *EFFECT_GROUPS)
RANGE_STEP_DEG = 30.0


class GameTuner:
    def __init__(self, settings: GameSettings) -> None:
        self.settings, self.chosen = settings, ADJUSTABLE[0]

    def choose_next(self) -> None:
        self.chosen = ADJUSTABLE[(ADJUSTABLE.index(self.chosen) + 1) % len(ADJUSTABLE)]

    def step(self, direction: int, wheel_range_deg: float) -> None:
        settings = self.settings
        if self.chosen == "strength":
            self.settings = replace(settings, strength=_stepped(settings.strength, direction))
        elif self.chosen == "range":
            range_deg = (settings.range_deg or wheel_range_deg) + direction * RANGE_STEP_DEG
            range_deg = min(max(range_deg, LEAST_RANGE_DEG), MOST_RANGE_DEG)
            self.settings = replace(settings, range_deg=range_deg)
        elif self.chosen == "invert":
            self.settings = replace(settings, invert=direction > 0)
        else:
            gain = _stepped(getattr(settings.gains, self.chosen), direction)
            self.settings = replace(settings, gains=replace(settings.gains, **{self.chosen: gain}))


def value_text(settings: GameSettings, name: str) -> str:
    if name == "range":
        return f"{settings.range_deg:g}°" if settings.range_deg else "as the wheel"
    if name == "invert":
        return "on" if settings.invert else "off"
    return f"{settings.strength if name == 'strength' else getattr(settings.gains, name):.0%}"


def _stepped(gain: float, direction: int) -> float:
    return min(max(round(gain + direction * STEP, 3), 0.0), MOST_OTHERWISE)
