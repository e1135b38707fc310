"""`rig car`: its sub-commands and their options."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from rig.cli import car_design
from rig.cli.completion import shipped, tunes, weathers
from rig.cli.errors import JsonOnFailure
from rig.cli.options import Json
from rig.errors import UsageError

app = typer.Typer(no_args_is_help=True, help="List, check, design, tune, test and sweep vehicles.")

PLOT_ENDINGS = (".png", ".svg", ".pdf")
CarName = Annotated[
    str, Argument(metavar="NAME|FILE", help="The car.", autocompletion=shipped("car"))
]
WeatherName = Annotated[str, Option(metavar="NAME", help="The weather.", autocompletion=weathers)]
TUNE_HELP = "stock, a preset such as stage-2 or lowered, a tune file, or key=value."


class Format(StrEnum):
    CAR = "car"
    BIKE = "bike"
    HOVER = "hover"
    POD = "pod"
    TUNE = "tune"
    LOOK = "look"
    TRACK = "track"
    ARENA = "arena"
    MODE = "mode"


def _print(result: dict[str, Any], text: str, as_json: bool) -> None:
    print(json.dumps(result) if as_json else text)


def _check_plot(plot: Path | None) -> None:
    if plot and not (plot.suffix.lower() in PLOT_ENDINGS and plot.parent.is_dir()):
        raise UsageError(f"--plot {plot}: give a .png, .svg or .pdf file in a folder that exists.")


@app.command("list")
def list_cars(as_json: Json = False) -> None:
    """List the cars and tracks that come with rig."""
    from rig.cars import describe

    _print(*describe.garage(), as_json)


@app.command()
def show(car: CarName, as_json: Json = False) -> None:
    """Print a car in full, with its saved tune and look, as a file to start your own from."""
    import msgspec

    from rig.cars import describe
    from rig.text import specs
    from sim.vehicles.customizing import with_saved_changes
    from sim.vehicles.load import load_vehicle

    spec = with_saved_changes(load_vehicle(car))
    summary, hashes = specs.car_summary(spec), spec.content_hashes()
    result = {**summary, "hashes": hashes, "car": msgspec.to_builtins(spec)}
    _print(result, f"# {describe.car_line(summary)}\n{specs.as_toml(spec)}".rstrip(), as_json)


@app.command()
def schema(
    kind: Annotated[Format, Argument(help="The kind of file.")] = Format.CAR, as_json: Json = False
) -> None:
    """Print every key of a file, with its unit, range and default."""
    from rig.cars import describe

    _print(*describe.schema(kind.value), as_json)


@app.command()
def validate(
    file: Annotated[
        str, Argument(help="A car, tune, track or mode file, a .csv, .gpx, .xodr or .tir.")
    ],
    as_json: Json = False,
) -> None:
    """Check a file. For a track or a .tir file, also say what was assumed or left unused."""
    from rig.cars import describe

    _print(*describe.validate(file), as_json)


@app.command()
def tune(
    car: CarName,
    changes: Annotated[
        list[str] | None, Argument(metavar="CHANGE", help=TUNE_HELP, autocompletion=tunes)
    ] = None,
    save: Annotated[bool, Option("--save", help="Keep it for every drive of this car.")] = False,
    as_json: Json = False,
) -> None:
    """Show a car's tune, or change it. Without --save, this only shows what would come of it."""
    import msgspec

    from calibration.profile.files import replace_text
    from rig.cars import describe
    from rig.text import specs
    from sim.vehicles.load import load_vehicle
    from sim.vehicles.parts import tuning

    spec, changes = load_vehicle(car), changes or []
    path = tuning.saved_tune_path(spec)
    # Starting from stock is also the way out of a saved tune that no longer loads.
    if changes[:1] != [tuning.STOCK]:
        spec = tuning.with_saved_tune(spec)
    spec = tuning.retuned(spec, changes)
    summary = specs.car_summary(spec)
    lines = [describe.car_line(summary), f"Tune: {describe.changes(spec.tune)}"]
    if save:
        replace_text(path, specs.as_toml(spec.tune))
        lines.append(f"Saved in {path}")
    else:
        lines.append(
            "Add --save to keep it."
            if changes
            else f"Presets: {', '.join(tuning.presets_for(spec))}"
        )
    result = {
        **summary,
        "tune": msgspec.to_builtins(spec.tune),
        "saved": str(path) if save else None,
    }
    _print(result, "\n".join(lines), as_json)


for command in (car_design.design, car_design.lint, car_design.customize):
    app.command()(command)


@app.command("test")
def try_out(
    car: CarName,
    tune: Annotated[
        list[str] | None, Option(metavar="CHANGE", help=TUNE_HELP, autocompletion=tunes)
    ] = None,
    weather: WeatherName = "clear",
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the plots in a .png, .svg or .pdf file.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Measure acceleration, top speed, braking and cornering, and what is special to its kind."""
    from rig.cars import describe, trial
    from rig.text import specs
    from sim import tables
    from sim.vehicles.load import load_vehicle
    from sim.vehicles.parts.tuning import retuned, with_saved_tune

    _check_plot(plot)
    spec = retuned(with_saved_tune(load_vehicle(car)), tune or [])
    tables.weather(weather)
    figures, plots = trial.run(spec, weather)
    summary = specs.car_summary(spec)
    parts = [describe.car_line(summary), trial.figure_table(figures)]
    if plot:
        trial.save_plots(plot, f"{spec.name}, {weather} weather", figures, plots)
        parts.append(f"Plots are in {plot}")
    elif sys.stdout.encoding.lower().startswith("utf"):
        parts += map(trial.text_plot, plots)
    measured = {figure.key: figure.value for figure in figures}
    _print({**summary, "weather": weather, **measured}, "\n\n".join(parts), as_json)


@app.command(cls=JsonOnFailure)
def sweep(
    car: CarName,
    vary: Annotated[
        list[str], Option(metavar="KEY=FROM:TO:COUNT", help="A tune's key; may be repeated.")
    ],
    track: Annotated[
        str, Option(metavar="NAME|FILE", help="Where to lap.", autocompletion=shipped("track"))
    ] = "larkhill",
    tune: Annotated[
        list[str] | None, Option(metavar="CHANGE", help="For every run.", autocompletion=tunes)
    ] = None,
    weather: WeatherName = "clear",
    workers: Annotated[
        int | None,
        Option(min=0, max=256, help="Local workers: one a core if not given; 0 needs no Dask."),
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="A Dask scheduler, in place of local workers.")
    ] = None,
    results: Annotated[
        Path | None, Option(metavar="FILE", help="Keep the runs here, and resume from it.")
    ] = None,
    plot: Annotated[Path | None, Option(metavar="FILE", help="A .png, .svg or .pdf file.")] = None,
    as_json: Json = False,
) -> None:
    """Try a grid of tunes, by the autopilot's lap time and the figures of `rig car test`."""
    from rig.cars import sweep as sweeps
    from rig.cars.sweep_command import report, run_sweep
    from sim.options import world_spec

    _check_plot(plot)
    if scheduler and workers is not None:
        raise UsageError("A scheduler has its own workers. Leave out --workers.")
    base = world_spec(car, track, weather=weather, tune=tune or ())
    runs = sweeps.plan_runs(base, sweeps.parse_ranges(vary))
    kept = sweeps.Results(runs, results)
    failure = run_sweep(runs, kept, workers, scheduler)
    title = f"{base.entries[0].car.name} at {base.track.name}"
    raise typer.Exit(report(title, runs, kept, failure, plot, as_json))
