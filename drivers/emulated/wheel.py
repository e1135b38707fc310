"""An emulated wheel with pedals: an InputDevice, and a Motor for each handle opened on it.

It has the G29's layout. It moves only when asked about the time, so it runs on either clock.
"""

import math
import random
import select
import socket
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Final

from drivers.clock import Clock
from drivers.device import AXIS, BUTTON, AxisRange, DeviceError, DeviceGone, Event, Identity
from drivers.emulated.firmware import Effect, Firmware
from drivers.emulated.kernel_driver import EmulatedDriver
from drivers.emulated.model import WheelModel
from drivers.emulated.rim import Rim
from drivers.input.grab import GrabWatch
from drivers.motor import remote
from drivers.motor.protocol import LEASE_NS

STEER, CLUTCH, THROTTLE, BRAKE = 0, 1, 2, 5
SHIFT_UP, SHIFT_DOWN = 292, 293
_RIM: tuple[int, int] = (AXIS, STEER)
STEP_NS: Final = 500_000
LONGEST_CATCH_UP_NS = 10_000_000_000


def emulated_identity(model: WheelModel) -> Identity:
    return Identity(model.name, 0, 0, "emulated", serial=model.mechanism)


class EmulatedWheel:
    def __init__(self, model: WheelModel, clock: Clock) -> None:
        self.model = model
        self.identity = emulated_identity(model)
        self.ranges = {STEER: AxisRange(0, 65535)} | dict.fromkeys(
            (CLUTCH, THROTTLE, BRAKE), AxisRange(0, 255)
        )
        self.rim = Rim(model)
        self.plugged = True
        self.streaming: bool | None = None
        self.worked_ns = 0  # on its mechanics, which a real wheel does by itself
        self.driver = EmulatedDriver(model.driver, model.seed)
        self.timers: list[Callable[[int], None]] = []  # called at every step, with its time
        self._clock = clock
        self._time_ns: int = clock.now_ns()
        self._next_report_ns = self._time_ns
        self._report_period_ns: int = round(1e9 / model.report_hz)
        self._advancing = False
        self._drive = Firmware(model, self.rim)
        self._effects = self._drive.effects
        self._random = random.Random(model.seed)
        self._report_count = self._busy_until_ns = 0
        self._commands: deque[tuple[int, Callable[[], None]]] = deque()
        self._torque_nm, self._steady_until_ns = 0.0, 0.0
        self._controls = {(AXIS, code): 255 for code in (CLUTCH, THROTTLE, BRAKE)}
        self._reported: dict[tuple[int, int], int] = {}
        self._has_news = True  # of a control other than the rim
        self._events: deque[Event] = deque(maxlen=4096)
        self._remotes: list[tuple[socket.socket, int]] = []
        self._remote_news = select.poll()
        self._delivered: dict[tuple[int, int], int] = {}
        self._grab = GrabWatch(self._look)

    @property
    def torque_nm(self) -> float:
        """The torque that the motor is told to make at this moment, positive to the left."""
        self.advance()
        return self._torque_nm

    @property
    def range_deg(self) -> float:
        return math.degrees(2.0 * self.rim.stop_rad)

    @property
    def warmed_k(self) -> float:
        return self._drive.warmed_k

    @property
    def grabbed(self) -> bool:
        return self._grab.grabbed

    @property
    def next_report_ns(self) -> int:
        return max(self._next_report_ns, self._time_ns + STEP_NS)

    def set_gain(self, gain: float) -> None:
        self.advance()
        self._drive.gain, self._steady_until_ns = gain, 0.0

    def reverse_motor(self) -> None:
        """As a base's own setting does."""
        self.advance()
        self._drive.polarity, self._steady_until_ns = -self._drive.polarity, 0.0

    def set_pedal(self, code: int, pressed: float) -> None:
        self._controls[AXIS, code], self._has_news = round(255 * (1.0 - pressed)), True

    def set_button(self, code: int, down: bool) -> None:
        self._controls[BUTTON, code], self._has_news = int(down), True

    def unplug(self) -> None:
        self.advance()
        self.plugged = False
        self._commands.clear()
        self._effects[:] = [Effect() for _ in self._effects]
        self._torque_nm = 0.0

    def replug(self) -> None:
        self.advance()
        self.plugged, self._steady_until_ns = True, 0.0
        self._drive.own_spring = self.model.spring_on_return
        self._reported.clear()
        self._has_news = True
        self._delivered.clear()

    def poll(self, now_ns: int) -> list[Event]:
        self._require_plugged()
        self.advance()
        events = list(self._events)
        self._events.clear()
        if self.model.driver.raw_hid:
            return [Event(now_ns, *event[1:]) for event in events]
        for _, kind, code, value in events:
            self._delivered[kind, code] = value
        return self._grab.complete(now_ns, events)

    def close(self) -> None:
        while self._remotes:
            line = self._remotes.pop()[0]
            self._remote_news.unregister(line)
            line.close()

    def open_motor(self, kind: str = "constant") -> "EmulatedMotor":
        if kind not in self.model.effects:
            raise DeviceError(f"{self.identity.name} has no {kind} effect")
        effect_id, slot = self.driver.allocate(kind)
        if slot == len(self._effects):
            self._effects.append(Effect(self.model.mistaken_effects.get(kind, kind)))
        else:  # The new effect's level takes the place of whatever the slot held.
            self._queue(self._clock.now_ns(), remote.UPDATE, effect_id, 0)
        return EmulatedMotor(self, effect_id)

    def open_remote_motor(self) -> socket.socket:
        """Return a socket that another process can wrap in a RemoteMotor."""
        ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._remote_news.register(ours, select.POLLIN)
        self._remotes.append((ours, self.open_motor().effect_id))
        return theirs

    def command(self, what: bytes, effect_id: int, argument: int = 0) -> None:
        self._require_plugged()
        self.advance()
        sent_ns = self._time_ns if self._advancing else self._clock.now_ns()
        if self.driver.sends(sent_ns, what, effect_id, argument):
            self._queue(sent_ns, what, effect_id, argument)

    def advance(self) -> None:
        """Bring the rim up to the clock's time."""
        now_ns: int = self._clock.now_ns()
        if self._advancing or now_ns - self._time_ns < STEP_NS:
            return
        self._advancing = True
        if self._remotes and self._remote_news.poll(0):
            self._take_remote_commands()
        end_ns = min(now_ns, self._time_ns + LONGEST_CATCH_UP_NS)
        while self._time_ns + STEP_NS <= end_ns:
            self._step()
        if end_ns < now_ns:
            self._time_ns = self._next_report_ns = now_ns
        self._advancing = False
        self.worked_ns += self._clock.now_ns() - now_ns

    def _step(self) -> None:
        middle_ns = self._time_ns + STEP_NS // 2
        while self._commands and self._commands[0][0] <= middle_ns:
            self._commands.popleft()[1]()
            self._steady_until_ns = 0.0
        if middle_ns >= self._steady_until_ns:
            self._torque_nm, self._steady_until_ns = self._drive.torque_nm(middle_ns)
        self.rim.step(self._torque_nm, STEP_NS / 1e9)
        self._time_ns += STEP_NS
        if self._time_ns >= self._next_report_ns:
            self._next_report_ns += self._report_period_ns
            self._report()
        for timer in self.timers:
            timer(self._time_ns)

    def _report(self) -> None:
        model = self.model
        if model.silent:
            return
        if model.reports_between_gaps:
            self._report_count += 1
            if self._report_count % model.reports_between_gaps == 0:
                self._next_report_ns = self._time_ns + _ns(model.gap_s)
        # The angle is that of the mean time stamp, so that jitter is no hidden negative delay.
        early_s: float = 0.0 if model.driver.raw_hid else model.jitter_s / 2.0
        angle_rad = self.rim.angle_rad - self.rim.speed_rad_s * early_s
        share = 0.5 - 0.5 * angle_rad / self.rim.stop_rad
        if model.noise_deg:
            share += (self._random.random() - 0.5) * model.noise_deg / self.range_deg
        last_count: int = model.encoder_counts - 1
        count = round((0.0 if share < 0.0 else 1.0 if share > 1.0 else share) * last_count)
        self._controls[_RIM] = steer = count * 65535 // last_count
        if self._has_news:
            self._has_news = False
            news = [
                item for item in self._controls.items() if self._reported.get(item[0]) != item[1]
            ]
        else:
            news = [] if self._reported[_RIM] == steer else [(_RIM, steer)]
        time_ns = self._time_ns
        if news and model.jitter_s:
            time_ns -= _ns(self._random.random() * model.jitter_s)
        for key, value in news:
            self._reported[key] = value
            if not self.driver.hides_events:
                self._events.append(Event(time_ns, key[0], key[1], value))

    def _look(self, time_ns: int) -> list[Event]:
        if self._reported == self._delivered:
            return []
        known, self._delivered = self._delivered, dict(self._reported)
        news = (item for item in self._reported.items() if known.get(item[0]) != item[1])
        return [Event(time_ns, *key, value) for key, value in news]

    def _queue(self, sent_ns: int, what: bytes, effect_id: int, argument: int) -> None:
        model = self.model
        if model.update_service_s and what == remote.UPDATE:
            sent_ns = min(max(sent_ns, self._busy_until_ns), sent_ns + _ns(model.longest_queue_s))
            self._busy_until_ns = sent_ns + _ns(model.update_service_s)
        due_ns = sent_ns + _ns(model.delay_s)
        self._commands.append((due_ns, partial(self._obey, due_ns, what, effect_id, argument)))

    def _obey(self, now_ns: int, what: bytes, effect_id: int, argument: int) -> None:
        # As on the least forgiving real firmware, an update does not renew the lease.
        effect = self._effects[self.driver.slots[argument if what == remote.STOP else effect_id]]
        if what == remote.UPDATE:
            effect.level = argument
        elif what == remote.PLAY:
            keeper = self.model.driver.length_kept_by
            expires = self.model.honours_length if keeper == "firmware" else keeper == "kernel"
            effect.started_ns, effect.ends_ns = (
                now_ns,
                float(now_ns + LEASE_NS) if expires else math.inf,
            )
        else:
            effect.ends_ns = 0.0

    def _take_remote_commands(self) -> None:
        for line, effect_id in self._remotes:
            with suppress(BlockingIOError):
                while packet := line.recv(remote.COMMAND.size, socket.MSG_DONTWAIT):
                    sent_ns, what, argument = remote.COMMAND.unpack(packet)
                    self._queue(sent_ns, what, effect_id, argument)

    def _require_plugged(self) -> None:
        if not self.plugged:
            raise DeviceGone(f"{self.identity.name} was unplugged")


def _ns(seconds: float) -> int:
    return round(seconds * 1e9)


class EmulatedMotor:
    def __init__(self, wheel: EmulatedWheel, effect_id: int) -> None:
        self.effect_id = effect_id
        self._wheel = wheel

    def update(self, level: int) -> None:
        self._wheel.command(remote.UPDATE, self.effect_id, level)

    def play(self) -> None:
        self._wheel.command(remote.PLAY, self.effect_id)

    def stop(self, effect_id: int) -> None:
        self._wheel.command(remote.STOP, self.effect_id, effect_id)

    def open_effect(self, kind: str) -> "EmulatedMotor":
        return self._wheel.open_motor(kind)

    def close(self) -> None:
        with suppress(DeviceError):  # The kernel stops a closed handle's effects.
            self.stop(self.effect_id)
