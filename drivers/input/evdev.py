"""Axes and buttons from an event node."""

import errno
import fcntl
import os
import select
import struct
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

import evdev

from drivers.device import AXIS, BUTTON, AxisRange, DeviceError, DeviceGone, Event, Identity
from drivers.input.grab import GrabWatch

RECORD = struct.Struct("llHHi")  # struct input_event
READ_BYTES = 256 * RECORD.size
EVIOCSCLOCKID = 0x400445A0
SYNC, SYN_REPORT, SYN_DROPPED = 0, 0, 3
KEY_REPEAT = 2


class EvdevInput:
    """An InputDevice.

    Nothing is reported until the device has spoken since it was opened. Before that the kernel
    holds zeros, which on many pedals mean fully pressed, or what it saw when last opened.
    """

    streaming = None  # The kernel passes on only changes.

    def __init__(self, identity: Identity) -> None:
        self.identity = identity
        self._values: dict[tuple[int, int], int] = {}
        self._skipping = False
        self._closed = False
        self._filters: dict[int, tuple[int, int]] = {}
        self._grab = GrabWatch(self._look)
        # Choosing a clock empties our queue, and the kernel never repeats an unchanged value.
        # A second queue, which is left alone, shows whether a report was lost that way.
        with _opening(identity), _queue(identity.node) as witness:
            self._device = evdev.InputDevice(identity.node)
            try:
                self.ranges: Mapping[int, AxisRange] = self._set_up()
                self._state_at_opening = self._read_state()
                self._heard = self._needs_snapshot = _has_input(_read(witness))
            except OSError:
                self.close()
                raise

    def fileno(self) -> int:
        return int(self._device.fd)

    @property
    def grabbed(self) -> bool:
        return self._grab.grabbed

    def poll(self, now_ns: int) -> list[Event]:
        events: list[Event] = []
        try:
            while data := _read(self._device.fd):
                self._decode(data, events)
                if len(data) < READ_BYTES:
                    break
            if self._needs_snapshot and not self._skipping:
                self._needs_snapshot = False
                events += self._changes(
                    events[-1].time_ns if events else now_ns, self._read_state()
                )
            return self._grab.complete(now_ns, events)
        except OSError as error:
            raise _gone(self.identity) from error

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        with suppress(OSError):  # a device that was unplugged comes back with its defaults
            for code, (fuzz, flat) in self._filters.items():
                self._device.set_absinfo(code, fuzz=fuzz, flat=flat)
        self._device.close()

    def _set_up(self) -> dict[int, AxisRange]:
        device, identity = self._device, self.identity
        if (device.info.vendor, device.info.product) != (identity.vendor_id, identity.product_id):
            raise OSError(errno.ENODEV, "another device has taken the node since the scan")
        fcntl.ioctl(device.fd, EVIOCSCLOCKID, struct.pack("i", time.CLOCK_MONOTONIC))
        codes = device.capabilities(absinfo=False).get(AXIS, [])
        axes = {code: device.absinfo(code) for code in codes}
        self._remove_filters(axes)
        return {code: AxisRange(axis.min, axis.max) for code, axis in axes.items()}

    def _remove_filters(self, axes: Mapping[int, evdev.AbsInfo]) -> None:
        """The kernel's default fuzz swallows 1.7 degrees of a 900 degree wheel's movement."""
        for code, axis in axes.items():
            if axis.fuzz or axis.flat:
                self._filters[code] = axis.fuzz, axis.flat
                self._device.set_absinfo(code, fuzz=0, flat=0)

    def _decode(self, data: bytes, events: list[Event]) -> None:
        for seconds, microseconds, kind, code, value in RECORD.iter_unpack(data):
            if kind == SYNC:
                if code == SYN_DROPPED:
                    self._skipping = self._needs_snapshot = True
                elif code == SYN_REPORT:
                    self._skipping = False
            elif self._skipping:
                continue
            elif kind == AXIS or (kind == BUTTON and value != KEY_REPEAT):
                # A bare SYN_REPORT proves nothing: force commands are echoed with one.
                if not self._heard:
                    self._heard = self._needs_snapshot = True
                if self._values.get((kind, code)) != value:
                    self._values[kind, code] = value
                    time_ns = seconds * 1_000_000_000 + microseconds * 1000
                    events.append(Event(time_ns, kind, code, value))

    def _look(self, time_ns: int) -> list[Event]:
        state = self._read_state()
        if select.select([self._device.fd], [], [], 0)[0]:
            # A report came meanwhile, and its axes will be heard of with their true time. Its keys
            # will not: asking for them took them out of the queue.
            if not self._heard:
                return []
            state = {key: value for key, value in state.items() if key[0] == BUTTON}
        return self._changes(time_ns, state)

    def _changes(self, time_ns: int, state: dict[tuple[int, int], int]) -> list[Event]:
        """Return whatever the kernel knows and our caller does not."""
        self._heard = self._heard or state != self._state_at_opening
        if not self._heard:
            return []
        released = {key: 0 for key in self._values if key[0] == BUTTON}
        news = {key: now for key, now in (released | state).items() if self._values.get(key) != now}
        self._values |= news
        return [Event(time_ns, *key, value) for key, value in news.items()]

    def _read_state(self) -> dict[tuple[int, int], int]:
        axes = {(AXIS, code): self._device.absinfo(code).value for code in self.ranges}
        try:
            return axes | {(BUTTON, code): 1 for code in self._device.active_keys()}
        except SystemError as error:  # python-evdev's way of saying that this ioctl failed
            raise OSError(errno.ENODEV, os.strerror(errno.ENODEV)) from error


@contextmanager
def _opening(identity: Identity) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise DeviceError(
            f"{identity.name}: no permission to read {identity.node}. Run `rig doctor` for the fix."
        ) from error
    except OSError as error:
        raise _gone(identity) from error


@contextmanager
def _queue(node: str) -> Iterator[int]:
    fd = os.open(node, os.O_RDONLY | os.O_NONBLOCK)
    try:
        yield fd
    finally:
        os.close(fd)


def _read(fd: int) -> bytes:
    try:
        return os.read(fd, READ_BYTES)
    except BlockingIOError:
        return b""


def _has_input(data: bytes) -> bool:
    return any(kind in (AXIS, BUTTON) for _, _, kind, _, _ in RECORD.iter_unpack(data))


def _gone(identity: Identity) -> DeviceGone:
    return DeviceGone(f"{identity.name} was unplugged.")
