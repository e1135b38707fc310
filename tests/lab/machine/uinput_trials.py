"""Runs in the guest: the virtual wheel's port against the real uinput, with a thread as the game.

Nothing reads the kernel's queue until a trial says so, so that an overflow is no matter of luck.
"""

import ctypes
import fcntl
import os
import threading
import time
from contextlib import closing, contextmanager

from evdev import InputDevice, ecodes, ff

from drivers.discovery.scan import scan
from drivers.input.evdev import RECORD
from drivers.virtual.playback import EffectTable
from drivers.virtual.uinput_device import virtual_wheel
from drivers.virtual.uinput_port import UinputPort

EVIOCSFF = 1 << 30 | ctypes.sizeof(ff.Effect) << 16 | 0x4580
PATIENCE_S = 10.0  # The kernel gives a request up after 30 s.


class Trial:
    def __init__(self, wheel):
        self._port = UinputPort(wheel._replace(descriptor=os.dup(wheel.descriptor)))
        self._table, self._node = EffectTable(), wheel.node
        self.game = self.open()

    def open(self):
        return os.open(self._node, os.O_RDWR)

    def playback(self):
        for command in self._port.take(time.monotonic_ns()):
            self._table.apply(command)
        return self._table.playback(time.monotonic_ns())

    def answering(self, call, *arguments):
        """Make a call of the game's that waits for us."""
        thread = threading.Thread(target=call, args=arguments, daemon=True)
        thread.start()
        deadline_s = time.monotonic() + PATIENCE_S
        time.sleep(0.1)
        while thread.is_alive():
            assert time.monotonic() < deadline_s, "the game was left waiting"
            self.playback()
            time.sleep(0.01)

    def upload(self, effect):
        self.answering(fcntl.ioctl, self.game, EVIOCSFF, effect)
        return effect.id

    def write(self, *commands):
        os.write(self.game, b"".join(RECORD.pack(0, 0, ecodes.EV_FF, *each) for each in commands))


@contextmanager
def _trial():
    before = set(os.listdir("/proc/self/fd"))  # noqa: PTH208
    with virtual_wheel("046d:c24f") as wheel:
        yield Trial(wheel)
    for number in set(os.listdir("/proc/self/fd")) - before:  # noqa: PTH208
        os.closerange(int(number), int(number) + 1)


def _constant():
    return ff.Effect(ecodes.FF_CONSTANT, -1, 0x4000)


def effects_as_received(raw_effects):
    with _trial() as trial:
        for raw in raw_effects:
            trial.write((trial.upload(ff.Effect.from_buffer_copy(raw)), 1))
        return [each.effect for each in trial.playback().playing]


def after_a_burst(events):
    """Send a stop and more, unread. Return how many of two effects play, and the losses told."""
    with _trial() as trial:
        first, second = trial.upload(_constant()), trial.upload(_constant())
        trial.write((first, 1), (second, 1))
        assert len(trial.playback().playing) == 2
        trial.write((first, 0), *[(ecodes.FF_GAIN, 0x8000)] * (events - 1))
        playback = trial.playback()
        return len(playback.playing), playback.losses


def uploads_after_a_full_queue():
    """The request is the sixteenth event, with which the kernel's queue seems empty."""
    with _trial() as trial:
        trial.write(*[(ecodes.FF_GAIN, 0x8000)] * 15)
        trial.upload(_constant())
        return trial.playback().updates


def gains_around_closes(has_effect):
    """Return what is left after other programs' looks at the node, and after the game's end."""
    with _trial() as trial:
        if has_effect:
            trial.open()  # as Steam keeps every controller open
            trial.write((trial.upload(_constant()), 1))
        trial.write((ecodes.FF_GAIN, 0), (ecodes.FF_AUTOCENTER, 0xFFFF))
        for looker in [trial.open(), trial.open()]:
            os.close(looker)
        before = trial.playback()
        trial.answering(os.close, trial.game)
        after = trial.playback()
        return [(each.gain, each.autocenter, len(each.playing)) for each in (before, after)]


def discovered_nodes():
    return [found.identity.node for found in scan()]


def buttons_down(node):
    with closing(InputDevice(node)) as device:
        return sorted(device.active_keys())


def axis_values(node, *codes):
    with closing(InputDevice(node)) as device:
        return [device.absinfo(code).value for code in codes]
