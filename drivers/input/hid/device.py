"""An input device read through its /dev/hidraw node."""

import os
from collections.abc import Callable, Mapping, Set
from typing import Protocol

from drivers.device import AxisRange, DeviceError, DeviceGone, Event, Identity
from drivers.input.hid.decoder import ReportDecoder
from drivers.input.hid.descriptor import Descriptor, DescriptorError, parse_descriptor
from drivers.input.stream import StreamWatch

KERNEL_QUEUE_REPORTS = 63  # past this many unread reports, the kernel drops the newest


class Handle(Protocol):
    """The part of hidapi's device that we use."""

    def get_report_descriptor(self) -> list[int]: ...

    def read(self, max_length: int) -> list[int]: ...

    def write(self, report: bytes) -> int: ...

    def close(self) -> None: ...


def open_handle(node: str) -> Handle:
    """Open a node for reads that never wait."""
    # hidapi's other module, hid, detaches the kernel driver and takes force feedback with it.
    import hidraw

    device = hidraw.device()
    try:
        device.open_path(os.fsencode(node))
    except OSError:
        raise _explain_refusal(node) from None
    device.set_nonblocking(1)
    handle: Handle = device
    return handle


def _explain_refusal(node: str) -> DeviceError:
    # hidapi reports every cause as "open failed".
    if not os.access(node, os.F_OK):
        return DeviceGone(f"{node} does not exist. Plug the device in.")
    if not os.access(node, os.R_OK | os.W_OK):
        return DeviceError(f"No permission to read and write {node}. `rig doctor` gives the fix.")
    return DeviceError(f"{node} is not a raw HID node. Name one such as /dev/hidraw0.")


def read_descriptor(handle: Handle) -> Descriptor:
    try:
        return parse_descriptor(bytes(handle.get_report_descriptor()))
    except OSError as error:
        raise DescriptorError(str(error)) from None


class HidrawDevice:
    """An InputDevice. It never writes to the device."""

    grabbed = False

    def __init__(self, identity: Identity, opener: Callable[[str], Handle] = open_handle) -> None:
        self._identity = identity
        handle = opener(identity.node)
        try:
            descriptor = read_descriptor(handle)
            self._decoder = ReportDecoder(descriptor, identity.driver)
        except DescriptorError as error:
            handle.close()
            raise DescriptorError(
                f"Cannot use the report descriptor of {identity.name} ({identity.node}): {error}. "
                "Read the device over evdev instead."
            ) from None
        self._read_bytes = 1 + (max(descriptor.input_bits.values(), default=0) + 7) // 8
        self._handle: Handle | None = handle
        self._stream, self._has_ids = StreamWatch(), descriptor.numbers_inputs

    @property
    def identity(self) -> Identity:
        return self._identity

    @property
    def ranges(self) -> Mapping[int, AxisRange]:
        return self._decoder.ranges

    @property
    def buttons(self) -> Set[int]:
        return self._decoder.buttons

    @property
    def streaming(self) -> bool | None:
        return self._stream.streaming

    def poll(self, now_ns: int) -> list[Event]:
        """Drain the kernel's queue. Raw reports carry no time, so events are stamped `now_ns`."""
        if self._handle is None:
            raise DeviceGone(f"{self._identity.name} is closed.")
        events: list[Event] = []
        for _ in range(KERNEL_QUEUE_REPORTS):
            try:
                report = self._handle.read(self._read_bytes)
            except OSError:
                raise DeviceGone(f"{self._identity.name} was unplugged.") from None
            if not report:
                break
            events += self._decoder.decode(bytes(report), now_ns)
            self._stream.hear(now_ns, report[0] if self._has_ids else 0, bytes(report))
        self._stream.check(now_ns)
        return events

    def close(self) -> None:
        if self._handle is not None:
            self._handle.close()
            self._handle = None
