"""The wings, fins and lamps that a body kit adds to a vehicle."""

from functools import cache
from importlib import resources

import msgspec
import numpy as np

from rig.view.mesh import Material, Mesh, both_sides, box, join
from rig.view.outline import PAINT, Extra, Outline

_LAMP = (1.0, 0.95, 0.7)
_PART_OF_THE_MODEL = ("bed", "light-bar", "fin")  # No kit takes these off.


class Box(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    at: tuple[float, float, float]
    size: tuple[float, float, float]
    lamp: bool = False


class Kits(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    closed: dict[str, tuple[Extra, ...]]
    boxes: dict[str, dict[str, tuple[Box, ...]]]  # by build, and then by kit


@cache
def _kits() -> Kits:
    text = (resources.files("rig.view") / "body_kits.toml").read_bytes()
    return msgspec.toml.decode(text, type=Kits)


def with_kit(outline: Outline, kit: str) -> Outline:
    if outline.build != "closed" or kit not in _kits().closed:
        return outline
    kept = tuple(extra for extra in outline.extras if extra in _PART_OF_THE_MODEL)
    return msgspec.structs.replace(outline, extras=kept + _kits().closed[kit])


def kit_boxes(build: str, kit: str, size_m: tuple[float, float, float]) -> Mesh:
    def mesh(each: Box) -> Mesh:
        finish = (_LAMP, Material.LAMP) if each.lamp else (PAINT, Material.PAINT)
        return box(np.multiply(each.at, size_m), np.multiply(each.size, size_m), *finish)

    return both_sides(join(map(mesh, _kits().boxes.get(build, {}).get(kit, ()))))
