"""The true figures of an emulated wheel, which code under test must never look at."""

import tomllib
from functools import cache
from importlib import resources
from typing import Any, Literal

import msgspec

from drivers.motor.protocol import CONDITIONS, UpdatePolicy


class DriverModel(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The kernel driver between an emulated wheel and its owner."""

    one_slot_per_kind: bool = False  # so that every handle's constant effect is the same one
    length_kept_by: Literal["firmware", "kernel", "nobody"] = "firmware"
    skips_unchanged: bool = False  # an update to the level that the effect had is not sent
    limits_conditions: bool = True  # false: the firmware gets no usable saturation
    gain: float = 1.0
    raw_hid: bool = False  # reports bear the time at which they are read, and no grab hides them
    grabbed: bool = False
    failure_share: float = 0.0  # of writes


class WheelModel(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    mechanism: str
    peak_torque_nm: float
    inertia_kg_m2: float
    friction_nm: float
    damping_nm_s_per_rad: float
    speed_limit_rad_s: float
    delay_s: float  # from a command to its torque
    report_hz: float
    force_bits: int
    policy: UpdatePolicy
    driver: DriverModel = DriverModel()
    range_deg: float = 900.0
    encoder_counts: int = 65536  # over the range
    polarity: int = 1
    honours_length: bool = True
    effects: tuple[str, ...] = ("constant", *CONDITIONS, "sine")  # of its own
    seed: int = 0  # of its noise
    # Flaws. The defaults are none.
    force_curve: tuple[tuple[float, float], ...] = ()  # level to torque, as shares from -1 to 1
    smoothing_s: float = 0.0  # the time constant of a filter on the torque
    fade: float = 0.0  # the share of its torque that the motor loses as it warms
    warming_s: float = 25.0  # spent driving, until it has lost all of that
    strength: float = 1.0  # its true torque over its rated torque
    heating_k: float = 0.0  # the rise at which full torque would settle
    cooling_s: float = 300.0  # the time constant of that
    fade_per_k: float = 0.0  # the share of its torque that each degree takes
    cogging_nm: float = 0.0  # peak to peak
    cogging_per_turn: int = 36
    hysteresis_nm: float = 0.0  # This and ripple show only in a transducer.
    ripple: float = 0.0  # peak to peak, as a share of the torque
    ripple_hz: float = 13.0
    brake_force_n: float = 400.0  # at the end of the pedal's travel; a guess
    brake_bow: float = 0.0  # the share of that by which mid-travel is stiffer than a straight line
    update_service_s: float = 0.0  # the firmware's time for each update, so that they queue
    longest_queue_s: float = 0.0
    mistaken_effects: dict[str, str] = {}  # what it plays in place of each; "-spring" is reversed
    spring_on_return: float = 0.0  # on after a replug: the share of full torque at full lock
    noise_deg: float = 0.0  # of the encoder, peak to peak
    jitter_s: float = 0.0  # of the reports' times
    reports_between_gaps: int = 0
    gap_s: float = 0.0  # in which no report is sent
    silent: bool = False


@cache
def wheel_models() -> dict[str, WheelModel]:
    return msgspec.convert(_read("models.toml"), dict[str, WheelModel])


@cache
def driver_models() -> dict[str, DriverModel]:
    return msgspec.convert(_read("drivers.toml"), dict[str, DriverModel])


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(resources.files("drivers.emulated").joinpath(name).read_text("utf-8"))
