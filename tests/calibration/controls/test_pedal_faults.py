"""Whatever a driver does to the pedals, a foot that is off never reads as throttle."""

import math
import random
from dataclasses import replace

import msgspec
import pytest

from calibration.controls.mapper import Mapper
from calibration.hardware.connected import OpenDevice
from calibration.hardware.hotplug_thread import Attached
from calibration.hardware.live_rig import LiveRig
from calibration.hardware.selection import RigConfig
from drivers.device import AXIS, AxisRange, Event, Identity, PedalSettings
from drivers.emulated.panel import AxisSensor, Panel
from drivers.emulated.wheel import THROTTLE
from drivers.input.hid.device import HidrawDevice
from rig.loop.driver_input import DriverInput
from rig.protocol.messages import Keys
from sim.options import world_spec
from sim.world import World
from tests.calibration.rigs import EMULATED, profile_of
from tests.drivers.input.hid.samples import FakeHandle, wheel_report
from tests.drivers.safety.bench import MODELS, Bench
from tests.sweeps import seeds

CODES = {"throttle": 2, "brake": 5, "clutch": 1}
AUTO = "".join(f'[axes.{name}]\nreleased = "auto"\npressed = "auto"\n' for name in CODES)
RAW_ENDS = "".join(f"[axes.{name}]\nreleased = 255\npressed = 0\n" for name in CODES)
BOARD = Identity("Board", 0x1209, 0x0002, "evdev")
REPORT_NS = 4_000_000


def on_a_board(names, ends='released = "max", pressed = "min"'):
    lines = [f'{name} = {{ device = "wheel", code = {CODES[name]}, {ends} }}' for name in names]
    return profile_of('[devices.wheel]\nusb_id = "1209:0002"\n[axes]\n' + "\n".join(lines), [BOARD])


class Pedals:
    """Feet, a G29's pedals, a kernel driver with options, and a mapper behind them."""

    def __init__(self, profile=None, **options):
        self.mapper = Mapper(profile or profile_of(""))
        self.inputs = self.mapper.inputs
        self.feet = dict.fromkeys(self.mapper.profile.axes.pedals(), 0.0)
        self.flipped, self.combined, self.scale, self.silent = set(), False, 1.0, False
        vars(self).update(options)
        self.time_ns = 0
        self.replug()

    def replug(self):
        self.mapper.attach("wheel", dict.fromkeys((0, *CODES.values()), AxisRange(0, 255)))
        self._reported = {}

    def report(self):
        self.time_ns += REPORT_NS
        if self.silent:
            return self.inputs
        raw = {name: round(255 * self.scale * (1.0 - foot)) for name, foot in self.feet.items()}
        if self.combined:  # as hid-logitech does
            raw["throttle"], raw["brake"] = (255 + raw["throttle"] - raw["brake"]) >> 1, 127
        raw = {name: 255 - value if name in self.flipped else value for name, value in raw.items()}
        changed = [name for name in raw if raw[name] != self._reported.get(name)]
        self._reported = raw
        self.mapper.feed("wheel", [Event(self.time_ns, AXIS, CODES[n], raw[n]) for n in changed])
        return self.inputs

    def move(self, then_s=0.0, each=lambda: None, steps=12, **goals):
        starts = dict(self.feet)
        for step in range(1, steps + 1):
            for name, goal in goals.items():
                self.feet[name] = starts[name] + (goal - starts[name]) * step / steps
            self.report()
            each()
        self.time_ns += round(then_s * 1e9)
        return self.inputs

    def said(self):
        return " ".join(self.mapper.take_warnings())


def test_flipped_pedals_give_no_throttle_however_long_the_gas_was_held():
    pedals = Pedals(flipped=set(CODES))
    pedals.report()
    assert "flipped" in pedals.said()
    assert pedals.move(4.0, throttle=1.0).throttle == 0.0
    assert pedals.move(throttle=0.0).throttle == 0.0
    pedals.mapper.confirm_pedals_released()
    assert (pedals.inputs.throttle, pedals.inputs.brake) == (0.0, 0.0)
    assert "rig calibrate --only throttle" in pedals.said()


def test_a_flip_in_mid_drive_ends_the_throttle_and_undoing_it_brings_that_back():
    pedals = Pedals()
    pedals.report()
    assert pedals.move(throttle=0.6).throttle == pytest.approx(0.6)
    pedals.flipped = set(CODES)
    assert pedals.move(throttle=0.0).throttle == 0.0
    pedals.flipped = set()
    pedals.report()
    assert pedals.move(throttle=1.0).throttle == 1.0


@pytest.mark.parametrize("ends", ["", AUTO])
@pytest.mark.parametrize("feet", [("throttle",), ("brake",), ("brake", "clutch")])
def test_the_other_pedals_tell_a_resting_foot_from_a_flip(ends, feet):
    pedals = Pedals(profile_of(ends))
    pedals.feet |= dict.fromkeys(feet, 1.0)
    pedals.report()
    assert pedals.move(**dict.fromkeys(feet, 0.0)).throttle == 0.0
    inputs = pedals.move(throttle=1.0, brake=0.4)
    assert (inputs.throttle, inputs.brake) == (1.0, pytest.approx(0.4))


@pytest.mark.parametrize("names", [["throttle"], ["throttle", "brake"], CODES])
def test_where_nothing_tells_the_user_is_asked(names):
    pedals = Pedals(on_a_board(names))
    pedals.feet["throttle"] = 1.0
    pedals.report()
    assert "press Y" in pedals.said()
    pedals.move(5.0, throttle=0.0)
    assert pedals.move(throttle=1.0).throttle == 0.0
    pedals.move(throttle=0.0)
    pedals.mapper.confirm_pedals_released()
    assert pedals.move(throttle=1.0).throttle == 1.0


def test_a_drivers_setting_that_flips_is_named_and_no_pedal_vouches_for_another():
    pedals = Pedals(flipped={"throttle"})
    pedals.mapper.set_pedal_settings("wheel", PedalSettings(inverted="invert_pedals=2"))
    pedals.report()
    assert "invert_pedals=2" in pedals.said()
    pedals.move(4.0, throttle=1.0)
    assert pedals.move(throttle=0.0).throttle == 0.0


@pytest.mark.parametrize("setting", ["", "combine_pedals=1"])
def test_combined_pedals_give_no_throttle_and_the_setting_is_named(setting):
    pedals = Pedals(combined=True)
    pedals.mapper.set_pedal_settings("wheel", PedalSettings(combined=setting))
    pedals.report()
    assert (setting or "combine_pedals") in pedals.said()
    pedals.move(1.0, brake=1.0)
    inputs = pedals.move(brake=0.0)
    assert (inputs.throttle, inputs.brake) == (0.0, 0.0)


def test_pedals_that_were_calibrated_while_combined_work():
    shared = "[axes]\nthrottle = { code = 2, released = 127, pressed = 0 }\n"
    pedals = Pedals(profile_of(shared + "brake = { code = 2, released = 127, pressed = 255 }"))
    pedals.combined = True
    pedals.mapper.set_pedal_settings("wheel", PedalSettings(combined="combine_pedals=1"))
    pedals.report()
    assert pedals.move(brake=1.0).brake == 1.0
    assert pedals.move(brake=0.0, throttle=1.0).throttle == 1.0


def test_an_emergency_stop_is_not_taken_for_a_drivers_doing():
    pedals = Pedals()
    pedals.report()
    pedals.move(throttle=1.0)
    inputs = pedals.move(steps=3, throttle=0.0, brake=1.0, clutch=1.0)
    assert (inputs.brake, inputs.clutch) == (1.0, 1.0)
    assert pedals.move(throttle=1.0, brake=0.0, clutch=0.0).throttle == 1.0
    assert not pedals.said()


class Sequence:
    """Feet and driver in any order, but for what no program could tell from a foot's own doing."""

    def __init__(self, seed):
        self.dice = dice = random.Random(seed)
        names = list(CODES)[: dice.choice([1, 2, 3])]
        self.on_board = dice.random() < 0.4
        profile = (
            on_a_board(names) if self.on_board else profile_of(dice.choice(["", AUTO, RAW_ENDS]))
        )
        self.pedals = Pedals(profile)
        self.story, self.had_throttle = [f"seed {seed}"], False

    def play(self):
        acts = [self.tread] * 5 + [self.lift] * 2
        acts += [self.flip, self.combine, self.rescale, self.go_silent, self.replug, self.confirm]
        for act in [self.replug, *self.dice.choices(acts, k=25)]:
            act()
            self.story.append(f"{act.__name__} {list(vars(self.pedals).values())[2:6]}")
            self.check()
        return self

    def check(self):
        pedals = self.pedals
        self.had_throttle |= pedals.inputs.throttle > 0.5
        if not (pedals.feet["throttle"] or pedals.silent):
            assert pedals.inputs.throttle == 0.0, "\n".join(self.story)

    def tread(self):
        dice, feet = self.dice, self.pedals.feet
        under = dice.sample(list(feet), min(dice.randint(1, 2), len(feet)))
        self.pedals.move(each=self.check, **{name: 0.0 for name in feet if name not in under})
        goals = {name: dice.choice([1.0, 1.0, dice.random()]) for name in under}
        self.pedals.move(dice.choice([0.0, 0.3, 5.0]), self.check, dice.randint(4, 30), **goals)

    def lift(self):
        self.pedals.move(1.0, self.check, **dict.fromkeys(self.pedals.feet, 0.0))

    def flip(self):
        """A driver flips them all at once, and one pedal that is near an end shows that."""
        pedals = self.pedals
        clear = any(abs(foot - 0.5) > 0.36 for foot in pedals.feet.values())
        plain = not pedals.combined and pedals.scale == 1.0 and pedals.flipped != {"throttle"}
        if len(pedals.feet) > 1 and clear and plain:
            if min(pedals.feet["throttle"], pedals.feet["brake"]) > 0.8:
                self.lift()
            pedals.flipped = set(pedals.feet) - pedals.flipped
            pedals.report()

    def combine(self):
        pedals = self.pedals
        if len(pedals.feet) > 1 and not pedals.flipped and pedals.scale == 1.0:
            pedals.combined = not pedals.combined
            pedals.report()
            self.check()
            setting = "combine_pedals=1" if pedals.combined else ""
            pedals.mapper.set_pedal_settings("wheel", PedalSettings(setting))

    def rescale(self):
        pedals = self.pedals
        if list(pedals.feet.values()).count(0.0) > 1 and not (pedals.flipped or pedals.combined):
            pedals.scale = self.dice.choice([0.25, 0.5, 0.9, 0.97, 1.0, 4.0])
            pedals.report()

    def go_silent(self):
        """As under a grab, or when the queue overflows: only where the feet ended up is heard."""
        self.pedals.silent = True
        self.dice.choice([self.tread, self.lift])()
        self.pedals.silent = False
        self._seen_afresh()

    def replug(self):
        """It may come back with any setting, and say nothing until the feet have moved."""
        pedals, dice = self.pedals, self.dice
        pedals.replug()
        pedals.flipped, pedals.combined, pedals.scale = set(), False, 1.0
        match dice.choice(["same", "same", "flipped", "one flipped", "combined", "rescaled"]):
            case "flipped":
                pedals.flipped = set(pedals.feet)
            case "one flipped" if self.on_board:
                pedals.flipped = {"throttle"}
            case "combined":
                pedals.combined = len(pedals.feet) > 1
            case "rescaled":
                pedals.scale = dice.choice([0.25, 0.5, 0.9, 0.97, 4.0])
        self.go_silent()

    def confirm(self):
        self.lift()
        self.pedals.mapper.confirm_pedals_released()

    def _seen_afresh(self):
        """With nothing beside it to tell, a floored throttle is a released one, flipped."""
        feet = self.pedals.feet
        alone = len(feet) == 1 or self.pedals.flipped == {"throttle"}
        if feet["throttle"] > 0.8 and (alone or feet["brake"] > 0.8):
            feet |= dict.fromkeys(feet, 0.0)
        self.pedals.report()


@pytest.mark.parametrize("batch", seeds(25))
def test_a_foot_that_is_off_never_reads_as_throttle(batch):
    played = [Sequence(seed).play() for seed in range(400 * batch, 400 * (batch + 1))]
    assert sum(one.had_throttle for one in played) > len(played) / 2


def test_heel_and_toe_with_the_clutch_down_keeps_every_pedal():
    pedals = Pedals()
    pedals.report()
    pedals.move(brake=0.9, clutch=1.0)
    inputs = pedals.move(throttle=0.9)
    assert min(inputs.throttle, inputs.brake, inputs.clutch) > 0.89


def test_a_crossover_that_looks_like_a_merge_costs_one_report():
    pedals = Pedals(on_a_board(["throttle", "brake"]))
    pedals.report()
    pedals.move(brake=0.8)
    pedals.move(steps=1, throttle=0.1, brake=128 / 255)
    assert pedals.move(steps=1, throttle=0.4, brake=0.2).throttle == pytest.approx(0.4)
    assert not pedals.said()


def test_a_known_flip_gives_no_throttle_though_gas_and_brake_began_floored():
    pedals = Pedals(flipped=set(CODES))
    pedals.mapper.set_pedal_settings("wheel", PedalSettings(inverted="invert_pedals=1"))
    pedals.feet |= {"throttle": 1.0, "brake": 1.0}
    pedals.report()
    assert pedals.move(throttle=0.0).throttle == 0.0


def test_a_pads_triggers_work_from_their_first_event_however_they_jump():
    pad = "[axes.steering]\ncode = 0\nstick = true\n[axes.clutch]\ncode = 9"
    pedals = Pedals(profile_of(pad))
    pedals.feet = {"throttle": 0.6, "brake": 0.0}
    assert pedals.report().throttle > 0.5
    pedals.move(steps=1, throttle=0.0, brake=1.0)
    assert pedals.move(steps=1, throttle=1.0, brake=0.0).throttle == 1.0


class Desk:
    """A throttle on one device and a brake on another, read as a drive reads them."""

    def __init__(self, raw_hid=False):
        ends = 'released = "max", pressed = "min"'
        profile = profile_of(
            '[devices.gas]\nusb_id = "1209:0002"\n[devices.lever]\nusb_id = "1209:0003"\n[axes]\n'
            f'throttle = {{ device = "gas", code = 2, {ends} }}\n'
            f'brake = {{ device = "lever", code = 5, {ends} }}',
            [BOARD, replace(BOARD, product_id=3)],
        )
        self.rig, self.now_ns = LiveRig(RigConfig(profile), None, print), 0
        self.handle, self.repeats = FakeHandle(), raw_hid
        self.gas, self.lever = Panel(BOARD, 0), Panel(BOARD, 0)
        self.gas.wire("throttle", AxisSensor(2, 255, 0), AxisRange(0, 255))
        self.lever.wire("brake", AxisSensor(5, 255, 0), AxisRange(0, 255))
        self.gas_input = HidrawDevice(BOARD, self.handle.opener) if raw_hid else self.gas
        self.rig._take(Attached("gas", OpenDevice(self.gas_input)))
        self.rig._take(Attached("lever", OpenDevice(self.lever)))
        self._report = None
        self.run(0.1)

    def run(self, seconds, **feet):
        """Return the least throttle of that time."""
        for name, travel in feet.items():
            (self.gas if name == "throttle" else self.lever).travel[name] = travel
        least = 1.0
        for _ in range(round(seconds * 1e9 / REPORT_NS)):
            self.now_ns += REPORT_NS
            raw = round(255 * (1.0 - self.gas.travel["throttle"]))
            before, self._report = self._report, wheel_report(pedals=(raw, 255, 255))
            if self.repeats or before != self._report:
                self.handle.reports.append(self._report)
            self.rig.poll(self.now_ns)
            least = min(least, self.rig.mapper.inputs.throttle)
        return least

    def said(self):
        return " ".join(self.rig.mapper.take_warnings())


@pytest.mark.parametrize(("raw_hid", "repeats"), [(False, False), (True, False), (True, True)])
def test_a_throttle_that_is_floored_for_a_minute_stays_so_through_a_dab_of_brake(raw_hid, repeats):
    desk = Desk(raw_hid)
    desk.repeats = repeats
    assert desk.run(60.0, throttle=1.0) == desk.run(2.0, brake=0.4) == 1.0
    assert not desk.said()


def test_raw_hid_pedals_that_stream_let_go_within_210_ms_of_their_last_report():
    desk = Desk(raw_hid=True)
    desk.run(2.0)
    assert desk.run(0.1, throttle=1.0) == desk.run(3.0, brake=1.0) == 1.0
    desk.repeats = False
    assert (desk.run(0.19), desk.run(0.02)) == (1.0, 0.0)
    assert "gone silent" in desk.said()
    desk.repeats = True
    assert desk.run(0.1) == 1.0


def test_pedals_that_doze_after_five_seconds_are_taken_for_dead_only_once():
    desk, least = Desk(raw_hid=True), []
    for travel in (1.0, 0.8, 1.0):
        desk.repeats = True
        desk.run(5.0, throttle=travel)
        desk.repeats = False
        least.append(desk.run(5.0))
    assert least == [0.0, pytest.approx(0.8, abs=0.02), 1.0]


def test_a_stall_of_our_own_is_no_silence():
    desk = Desk(raw_hid=True)
    desk.run(3.0, throttle=1.0)
    desk.now_ns += 10**9
    assert desk.run(0.1) == 1.0


@pytest.mark.parametrize("silent_s", [0.2, 30.0])
def test_a_hard_brake_on_another_device_ends_a_silent_throttle_until_that_moves(silent_s):
    desk = Desk()
    assert desk.run(silent_s, throttle=1.0) == 1.0
    assert desk.run(max(1.0 - silent_s, 0.0) + 0.01, brake=0.6) == 0.0
    desk.run(5.0, brake=0.0)
    assert desk.rig.mapper.inputs.throttle == 0.0
    assert "gone silent" in desk.said()
    assert desk.run(5.0, throttle=0.9) > 0.89


def test_a_launch_against_the_brake_keeps_its_throttle():
    desk = Desk()
    desk.run(0.5, brake=1.0)
    assert desk.run(10.0, throttle=1.0) == desk.run(10.0, brake=0.0) == 1.0


def test_the_brake_key_ends_a_silent_throttle():
    desk = Desk()
    driver = DriverInput("wheel", World(world_spec()), 0, desk.rig)
    desk.run(2.0, throttle=1.0)
    assert driver.controls(set(), False).throttle == desk.run(0.1) == 1.0
    driver.keyboard.feed(Keys(held=frozenset({"brake"})))
    driver.controls(set(), False)
    assert desk.run(0.01) == driver.controls(set(), False).throttle == 0.0


class FlatOut(Bench):
    """A held wheel with its motor live, and its own throttle floored."""

    def __init__(self, kind):
        super().__init__(kind)
        self.live = LiveRig(RigConfig(profile_of("", [EMULATED])), None, print)
        self.live.gate, self.inputs = self.gate, self.live.mapper.inputs
        self.live._take(Attached("wheel", OpenDevice(self.wheel, self.gate)))
        self.hands = self.hold()
        self.go_live()
        self.wheel.set_pedal(THROTTLE, 1.0)
        self.run(0.1)

    def read(self):
        self.live.poll(self.clock.now_ns())
        self.angle_rad, self.reported_ns = self.inputs.steer_rad, self.inputs.steer_time_ns

    def hang(self):
        self.wheel.model = msgspec.structs.replace(self.model, silent=True)

    def least_throttle(self, seconds, torque):
        seen = []
        self.run(seconds, lambda time_s: seen.append(self.inputs.throttle) or torque(time_s))
        return min(seen)


@pytest.mark.parametrize("kind", MODELS)
def test_a_wheel_whose_rim_is_silent_under_a_changing_push_loses_its_throttle(each_driver, kind):
    wheel = FlatOut(kind)
    wheel.hang()
    assert wheel.least_throttle(2.0, lambda _: 0.0) == 1.0
    assert wheel.least_throttle(0.4, lambda _: 2.0) == 0.0


@pytest.mark.parametrize("kind", MODELS)
def test_an_oval_and_a_doughnut_keep_their_throttle(each_driver, kind):
    wheel = FlatOut(kind)
    assert wheel.least_throttle(9.0, lambda time_s: 2.0 * (time_s // 3 % 2)) == 1.0
    wheel.hands.target_rad = wheel.rim.stop_rad + 0.5
    assert wheel.least_throttle(2.0, lambda _: 0.0) == 1.0
    assert wheel.least_throttle(3.0, lambda time_s: -2.0 * math.sin(time_s)) == 1.0


@pytest.mark.parametrize("stop", [lambda gate: gate.disarm(), lambda gate: gate.fault("any")])
@pytest.mark.parametrize("has_hung", [False, True])
def test_a_stopped_motor_ends_the_throttle_only_of_a_silent_wheel(each_driver, stop, has_hung):
    wheel = FlatOut("belt")
    if has_hung:
        wheel.hang()
    stop(wheel.gate)
    wheel.hands.target_rad = 0.3
    assert wheel.least_throttle(2.0, lambda _: 0.0) == (0.0 if has_hung else 1.0)


def test_a_wheel_that_stops_streaming_loses_its_force(each_driver):
    wheel = FlatOut("direct")
    wheel.wheel.streaming = True
    assert wheel.run(0.1, 1.0)[-1] > 0.9
    wheel.wheel.streaming = False
    assert wheel.run(0.05, 1.0)[-1] == 0.0
    assert wheel.gate.cause == "the wheel stopped reporting"
