"""The first screen, and the last: a live check of the whole rig as a drive will see it."""

import math

from calibration.controls.mapper import Mapper
from calibration.guided.readings import ENTER, Bar, Prompt, Readings
from calibration.guided.session import Session, spoken
from calibration.profile.binding import bind
from calibration.profile.schema import PEDALS, Profile
from drivers.device import AXIS, BUTTON, Event, Identity

RESPONSES = {1.0: "linear", 1.5: "gentle", 2.0: "gentler", 0.7: "sharp"}
RESPONSE_KEYS = dict(zip("123", PEDALS, strict=False))
SHOW_ACTION_S = 0.7


def begin(session: Session) -> None:
    text = "Set the wheel about straight, leave the pedals and any lever at rest, then press Enter."
    session.readings.ask(Prompt("begin", "", text, ((ENTER, "start"),)))
    session.readings.wait_for_key(ENTER)


def check_rig(session: Session) -> None:
    readings, draft = session.readings, session.draft
    keys = ((ENTER, "save"), ("1 2 3", "change the throttle's, brake's or clutch's response"))
    readings.ask(Prompt("check", "", "Try everything. This is what a drive will see.", keys))
    range_deg = session.range_deg()
    view = _LiveView(readings, draft.profile, range_deg)
    for _ in readings.watch():
        view.follow()
        if readings.key == ENTER:
            return
        if readings.key == "y":
            view.confirm_pedals_released()
        name = RESPONSE_KEYS.get(readings.key or "")
        if name and (pedal := draft.profile.axes.pedals().get(name)):
            gammas = list(RESPONSES)
            place = gammas.index(pedal.gamma) if pedal.gamma in gammas else -1
            draft.set(("axes", name, "gamma"), gammas[(place + 1) % len(gammas)])
            view = _LiveView(readings, draft.profile, range_deg)


class _LiveView:
    def __init__(self, readings: Readings, profile: Profile, range_deg: float) -> None:
        self._readings, self._profile, self._mapper = readings, profile, Mapper(profile)
        self._range_deg = range_deg
        self._mapper.set_range_deg(range_deg)
        bound = bind(profile, (device.identity for device in readings.devices)).devices
        self._keys: dict[Identity, str] = {identity: key for key, identity in bound.items()}
        self._seen_s: dict[str, float] = {}
        for device in readings.devices:
            if key := self._keys.get(device.identity):
                self._mapper.attach(key, device.ranges)
                self._mapper.feed(key, self._present_state(device.identity))
        readings.bars = self._bars

    def confirm_pedals_released(self) -> None:
        self._readings.note = ""
        self._mapper.confirm_pedals_released()

    def follow(self) -> None:
        for identity, events in self._readings.events:
            self._mapper.feed(self._keys.get(identity, ""), events)
        self._seen_s |= dict.fromkeys(self._mapper.take_actions(), self._readings.time_s)
        for warning in self._mapper.take_warnings():
            self._readings.note = warning

    def _present_state(self, identity: Identity) -> list[Event]:
        readings, now_ns = self._readings, self._readings.clock.now_ns()
        axes = [axis for channel, axis in readings.axes.items() if channel.device == identity]
        down = [channel.code for channel in readings.down if channel.device == identity]
        return [Event(now_ns, AXIS, axis.channel.code, round(axis.level)) for axis in axes] + [
            Event(now_ns, BUTTON, code, 1) for code in down
        ]

    def _bars(self) -> list[Bar]:
        inputs, profile = self._mapper.inputs, self._profile
        bars = [self._steering_bar()] if profile.axes.steering else []
        for name, pedal in profile.axes.pedals().items():
            value = getattr(inputs, name)
            response = "own curve" if pedal.curve else RESPONSES.get(pedal.gamma, "own curve")
            bars.append(Bar(name.capitalize(), value, f"{value:4.0%} {response}", value > 0.0))
        if profile.gears:
            gear = {None: "neutral", 0: "neutral", -1: "reverse"}.get(inputs.gear, str(inputs.gear))
            bars.append(Bar("H-shifter", None, gear, bool(inputs.gear)))
        fresh = [
            name
            for name, at_s in self._seen_s.items()
            if self._readings.time_s - at_s < SHOW_ACTION_S
        ]
        if inputs.handbrake and not profile.axes.handbrake:
            fresh.append("handbrake")
        return [*bars, Bar("Buttons", None, ", ".join(map(spoken, fresh)) or "none", bool(fresh))]

    def _steering_bar(self) -> Bar:
        angle_rad = self._mapper.inputs.steer_rad
        if angle_rad is None:
            return Bar("Steering", 0.5, "turn it a little")
        degrees = math.degrees(angle_rad)
        share = 0.5 - degrees / self._range_deg
        side = "" if round(degrees) == 0 else " left" if degrees > 0 else " right"
        return Bar("Steering", share, f"{abs(degrees):3.0f}\u00b0{side}", bool(side))
