"""The keys that the view reports, as a driver's demands."""

from rig.protocol.messages import Key, Keys
from sim.channels import FRAME_HZ

# A view that has hung must not leave the throttle down.
HELD_FOR_FRAMES = FRAME_HZ
PEDAL_PRESS_S = 0.15
PEDAL_RELEASE_S = 0.08


class KeyInput:
    def __init__(self) -> None:
        self.down: frozenset[Key] = frozenset()
        self.throttle = self.brake = 0.0
        self._held: frozenset[Key] = frozenset()
        self._tapped: set[Key] = set()
        self._silent_frames = 0

    @property
    def steer(self) -> float:
        return float(("left" in self.down) - ("right" in self.down))

    def feed(self, keys: Keys) -> None:
        self._held = keys.held
        self._tapped |= keys.held
        self._silent_frames = 0

    def next_frame(self) -> None:
        self._silent_frames += 1
        if self._silent_frames > HELD_FOR_FRAMES:
            self._held = frozenset()
        self.down = self._held | self._tapped
        self._tapped.clear()
        self.throttle = _tread(self.throttle, "throttle" in self.down)
        self.brake = _tread(self.brake, "brake" in self.down)


def _tread(travel: float, pressed: bool) -> float:
    step = 1.0 / (FRAME_HZ * (PEDAL_PRESS_S if pressed else -PEDAL_RELEASE_S))
    return min(max(travel + step, 0.0), 1.0)
