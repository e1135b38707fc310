"""The real-time soak's hardware: a direct-drive base and serial pedals that come and go.

They live in the test's process, so they keep time whatever becomes of the drive.
"""

import itertools
import math
import os
import socket
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from drivers.emulated.model import wheel_models
from drivers.emulated.rim import Hands, Rim
from drivers.input.evdev import RECORD
from tests.drivers.base.serial.firmware import Cable, MozaFirmware
from tests.soak import board
from tests.soak.real.event_node import COMMAND, STATE, UPLOAD, USB_ID

PEAK_NM = 12.0
STEP_S = 0.0005
LINE_EVERY_S = 0.01
SYN_REPORT, SYN_DROPPED, AXIS = (0, 0), (0, 3), (3, 0)
_numbers = itertools.count(100)  # Nodes get new names at each replug.


class UsbSerial:
    """A device with a serial port in a FakeSysfs."""

    def __init__(self, sysfs, usb):
        self.cable, self.port = None, usb.name
        self._sysfs, self._usb, self._stack = sysfs, usb, ExitStack()
        self._on_bus = sysfs.root / "bus/usb/devices" / usb.name
        self._on_bus.unlink()
        (usb / "tty").mkdir()

    def plug(self):
        self.cable, name = Cable(), f"ttyACM{next(_numbers)}"
        self._stack.callback(self.cable.close)
        self._link(self._sysfs.nodes / name, self.cable.node)
        self._link(self._sysfs.root / "class/tty" / name, self._usb / "tty")
        self._link(self._on_bus, self._usb)

    def unplug(self):
        self._stack.close()
        self.cable = None

    def _link(self, path, target):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(target)
        self._stack.callback(path.unlink)

    def _send(self, data):
        with suppress(BlockingIOError):  # Nobody is reading.
            os.write(self.cable.far_end, data)


class Pedals(UsbSerial):
    def __init__(self, sysfs, dice):
        super().__init__(sysfs, sysfs.usb(board.USB_ID))
        self.board = board.Board(dice, board.FIELDS)
        self._due_s = 0.0

    def step(self, now_s):
        if self.cable and now_s >= self._due_s:
            self._due_s = now_s + LINE_EVERY_S
            self._send(self.board.line())


@dataclass
class Effect:
    owner: socket.socket
    share: float = 0.0
    length_s: float = 0.0
    ends_s: float = 0.0


class Base(UsbSerial):
    """Commands carry the time of their sending, so the torque's history is exact."""

    def __init__(self, sysfs, witness):
        self.usb_id = "{:04x}:{:04x}".format(*USB_ID)
        hid = sysfs.add_wheel(self.usb_id, name="Soak base", driver="hid-universal-pidff")
        super().__init__(sysfs, hid.parents[1])
        (listed,) = (sysfs.root / "class/input").iterdir()
        self._event_folder = listed.rename(hid / "event")
        self.rim = Rim(wheel_models()["direct"])
        self.rim.hands = Hands()
        self.keeps_lengths = True
        self.firmware = None
        self._witness, self._time_s = witness, time.monotonic()
        self._effects, self._readers, self._writers = {}, {}, []
        self._count = None

    def plug(self):
        name = f"event{next(_numbers)}"
        node = self._sysfs.nodes / "input" / name
        state = node.with_suffix(".state")
        for path, content in ((state, STATE.pack(0)), (node, b"")):
            path.write_bytes(content)
            self._stack.callback(path.unlink)
        self._state = self._stack.enter_context(state.open("r+b", buffering=0))
        self._for_events = self._listen(f"{node}.events", socket.SOCK_STREAM)
        self._for_commands = self._listen(f"{node}.commands", socket.SOCK_SEQPACKET)
        super().plug()
        self.firmware = MozaFirmware(self.cable)
        self._link(self._sysfs.root / "class/input" / name, self._event_folder)

    def unplug(self):
        super().unplug()
        for line in (*self._readers, *self._writers):
            line.close()
        self._effects, self._readers, self._writers = {}, {}, []
        self._witness.note(self._time_s, 0.0)

    def step(self, now_s):
        if self.cable:
            self._accept()
            for sent_ns, *command in sorted(self._commands(), key=lambda each: each[0]):
                self._advance(sent_ns / 1e9)
                self._obey(*command)
            self._send(self.firmware.answer(self.cable.receive()))
            self.firmware.heard = b""
        self._advance(now_s)
        if self.cable:
            self._report(now_s)

    def _listen(self, path, kind):
        server = self._stack.enter_context(
            socket.socket(socket.AF_UNIX, kind | socket.SOCK_NONBLOCK)
        )
        server.bind(path)
        server.listen()
        return server

    def _accept(self):
        with suppress(BlockingIOError):
            self._readers[self._for_events.accept()[0]] = False
        with suppress(BlockingIOError):
            self._writers.append(self._for_commands.accept()[0])

    def _commands(self):
        for line in tuple(self._writers):
            with suppress(BlockingIOError):
                with suppress(ConnectionError):
                    while packet := line.recv(COMMAND.size, socket.MSG_DONTWAIT):
                        yield *COMMAND.unpack(packet), line
                self._writers.remove(line)
                line.close()
                yield time.monotonic_ns(), None, 0, 0, 0, 0, line

    def _obey(self, what, number, value, direction, length_ms, line):
        effects = self._effects
        if what is None:  # The kernel erases a closed handle's effects.
            self._effects = {key: one for key, one in effects.items() if one.owner is not line}
        elif what == UPLOAD:
            if number < 0:
                number = next(free for free in itertools.count() if free not in effects)
                effects[number] = Effect(line)
                with suppress(OSError):
                    line.send(bytes([number]))
            effects[number].share = value / 32767 * math.sin(math.tau * direction / 0x10000)
            effects[number].length_s = length_ms / 1000 or math.inf
        elif number in effects:
            length_s = effects[number].length_s if self.keeps_lengths else math.inf
            effects[number].ends_s = self._time_s + length_s if value else 0.0
        if what and value and number in effects and effects[number].share:
            self._witness.renewed_s = self._time_s
        self._note_torque()

    def _advance(self, until_s):
        while self._time_s < until_s:
            ends = (one.ends_s for one in self._effects.values() if one.ends_s > self._time_s)
            next_s = min(until_s, self._time_s + STEP_S, *ends)
            self.rim.step(self._witness.torque_nm, next_s - self._time_s)
            self._time_s = next_s
            self._note_torque()

    def _note_torque(self):
        playing = (one.share for one in self._effects.values() if one.ends_s > self._time_s)
        self._witness.note(self._time_s, PEAK_NM * sum(playing))

    def _report(self, now_s):
        range_rad = math.radians(2 * self.firmware.registers[0x01])
        count = round(65535 * min(max(0.5 - self.rim.angle_rad / range_rad, 0.0), 1.0))
        if count == self._count:
            return
        self._count, when = count, divmod(round(now_s * 1e6), 10**6)
        os.pwrite(self._state.fileno(), STATE.pack(count), 0)
        report = RECORD.pack(*when, *AXIS, count) + RECORD.pack(*when, *SYN_REPORT, 0)
        for line, overflowed in tuple(self._readers.items()):
            warning = RECORD.pack(*when, *SYN_DROPPED, 0) * overflowed
            try:
                line.send(warning + report, socket.MSG_DONTWAIT | socket.MSG_NOSIGNAL)
                self._readers[line] = False
            except BlockingIOError:
                self._readers[line] = True
            except OSError:
                del self._readers[line]
                line.close()
