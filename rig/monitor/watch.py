"""Follows the raw controls of whatever is plugged in."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from calibration.profile.user_layouts import require_sound_tables
from drivers.base.settings import BaseSettings, open_settings
from drivers.device import AXIS, AxisRange, DeviceError, Event, Identity, InputDevice
from drivers.discovery.hotplug import Plugs
from drivers.discovery.scan import Found
from drivers.discovery.transports import at_node, inventory, open_input

RETRY_EVERY_NS = 1_000_000_000


@dataclass
class AxisTrace:
    declared: AxisRange
    value: int | None = None  # None until the device has reported
    least: int | None = None
    most: int | None = None


@dataclass
class AxisHistory:
    found: Found
    device: InputDevice | None = None
    settings: BaseSettings = field(default_factory=BaseSettings)
    problem: str = ""
    axes: dict[int, AxisTrace] = field(default_factory=dict)
    held: set[int] = field(default_factory=set)
    pressed: set[int] = field(default_factory=set)  # at any time
    readings: dict[str, float | str] = field(default_factory=dict)

    def note(self, event: Event) -> None:
        if event.kind == AXIS and (axis := self.axes.get(event.code)):
            seen = [value for value in (axis.least, axis.most, event.value) if value is not None]
            axis.value, axis.least, axis.most = event.value, min(seen), max(seen)
        elif event.kind != AXIS and event.value:
            self.held.add(event.code)
            self.pressed.add(event.code)
        elif event.kind != AXIS:
            self.held.discard(event.code)

    def close(self) -> None:
        self.settings.close()
        if self.device:
            self.device.close()
        self.device, self.settings = None, BaseSettings()

    def as_object(self) -> dict[str, object]:
        identity = self.found.identity
        axes = [
            {"code": code, **axis.declared._asdict()}
            | {"value": axis.value, "least": axis.least, "most": axis.most}
            for code, axis in self.axes.items()
        ]
        return {
            "name": identity.name,
            "usb_id": identity.usb_id,
            "transport": identity.transport,
            "node": identity.node,
            "problem": self.problem or None,
            "axes": axes,
            "buttons_held": sorted(self.held),
            "buttons_pressed": sorted(self.pressed),
            "readings": self.readings,
        }


class Watch:
    def __init__(self, wanted: str, transport: str, serial_ports: Sequence[str]) -> None:
        require_sound_tables()
        self.traces: dict[Identity, AxisHistory] = {}
        self.wanted = wanted
        self._transport, self._serial_ports = transport, serial_ports
        self._plugs = Plugs()
        self._retry_ns = 0
        self._look()

    def step(self, wait_s: float) -> None:
        changed = self._plugs.wait(wait_s)
        stuck = any(trace.device is None for trace in self.traces.values())
        if changed or (stuck and time.monotonic_ns() >= self._retry_ns):
            self._look()
        for trace in self.traces.values():
            if trace.device:
                self._read(trace, trace.device)

    def close(self) -> None:
        for trace in self.traces.values():
            trace.close()

    def _look(self) -> None:
        self._retry_ns = time.monotonic_ns() + RETRY_EVERY_NS
        for ways in inventory():
            found = next((w for w in ways if w.identity.transport == self._transport), ways[0])
            identity = found.identity
            labels = f"{identity.name} {identity.usb_id} {identity.node}".casefold()
            if (
                identity.node
                and identity.transport != "serial"
                and self.wanted.casefold() in labels
            ):
                self._open(found, ways)
        for port in self._serial_ports:
            self._open(at_node(Identity("Serial controls", 0, 0, "serial", port)), [])

    def _open(self, found: Found, ways: list[Found]) -> None:
        identity = found.identity
        key = replace(identity, node="") if identity.port else identity
        trace = self.traces.setdefault(key, AxisHistory(found))
        if trace.device:
            return
        trace.found = found
        try:
            trace.device = open_input(identity)
        except DeviceError as error:
            trace.problem = str(error)
            return
        if trace.device.ranges:  # A serial board's last complaint stands until it speaks.
            trace.problem = ""
        if found.kind == "wheel":
            trace.settings = open_settings(identity, ways)

    def _read(self, trace: AxisHistory, device: InputDevice) -> None:
        try:
            events = device.poll(time.monotonic_ns())
        except DeviceError as error:
            trace.problem = str(error)
            trace.held.clear()
            trace.close()
            return
        for code in sorted(device.ranges.keys() - trace.axes.keys()):
            trace.axes[code] = AxisTrace(device.ranges[code])
        for event in events:
            trace.problem = ""
            trace.note(event)
        trace.settings.poll()
        trace.readings = dict(trace.settings.readings)
        if range_deg := trace.settings.range_deg():
            trace.readings["range_deg"] = range_deg
