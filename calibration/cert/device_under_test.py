"""What a run works with: the rig under test, the person at it, and whoever watches the run."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from calibration.cert.results import CheckResult, WheelFacts
from calibration.cert.sensors import SensorChoice
from calibration.hardware.connected import OpenDevice
from calibration.hardware.open_motor import TorqueOptions
from calibration.profile.schema import Profile
from drivers.base.settings import BaseSettings
from drivers.clock import Clock
from drivers.device import Identity, InputDevice
from drivers.instruments.sensor import Link
from drivers.safety.gate import SAFE_CAP_NM, Gate


class DeviceUnderTest(Protocol):
    """A real or an emulated rig. It shows a check nothing that a real one could not."""

    profile: Profile
    identity: Identity  # of the wheel
    settings: BaseSettings
    range_deg: float  # as the base or the profile gives it
    effects: tuple[str, ...]  # that the wheel advertises

    @property
    def wheel(self) -> OpenDevice: ...

    @property
    def clock(self) -> Clock: ...

    @property
    def inputs(self) -> Mapping[str, InputDevice]:
        """By their keys in the profile."""

    def describe(self) -> WheelFacts: ...

    def open_motor(self) -> Gate: ...

    def open_locked_motor(self, cap_nm: float, polarity: int) -> Gate:
        """Only for a Fixture. The cap may be above the safe one."""

    def open_instrument(self, choice: SensorChoice) -> Link: ...

    def remembered_steering(self) -> int | None:
        """Return the last reading that the kernel had of the rim, if it ever had one."""

    def disconnect(self) -> list[str]:
        """Put back what was changed and close every device. Return what could not be put back."""

    def reconnect(self) -> bool:
        """Open the rig again after a replug. Return false if the wheel is not back yet."""


class OperatorPrompt(NamedTuple):
    verb: str  # with `subject`, what an emulated operator acts on
    subject: str
    text: str
    arms: bool = False  # a yes starts the motor


class Operator(Protocol):
    def ask(self, prompt: OperatorPrompt) -> None: ...

    def answer(self, now_ns: int) -> bool | None:
        """Return true for done or yes, false for no, and None so far. It never waits."""

    def thank(self) -> None:
        """The prompt has been dealt with."""


class Watcher:
    """Follows a run. This one shows nothing and never stops it."""

    def begin(self, name: str, share_done: float, share: float, expected_s: float) -> None:
        """A check starts. It is `share` of the run."""

    def idle(self, elapsed_s: float) -> None:
        """The motor is slack, so a few milliseconds may be spent."""

    def end(self, check: CheckResult) -> None:
        """A check has its verdict."""

    def stop_cause(self) -> str:
        """Return why the run must end now, if it must. It is asked at every tick."""
        return ""


def bench_torque(profile: Profile, options: TorqueOptions) -> TorqueOptions:
    """The rim is free during a run, so no profile or option takes it above the safe cap."""
    cap_nm = options.max_torque_nm or profile.wheel.max_torque_nm or SAFE_CAP_NM
    return TorqueOptions(min(cap_nm, SAFE_CAP_NM), options.peak_torque_nm, weighs_rim=True)


def fixture_torque(
    profile: Profile, options: TorqueOptions, cap_nm: float, polarity: int
) -> tuple[Profile, TorqueOptions]:
    """The wheel has just passed the fail-safe check, and the user has acknowledged this cap."""
    allowed = replace(profile, wheel=replace(profile.wheel, high_torque_acknowledged=True))
    return allowed, TorqueOptions(cap_nm, options.peak_torque_nm, locked_polarity=polarity)
