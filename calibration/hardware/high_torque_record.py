"""The real wheels that have passed the fail-safe check, and so may be given more than 3 Nm."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import msgspec
import platformdirs

from calibration.profile.files import read_text, replace_text
from calibration.profile.schema import ProfileError
from drivers.device import Identity
from drivers.discovery import sysfs

# A plan may be edited, so the limit that counts here is not a plan's.
LONGEST_DRIVE_MS = 200.0


class _Pass(msgspec.Struct, frozen=True):
    usb_id: str
    serial: str
    driver: str
    usb_release: str
    passed: str

    def is_for(self, identity: Identity) -> bool:
        ours = self.usb_id, self.serial, self.driver
        return ours == (identity.usb_id, identity.serial, identity.driver)


class _File(msgspec.Struct, frozen=True):
    version: Literal[1]
    wheels: list[_Pass]


def record_path() -> Path:
    return platformdirs.user_state_path("rig") / "fail-safe.json"


def is_cleared(identity: Identity) -> bool:
    """It is the firmware that passed, so a pass does not outlast an update that shows."""
    release = sysfs.usb_release(identity)
    return identity.transport != "emulated" and any(
        one.is_for(identity) and one.usb_release == release for one in _passes()
    )


def set_cleared(identity: Identity, cleared: bool, usb_release: str = "") -> None:
    """Note a pass of the firmware with this release number, or take any earlier one back."""
    before = _passes()
    passes = [one for one in before if not one.is_for(identity)]
    if identity.transport == "emulated" or not (cleared or passes != before):
        return
    if cleared:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        passes.append(_Pass(identity.usb_id, identity.serial, identity.driver, usb_release, now))
    text = msgspec.json.format(msgspec.json.encode(_File(1, passes))).decode()
    replace_text(record_path(), text + "\n")


def _passes() -> list[_Pass]:
    try:
        return msgspec.json.decode(read_text(record_path()), type=_File).wheels
    except (ProfileError, msgspec.DecodeError):  # A missing or damaged file clears nothing.
        return []
