"""`rig export`: its options."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rig.cli.options import Json


def export(
    log: Annotated[Path, Argument(metavar="LOG", help="The log of a drive or a bridge.")],
    out: Annotated[
        Path, Argument(metavar="OUT", help="Ends in .csv, .parquet, .ld, .wav or .html.")
    ],
    lap: Annotated[
        int | None, Option(min=1, metavar="N", help="This lap alone; for .html, the one to study.")
    ] = None,
    channels: Annotated[
        str | None,
        Option(metavar="LIST", help="For .csv and .parquet: names, as in 'time_s,tyre_*'."),
    ] = None,
    car_index: Annotated[
        int, Option(min=0, metavar="N", help="Which of the log's cars; the driver's is 0.")
    ] = 0,
    against: Annotated[
        Path | None, Option(metavar="LOG", help="For .html: take the reference lap from this log.")
    ] = None,
    against_lap: Annotated[
        int | None, Option(min=1, metavar="N", help="For .html: the reference, if not the best.")
    ] = None,
    against_car: Annotated[
        int | None, Option(min=0, metavar="N", help="For .html: take the reference from this car.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Turn a log into a table, a MoTeC file, its sound, or a page of analysis."""
    from rig.export import formats

    choices = formats.ExportOptions(lap, channels, car_index, against, against_lap, against_car)
    files, notes = formats.export(log, out, choices)
    for note in notes:
        print(note, file=sys.stderr)
    if as_json:
        print(json.dumps({"files": [str(file.absolute()) for file in files], "notes": notes}))
    else:
        print(f"Wrote {' and '.join(map(str, files))}")
