"""The vehicle designer: each choice with its price, beside the vehicle that they make."""

from collections.abc import Callable
from functools import lru_cache
from itertools import count

from calibration.profile.files import replace_text
from rig.menu.choices import Choices
from rig.menu.library import own_car_path
from rig.menu.naming import Naming
from rig.menu.pages import Item, Section, beside, confirmed, title
from rig.protocol.menu_page import Preview
from rig.text import designs
from rig.text.specs import as_toml
from sim.designer import budget
from sim.designer.budget import Verdict
from sim.designer.build import build_vehicle
from sim.designer.choices import LABELS, UNITS, Design, open_keys, shown, standard_design, stepped
from sim.formats.text import FileError


@lru_cache(maxsize=4)
def _verdict(design: Design, wanted: str | None) -> Verdict:
    return designs.verdict_of(build_vehicle(design), wanted, design)


@lru_cache(maxsize=4)
def _preview(design: Design, name: str) -> Preview:
    vehicle = build_vehicle(design)
    return Preview(name, tuple(designs.figures(vehicle).items()), car=vehicle)


class Designer:
    """It begins with the choices of the vehicle that the menu shows when it is first opened."""

    def __init__(self, choices: Choices, tell: Callable[[str], None]) -> None:
        self._choices, self._tell = choices, tell
        self._made: Design | None = None
        self._class: str | None = None
        self._naming, self._seeds = Naming("my design"), count()

    def section(self) -> Section:
        return Section("Designer", self._items, self._preview)

    @property
    def _design(self) -> Design:
        if self._made is None:
            try:
                self._made = budget.design_of(self._choices.car)
            except FileError:
                self._made = standard_design("coupe")
        return self._made

    @property
    def _name(self) -> str:
        return self._naming.name.title()

    def _preview(self) -> Preview:
        return _preview(self._design, self._name)

    def _items(self) -> list[Item]:
        verdict = _verdict(self._design, self._class)
        standing = f"{verdict.rating} of {verdict.budget} are spent."
        standing = " ".join(verdict.findings[:2]) or standing
        if not self._class:
            standing = "The figure in brackets is what a choice adds to the rating."
        save = Section("Save", self._save_items, self._preview)
        return [
            *(self._choice_item(key, verdict, standing) for key in open_keys(self._design.chassis)),
            Item(
                "Class", self._class or "Any", standing, self._step_class, marked=bool(verdict.over)
            ),
            Item("Fit the power", note="It spends the rest of the budget.", choose=self._fit),
            Item("Surprise me", note="A random design of this class.", choose=self._surprise),
            Item("Save", note=standing, opens=save),
        ]

    def _choice_item(self, key: str, verdict: Verdict, standing: str) -> Item:
        price = next(price for price in verdict.prices if price.key == key)
        value = shown(self._design, key) if key in UNITS else title(price.choice)
        if price.points and key != "chassis":
            value = f"{value} ({price.points:+d})"

        def step(way: int) -> None:
            self._made = stepped(self._design, key, way)

        return Item(LABELS[key], value, standing, step, marked=price.choice != price.standard)

    def _step_class(self, way: int) -> None:
        following = beside([None, *budget.CLASSES], self._class, way)
        self._class = following if self._class else self._own_class

    @property
    def _own_class(self) -> str:
        return _verdict(self._design, self._class).vehicle_class

    def _fit(self) -> None:
        self._class = self._own_class
        self._made = budget.with_power_for(self._design, budget.CLASSES[self._class].budget)

    def _surprise(self) -> None:
        self._class, is_car = self._own_class, build_vehicle(self._design).kind == "car"
        chassis = None if is_car else self._design.chassis
        self._made = budget.random_design(next(self._seeds), self._class, chassis)

    def _save_items(self) -> list[Item]:
        name, verdict = self._name, _verdict(self._design, self._class)
        if self._class and verdict.over:
            first = Item("Save", note=f"{verdict.findings[0]} Spend less, or change the class.")
        elif not name:
            first = Item("Save", note="Add a letter first.")
        elif own_car_path(name).exists():
            first = confirmed(f"Replace “{name}”", "A vehicle has this name.", self._save)
        else:
            note = "The rows below change the name."
            first = Item(f"Save as “{name}”", note=note, choose=self._save, closes=True)
        return [first, *self._naming.items()]

    def _save(self) -> None:
        path = own_car_path(self._name)
        replace_text(path, as_toml(build_vehicle(self._design, self._name)))
        self._choices.set_car(str(path))
        self._tell(f"It is now the car to drive, and is saved in {path}")
