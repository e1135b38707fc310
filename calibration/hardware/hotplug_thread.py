"""Finds, opens and closes a drive's real devices, on a thread of its own."""

import math
import os
import threading
import time
from collections import deque
from contextlib import ExitStack
from dataclasses import dataclass
from dataclasses import replace as with_fields

from msgspec.structs import replace

from calibration.hardware.base_thread import (
    HELPER_PRIORITY,
    BaseThread,
    DriverChanged,
    RangeChanged,
)
from calibration.hardware.connected import OpenDevice, RealDevice
from calibration.hardware.selection import RigConfig, Survey
from calibration.profile.binding import bind, bind_devices, steering_key
from calibration.profile.schema import Profile, ProfileError, Wheel
from calibration.profile.store import load_profile
from drivers.device import DeviceError, DeviceGone, Identity
from drivers.discovery.hotplug import Plugs
from drivers.discovery.scan import Found
from drivers.motor.evdev import WheelInUse
from drivers.priority import ask_for_real_time
from drivers.safety.gate import SAFE_CAP_NM
from drivers.safety.guardian_link import GuardianLink

LOOK_EVERY_S, LOOK_FOR_LOST_EVERY_S = 0.25, 0.05
# A wheel passes through its boot mode, and udev takes a moment to grant access.
PATIENCE_S = 1.0


@dataclass
class Attached:
    """A device with its key in the profile. The one that steers has a thread for its settings."""

    key: str
    device: OpenDevice
    base_thread: BaseThread | None = None
    told_of_grab: bool = False

    def close(self) -> list[str]:
        """Return what to tell the user."""
        lines: list[str] = []
        with ExitStack() as stack:  # The motor first, and each whatever became of the last.
            stack.callback(lambda: lines.extend(self.device.close()))
            for part in (self.base_thread, self.device.gate):
                if part:
                    stack.callback(part.close)
        return lines


# A Profile replaces the bindings, when a device has joined the rig.
News = Attached | RangeChanged | DriverChanged | Profile | str | Exception


class HotplugThread:
    """The tick takes from `news` and hands lost devices to `discard`; neither ever waits."""

    def __init__(self, config: RigConfig, guardian: GuardianLink | None) -> None:
        self.news: deque[News] = deque()
        self._config, self._profile, self._guardian = config, config.profile, guardian
        self._open: dict[str, Attached] = {}
        self._discarded: deque[Attached] = deque()
        self._members = dict(config.devices)  # what the profile was laid out for, by key
        self._considered = set(map(_lasting, config.unused))
        self._troubles = dict.fromkeys(config.complaints, math.inf)  # when to tell; inf once told
        self._unsettled = self._closing = False
        self._plugs = Plugs()
        self._wake = os.eventfd(0, os.EFD_CLOEXEC)
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        """Open what is plugged in now. Raises WheelInUse."""
        self._look(at_start=True)
        self._thread.start()

    def discard(self, attached: Attached) -> None:
        self._discarded.append(attached)

    def close(self) -> None:
        if self._closing:
            return
        self._closing = True
        os.eventfd_write(self._wake, 1)
        if self._thread.is_alive():
            self._thread.join()
        os.close(self._wake)
        with ExitStack() as stack:
            for attached in self._open.values():
                stack.callback(self._close, attached)

    def _close(self, attached: Attached) -> None:
        self.news += attached.close()

    def _run(self) -> None:
        ask_for_real_time(HELPER_PRIORITY)
        try:
            while not self._closing:
                is_awaited = len(self._open) < len(self._members) and not self._unsettled
                every_s = LOOK_FOR_LOST_EVERY_S if is_awaited else LOOK_EVERY_S
                changed = self._plugs.wait(every_s, self._wake)
                while self._discarded:
                    changed = True
                    self._close(self._open.pop(self._discarded.popleft().key))
                if (changed or self._unsettled) and not self._closing:
                    self._look()
        except Exception as error:  # The tick raises it, so that the drive ends in good order.
            self.news.append(error)

    def _look(self, at_start: bool = False) -> None:
        survey = Survey(self._config.named, self._config.hardware.transport, self._config.taken)
        troubles = []
        in_use = {attached.device.identity for attached in self._open.values()}
        free = [each for each in survey.usable if each.identity not in in_use]
        self._welcome(free, survey)
        waiting = {key: self._profile.devices[key] for key in self._members.keys() - self._open}
        binding = bind_devices(waiting, (each.identity for each in free))
        for key, identity in binding.devices.items():
            try:
                self._open[key] = self._attach(key, identity, survey)
                self.news.append(self._open[key])
            except DeviceError as error:
                if at_start and isinstance(error, WheelInUse):
                    raise
                troubles.append(f"{str(error).rstrip('.')}.")
        troubles += survey.complaints()
        self._tell_lasting([*troubles, binding.question] if binding.question else troubles)
        awaited = {one.usb_id.lower() for one in waiting.values()}
        # A node's permissions, and a serial port that is named by path, change unannounced.
        self._unsettled = (
            min(self._troubles.values(), default=math.inf) < math.inf
            or any(each.identity.usb_id in awaited for each in survey.inputs if not each.readable)
            or any(key not in self._open for key in binding.devices)
            or any(waiting[key].node for key in binding.missing)
        )

    def _tell_lasting(self, troubles: list[str]) -> None:
        now_s = time.monotonic()
        self._troubles = {line: self._troubles.get(line, now_s + PATIENCE_S) for line in troubles}
        for line, due_s in self._troubles.items():
            if now_s >= due_s:
                self._troubles[line] = math.inf
                self.news.append(line)

    def _welcome(self, free: list[Found], survey: Survey) -> None:
        """Give a role to pedals and shifters that were not there at the start."""
        # A member may be back before the tick has said that it was lost.
        present = {each.identity for each in survey.usable}
        there = {key for key, one in self._open.items() if one.device.identity in present}
        absent = [self._profile.devices[key] for key in self._members.keys() - there]
        for found in free:
            identity = found.identity
            is_member = any(bind_devices({"": one}, [identity]).devices for one in absent)
            if is_member or _lasting(identity) in self._considered:
                continue
            self._considered.add(_lasting(identity))
            # With two players, nothing says whose it is.
            if self._config.taken or not self._admit(found):
                self.news.append(
                    f"{identity.name} has no part in this drive. "
                    "Start the drive again to use it, or run `rig calibrate`."
                )

    def _admit(self, found: Found) -> bool:
        before, present = self._profile, [*self._members.values(), found]
        try:
            after = load_profile(self._config.profile_name, present)
        except ProfileError as error:
            self.news.append(str(error))
            return False
        bound = bind(after, (each.identity for each in present)).devices
        key = next((key for key, identity in bound.items() if identity == found.identity), None)
        # The car's handling and the motor's limits were chosen for what steered at the start.
        if key == steering_key(after) or after.axes.steering != before.axes.steering:
            return False
        if key is None or any(bound.get(k) != one.identity for k, one in self._members.items()):
            return False
        self._members[key] = found
        self._profile = replace(after, wheel=before.wheel, feel=before.feel, safety=before.safety)
        self.news += [self._profile, f"Using {found.identity.name}."]
        self.news += [note for note in after.notes if note not in before.notes]
        return True

    def _attach(self, key: str, identity: Identity, survey: Survey) -> Attached:
        steering = self._profile.axes.steering
        hardware = self._config.hardware
        opened = RealDevice(identity, survey, hardware.base_protocol)
        attached = Attached(key, opened)
        if steering is None or steering.device != key or steering.stick:
            return attached
        try:
            profile = self._profile_for(identity)
            self._open_motor(opened, profile)
            attached.base_thread = BaseThread(opened, self.news.append)
            attached.base_thread.start(hardware, profile.wheel.range_deg)
        except BaseException:
            attached.close()
            raise
        return attached

    def _profile_for(self, identity: Identity) -> Profile:
        wheel = self._profile.wheel
        if wheel.usb_id is None or wheel.is_for(identity):
            return self._profile
        self.news.append(
            f"{identity.name} came back under another driver or serial number, so the profile's "
            "force settings are not used. Run `rig calibrate`."
        )
        cap_nm = min(wheel.max_torque_nm or SAFE_CAP_NM, SAFE_CAP_NM)
        return replace(self._profile, wheel=Wheel(max_torque_nm=cap_nm))

    def _open_motor(self, opened: RealDevice, profile: Profile) -> None:
        if opened.motor is None:
            if self._config.motor:
                self.news.append("The wheel no longer offers force. `rig doctor` says why.")
            return
        if self._guardian is None:
            self.news.append("The wheel now offers force. Start the drive again to use it.")
            return
        try:
            opened.open_motor(profile, self._config.torque, self._guardian)
        except (WheelInUse, DeviceGone):
            raise
        except (DeviceError, ProfileError) as error:
            self.news.append(f"No force feedback: {str(error).rstrip('.')}.")


def _lasting(identity: Identity) -> Identity:
    return with_fields(identity, node="")
