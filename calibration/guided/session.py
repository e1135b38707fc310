"""One run of calibration: the rig as it was opened, and what has been learnt of it."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol

from calibration.guided.readings import Readings
from calibration.profile.draft import Channel, Draft
from calibration.profile.layering import Role
from calibration.profile.schema import DEFAULT_RANGE_DEG, Profile, Section
from drivers.device import Identity, InputDevice
from drivers.discovery.scan import Found
from drivers.safety.gate import Gate


class Hardware(Protocol):
    """A real rig or an emulated one."""

    @property
    def devices(self) -> Sequence[InputDevice]: ...

    @property
    def present(self) -> Sequence[Identity | Found]: ...

    def range_deg(self, identity: Identity) -> float | None:
        """Return the rotation that the base says it is set to, if it says."""

    def why_no_force(self, identity: Identity) -> str:
        """Return nothing if the device has a motor that may be used."""

    def gate(self, identity: Identity, profile: Profile) -> AbstractContextManager[Gate]:
        """Put the motor behind a gate and a guardian, and leave it slack afterwards."""


@dataclass
class Session:
    hardware: Hardware
    readings: Readings
    draft: Draft
    peak_torque_nm: float | None = None  # from the command line

    def tell(self, line: str) -> None:
        self.readings.console.tell(line)

    def teach(self, role: Role, identity: Identity, section: Section, found: str) -> None:
        displaced = self.draft.teach(role, identity, section)
        self.tell(f"{spoken(role[-1]).capitalize()}: {found}.")
        for name in displaced:
            self.tell(f"That used to be the {spoken(name)}, which now needs a control of its own.")

    def range_deg(self) -> float:
        """Return the rotation that a drive would assume."""
        channel = self.steering_channel()
        base_deg = self.hardware.range_deg(channel.device) if channel else None
        return base_deg or self.draft.profile.wheel.range_deg or DEFAULT_RANGE_DEG

    def steering_channel(self) -> Channel | None:
        steering = self.draft.profile.axes.steering
        return self.draft.channel(steering.device, steering.code) if steering else None


Step = Callable[[Session], None]


def spoken(name: str) -> str:
    return name.replace("_", " ")
