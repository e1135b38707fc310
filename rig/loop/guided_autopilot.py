"""The autopilot of a joined race. It steers here; the server's AI sees the traffic for it."""

import struct
from dataclasses import replace

from sim.ai.drivers import Guidance
from sim.autopilot import Autopilot
from sim.controls import Controls
from sim.race.control import RaceControl
from sim.race.mode import Mode
from sim.race_setup import AUTOPILOT_SKILL
from sim.world import World

_PACKING = struct.Struct(f"<{len(Guidance._fields)}f3e2?")
_MOST_FIGURE = 1e10
STANDING_MPS = 1.0


def pack_guidance(race: RaceControl, vehicle: int) -> bytes:
    wish = race.autopilot(vehicle)
    pressed = (wish.throttle, wish.brake, wish.handbrake, wish.fire, wish.next_item)
    return _PACKING.pack(*race.ai.guidance(vehicle), *pressed)


class GuidedAutopilot:
    def __init__(self, world: World, mode: Mode) -> None:
        self._mode = mode
        self._world, self._speed_mps = world, world.channels(0)["speed_mps"]
        self._autopilot: Autopilot | None = None
        self._guidance: Guidance | None = None
        self._pressed = Controls(handbrake=1.0)

    def load(self) -> None:
        """It takes seconds, so it is left until it is known that the autopilot may drive."""
        self._autopilot = Autopilot(self._world, 0, AUTOPILOT_SKILL)
        if self._mode.games:
            self._autopilot.take_aims()

    def follow(self, packed: bytes) -> None:
        """Raise ValueError if it is no guidance."""
        figures = _PACKING.unpack(packed) if len(packed) == _PACKING.size else ()
        if not (figures and abs(figures[0]) <= 1.0 and all(abs(n) < _MOST_FIGURE for n in figures)):
            raise ValueError("the autopilot's guidance is out of range")
        *guidance, throttle, brake, handbrake, fire, next_item = figures
        self._guidance = Guidance(*guidance)
        self._pressed = Controls(
            0.0, throttle, brake, 0.0, handbrake, fire=fire, next_item=next_item
        )

    def controls(self) -> Controls:
        guidance, pressed = self._guidance, self._pressed
        if not (self._autopilot and guidance):
            return pressed
        if guidance.most_mps <= 0.0 and self._speed_mps[0] < STANDING_MPS:
            return pressed  # On the grid, the pedals say that it is ready.
        wish = self._autopilot.controls(guidance, self._mode.rule.ai_drifts)
        return replace(wish, fire=pressed.fire, next_item=pressed.next_item)
