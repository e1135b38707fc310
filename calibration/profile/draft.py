"""The profile as calibration or an import has changed it so far, with nothing saved yet."""

import copy
from collections.abc import Sequence
from typing import Any, NamedTuple

from calibration.profile.binding import bind, bind_devices
from calibration.profile.defaults import identity_of
from calibration.profile.document import Document, Table
from calibration.profile.editing import Changes, Keys, as_table, changed_tables
from calibration.profile.layering import STEERING, Role, controls_in, free_key, layer, uses
from calibration.profile.schema import PEDALS, WHEEL_KEY, Device, Profile, Section
from drivers.device import Identity
from drivers.discovery.scan import Found


class Channel(NamedTuple):
    """An axis or a button."""

    device: Identity
    code: int


class Draft:
    def __init__(self, saved: Document, present: Sequence[Identity | Found]) -> None:
        self.changes: Changes = {}
        self.taught: dict[Role, Table] = {}  # in this run
        self.present = present
        self.identities = [identity_of(device) for device in present]
        self._saved = saved

    def fork(self) -> "Draft":
        other = copy.copy(self)
        other.changes, other.taught = dict(self.changes), dict(self.taught)
        return other

    @property
    def tables(self) -> Table:
        return changed_tables(self._saved.tables, self.changes)

    @property
    def profile(self) -> Profile:
        return layer(Document(self._saved.name, self._saved.text, self.tables), self.present)

    def set(self, keys: Keys, value: Any) -> None:
        self.changes.pop(keys, None)  # Changes apply in order, so the newest must be last.
        self.changes[keys] = value

    def channel(self, key: str, code: int) -> Channel | None:
        identity = bind(self.profile, self.identities).devices.get(key)
        return Channel(identity, code) if identity else None

    def taught_channels(self, axes: bool) -> dict[Channel, Role]:
        devices = bind(self.profile, self.identities).devices
        return {
            Channel(devices[key], code): role
            for role, control in self.taught.items()
            for key, is_axis, code in uses(role, control)
            if is_axis == axes and key in devices
        }

    def teach(self, role: Role, identity: Identity, section: Section) -> list[str]:
        """Bind a control. Return the names of the others that lose their binding to it."""
        if role == STEERING:
            self._forget_absent_wheel()
        control = {"device": self._key_for(identity, role)} | as_table(section)
        displaced = [
            other
            for other, old in controls_in(self.tables)
            if other != role and _clash(role, control, other, old)
        ]
        for other in displaced:
            self.set(other, None)
        self.set(role, control)
        self._mark_unbound(role[-1], False)
        self.taught[role] = control
        return [other[-1] for other in displaced]

    def remove(self, role: Role) -> None:
        self.set(role, None)
        self._mark_unbound(role[-1], True)

    def own_wheel(self, identity: Identity) -> None:
        """Make [wheel] this base's, dropping whatever it said of another."""
        if "usb_id" in self.tables.get("wheel", {}) and self.profile.wheel.usb_id is None:
            cap_nm = self.profile.wheel.max_torque_nm
            self.set(("wheel",), {"max_torque_nm": cap_nm} if cap_nm else {})
        self.set(("wheel", "usb_id"), identity.usb_id)
        self.set(("wheel", "serial"), identity.serial or None)
        self.set(("wheel", "driver"), identity.driver or None)

    def absent_wheel(self) -> str | None:
        """Return the key of the saved profile's wheel, if that is not plugged in."""
        key = str(dict(controls_in(self.tables)).get(STEERING, {}).get("device", WHEEL_KEY))
        return key if key in bind_devices(self._devices(), self.identities).missing else None

    def _forget_absent_wheel(self) -> None:
        if key := self.absent_wheel():
            for role, control in controls_in(self.tables):
                if control.get("device", WHEEL_KEY) == key:
                    self.set(role, None)
            self.set(("devices", key), None)

    def _devices(self) -> dict[str, Device]:
        return {key: Device(**table) for key, table in self.tables.get("devices", {}).items()}

    def _key_for(self, identity: Identity, role: Role) -> str:
        own = self._devices()
        saved = {one: key for key, one in bind_devices(own, self.identities).devices.items()}
        profile = self.profile
        default = {one: key for key, one in bind(profile, self.identities).devices.items()}
        if identity in saved:
            key = saved[identity]
        elif role == STEERING:
            key = free_key(WHEEL_KEY, own)
        elif default.get(identity) == WHEEL_KEY and WHEEL_KEY not in own:
            key = WHEEL_KEY
        else:
            pedal = "pedals" if role[-1] in PEDALS else "buttons"
            key = free_key({"gears": "shifter", "handbrake": "handbrake"}.get(role[-1], pedal), own)
        self.set(("devices", key), as_table(Device.of(identity)))
        return key

    def _mark_unbound(self, name: str, unbound: bool) -> None:
        names = [other for other in self.tables.get("unbound", []) if other != name]
        self.set(("unbound",), names + [name] * unbound or None)


def _clash(role: Role, control: Table, other_role: Role, other: Table) -> bool:
    if other_role != ("gears",) and "code" not in other:
        return False
    if uses(role, control).isdisjoint(uses(other_role, other)):
        return False
    # Two controls may share an axis if they move it opposite ways from rest.
    ends = [one.get(end) for one in (control, other) for end in ("released", "pressed")]
    numbers = [end for end in ends if isinstance(end, int)]
    if len(numbers) < 4:
        return True
    released, pressed, other_released, other_pressed = numbers
    return (pressed - other_released) * (other_pressed - released) > 0
