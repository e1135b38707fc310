"""The true figures of an emulated wheel, which code under test must never look at."""

import tomllib
from functools import cache
from importlib import resources

import msgspec

from drivers.motor import UpdatePolicy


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
    range_deg: float = 900.0
    encoder_counts: int = 65536  # over the range
    polarity: int = 1
    honours_length: bool = True


@cache
def wheel_models() -> dict[str, WheelModel]:
    text = resources.files("drivers.emulated").joinpath("models.toml").read_text("utf-8")
    return msgspec.convert(tomllib.loads(text), dict[str, WheelModel])
