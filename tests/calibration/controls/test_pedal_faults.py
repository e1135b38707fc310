"""Whatever a driver does to the pedals, a foot that is off never reads as throttle."""

import random

import pytest

from calibration.controls.mapper import Mapper
from drivers.device import AXIS, AxisRange, Event, Identity, PedalSettings
from tests.calibration.rigs import profile_of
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
