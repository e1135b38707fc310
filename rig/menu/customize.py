"""Customization: paint, livery, number, wheels, body kit and proportions, saved as they change."""

from collections.abc import Sequence
from typing import get_args

from msgspec.structs import replace

from rig.menu.choices import Choices
from rig.menu.pages import Item, beside, confirmed, title
from rig.text.specs import look_text
from sim.vehicles.customizing import PAINTS, customization_of
from sim.vehicles.parts.look import BodyKit, Livery, Wheels
from sim.vehicles.parts.spec import WheeledSpec

_COLOURS = list(PAINTS.values())
_PROPORTIONS = [percent / 100 for percent in range(90, 111, 2)]
_VALUES: dict[str, Sequence[object]] = {
    "paint": _COLOURS,
    "livery": get_args(Livery),
    "livery_paint": _COLOURS,
    "number": range(100),
    "wheels": get_args(Wheels),
    "wheel_paint": _COLOURS,
    "body_kit": get_args(BodyKit),
    "length": _PROPORTIONS,
    "width": _PROPORTIONS,
    "height": _PROPORTIONS,
}
_NOTE = "It is saved at once, and shows in the next drive. It never changes how the vehicle drives."


def customize_items(choices: Choices) -> list[Item]:
    custom = customization_of(choices.car)

    def item(key: str) -> Item:
        now = getattr(custom, key)

        def step(way: int) -> None:
            choices.set_look(replace(custom, **{key: beside(_VALUES[key], now, way)}))

        return Item(title(key), title(look_text(now)), _NOTE, step)

    has_wheels = isinstance(choices.car, WheeledSpec)
    undo = confirmed("Put back its own look", "Yours is lost.", lambda: choices.set_look(None))
    return [*(item(key) for key in _VALUES if has_wheels or not key.startswith("wheel")), undo]
