"""What each detail level draws. None of it reaches the solver."""

from typing import Literal, NamedTuple, get_args

from rig.protocol.settings import Detail

Layer = Literal[
    "tyre-smoke", "dust", "spray", "skid-marks", "sparks", "debris", "brake-glow", "motion-blur",
    "damage", "engine-smoke", "backfire", "nitrous-flame", "heat-haze", "windscreen-drops",
    "anti-grav-glow", "blasts",
]  # fmt: skip
LAYERS: frozenset[Layer] = frozenset(get_args(Layer))
# These take another pass over the whole picture. The others fade with a vehicle's distance.
_AT_MEDIUM = LAYERS - {"motion-blur", "heat-haze"}
_AT_LOW = _AT_MEDIUM - {"windscreen-drops"}


class Budget(NamedTuple):
    shadow_texels: int
    anisotropy: int
    trees_per_km: int
    particles: int
    skid_marks: int
    drops: int
    full_car_m: float  # further than this, a car loses its effects
    beams: int  # cars whose headlights light the world
    side_mirrors: bool
    layers: frozenset[Layer]


BUDGETS: dict[Detail, Budget] = {
    "low": Budget(0, 1, 500, 200, 1000, 300, 60.0, 1, False, _AT_LOW),
    "medium": Budget(2048, 4, 1300, 600, 3000, 800, 120.0, 2, True, _AT_MEDIUM),
    "high": Budget(4096, 16, 2400, 1200, 6000, 1400, 200.0, 4, True, LAYERS),
}
