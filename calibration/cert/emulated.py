"""An emulated rig on the virtual clock, and an operator who does what the bench asks."""

import math
import platform
import random
from collections.abc import Collection, Mapping

from calibration.cert.device_under_test import OperatorPrompt, bench_torque, fixture_torque
from calibration.cert.faults import emulated_model, share
from calibration.cert.plan import GENERIC, load_plan
from calibration.cert.results import WheelFacts
from calibration.cert.sensors import PEDAL, TEMPERATURE, TORQUE, SensorChoice
from calibration.hardware.connected import OpenDevice
from calibration.hardware.open_motor import TorqueOptions, open_emulated_gate
from calibration.profile.schema import DEFAULT_RANGE_DEG
from calibration.profile.store import load_profile
from drivers.base.setting_result import SettingResult, judge_read_back
from drivers.base.settings import RANGE, BaseSettings
from drivers.clock import VirtualClock
from drivers.device import AXIS, Event, InputDevice
from drivers.discovery.table import Mechanism
from drivers.emulated.instruments import EmulatedInstrument, Shaft
from drivers.emulated.model import WheelModel
from drivers.emulated.operator import ENTER, NONE, Operator, Script
from drivers.emulated.panel import AxisSensor, Panel
from drivers.emulated.rigs import G29_GEARS, EmulatedRig
from drivers.emulated.rim import Hands
from drivers.emulated.wheel import BRAKE, CLUTCH, STEER, THROTTLE, EmulatedWheel
from drivers.instruments.sensor import Link
from drivers.safety.gate import Gate

SQUARE_RAD = math.radians(0.3)  # how far out a rim may be when set against a square
ROOM_C = 23.0
STRENGTH = "strength_percent"


class EmulatedSettings(BaseSettings):
    """A base with a settable range and strength, and rev LEDs."""

    has_leds = True

    def __init__(self, wheel: EmulatedWheel, faults: Collection[str], range_deg: float) -> None:
        self.lit = 0.0
        self._wheel, self._faults = wheel, faults
        self._held = {RANGE: round(range_deg), STRENGTH: 100}
        self._first = dict(self._held)

    @property
    def readings(self) -> Mapping[str, float | str]:
        return self._held

    def range_deg(self) -> float | None:
        return self._held[RANGE]

    def set(self, name: str, value: int) -> SettingResult:
        if name not in self._held:
            return super().set(name, value)
        if name == RANGE and "ignores-range" not in self._faults:
            self._wheel.advance()
            self._wheel.rim.stop_rad *= value / self._held[RANGE]
        if name == RANGE or "drops-settings" not in self._faults:
            self._held[name] = value
        return judge_read_back(name, value, self._held[name])

    def set_rev_leds(self, fraction: float) -> None:
        self.lit = 0.0 if "dead-leds" in self._faults else fraction

    def close(self) -> list[SettingResult]:
        self.lit = 0.0
        return [self.set(name, value) for name, value in self._first.items()]


class _Base:
    """The wheel with its pedals and shifter. Those are read only when they may have changed,
    since they lie idle for most of a run."""

    streaming = None

    def __init__(self, wheel: EmulatedWheel, throttle_noise: int) -> None:
        self.identity, self.ranges = wheel.identity, wheel.ranges
        self.panel = Panel(wheel.identity, wheel.model.seed)
        for name, code in (("throttle", THROTTLE), ("brake", BRAKE), ("clutch", CLUTCH)):
            noise = throttle_noise if code == THROTTLE else 0
            self.panel.wire(name, AxisSensor(code, 255, 0, noise), wheel.ranges[code])
        self._wheel, self._is_noisy = wheel, bool(throttle_noise)
        self._last: tuple[dict[str, float], dict[int, bool]] = {}, {}

    @property
    def grabbed(self) -> bool:
        return self._wheel.grabbed

    def poll(self, now_ns: int) -> list[Event]:
        panel = self.panel
        events = [one for one in self._wheel.poll(now_ns) if one[1:3] == (AXIS, STEER)]
        changed = self._is_noisy or self._last != (panel.travel, panel.buttons)
        if changed and not self._wheel.model.silent:
            self._last = dict(panel.travel), dict(panel.buttons)
            events += panel.poll(now_ns)
        return events

    def close(self) -> None:
        self._wheel.close()


class EmulatedUnit:
    def __init__(
        self,
        mechanism: Mechanism,
        faults: Collection[str] = (),
        seed: int = 0,
        profile: str | None = None,
        torque: TorqueOptions | None = None,
        model: WheelModel | None = None,
        range_deg: float = DEFAULT_RANGE_DEG,
    ) -> None:
        """`range_deg` is the range that the base claims."""
        self._serial = f"EMU-{mechanism.upper()}-{seed:04d}"
        model = model or emulated_model(mechanism, faults, seed)
        self.clock, self.faults = VirtualClock(), list(dict.fromkeys(faults))
        self.limits = load_plan(GENERIC, mechanism).limits
        # At the end of its range half of the noise is cut off, which leaves this peak to peak.
        noise = round(255 * share(self.limits.pedal_noise_percent)) * ("noisy-pedal" in faults)
        wheel = EmulatedWheel(model, self.clock)
        self._input = _Base(wheel, noise)
        switches = {gear: (self._input.panel, code) for gear, code in G29_GEARS.items()}
        self.rig = EmulatedRig(wheel, [self._input.panel], switches=switches)
        self.rig.wheel.rim.angle_rad = random.Random(seed).uniform(-0.3, 0.3)
        self.identity, self.effects = self.rig.wheel.identity, model.effects
        self.profile = load_profile(profile, [self.identity])
        self.base = EmulatedSettings(self.rig.wheel, faults, range_deg)
        self.settings: BaseSettings = self.base
        self.wheel = OpenDevice(self._input, settings=self.base)
        self.range_deg = range_deg
        self.inputs: dict[str, InputDevice] = {}
        self._torque = bench_torque(self.profile, torque or TorqueOptions())
        self.reconnect()

    def describe(self) -> WheelFacts:
        identity, peak_nm = self.identity, self.rig.wheel.model.peak_torque_nm
        return WheelFacts(
            name=identity.name,
            usb_id=identity.usb_id,
            serial=self._serial,
            firmware="emulated",
            driver="emulated",
            kernel=platform.release(),
            range_deg=self.range_deg,
            peak_torque_nm=max(peak_nm, self._torque.peak_torque_nm or 0.0),
            faults=self.faults,
        )

    def open_motor(self) -> Gate:
        self.wheel.gate = open_emulated_gate(self.rig.wheel, self.profile, self._torque, None)
        return self.wheel.gate

    def open_locked_motor(self, cap_nm: float, polarity: int) -> Gate:
        profile, torque = fixture_torque(self.profile, self._torque, cap_nm, polarity)
        self.wheel.gate = open_emulated_gate(self.rig.wheel, profile, torque, None)
        return self.wheel.gate

    def open_instrument(self, choice: SensorChoice) -> Link:
        """Each one's noise is a guess. One that only a plan knows reads nothing but its noise."""
        wheel, model = self.rig.wheel, self.rig.wheel.model
        truth, noise = {
            TORQUE: (Shaft(wheel).torque_nm, 0.0004 * model.peak_torque_nm),
            TEMPERATURE: (lambda _: ROOM_C + wheel.warmed_k, 0.05),
            PEDAL: (lambda _: self._brake_force_n(), 0.5),
        }.get(choice.name, (lambda _: 0.0, 0.01))
        instrument = EmulatedInstrument(wheel, truth, noise, choice.settings)

        def fail_under_load(now_ns: int) -> None:
            if wheel.rim.clamp_nm and abs(wheel.torque_nm) > 0.5 * model.peak_torque_nm:
                instrument.silent = True

        if choice.name == TORQUE and "silent-sensor" in self.faults:
            wheel.timers.append(fail_under_load)
        return instrument

    def _brake_force_n(self) -> float:
        model, travel = self.rig.wheel.model, self._input.panel.travel["brake"]
        return model.brake_force_n * travel * (1.0 + 4.0 * model.brake_bow * (1.0 - travel))

    def remembered_steering(self) -> int | None:
        return None

    def disconnect(self) -> list[str]:
        self.inputs = {}
        self.settings.close()
        return []

    def reconnect(self) -> bool:
        steering = self.profile.axes.steering
        if self.rig.wheel.plugged and steering:
            self.inputs = {steering.device: self._input}
        return self.rig.wheel.plugged


class EmulatedOperator(Operator):
    """It also acts out the faults that lie in a pedal's or a lever's mechanism."""

    def __init__(self, unit: EmulatedUnit, seed: int = 0) -> None:
        super().__init__(unit.rig, seed)
        self._unit = unit

    def ask(self, prompt: OperatorPrompt) -> None:
        self.hear(prompt.verb, prompt.subject)

    def answer(self, now_ns: int) -> bool | None:
        key = self.act(now_ns)
        return None if key is None else key == ENTER

    def thank(self) -> None:
        pass

    def _size(self, fault: str, limit_percent: float) -> float:
        return share(limit_percent) if fault in self._unit.faults else 0.0

    def _place(self, angle_rad: float, then_let_go: bool = False) -> Script:
        """Turn the rim, and correct it by eye."""
        rim = self._rig.wheel.rim
        yield from self._turn(angle_rad)
        for _ in range(0 if then_let_go else 40):
            yield 0.1
            assert rim.hands is not None
            if abs(angle_rad - rim.angle_rad) < SQUARE_RAD / 3.0 and not rim.speed_rad_s:
                break
            rim.hands.target_rad += 0.4 * (angle_rad - rim.angle_rad)
        yield 0.3
        if then_let_go:
            rim.hands = None
            yield 0.2
        yield from self._type(ENTER)

    def _on_stop(self, side: str) -> Script:
        stop_rad = self._rig.wheel.rim.stop_rad + 0.02
        yield from self._turn(stop_rad if side == "left" else -stop_rad)
        yield 0.2
        yield from self._type(ENTER)

    def _on_mark(self, degrees: str) -> Script:
        error_rad = self._dice.uniform(-SQUARE_RAD, SQUARE_RAD)
        yield from self._place(math.radians(float(degrees)) + error_rad)

    def _on_hands_off(self, _: str) -> Script:
        yield from self._place(self._dice.uniform(-0.2, 0.2), then_let_go=True)

    _on_nudge = _on_hands_off

    def _on_park(self, side: str) -> Script:
        yield from self._place(math.radians(90.0 if side == "left" else -90.0), then_let_go=True)

    def _on_clamp(self, _: str) -> Script:
        wheel, faults = self._rig.wheel, self._unit.faults
        share = 0.8 if "slipping-fixture" in faults else 0.0 if "open-fixture" in faults else 4.0
        wheel.rim.hands, wheel.rim.clamp_nm = None, share * wheel.model.peak_torque_nm
        yield from self._type(ENTER)

    def _on_unclamp(self, _: str) -> Script:
        self._rig.wheel.rim.clamp_nm = 0.0
        yield from self._type(ENTER)

    def _on_crank(self, _: str) -> Script:
        rim = self._rig.wheel.rim
        rim.hands = Hands(rim.angle_rad - math.copysign(math.pi / 2.0, rim.angle_rad))
        rim.hands.fastest_rad_s = math.pi / 20.0
        yield 10.2
        rim.hands = None
        yield from self._type(ENTER)

    def _on_weigh(self, pedal: str) -> Script:
        yield from self._move(pedal, 1.0, 3.0)
        yield from self._move(pedal, 0.0, 3.0)
        yield from self._type(ENTER)

    def _on_unplug(self, _: str) -> Script:
        self._rig.wheel.unplug()
        yield 0.0

    def _on_replug(self, _: str) -> Script:
        self._rig.wheel.replug()
        yield 0.0

    def _on_tread(self, pedal: str) -> Script:
        limits, faulty = self._unit.limits, pedal == "throttle"
        short = faulty * self._size("short-pedal", limits.pedal_shortfall_percent)
        yield from self._move(pedal, 1.0 - short, 0.3)
        if faulty and (leak := self._size("cross-talk", limits.pedal_cross_talk_percent)):
            yield from self._move("brake", leak, 0.05)
            yield from self._move("brake", 0.0, 0.05)
        stuck = faulty * self._size("sticky-pedal", limits.pedal_return_percent)
        yield from self._move(pedal, stuck, 0.2)
        yield from self._type(ENTER if self._rig.panel_of(pedal) else NONE)

    def _on_neutral(self, _: str) -> Script:
        yield from self._type(ENTER)

    _on_confirm = _on_neutral

    def _on_gate(self, gear: str) -> Script:
        faults = self._unit.faults if gear == "3" else []
        steps = [[gear], [], [gear]] if "bouncing-gate" in faults else [[gear]]
        steps += [[gear, "4"]] if "two-gears" in faults else []
        for closed in [] if "dead-gate" in faults else [*steps, steps[-1], []]:
            for name in {gear, "4"} & set(self._rig.switches):
                panel, code = self._rig.switches[name]
                panel.buttons[code] = name in closed
            yield 0.01
        yield from self._type(ENTER)

    def _on_leds(self, fraction: str) -> Script:
        yield from self._type(ENTER if self._unit.base.lit == float(fraction) else NONE)
