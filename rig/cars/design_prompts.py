"""Changing a design one answer at a time, with its figures after each."""

import textwrap

import typer

from rig.text.designs import design_report
from sim.designer import budget
from sim.designer.choices import LABELS, UNITS, Design, chosen, open_keys, options
from sim.formats.text import FileError


def ask_for_changes(design: Design, name: str, wanted: str | None) -> tuple[Design, str | None]:
    """Return the design and its class once the user asks to save. Ctrl-C leaves nothing."""
    while True:
        result, text = design_report(design, name, wanted, numbered=True)
        print(f"\n{text}\n")
        keys = {str(n): key for n, key in enumerate(open_keys(design.chassis), 1)}
        keys |= {LABELS[key].lower(): key for key in keys.values()}
        question = "A number changes a choice; c sets a class, f fits the power to it, s saves"
        answer = typer.prompt(question).strip().lower()
        try:
            if answer in ("s", "save") and wanted and result["over"]:
                raise FileError("It is over budget. Spend less, or choose another class.")
            if answer in ("s", "save"):
                return design, wanted
            if answer in keys:
                design = _ask_for(design, keys[answer])
            elif answer in ("c", "class") or (answer in ("f", "fit") and not wanted):
                wanted = _ask_for_class()
            elif answer not in ("f", "fit"):
                print(f"{answer!r} is none of those. Ctrl-C quits without saving.")
            if answer in ("f", "fit") and wanted:
                design = budget.with_power_for(design, budget.CLASSES[wanted].budget)
        except FileError as error:
            print(error)


def _ask_for(design: Design, key: str) -> Design:
    offered, now = options(design.chassis, key), str(getattr(design, key))
    is_figure = isinstance(offered, range)
    print(
        f"{offered[0]} to {offered[-1]}{UNITS[key]}"
        if is_figure
        else textwrap.fill(", ".join(map(str, offered)), 90, break_on_hyphens=False)
    )
    while (answer := typer.prompt(LABELS[key], default=now)) != now:
        try:
            return chosen(design, key, answer)
        except FileError as error:
            print(error)
    return design


def _ask_for_class() -> str:
    print("  ".join(f"{name} {band.budget}" for name, band in budget.CLASSES.items()))
    return budget.class_named(typer.prompt("Class"))
