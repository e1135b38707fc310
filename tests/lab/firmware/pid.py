"""The firmware's side of a USB PID 1.0 wheel, for hid-pidff and hid-universal-pidff."""

import math
from dataclasses import dataclass
from enum import IntEnum

from tests.lab.firmware import hid
from tests.lab.firmware.hid import FEATURE, INPUT, OUTPUT, PID, choice, collection, values
from tests.lab.firmware.usb import scale
from tests.lab.firmware.wheel import Wheel, direct_rim

# fmt: off
REPORTS = dict(  # noqa: C408
    set_effect=0x21, set_envelope=0x5A, set_condition=0x5F, set_periodic=0x6E, set_constant=0x73,
    set_ramp=0x74, effect_operation=0x77, device_gain_report=0x7D, pool=0x7F, block_load=0x89,
    block_free=0x90, device_control=0x96, create_effect=0xAB,
)
FIELDS = dict(  # noqa: C408
    block=0x22, axis=0x23, type=0x25, constant=0x26, sine=0x31, spring=0x40, damper=0x41,
    friction=0x43, duration=0x50, gain=0x52, trigger=0x53, repeat=0x54, direction_enable=0x56,
    direction=0x57, attack_level=0x5B, attack_time=0x5C, fade_level=0x5D, fade_time=0x5E,
    centre=0x60, positive_coefficient=0x61, negative_coefficient=0x62, positive_saturation=0x63,
    negative_saturation=0x64, dead_band=0x65, offset=0x6F, magnitude=0x70, phase=0x71, period=0x72,
    operation=0x78, start=0x79, start_solo=0x7A, stop=0x7B, loops=0x7C, device_gain=0x7E,
    pool_size=0x80, simultaneous=0x83, status=0x8B, loaded=0x8C, full=0x8D, failed=0x8E,
    enable=0x97, disable=0x98, stop_all=0x99, reset=0x9A, pause=0x9B, resume=0x9C, delay=0xA7,
    managed_pool=0xA9, pool_available=0xAC,
)
# fmt: on
U = IntEnum("U", {name: PID | usage for name, usage in (REPORTS | FIELDS).items()})
NAMES = {usage.value: usage.name for usage in U}
ANGLE = hid.ORDINAL | 1
BLOCKS = 16


def generic_descriptor():
    def unsigned(*usages, high=32767, kind=OUTPUT):
        return values(kind, usages, 8 if high < 256 else 16, 0, high)

    def signed(*usages):
        return values(OUTPUT, usages, 16, -32767, 32767)

    def milliseconds(*usages):
        return b"\x66\x03\x10\x55\x0d" + unsigned(*usages) + b"\x65\x00\x55\x00"

    types = [U.constant, U.sine, U.spring, U.damper, U.friction]
    block = values(OUTPUT, [U.block], 8, 1, BLOCKS)
    # fmt: off
    reports = {
        U.set_effect: [
            block, collection(U.type, choice(OUTPUT, types)),
            milliseconds(U.duration, U.repeat, U.delay),
            unsigned(U.gain, U.trigger, U.direction_enable, high=255),
            collection(U.direction, unsigned(ANGLE, high=36000))],
        U.set_envelope: [
            block, unsigned(U.attack_level, U.fade_level),
            milliseconds(U.attack_time, U.fade_time)],
        U.set_condition: [
            block, unsigned(U.axis, high=1),
            signed(U.centre, U.positive_coefficient, U.negative_coefficient),
            unsigned(U.positive_saturation, U.negative_saturation, U.dead_band)],
        U.set_periodic: [
            block, unsigned(U.magnitude), signed(U.offset), unsigned(U.phase, high=35999),
            milliseconds(U.period)],
        U.set_constant: [block, signed(U.magnitude)],
        U.effect_operation: [
            block, collection(U.operation, choice(OUTPUT, [U.start, U.start_solo, U.stop])),
            unsigned(U.loops, high=255)],
        U.block_free: [block],
        U.device_control: [
            choice(OUTPUT, [U.enable, U.disable, U.stop_all, U.reset, U.pause, U.resume])],
        U.device_gain_report: [unsigned(U.device_gain, high=255)],
        U.create_effect: [collection(U.type, choice(FEATURE, types))],
        U.block_load: [
            values(FEATURE, [U.block], 8, 1, BLOCKS),
            collection(U.status, choice(FEATURE, [U.loaded, U.full, U.failed])),
            unsigned(U.pool_available, kind=FEATURE)],
        U.pool: [
            unsigned(U.pool_size, kind=FEATURE),
            unsigned(U.simultaneous, U.managed_pool, high=255, kind=FEATURE)],
    }
    # fmt: on
    return collection(
        hid.JOYSTICK,
        hid.buttons(32),
        values(INPUT, [hid.X], 16, -32767, 32767),
        values(INPUT, [hid.Y, hid.Z, hid.RZ], 16, 0, 65535),
        *(collection(u, *parts, report_id=n) for n, (u, parts) in enumerate(reports.items(), 2)),
        report_id=1,
        application=True,
    )


@dataclass
class Effect:
    level: float = 0.0
    factor: float = 1.0  # gain and direction
    duration: float = math.inf
    ends: float | None = None  # None: not playing


class PidWheel(Wheel):
    """Only Start restarts an effect's length. The default id is one set aside for tests."""

    usb_id, maker, name = "1209:0001", "Lab", "PID wheel"
    default_rim = staticmethod(direct_rim)

    def __init__(self, descriptor=None, **options):
        super().__init__(**options)
        self.report_descriptor = descriptor or generic_descriptor()
        self._reports = hid.parse(self.report_descriptor)
        self._input_id, self._input = next(
            (number, report)
            for (kind, number), report in self._reports.items()
            if kind == INPUT and report.field(hid.X)
        )

    def power_on(self):
        self._effects, self._created, self._gain = {}, 0, 1.0
        self._enabled, self._paused = True, False
        super().power_on()

    def input_report(self):
        axes = {hid.X: self.steering, hid.Z: self.throttle, hid.RZ: self.brake, hid.Y: self.clutch}
        fields = (field for field in self._input.fields if field.usage in axes)
        state = {field.usage: scale(axes[field.usage], field.low, field.high) for field in fields}
        state |= {hid.BUTTON | button: 1 for button in tuple(self.buttons)}
        return bytes([self._input_id]) + self._input.encode(state)

    def on_output(self, data):
        self._handle(OUTPUT, data)

    def on_feature(self, data):
        self._handle(FEATURE, data)

    def get_feature(self, report_id):
        if not (report := self._reports.get((FEATURE, report_id))):
            return None
        state = {U.block: self._created, U.status: U.loaded if self._created else U.full}
        state |= {
            U.pool_available: 1024,
            U.pool_size: 1024,
            U.simultaneous: BLOCKS,
            U.managed_pool: 1,
        }
        data = bytes([report_id]) + report.encode(state)
        self.record(f"get_{self._name(report)}")
        return data

    def expire_effects(self):
        for block, effect in self._effects.items():
            if effect.ends is not None and effect.ends <= self.now_s:
                effect.ends = None
                self.record("expired", block=block, force=self._total())

    @staticmethod
    def _name(report):
        around = report.fields[0].collections if report and report.fields else ()
        return next((NAMES[u] for u in around if NAMES.get(u) in REPORTS), "unknown")

    def _total(self):
        total = sum(e.level * e.factor for e in self._effects.values() if e.ends is not None)
        return min(max(total * self._gain, -1), 1) if self._enabled and not self._paused else 0

    def _handle(self, kind, data):
        report = self._reports.get((kind, data[0]))
        name, got = self._name(report), report.decode(data[1:]) if report else {}
        effect = self._effects.get(got.get(U.block), Effect())

        def fraction(usage):
            return got[usage] / report.field(usage).high

        if name == "create_effect":
            self._created = next((n for n in range(1, BLOCKS + 1) if n not in self._effects), 0)
            if self._created:
                self._effects[self._created] = Effect()
        elif name == "set_effect":
            endless = got[U.duration] in (0, (1 << report.field(U.duration).size) - 1)
            effect.duration = math.inf if endless else got[U.duration] / 1000
            effect.factor = fraction(U.gain) * math.sin(fraction(ANGLE) * math.tau)
        elif name == "set_constant":
            effect.level = fraction(U.magnitude)
        elif name == "effect_operation":
            ends = self.now_s + effect.duration * max(got[U.loops], 1)
            effect.ends = None if got[U.operation] == U.stop else ends
        elif name == "block_free":
            self._effects.pop(got[U.block], None)
        elif name == "device_gain_report":
            self._gain = fraction(U.device_gain)
        elif name == "device_control":  # either one choice or a bit per command
            self._command(got.get(U.device_control) or next((u for u in got if got[u]), None))
        names = NAMES | {ANGLE: "direction"}
        fields = {names[u]: NAMES.get(v, v) for u, v in reversed(got.items()) if u in names}
        self.record(name, **fields, force=self._total())

    def _command(self, command):
        if command in (U.enable, U.disable):
            self._enabled = command == U.enable
        elif command in (U.pause, U.resume):
            self._paused = command == U.pause
        elif command == U.stop_all:
            for effect in self._effects.values():
                effect.ends = None
        elif command == U.reset:
            self._effects, self._enabled, self._paused = {}, True, False
