"""`rig modes` and `rig records`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from rig.cli.options import Json
from rig.errors import BAD_USAGE, FAILED, UsageError
from rig.text.table import columns


def modes(
    mode: Annotated[
        str | None, typer.Argument(metavar="NAME|FILE", help="Check and show this one alone.")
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
    delete: Annotated[
        str | None, typer.Option(metavar="ID", help="Delete this record and its replay.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List personal records by mode, track, car and class."""
    import msgspec

    from rig.racing import records as kept
    from rig.racing.records import folder, read_record, submit
    from rig.terminal.console import printable
    from sim.formats.text import FileError
    from sim.spec import PHYSICS_VERSION

    if add is not None and delete is not None:
        raise UsageError("Give --add or --delete, one at a time.")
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
    if delete is not None:
        chosen = {replay: each for replay, each in found.items() if each.id == delete.lower()}
        if not chosen:
            raise UsageError(
                f"There is no record with the id {delete!r}. `rig records` lists them."
            )
        for replay, each in chosen.items():
            kept.delete(Path(replay).with_suffix(".json"))
            if not as_json:
                print(printable(f"Deleted {each.describe()}, by {each.car} at {each.track}."))
        if as_json:
            print(json.dumps({"deleted": list(chosen)}))
        return
    if as_json:
        objects = [
            msgspec.to_builtins(each) | {"id": each.id, "replay": replay}
            for replay, each in found.items()
        ]
        print(json.dumps({"records": objects}))
    elif found:
        rows = [("id", "driver", "mode", "track", "car", "record", "class", "date")]
        for each in sorted(found.values(), key=lambda record: record.driver != "you"):
            track = each.track + " reversed" * each.reverse
            what = (each.id, each.driver, each.mode, track, each.car)
            earlier = ", earlier physics" * (each.physics_version < PHYSICS_VERSION)
            conditions = f"{each.handling}, {each.tune}, {each.weather}{earlier}"
            rows.append((*what, each.describe(), conditions, each.date))
        print(printable(columns(rows)))
        print(f"Their replays are in {folder()}")
    else:
        print("No records yet. Set one with `rig drive --mode time-trial`.")
    raise typer.Exit(BAD_USAGE if len(found) < len(paths) else 0)
