"""The dial from arcade to simulation: its named profiles, and the assists that it allows."""

from typing import NamedTuple

import msgspec

from sim.formats.schema import Spec
from sim.formats.text import FileError
from sim.maths import blend
from sim.tables import pick, rows


class Coefficients(Spec, frozen=True):
    steering_sensitivity_s_m: float
    steering_rate_per_s: float
    yaw_damping: float
    slide_limit_mps2: float
    slide_envelope_mps2: float
    wear_effect: float


class Profile(Spec, frozen=True):
    dial: float
    steering_response: float
    assists: tuple[str, ...]
    slide_scale: float = 1.0
    rear_grip: float = 1.0
    cosmetic_damage: bool = False


class Tier(Spec, frozen=True):
    up_to_dial: float


class Assist(Spec, frozen=True):
    highest_tier: str
    meaning: str


ENDS = rows("handling", "ends", Coefficients)
PROFILES = rows("handling", "profiles", Profile)
TIERS = rows("handling", "tiers", Tier)
ASSIST_TABLE = rows("handling", "assists", Assist)


class Handling(NamedTuple):
    dial: float
    helper_share: float
    steering_response: float
    slide_scale: float
    rear_grip: float
    assists: tuple[str, ...]
    coefficients: Coefficients


def highest_dial(assist: str) -> float:
    return TIERS[pick("assist", assist, ASSIST_TABLE).highest_tier].up_to_dial


def resolve(
    name: str, dial: float | None = None, assists: tuple[str, ...] | None = None
) -> Handling:
    """Return a profile, perhaps moved along the dial. Its own assists drop out as it rises."""
    profile = pick("handling profile", name, PROFILES)
    arcade, simulation = PROFILES["arcade"], PROFILES["simulation"]
    dial = profile.dial if dial is None else dial
    if assists is None:
        assists = tuple(assist for assist in profile.assists if dial <= highest_dial(assist))
    for assist in assists:
        if dial > highest_dial(assist):
            raise FileError(
                f"The {assist} assist is allowed up to dial {highest_dial(assist):g}, and this is "
                f"dial {dial:g}. Leave it out, or choose handling nearer to arcade."
            )
    slope = (simulation.steering_response - arcade.steering_response) / (
        simulation.dial - arcade.dial
    )
    ends = (msgspec.structs.astuple(ENDS[end]) for end in ("arcade", "simulation"))
    helper_share = max(1.0 - dial / simulation.dial, 0.0)
    return Handling(
        dial,
        helper_share,
        profile.steering_response + slope * (dial - profile.dial),
        profile.slide_scale,
        profile.rear_grip if helper_share else 1.0,
        tuple(assist.lower() for assist in assists),
        Coefficients(*(blend(low, high, dial / 100.0) for low, high in zip(*ends, strict=True))),
    )
