"""A chassis type's outline, and a car's measurements. The origin is on the ground, mid-car."""

from functools import cache
from importlib import resources
from typing import Literal, NamedTuple

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from rig.view.mesh import Array

PAINT = (1.0, 1.0, 1.0)  # multiplied by the car's colour
BLACK = (0.07, 0.07, 0.08)

Extra = Literal[
    "wing",
    "spoiler",
    "scoop",
    "light-bar",
    "bed",
    "spare",
    "lamps",
    "racing-wing",
    "splitter",
    "fin",
]


class Outline(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    cabin: tuple[float, float, float, float]
    sill: float
    nose: float
    belt: float
    tail: float
    taper: float
    width: float = 1.0  # of the body, as a share of the car's; less leaves the wheels in the open
    extras: tuple[Extra, ...] = ()
    build: Literal["closed", "single-seater", "kart"] = "closed"
    canopy: float = 1.0  # the cabin's width, as a share of the body's
    cage: bool = False
    rim: Literal["round", "flat-bottomed", "racing"] = "round"


@cache
def outlines() -> dict[str, Outline]:
    text = (resources.files("rig.view") / "bodies.toml").read_bytes()
    return msgspec.toml.decode(text, type=dict[str, Outline])


class Body(NamedTuple):
    """A car's measurements. `along` runs from 0 at the nose to 1 at the tail."""

    outline: Outline
    length_m: float
    width_m: float
    height_m: float
    wheelbase_m: float
    wheel_radius_m: float
    kit: str = "stock"

    def x(self, along: ArrayLike) -> Array:
        return np.asarray((0.5 - np.asarray(along, float)) * self.length_m)

    def half_width(self, along: ArrayLike) -> Array:
        along = np.asarray(along, float)
        front, rear = np.clip(1 - along / 0.16, 0, 1), np.clip(1 - (1 - along) / 0.12, 0, 1)
        share = 1 - self.outline.taper * (front**3 + 0.6 * rear**3)
        return np.asarray(self.width_m * self.outline.width / 2 * share)

    def deck(self, along: ArrayLike) -> Array:
        """Return the height of the bonnet, the waist and the boot, down the middle."""
        along, shape = np.asarray(along, float), self.outline
        rise = 1 - np.clip(1 - along / shape.cabin[0], 0, 1) ** 2.2
        waist = np.interp(along, [shape.cabin[0], 0.9], [shape.belt, shape.tail])
        rounding = 0.05 * np.clip(1 - np.minimum(along, 1 - along) / 0.02, 0, 1) ** 2
        return np.asarray((shape.nose + (waist - shape.nose) * rise - rounding) * self.height_m)
