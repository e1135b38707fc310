"""Whoever is in the driver's seat, as a source of controls: a wheel, keys or the autopilot.

With an emulated wheel, the keys or the autopilot move its rim and pedals, and the car is driven
from what that wheel then reports.
"""

import math
from collections.abc import Callable, Set
from functools import partial

from calibration.hardware.live_rig import LiveRig
from calibration.profile.schema import DEFAULT_RANGE_DEG
from drivers.emulated import wheel as emulated
from drivers.emulated.rim import Hands
from rig.loop.key_input import KeyInput
from rig.protocol.drive_config import DriverName
from sim.autopilot import Autopilot
from sim.channels import FRAME_HZ
from sim.controls import Controls
from sim.vehicles.parts.keys import KeySteering
from sim.world import World

RELEASED = Controls()
ROLLING_MPS = 3.0
PULLING_UP_BRAKE = 0.5
LET_PASS_RAD = math.radians(10.0)  # Correcting less than this would fight the probe.


class DriverInput:
    def __init__(self, driver: DriverName, world: World, index: int, rig: LiveRig) -> None:
        entry, profile = world.entries[index], rig.config.profile
        steering = profile.axes.steering
        self.keyboard = KeyInput()
        self._rig, self._speed_mps = rig, world.channels(index)["speed_mps"]
        self.autopilot: Callable[[], Controls] | None = None
        if driver == "autopilot":
            race = world.race
            self.autopilot = (
                partial(race.autopilot, index) if race else Autopilot(world, index).controls
            )
        self._key_steering = KeySteering(entry.car, entry.handling, entry.dial)
        self._has_stick = driver == "wheel" and steering is not None and steering.stick
        self._has_rim = bool(rig.emulated) or (driver == "wheel" and not self._has_stick)
        self._stick_rad = math.radians(profile.wheel.range_deg or DEFAULT_RANGE_DEG) / 2.0
        self._wanted_rad = 0.0
        if rig.emulated:
            rig.emulated.rim.hands = Hands()

    @property
    def steer_rad(self) -> float:
        """The newest steering angle; read at every tick."""
        if self._has_rim:
            return self._rig.mapper.inputs.steer_rad or 0.0
        return self._wanted_rad

    def controls(self, actions: Set[str], reset: bool) -> Controls:
        """Return the next frame's controls, given the wheel's buttons."""
        wanted = self._ask_autopilot(self.autopilot) if self.autopilot else self._ask_keys()
        self._wanted_rad = wanted.steer_rad
        inputs, pedals = self._rig.mapper.inputs, wanted
        if wheel := self._rig.emulated:
            _operate(wheel, wanted)
            pedals = RELEASED
        return Controls(
            steer_rad=self.steer_rad,
            throttle=max(inputs.throttle, pedals.throttle),
            brake=max(inputs.brake, pedals.brake),
            clutch=max(inputs.clutch, pedals.clutch),
            handbrake=max(inputs.handbrake, wanted.handbrake),
            shift_up=wanted.shift_up or "shift_up" in actions,
            shift_down=wanted.shift_down or "shift_down" in actions,
            gear=wanted.gear if inputs.gear is None else inputs.gear,
            nitrous=wanted.nitrous or "nitrous" in actions,
            starter=wanted.starter or "starter" in actions,
            reset=wanted.reset or reset,
            fire=wanted.fire or "fire" in actions,
            next_item=wanted.next_item or "next_item" in actions,
        )

    def _ask_autopilot(self, autopilot: Callable[[], Controls]) -> Controls:
        wanted, gate = autopilot(), self._rig.gate
        # Pedals count only once they have been seen at rest, and the probe needs a still rim.
        if not (gate and (gate.waiting_for or self._rig.mapper.inputs.steer_rad is None)):
            return wanted
        if self._speed_mps[0] > ROLLING_MPS:
            needed = abs(wanted.steer_rad - self._wanted_rad) > LET_PASS_RAD
            steer_rad = wanted.steer_rad if needed else self._wanted_rad
            return Controls(steer_rad, brake=max(wanted.brake, PULLING_UP_BRAKE))
        return Controls(self._wanted_rad, handbrake=1.0)

    def _ask_keys(self) -> Controls:
        keys = self.keyboard
        keys.next_frame()
        if "brake" in keys.down and not self._rig.emulated:  # There the keys work the pedals.
            self._rig.throttle_watch.doubt()
        demand = keys.steer
        if self._has_stick:
            demand += (self._rig.mapper.inputs.steer_rad or 0.0) / self._stick_rad
        return Controls(
            steer_rad=self._key_steering.steer_rad(
                min(max(demand, -1.0), 1.0), self._speed_mps[0], 1.0 / FRAME_HZ
            ),
            throttle=keys.throttle,
            brake=keys.brake,
            handbrake=float("handbrake" in keys.down),
            shift_up="shift-up" in keys.down,
            shift_down="shift-down" in keys.down,
            nitrous="nitrous" in keys.down,
            fire="fire" in keys.down,
            next_item="next-item" in keys.down,
        )


def _operate(wheel: emulated.EmulatedWheel, wanted: Controls) -> None:
    if wheel.rim.hands:
        wheel.rim.hands.target_rad = wanted.steer_rad
    wheel.set_pedal(emulated.THROTTLE, wanted.throttle)
    wheel.set_pedal(emulated.BRAKE, wanted.brake)
    wheel.set_pedal(emulated.CLUTCH, wanted.clutch)
