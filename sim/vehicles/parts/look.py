"""How a vehicle looks. Nothing that is customized here reaches the solver."""

from typing import Annotated, Literal

from msgspec.structs import force_setattr

from sim import tables
from sim.formats.schema import VERSION, Spec, about, versions, within

LOOK_VERSION = 2
Rgb = Annotated[
    tuple[Annotated[int, within(0, 255, "", "red, green, blue")], ...],
    about("red, green, blue", 3, 3),
]
Livery = Literal["plain", "stripes", "side-stripe", "two-tone", "arrow", "chequered", "flames"]
Wheels = Literal["seven-spoke", "five-spoke", "three-spoke", "mesh", "disc"]
BodyKit = Literal["stock", "clean", "street", "race", "rally"]
Proportion = Annotated[float, within(0.9, 1.1, "", "of the body as drawn, times its true size")]


class Customization(Spec, frozen=True, kw_only=True):
    version: Annotated[int, VERSION] = 1
    paint: Rgb = (200, 40, 30)
    livery: Annotated[Livery, about("a pattern over the paint")] = "plain"
    livery_paint: Rgb = (235, 235, 235)
    number: Annotated[int, within(0, 99, "", "on each side; 0 shows none")] = 0
    wheels: Annotated[Wheels, about("their style")] = "seven-spoke"
    wheel_paint: Rgb = (184, 186, 191)
    body_kit: Annotated[BodyKit, about("wings, fins and lamps, which are only for show")] = "stock"
    length: Proportion = 1.0
    width: Proportion = 1.0
    height: Proportion = 1.0


class Look(Customization, frozen=True, kw_only=True):
    version: Annotated[int, versions(LOOK_VERSION)] = LOOK_VERSION
    chassis: Annotated[str, about("chassis type")] = "coupe"
    visible_damage: Annotated[bool, about("false shows nothing past scuffed")] = True

    def __post_init__(self) -> None:
        force_setattr(self, "version", LOOK_VERSION)  # An earlier one only lacks some keys.
        tables.chassis(self.chassis)
