"""Turns the events of a rig's devices into a driver's inputs, as a profile says."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial

from calibration.controls.axes import PedalAxis, Shifter, SteeringAxis
from calibration.controls.pedal_set import Flips, PedalSet
from calibration.profile.schema import DEFAULT_RANGE_DEG, Action, Button, Device, Gears, Profile
from drivers.device import AXIS, BUTTON, AxisRange, Event, PedalSettings
from drivers.discovery import table

Handler = Callable[[int, int], None]  # takes a value and its time
SILENT = (
    "The throttle is released, since its device has gone silent. It works again once you move it. "
    "If it does not, replug the device."
)


@dataclass(slots=True)
class RigInputs:
    steer_rad: float | None = None  # the rim's true angle, positive to the left
    steer_time_ns: int = 0
    throttle: float = 0.0
    brake: float = 0.0
    clutch: float = 0.0
    handbrake: float = 0.0
    gear: int | None = None  # -1 reverse, 0 neutral; None while no H-shifter is in use


class Mapper:
    """`inputs` is one object, updated in place by `feed`.

    A base cannot say whether a shifter is plugged into it, so `gear` is None until the lever
    first selects a gear, and again after a paddle is pulled with the lever in neutral.
    """

    def __init__(self, profile: Profile) -> None:
        self.inputs = RigInputs()
        self.profile = profile
        self._half_range_rad = math.radians(profile.wheel.range_deg or DEFAULT_RANGE_DEG) / 2.0
        self._handlers: dict[str, dict[tuple[int, int], list[Handler]]] = {}
        self._fresh: set[str] = set()
        self._pedal_sets: dict[str, PedalSet] = {}
        self._held: set[Action] = set()
        self._tapped: set[Action] = set()
        self._handbrake_travel = self._throttle_travel = 0.0
        self._throttle_is_stale = False
        self._shifter: Shifter | None = None
        self._lever_moved = False
        self._warnings: list[str] = []

    def set_range_deg(self, range_deg: float) -> None:
        """Use the rotation that the base itself reports, in place of the profile's."""
        half_range_rad = math.radians(range_deg) / 2.0
        if self.inputs.steer_rad is not None:
            self.inputs.steer_rad *= half_range_rad / self._half_range_rad
        self._half_range_rad = half_range_rad

    def attach(self, key: str, ranges: Mapping[int, AxisRange]) -> None:
        self.detach(key)
        self._handlers[key] = {}
        self._fresh.add(key)
        profile = self.profile
        steering = profile.axes.steering
        if steering and steering.device == key and self._has("steering", steering.code, ranges):
            steer = partial(self._steer, SteeringAxis(steering, ranges[steering.code]))
            self._listen(key, AXIS, steering.code, steer)
        self._attach_pedals(key, ranges)
        for action, button in profile.buttons.items():
            if button.device == key:
                kind = BUTTON if button.pressed is None else AXIS
                self._listen(key, kind, button.code, partial(self._push, action, button))
        if profile.gears and profile.gears.device == key:
            self._attach_shifter(key, profile.gears)

    def feed(self, key: str, events: Iterable[Event]) -> None:
        handlers = self._handlers.get(key)
        if handlers is None:
            return
        for time_ns, kind, code, value in events:
            for handler in handlers.get((kind, code), ()):
                handler(value, time_ns)
        if (pedals := self._pedal_sets.get(key)) and pedals.judge():
            self._show(pedals)
        if self._fresh:
            self._fresh.discard(key)
        if self._lever_moved and self._shifter:  # Both of its axes must be in before it is judged.
            self._lever_moved = False
            gear = self._shifter.select()
            if gear or self.inputs.gear is not None:
                self.inputs.gear = gear

    def set_pedal_settings(self, key: str, settings: PedalSettings) -> None:
        """Say what a device's kernel driver does to its pedals."""
        if pedals := self._pedal_sets.get(key):
            pedals.set_driver_settings(settings)
            self._show(pedals)

    def confirm_pedals_released(self) -> None:
        """Take the user's word that no foot is on any pedal now."""
        for pedals in self._pedal_sets.values():
            pedals.confirm_released()
            self._show(pedals)

    def set_throttle_stale(self, is_stale: bool) -> None:
        """Give no throttle while its last reading may be that of a device that has hung."""
        if is_stale == self._throttle_is_stale:
            return
        if is_stale and self._throttle_travel:
            self._warnings.append(SILENT)
        self._throttle_is_stale = is_stale
        self._set_pedal("throttle", self._throttle_travel)

    def detach(self, key: str) -> None:
        if self._handlers.pop(key, None) is None:
            return
        self._pedal_sets.pop(key, None)
        profile, inputs = self.profile, self.inputs
        if profile.axes.steering and profile.axes.steering.device == key:
            inputs.steer_rad = None
        for name, pedal in profile.axes.pedals().items():
            if pedal.device == key:
                self._set_pedal(name, 0.0)
        self._held -= {action for action, one in profile.buttons.items() if one.device == key}
        self._set_pedal("handbrake", self._handbrake_travel)
        if profile.gears and profile.gears.device == key:
            self._shifter = None
            inputs.gear = None if inputs.gear is None else 0

    def take_actions(self) -> set[Action]:
        """Return the actions that are held now or were pressed since the last call."""
        actions = self._held | self._tapped
        self._tapped.clear()
        actions.discard("handbrake")
        return actions

    def take_warnings(self) -> list[str]:
        warnings = self._warnings.copy()
        self._warnings.clear()
        return warnings

    def _has(self, name: str, code: int, ranges: Mapping[int, AxisRange]) -> bool:
        if code not in ranges:
            self._warnings.append(
                f"The {name} should be axis {code}, which its device does not have. "
                f"Run `rig calibrate --only {name}`."
            )
        return code in ranges

    def _listen(self, key: str, kind: int, code: int, handler: Handler) -> None:
        self._handlers[key].setdefault((kind, code), []).append(handler)

    def _attach_pedals(self, key: str, ranges: Mapping[int, AxisRange]) -> None:
        axes: dict[str, PedalAxis] = {
            name: PedalAxis(name, pedal, ranges[pedal.code], self._warnings.append)
            for name, pedal in self.profile.axes.pedals().items()
            if pedal.device == key and self._has(name, pedal.code, ranges)
        }
        steering = self.profile.axes.steering
        is_pad = steering is not None and steering.stick and steering.device == key
        flips = "never" if is_pad else _flips(self.profile.devices.get(key))
        pedals = self._pedal_sets[key] = PedalSet(axes, flips, self._warnings.append)
        for axis in axes.values():
            self._listen(key, AXIS, axis.code, partial(pedals.take, axis))

    def _attach_shifter(self, key: str, gears: Gears) -> None:
        shifter = self._shifter = Shifter(gears)
        for code in gears.buttons.values():
            self._listen(key, BUTTON, code, partial(self._press_gear, shifter, code))
        for side, axis_code in (("column", gears.column_code), ("row", gears.row_code)):
            if axis_code is not None:
                self._listen(key, AXIS, axis_code, partial(self._move_lever, shifter, side))

    def _steer(self, axis: SteeringAxis, raw: int, time_ns: int) -> None:
        self.inputs.steer_rad = axis.share(raw) * self._half_range_rad
        self.inputs.steer_time_ns = time_ns

    def _show(self, pedals: PedalSet) -> None:
        for name, value in pedals.values().items():
            self._set_pedal(name, value)

    def _set_pedal(self, name: str, travel: float) -> None:
        if name == "handbrake":
            self._handbrake_travel = travel
            travel = 1.0 if "handbrake" in self._held else travel
        elif name == "throttle":
            self._throttle_travel = travel
            travel = 0.0 if self._throttle_is_stale else travel
        setattr(self.inputs, name, travel)

    def _push(self, action: Action, button: Button, value: int, time_ns: int) -> None:
        down = value != 0
        if button.released is not None and button.pressed is not None:
            travel = (value - button.released) / (button.pressed - button.released)
            down = travel > (0.4 if action in self._held else 0.6)
        if action == "arm" and button.device in self._fresh:
            return  # Arming is an act. A switch that is on when its device appears is not one.
        if down:
            self._held.add(action)
            self._tapped.add(action)
        else:
            self._held.discard(action)
        if action == "handbrake":
            self._set_pedal(action, self._handbrake_travel)
        elif down and action in ("shift_up", "shift_down") and self.inputs.gear == 0:
            self.inputs.gear = None

    def _press_gear(self, shifter: Shifter, code: int, value: int, time_ns: int) -> None:
        shifter.press(code, value != 0)
        self._lever_moved = True

    def _move_lever(self, shifter: Shifter, side: str, raw: int, time_ns: int) -> None:
        setattr(shifter, side, raw)
        self._lever_moved = True


def _flips(device: Device | None) -> Flips:
    """Gear and belt wheels have no settings for their pedals, so only a driver flips those."""
    model = table.models_by_id().get(device.usb_id.lower()) if device else None
    is_emulated = device is not None and device.transport == "emulated"
    is_plain = model is not None and model.mechanism in ("gear", "belt")
    return "together" if is_emulated or is_plain else "singly"
