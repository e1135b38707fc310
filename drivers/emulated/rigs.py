"""Whole emulated rigs: the standard one around each wheel, and seeded random ones."""

import math
import random
from dataclasses import dataclass, field

from msgspec.structs import replace

from drivers.clock import Clock
from drivers.device import AxisRange, Identity, Transport
from drivers.emulated.model import WheelModel, wheel_models
from drivers.emulated.panel import AxisSensor, Panel
from drivers.emulated.wheel import BRAKE, CLUTCH, STEER, THROTTLE, EmulatedWheel

ACTIONS = ("shift_up", "shift_down", "arm", "pause", "reset", "nitrous")
G29_ACTIONS = (292, 293, 711, 297, 296, 288)
G29_GEARS = {"1": 300, "2": 301, "3": 302, "4": 303, "5": 704, "6": 705, "reverse": 706}
RANGES = (AxisRange(0, 255), AxisRange(0, 1023), AxisRange(0, 4095), AxisRange(-32768, 32767))
NO_VENDOR = 0xFFFE  # in no table
TRANSPORTS: tuple[Transport, ...] = ("evdev", "evdev", "hidraw", "serial")
AXIS_CODES = range(11)
KEY_CODES = (*range(288, 304), *range(704, 768))

# The limits of each mechanism's peak torque, inertia, friction and delay. All are estimates.
SPREADS = {
    "gear": ((2.0, 2.8), (0.014, 0.030), (0.15, 0.35), (0.006, 0.016)),
    "belt": ((3.0, 6.5), (0.012, 0.035), (0.20, 0.50), (0.005, 0.016)),
    "direct": ((5.0, 25.0), (0.025, 0.100), (0.04, 0.25), (0.001, 0.008)),
}


@dataclass
class EmulatedRig:
    """The truth about a rig. Only its operator and tests may look at more than `panels`."""

    wheel: EmulatedWheel
    panels: list[Panel]
    straight_rad: float = 0.0  # where the rim looks straight
    switches: dict[str, tuple[Panel, int]] = field(default_factory=dict)  # actions and gears
    gates: dict[str, tuple[float, float]] = field(default_factory=dict)  # an analogue lever's

    def panel_of(self, sensor: str) -> Panel | None:
        return next((panel for panel in self.panels if sensor in panel.sensors), None)


def standard_rig(model: WheelModel, clock: Clock) -> EmulatedRig:
    """Return a rig wired as the emulated wheel is in a drive, so that its profile serves there."""
    wheel = EmulatedWheel(model, clock)
    base = Panel(wheel.identity, 0, wheel)
    base.wire("steering", AxisSensor(STEER, 0, 65535), wheel.ranges[STEER])
    for name, code in (("throttle", THROTTLE), ("brake", BRAKE), ("clutch", CLUTCH)):
        base.wire(name, AxisSensor(code, 255, 0), wheel.ranges[code])
    codes = dict(zip(ACTIONS, G29_ACTIONS, strict=True)) | G29_GEARS
    return EmulatedRig(wheel, [base], switches={name: (base, codes[name]) for name in codes})


def random_rig(seed: int, clock: Clock) -> EmulatedRig:
    dice = random.Random(seed)
    wheel = EmulatedWheel(_random_model(dice), clock)
    driver = "hid-universal-pidff" if wheel.model.mechanism == "direct" else "unlisted"
    base = Panel(Identity("Base", NO_VENDOR, 1, "evdev", port="1-1", driver=driver), seed, wheel)
    rig = EmulatedRig(wheel, [base], math.radians(dice.uniform(-6.0, 6.0)))
    declared = dice.choice([AxisRange(0, 65535), AxisRange(-32768, 32767), AxisRange(0, 16383)])
    left, right = _ends(dice, declared, 0.8)
    base.wire(
        "steering", AxisSensor(_free_axis(dice, base), left, right, dice.randint(0, 1)), declared
    )
    _add_pedals(dice, rig)
    keys = iter(dice.sample(KEY_CODES, 20))
    box = _some_panel(dice, rig, "Button box")
    for action in ACTIONS:
        rig.switches[action] = base if action.startswith("shift") else box, next(keys)
    gears = [*map(str, range(1, dice.randint(5, 7) + 1)), "reverse"]
    shifter = dice.choice(["none", "switches", "analogue"])
    if shifter == "switches":
        panel = _some_panel(dice, rig, "Shifter")
        rig.switches |= {gear: (panel, next(keys)) for gear in gears}
    elif shifter == "analogue":
        _add_lever(dice, rig, gears)
    dice.shuffle(rig.panels)
    return rig


def _random_model(dice: random.Random) -> WheelModel:
    model = wheel_models()[dice.choice(list(SPREADS))]
    peak_nm, inertia, friction_nm, delay_s = (
        dice.uniform(*two) for two in SPREADS[model.mechanism]
    )
    return replace(
        model,
        peak_torque_nm=round(peak_nm, 1),
        inertia_kg_m2=inertia,
        friction_nm=friction_nm,
        delay_s=delay_s,
        damping_nm_s_per_rad=dice.uniform(0.0, 2.0) * model.damping_nm_s_per_rad,
        report_hz=dice.choice([250, 500, 1000]),
        range_deg=dice.choice([270, 540, 900, 900, 1080, 1440]),
        polarity=dice.choice([1, -1]),
    )


def _add_pedals(dice: random.Random, rig: EmulatedRig) -> None:
    pedals = _some_panel(dice, rig, "Pedals")
    names = ["throttle", "brake", *(["clutch"] if dice.random() < 0.7 else [])]
    if dice.random() < 0.25:
        declared, code = dice.choice(RANGES), _free_axis(dice, pedals)
        ends = _ends(dice, declared, 0.7)
        rest, noise = round(sum(ends) / 2), _noise(dice, ends) // 2
        for end in ends:
            pedals.wire(names.pop(0), AxisSensor(code, rest, end, noise), declared)
    wanted = [(name, pedals) for name in names]
    if dice.random() < 0.5:
        wanted.append(("handbrake", _some_panel(dice, rig, "Board")))
    for name, panel in [*wanted, ("loose wire", pedals)]:
        declared = dice.choice(RANGES)
        ends = _ends(dice, declared, 0.35)
        spike_chance = dice.choice([0.0, 0.0, 0.01])
        panel.wire(
            name,
            AxisSensor(_free_axis(dice, panel), *ends, _noise(dice, ends), spike_chance),
            declared,
        )


def _add_lever(dice: random.Random, rig: EmulatedRig, gears: list[str]) -> None:
    panel, declared = _some_panel(dice, rig, "Shifter"), dice.choice(RANGES)
    for name in ("column", "row"):
        ends = _ends(dice, declared, 0.55)
        panel.wire(
            name, AxisSensor(_free_axis(dice, panel), *ends, _noise(dice, ends)), declared, 0.5
        )
    columns = [0.15, 0.5, 0.75, 1.0]
    for index, gear in enumerate(gears):
        rig.gates[gear] = columns[index // 2], float(index % 2)


def _some_panel(dice: random.Random, rig: EmulatedRig, name: str) -> Panel:
    """Return the base, or a new device."""
    if dice.random() < 0.35:
        return rig.panels[0]
    transport = dice.choice(TRANSPORTS)
    rig.panels.append(
        Panel(_identity(dice, name, len(rig.panels) + 1, transport), dice.getrandbits(32))
    )
    return rig.panels[-1]


def _identity(dice: random.Random, name: str, port: int, transport: Transport) -> Identity:
    return Identity(name, NO_VENDOR, dice.randint(1, 3), transport, port=f"1-{port}")


def _free_axis(dice: random.Random, panel: Panel) -> int:
    return dice.choice([code for code in AXIS_CODES if code not in panel.ranges])


def _ends(dice: random.Random, declared: AxisRange, shortest: float) -> tuple[int, int]:
    span = declared.maximum - declared.minimum
    used = span if dice.random() < 0.3 else round(span * dice.uniform(shortest, 1.0))
    low = declared.minimum + dice.randint(0, span - used)
    return (low, low + used) if dice.random() < 0.5 else (low + used, low)


def _noise(dice: random.Random, ends: tuple[int, int]) -> int:
    return round(abs(ends[1] - ends[0]) * dice.choice([0.0, 0.003, 0.012]))
