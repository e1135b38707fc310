"""The garage: every key of the car's tune, its presets, and the driver's named set-ups."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rig.menu import set_ups
from rig.menu.choices import Choices
from rig.menu.naming import Naming
from rig.menu.pages import Item, Section, confirmed, sentence, title
from rig.menu.tune_keys import TuneKey, Value, tune_keys
from sim.vehicles.parts.spec import Tune
from sim.vehicles.parts.tuning import PRESETS, STOCK, presets_for, retuned

# A key goes on the first page whose pattern it matches.
_PAGES = {
    "Front tyre's model": r"front_tyre\.",
    "Rear tyre's model": r"rear_tyre\.",
    "Tyres and fuel": "compound|pressure|fuel",
    "Suspension": "spring|damping|anti_roll|ride_height|unsprung",
    "Alignment": "camber|toe|caster|scrub|ackermann|compliance",
    "Power, brakes and wings": "",
}
_SCALE_MEANING = "times the baseline"
_UNIT_ENDING = re.compile(r"_(deg_per_g|n_m|m|n|deg|kpa|kg)$")


class Garage:
    def __init__(self, choices: Choices, tell: Callable[[str], None]) -> None:
        self._choices, self._tell = choices, tell
        self._naming = Naming(choices.track_title)

    def items(self) -> list[Item]:
        return [
            *(self._page_item(name) for name in [*_PAGES][2:] + [*_PAGES][:2] if self._keys(name)),
            Item("Presets", opens=self._section("Presets", self._preset_items)),
            Item("Load a set-up", opens=self._section("Set-ups", self._load_items)),
            Item("Save this set-up", opens=self._section("Save", self._save_items)),
            Item("Delete a set-up", opens=self._section("Delete", self._delete_items)),
        ]

    def _section(self, name: str, items: Callable[[], list[Item]]) -> Section:
        return Section(name, items, self._choices.car_preview)

    def _keys(self, page: str) -> list[TuneKey]:
        car = self._choices.car
        keys = [key for key in tune_keys() if _page_of(key.name) == page]
        keys = [key for key in keys if car.takes_tune_key(key.name.partition(".")[0])]
        return [key for key in keys if car.tank_kg or key.name != "fuel_kg"]

    def _page_item(self, page: str) -> Item:
        keys = self._keys(page)
        count = sum(key.given(self._choices.car.tune) != key.given(Tune()) for key in keys)
        section = self._section(page, lambda: [self._key_item(key) for key in keys])
        return Item(page, f"{count} changed" if count else "", opens=section, marked=True)

    def _key_item(self, key: TuneKey) -> Item:
        choices, car = self._choices, self._choices.car
        value, stock = key.value(car, car.tune), key.stock(car)
        meaning = "" if key.meaning in (_SCALE_MEANING, "a share") else sentence(key.meaning)
        return Item(
            title(_UNIT_ENDING.sub("", key.name.rpartition(".")[2])),
            _shown(key, value),
            f"{meaning} Choosing the row puts back the car's own {_shown(key, stock)}.".strip(),
            step=lambda way: choices.set_tune(key.stepped(car, car.tune, way)),
            choose=lambda: choices.set_tune(key.restored(car.tune)),
            marked=value != stock,
        )

    def _preset_items(self) -> list[Item]:
        notes = {STOCK: "It takes every change off."}
        for name in presets_for(self._choices.car):
            changes = PRESETS[name]
            listed = ", ".join(f"{title(key).lower()} {value}" for key, value in changes.items())
            notes[name] = f"It sets {listed}."
        return [
            Item(title(name), note=note, choose=partial(self._apply, name, name), closes=True)
            for name, note in notes.items()
        ]

    def _load_items(self) -> list[Item]:
        return [
            Item(name, note=str(path), choose=partial(self._apply, name, path), closes=True)
            for name, path in set_ups.saved(self._choices.car).items()
        ] or [Item("None is saved for this car", closes=True)]

    def _save_items(self) -> list[Item]:
        name = self._naming.name
        if not name:
            first = Item("Save", note="Add a letter first.")
        elif name in set_ups.saved(self._choices.car):
            first = confirmed(f"Replace “{name}”", "A set-up has this name already.", self._save)
        else:
            note = "The rows below change the name."
            first = Item(f"Save as “{name}”", note=note, choose=self._save, closes=True)
        return [first, *self._naming.items()]

    def _delete_items(self) -> list[Item]:
        return [
            confirmed(
                f"Delete “{name}”", "It cannot be brought back.", partial(set_ups.delete, path)
            )
            for name, path in set_ups.saved(self._choices.car).items()
        ] or [Item("None is saved for this car", closes=True)]

    def _apply(self, name: str, change: str | Path) -> None:
        self._choices.set_tune(retuned(self._choices.car, [change]).tune)
        if isinstance(change, Path):
            self._naming = Naming(name)
        self._tell(f"Loaded “{name}”.")

    def _save(self) -> None:
        car = self._choices.car
        self._tell(f"Saved in {set_ups.save(car, self._naming.name, car.tune)}")


def _page_of(name: str) -> str:
    return next(page for page, pattern in _PAGES.items() if re.search(pattern, name))


def _shown(key: TuneKey, value: Value) -> str:
    if isinstance(value, str):
        return title(value)
    if key.meaning == _SCALE_MEANING or (not key.unit and 0 <= key.low < key.high <= 1):
        return f"{100 * value:.3g}%"
    if key.unit == "m":
        return f"{1000 * value:.4g} mm"
    figure = f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return f"{figure} {key.unit}".replace(" deg", "°").strip()
