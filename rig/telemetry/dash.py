"""A serial dash: a line of text, again and again, one way."""

import contextlib
import termios
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from calibration.profile.binding import bind_devices
from calibration.profile.schema import Device
from drivers.device import DeviceError
from drivers.discovery.transports import scan_all, twin
from drivers.serial_port import Port
from rig.protocol.settings import OutputSettings
from rig.telemetry.sample import Sample
from rig.telemetry.template import Template

BOOT_S = 2.0  # Opening the port resets many Arduinos, and their bootloader must not hear us.
RETRY_S = 1.0
LAST_LINE_S = 0.1  # Closing the port throws away whatever has not left it.
BITS_PER_BYTE = 10


class _PortAtBaud(Port):
    def __init__(self, node: str, baud: int) -> None:
        super().__init__(node)
        try:
            self._serial.baudrate = baud
        except (ValueError, OSError, termios.error):
            self.close()
            raise DeviceError(f"{node} refuses {baud} baud. Give another --dash-baud.") from None


class Dash:
    """Never waits for the port, and opens it again after an unplug."""

    def __init__(self, settings: OutputSettings, tell: Callable[[str], None]) -> None:
        self._settings, self._tell = settings, tell
        self._template = Template(settings.dash_line)
        self._port: Port | None = None
        self._due_s = self._booted_s = 0.0
        self._complaint = ""

    def send(self, sample: Sample, now_s: float) -> None:
        if now_s < self._due_s:
            return
        try:
            if self._port is None:
                self._open(now_s)
                return
            self._port.read()  # What a sketch prints is of no use to us, but must not block it.
            line = self._template.fill(sample)
            self._port.send(line)
        except (DeviceError, OSError) as error:
            self._drop(str(error), now_s)
            return
        # Lines that come faster than the wire takes them would queue, and the dash would lag.
        wire_s = len(line) * BITS_PER_BYTE / self._settings.dash_baud
        every_s = max(1 / self._settings.dash_hz, wire_s)
        self._due_s = max(self._due_s + every_s, now_s + every_s / 2)

    def close(self, last: Sample | None, now_s: float) -> None:
        if self._port:
            if last and now_s >= self._booted_s:
                with contextlib.suppress(DeviceError):
                    self._port.send(self._template.fill(last))
                    time.sleep(LAST_LINE_S)
            self._port.close()

    def _open(self, now_s: float) -> None:
        node = self._settings.dash_port
        _refuse_a_control(node, self._settings.controls)
        self._port = _PortAtBaud(node, self._settings.dash_baud)
        self._due_s = self._booted_s = now_s + BOOT_S
        if self._complaint:
            self._tell(f"The dash on {node} is connected.")
        self._complaint = ""

    def _drop(self, complaint: str, now_s: float) -> None:
        if self._port:
            self._port.close()
        if not self._complaint:
            self._tell(f"No dash: {complaint} The drive goes on, and the port is tried again.")
        self._port, self._complaint, self._due_s = None, complaint, now_s + RETRY_S


def _refuse_a_control(node: str, controls: Mapping[str, Device]) -> None:
    """A base takes commands on its port, and home-made controls need theirs to themselves."""
    path = Path(node)
    if not path.is_char_device():
        return
    everything = scan_all()
    bound = bind_devices(controls, (each.identity for each in everything)).devices
    nodes = {key: one.node for key, one in controls.items() if one.node}
    for key, own in (nodes | {key: one.node for key, one in bound.items()}).items():
        if Path(own).resolve() == path.resolve():
            raise DeviceError(f"{node} is the profile's {key}. Name the dash's own port.")
    for found in everything:
        if Path(found.identity.node).resolve() != path.resolve():
            continue
        event = twin(found.identity, "evdev", everything)
        if (found.model and found.model.kind != "board") or (event and event.force_feedback):
            title = found.model.title if found.model else found.identity.name
            raise DeviceError(f"{node} is the {title}. Name the dash's own port.")
