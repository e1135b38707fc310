"""Stands in for the kernel's event node, inside the drive's processes.

It replaces `evdev.InputDevice`, one ioctl and the roots of /sys and /dev, and no code of `rig`'s
except, for the bridge, the making of the uinput device.
The node is an empty file. Beside it are the axis's value, and sockets for events and commands.
"""

import errno
import fcntl
import os
import socket
import struct
import time
from contextlib import nullcontext
from pathlib import Path

import evdev

from drivers.discovery import scan as discovery
from drivers.discovery import sysfs
from drivers.input.evdev import EVIOCSCLOCKID
from drivers.virtual import uinput_device
from drivers.virtual.wheel import VirtualWheel

USB_ID = (0x346E, 0x0006)  # a Moza R12
STATE = struct.Struct("<i")
COMMAND = struct.Struct("<qchhHH")  # when, what, effect, level or count, direction, length in ms
UPLOAD, PLAY = b"u", b"p"


class EventNode:
    info = evdev.DeviceInfo(3, *USB_ID, 0)

    def __init__(self, node):
        self._state = Path(f"{node}.state").open("rb", buffering=0)  # noqa: SIM115
        self._events = socket.socket(socket.AF_UNIX)
        self._commands = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        try:
            self._events.connect(f"{node}.events")
            self._commands.connect(f"{node}.commands")
            # This is never read, so once the other end closes a read fails, as after an unplug.
            self._events.send(b"\0")
        except OSError:
            self.close()
            raise _unplugged() from None
        self._events.setblocking(False)
        self.fd = self._events.fileno()

    def capabilities(self, absinfo):
        return {evdev.ecodes.EV_ABS: [0]}

    def absinfo(self, code):
        (value,) = STATE.unpack(os.pread(self._state.fileno(), STATE.size, 0))
        return evdev.AbsInfo(value, 0, 65535, 0, 0, 0)

    def active_keys(self):
        return []

    def upload_effect(self, effect):
        level = effect.u.ff_constant_effect.level
        self._send(UPLOAD, effect.id, level, effect.direction, effect.ff_replay.length)
        if effect.id >= 0:
            return effect.id
        try:
            return self._commands.recv(1)[0]
        except (OSError, IndexError):
            raise _unplugged() from None

    def write(self, kind, effect_id, count):
        self._send(PLAY, effect_id, count, 0, 0)

    def close(self):
        for each in (self._state, self._events, self._commands):
            each.close()

    def _send(self, *fields):
        try:
            self._commands.send(COMMAND.pack(time.monotonic_ns(), *fields), socket.MSG_NOSIGNAL)
        except OSError:
            raise _unplugged() from None


def _unplugged():
    return OSError(errno.ENODEV, os.strerror(errno.ENODEV))


def install(folder):
    sysfs.ROOT, discovery.NODES = Path(folder, "sys"), Path(folder, "dev")
    evdev.InputDevice, ioctl = EventNode, fcntl.ioctl
    fcntl.ioctl = lambda fd, request, *rest: request == EVIOCSCLOCKID or ioctl(fd, request, *rest)
    if socket_for_uinput := os.environ.get("RIG_SOAK_UINPUT"):
        wheel = VirtualWheel(int(socket_for_uinput), "")
        uinput_device.virtual_wheel = lambda usb_id: nullcontext(wheel)
