"""`rig car design`, `lint` and `customize`: their options and what they print."""

import json
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from rig.cli.completion import shipped, tunes
from rig.cli.options import Json
from rig.errors import FAILED, UsageError

Vehicle = Annotated[
    str, Argument(metavar="NAME|FILE", help="The vehicle.", autocompletion=shipped("car"))
]
Class = Annotated[
    str | None, Option("--class", metavar="LETTER", help="Hold it to this class's budget.")
]


def design(
    chassis: Annotated[
        str | None, Option(metavar="TYPE", help="`rig car list` shows all 21.")
    ] = None,
    mass_kg: Annotated[str | None, Option(metavar="KG", help="With the driver.")] = None,
    engine: Annotated[str | None, Option(metavar="NAME", help="Such as v8 or electric.")] = None,
    power_kw: Annotated[
        str | None, Option(metavar="KW|fit", help="fit spends the rest of the class's budget.")
    ] = None,
    drivetrain: Annotated[str | None, Option(metavar="NAME", help="Such as rear or all.")] = None,
    tyres: Annotated[str | None, Option(metavar="COMPOUND", help="Such as sport.")] = None,
    aero: Annotated[
        str | None, Option(metavar="NAME", help="low-drag, standard, winged or high-downforce.")
    ] = None,
    vehicle_class: Class = None,
    start: Annotated[
        str | None,
        Option(
            "--from",
            metavar="NAME|FILE",
            help="Begin with this one's choices.",
            autocompletion=shipped("car"),
        ),
    ] = None,
    seed: Annotated[int | None, Option(help="Begin with a random design of the class.")] = None,
    name: Annotated[
        str | None, Option(help="Its tune and look are saved under it. By default, --out's.")
    ] = None,
    save: Annotated[bool, Option("--save", help="Keep it where the menus find it.")] = False,
    out: Annotated[Path | None, Option(metavar="FILE", help="Keep it in this file.")] = None,
    replace: Annotated[bool, Option("--replace", help="Write over a file that exists.")] = False,
    as_json: Json = False,
) -> None:
    """Make a vehicle from a few choices. Given none in a terminal, it asks for them."""
    from calibration.profile.files import replace_text
    from rig.cars.design_prompts import ask_for_changes
    from rig.menu.library import own_car_path
    from rig.text import designs
    from rig.text.specs import as_toml
    from sim.designer import budget
    from sim.designer.build import build_vehicle
    from sim.designer.choices import chosen, standard_design
    from sim.vehicles.load import load_vehicle

    wanted = budget.class_named(vehicle_class) if vehicle_class else None
    fits = (power_kw or "").lower() == "fit"
    if (fits or seed is not None) and not wanted:
        raise UsageError("--power-kw fit and --seed need a class. Add one, as in --class C.")
    if start and (chassis or seed is not None):
        raise UsageError(
            "--from gives the chassis and the choices. Leave out --chassis and --seed."
        )
    if out and out.suffix.lower() != ".toml":
        raise UsageError(f"--out {out}: a vehicle's file ends in .toml.")
    made = budget.design_of(load_vehicle(start)) if start else standard_design(chassis or "coupe")
    if wanted and seed is not None:
        made = budget.random_design(seed, wanted, chassis and made.chassis)
    given = {"mass_kg": mass_kg, "engine": engine, "power_kw": None if fits else power_kw}
    given |= {"drivetrain": drivetrain, "tyres": tyres, "aero": aero}
    for key, value in given.items():
        made = made if value is None else chosen(made, key, value)
    if wanted and fits:
        made = budget.with_power_for(made, budget.CLASSES[wanted].budget)

    name = name or (out.stem[:60].capitalize() if out else "My design")
    path = out or own_car_path(name)
    is_told = as_json or save or fits or seed is not None or any(given.values())
    if not is_told and sys.stdin.isatty():
        made, wanted = ask_for_changes(made, name, wanted)
        name, path = _ask_where(name, out, replace)
        save = replace = True
    result, text = designs.design_report(made, name, wanted)
    is_over = bool(wanted and result["over"])
    is_kept = bool(save or out) and not is_over
    if is_kept:
        if path.exists() and not replace:
            raise UsageError(f"{path} exists. Choose another --name or --out, or add --replace.")
        replace_text(path, as_toml(build_vehicle(made, name)))
        text += f"\nSaved. Drive it with: rig drive --car {shlex.quote(str(path))}"
    else:
        text += "\nIt was not saved." if is_over else "\nAdd --save or --out FILE to keep it."
    print(json.dumps(result | {"saved": str(path) if is_kept else None}) if as_json else text)
    raise typer.Exit(FAILED if is_over else 0)


def _ask_where(name: str, out: Path | None, replace: bool) -> tuple[str, Path]:
    from rig.menu.library import own_car_path

    while True:
        name = typer.prompt("Its name", default=name).strip()[:60] or name
        path = out or own_car_path(name)
        if replace or not path.exists() or typer.confirm(f"{path} exists. Replace it?"):
            return name, path
        out = None


def lint(
    vehicle: Vehicle,
    vehicle_class: Class = None,
    tune: Annotated[
        list[str] | None, Option(metavar="CHANGE", help="With this tune.", autocompletion=tunes)
    ] = None,
    as_json: Json = False,
) -> None:
    """Price a vehicle's choices, and name what breaks a class's budget, with exit code 1."""
    from rig.text import designs
    from sim.designer import budget
    from sim.vehicles.load import load_vehicle
    from sim.vehicles.parts.tuning import retuned, with_saved_tune

    wanted = budget.class_named(vehicle_class) if vehicle_class else None
    spec = retuned(with_saved_tune(load_vehicle(vehicle)), tune or [])
    verdict = designs.verdict_of(spec, wanted)
    result, text = designs.report(spec, verdict, budget.design_of(spec))
    print(json.dumps(result) if as_json else text)
    raise typer.Exit(FAILED if verdict.over else 0)


def customize(
    vehicle: Vehicle,
    changes: Annotated[
        list[str] | None,
        Argument(metavar="CHANGE", help="stock, a file, or key=value as in paint=orange."),
    ] = None,
    save: Annotated[bool, Option("--save", help="Keep it for every drive of this one.")] = False,
    as_json: Json = False,
) -> None:
    """Show or change a vehicle's paint, livery, number, wheels, body kit and proportions."""
    import msgspec

    from calibration.profile.files import replace_text
    from rig.text.specs import as_toml, look_text
    from rig.text.table import columns
    from sim.vehicles import customizing
    from sim.vehicles.load import load_vehicle

    spec, changes = load_vehicle(vehicle), changes or []
    path, is_afresh = customizing.saved_customization_path(spec), changes[:1] == ["stock"]
    spec = spec if is_afresh else customizing.with_saved_customization(spec)
    custom = customizing.customization_of(customizing.customized(spec, changes[is_afresh:]))
    if save:
        replace_text(path, as_toml(custom))
    rows = [(key, look_text(getattr(custom, key))) for key in customizing.KEYS]
    hint = "Add --save to keep it." if changes else "`rig car schema look` lists the choices."
    result = {"look": msgspec.to_builtins(custom), "saved": str(path) if save else None}
    text = f"{columns([('Key', 'Is'), *rows])}\n{f'Saved in {path}' if save else hint}"
    print(json.dumps(result) if as_json else text)
