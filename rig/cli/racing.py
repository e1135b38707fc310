"""`rig modes` and `rig records`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from rig.cli.options import Json
from rig.errors import BAD_USAGE, FAILED
from rig.text.table import columns


def modes(
    mode: Annotated[
        str | None, typer.Argument(metavar="[NAME|FILE]", help="Check and show this one alone.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the modes that `rig drive --mode` takes."""
    import msgspec

    from rig.racing.options import checked_mode
    from sim.race.mode import catalogue, signature

    listed = catalogue() if mode is None else [checked_mode(mode)]
    if as_json:
        objects = [msgspec.to_builtins(each) | {"hud": each.hud_items} for each in listed]
        print(json.dumps({"signature": signature(listed), "modes": objects}))
        return
    rows = [("mode", "drivers", "laps", "scoring", "objective")]
    for each in listed:
        band = each.drivers
        span = f" ({band.fewest}-{band.most})" * (band.fewest < band.most)
        laps = str(each.laps or "-") + f" x {each.rounds}" * (each.rounds > 1)
        rows.append((each.id, f"{band.usual}{span}", laps, each.scoring, each.objective))
    print(columns(rows))
    print(f"Signature: {signature(listed)}")


def records(
    add: Annotated[
        Path | None, typer.Option(metavar="LOG", help="Check a drive's log, and keep its record.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List personal records by mode, track and car."""
    import msgspec

    from rig.racing.records import folder, read_record, submit
    from rig.terminal.console import printable
    from sim.formats.text import FileError
    from sim.spec import PHYSICS_VERSION

    if add is not None:
        ruling = submit(add.absolute())
        print(json.dumps(ruling._asdict()) if as_json else ruling.reason)
        raise typer.Exit(0 if ruling.written else FAILED)
    found, paths = {}, sorted(folder().glob("*.json"))
    for path in paths:
        try:
            found[str(path.with_suffix(".replay"))] = read_record(path)
        except FileError as error:
            print(f"rig: {error}", file=sys.stderr)
    if as_json:
        objects = [msgspec.to_builtins(each) | {"replay": replay} for replay, each in found.items()]
        print(json.dumps({"records": objects}))
    elif found:
        rows = [("driver", "mode", "track", "car", "record", "conditions", "date")]
        for each in sorted(found.values(), key=lambda record: record.driver != "you"):
            what = (each.driver, each.mode, each.track + " reversed" * each.reverse, each.car)
            earlier = ", earlier physics" * (each.physics_version < PHYSICS_VERSION)
            conditions = f"{each.handling}, {each.weather}{earlier}"
            rows.append((*what, each.describe(), conditions, each.date))
        print(printable(columns(rows)))
        print(f"Their replays are in {folder()}")
    else:
        print("No records yet. Set one with `rig drive --mode time-trial`.")
    raise typer.Exit(BAD_USAGE if len(found) < len(paths) else 0)
