"""A game's commands, as the kernel hands them to the owner of a uinput device.

That queue holds 15 events and overflows without a word, and a game can fill it with one write. So
the same commands are also read as the event node echoes them, where the queue is eight times as
long and tells of an overflow. Taking a command twice is harmless, and the echo is always read
last, so the newest word on each effect stands.
"""

import ctypes
import errno
import fcntl
import os
import struct
from contextlib import suppress
from typing import Any

from evdev import ecodes, ff

from drivers.input.evdev import RECORD, SYN_DROPPED, SYNC
from drivers.virtual.effects import CONDITIONS, Condition, Envelope, GameEffect
from drivers.virtual.node_watch import NodeWatch
from drivers.virtual.playback import GameCommand
from drivers.virtual.wheel import END_OF_REPORT, VirtualWheel, effect_codes

QUEUE_EVENTS = 15
READ_BYTES = 512 * RECORD.size
# The kernel lets one request through at a time, so each takes its first place.
ONLY_REQUEST = 0
LOST_REQUEST_NS = 15_000_000
EVIOCSMASK = 0x40104593
WRITE, READ_AND_WRITE = 1, 3
KIND_OF_CODE = effect_codes()


def _ioctl_number(direction: int, number: int, argument: type[ctypes.Structure]) -> int:
    return direction << 30 | ctypes.sizeof(argument) << 16 | ord("U") << 8 | number


# python-evdev makes these calls only for the process that made the device.
REQUESTS: dict[int, tuple[type[Any], int, int]] = {
    code: (kind, _ioctl_number(READ_AND_WRITE, first, kind), _ioctl_number(WRITE, first + 1, kind))
    for code, kind, first in (
        (ecodes.UI_FF_UPLOAD, ff.UInputUpload, 200),
        (ecodes.UI_FF_ERASE, ff.UInputErase, 202),
    )
}


class UinputPort:
    def __init__(self, wheel: VirtualWheel) -> None:
        self._echo = _open_echo(wheel.node)
        self._watch = NodeWatch(wheel.node)  # afterwards, or it would count the echo as a game
        # Closing the echo waits for any upload that is under way, which only the device's end
        # cuts short. A killed process's files are closed from the highest number down.
        self._uinput = fcntl.fcntl(wheel.descriptor, fcntl.F_DUPFD_CLOEXEC, self._echo + 1)
        os.close(wheel.descriptor)
        self.descriptors = [self._uinput, self._watch.descriptor]
        self._echoed_before = 0
        self._look_again_ns: int | None = None
        self._seen_waiting = False

    def take(self, now_ns: int) -> list[GameCommand]:
        """Return what has come, and let the game go on. Call it every 20 ms or sooner."""
        commands, requests = [], []
        events = _read(self._uinput)
        commands += self._watch.take(now_ns)  # A close comes before the erasures that it causes.
        for seconds, microseconds, kind, code, value in events:
            time_ns = seconds * 1_000_000_000 + microseconds * 1000
            if kind == ecodes.EV_UINPUT:
                requests.append((time_ns, code, value))
            elif kind == ecodes.EV_FF:
                commands.append(_command(time_ns, code, value))
        commands += self._take_echoes(now_ns)
        if requests:
            self._look_again_ns = None
        for time_ns, code, number in requests or self._find_lost_request(now_ns):
            commands += self._answer(time_ns, code, number)
        return commands

    def _take_echoes(self, now_ns: int) -> list[GameCommand]:
        os.write(self._uinput, END_OF_REPORT)  # The kernel holds echoes back until a report ends.
        echoes, overflowed = [], False
        for _, _, kind, code, value in _read(self._echo):
            if kind == ecodes.EV_FF:
                echoes.append(_command(now_ns, code, value))
            elif (kind, code) == (SYNC, SYN_DROPPED):
                echoes.append(GameCommand(now_ns, "lost"))
                overflowed = True
        if overflowed or len(echoes) + self._echoed_before >= QUEUE_EVENTS:
            self._look_again_ns, self._seen_waiting = now_ns, False
        self._echoed_before = len(echoes)
        return echoes

    def _find_lost_request(self, now_ns: int) -> list[tuple[int, int, int]]:
        """After a burst, look for a request whose event overflowed: the game would hang for 30 s.

        It must be seen waiting twice, since a request is there a moment before it may be answered.
        """
        if self._look_again_ns is None or now_ns < self._look_again_ns + LOST_REQUEST_NS:
            return []
        waiting = [code for code in REQUESTS if self._begin(code, ONLY_REQUEST)]
        if waiting and not self._seen_waiting:
            self._look_again_ns, self._seen_waiting = now_ns, True
            return []
        self._look_again_ns = None
        return [(now_ns, code, ONLY_REQUEST) for code in waiting]

    def _begin(self, code: int, number: int) -> Any:
        """Return the request, or None if there is none: it may have timed out."""
        kind, begin, _ = REQUESTS[code]
        request = kind(request_id=number)
        try:
            fcntl.ioctl(self._uinput, begin, request)
        except OSError as error:
            if error.errno != errno.EINVAL:
                raise
            return None
        return request

    def _answer(self, time_ns: int, code: int, number: int) -> list[GameCommand]:
        if not (request := self._begin(code, number)):
            return []
        request.retval = 0
        with suppress(OSError):  # It has just timed out.
            fcntl.ioctl(self._uinput, REQUESTS[code][2], request)
        if code == ecodes.UI_FF_ERASE:
            return [GameCommand(time_ns, "erase", request.effect_id)]
        effect = request.effect
        return [GameCommand(time_ns, "upload", effect.id, effect=effect_from_kernel(effect))]


def effect_from_kernel(effect: ff.Effect) -> GameEffect:
    """The kernel has refused any type and waveform that the device does not offer."""
    parts, timing = effect.u, (effect.direction, effect.ff_replay.length, effect.ff_replay.delay)
    if effect.type == ecodes.FF_PERIODIC:
        wave = parts.ff_periodic_effect
        return GameEffect(
            KIND_OF_CODE[wave.waveform],
            wave.magnitude,
            *timing,
            offset=wave.offset,
            period_ms=wave.period,
            phase=wave.phase,
            envelope=_envelope(wave.envelope),
        )
    kind = KIND_OF_CODE[effect.type]
    if kind in CONDITIONS:
        x = parts.ff_condition_effect[0]
        sides = (x.right_saturation, x.left_saturation, x.right_coeff, x.left_coeff)
        return GameEffect(kind, 0, *timing, condition=Condition(*sides, x.deadband, x.center))
    if kind == "rumble":
        rumble = parts.ff_rumble_effect
        return GameEffect(kind, rumble.strong_magnitude, *timing, rumble.weak_magnitude)
    if kind == "ramp":
        ramp = parts.ff_ramp_effect
        envelope = _envelope(ramp.ff_envelope)
        return GameEffect(kind, ramp.start_level, *timing, ramp.end_level, envelope=envelope)
    constant = parts.ff_constant_effect
    return GameEffect(kind, constant.level, *timing, envelope=_envelope(constant.ff_envelope))


def _envelope(of: ff.Envelope) -> Envelope:
    return Envelope(of.attack_length, of.attack_level, of.fade_length, of.fade_level)


def _command(time_ns: int, code: int, value: int) -> GameCommand:
    if code == ecodes.FF_GAIN:
        return GameCommand(time_ns, "gain", value=value)
    if code == ecodes.FF_AUTOCENTER:
        return GameCommand(time_ns, "autocenter", value=value)
    return GameCommand(time_ns, "play", code, value)


def _open_echo(node: str) -> int:
    """Open the node for force commands alone, so that the wheel's own axes take no room."""
    descriptor = os.open(node, os.O_RDONLY | os.O_NONBLOCK)
    wanted = ctypes.c_ulong(1 << ecodes.EV_FF)
    mask = struct.pack("IIQ", SYNC, ctypes.sizeof(wanted), ctypes.addressof(wanted))
    fcntl.ioctl(descriptor, EVIOCSMASK, mask)
    return descriptor


def _read(descriptor: int) -> list[tuple[int, int, int, int, int]]:
    try:
        return list(RECORD.iter_unpack(os.read(descriptor, READ_BYTES)))
    except BlockingIOError:
        return []
