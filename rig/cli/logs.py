"""`rig logs`: past drives, and the repair of a log that was cut off."""

import json
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from rig.cli.options import Json
from rig.errors import UsageError
from rig.text.table import columns

app = typer.Typer(invoke_without_command=True, rich_markup_mode=None)
SHOWN = 20


@app.callback()
def logs(
    context: typer.Context,
    folder: Annotated[
        Path | None, Option(metavar="DIR", help="Look here, not where drives are kept.")
    ] = None,
    every: Annotated[bool, Option("--all", help=f"List more than the newest {SHOWN}.")] = False,
    as_json: Json = False,
) -> None:
    """List past drives, newest first."""
    if context.invoked_subcommand:
        return
    from rig.log.catalogue import log_folder, newest_first, summarise
    from rig.log.reader import LogError
    from rig.terminal.console import printable

    if folder and not folder.is_dir():
        raise UsageError(f"{folder} is not a folder. Give --folder one that holds logs.")
    folder = (folder or log_folder()).absolute()
    paths = newest_first(folder) if folder.is_dir() else []
    drives: list[dict[str, Any]] = []
    unreadable = []
    for path in paths if every else paths[:SHOWN]:
        try:
            drives.append({"path": str(path), **summarise(path)._asdict()})
        except LogError as error:
            unreadable.append({"path": str(path), "problem": str(error)})
    drives.sort(key=lambda drive: -drive["started_unix_ns"])
    if as_json:
        print(json.dumps({"logs": drives, "unreadable": unreadable, "total": len(paths)}))
        return
    none = f"There are no logs in {folder}. If you saved one elsewhere, add --folder DIR."
    lines = [f"In {folder}:" if paths else none]
    lines += [_as_table(drives)] if drives else []
    lines += [each["problem"] for each in unreadable]
    if not all(drive["closed"] for drive in drives):
        lines.append("* Cut off, damaged or still being written. `rig logs repair` makes a copy.")
    if older := len(paths) - len(drives) - len(unreadable):
        lines.append(f"There are {older} more; --all lists them.")
    print(printable("\n".join(lines)))


@app.command()
def repair(
    context: typer.Context,
    log: Annotated[Path, Argument(metavar="LOG", help="It is left as it is.")],
    out: Annotated[
        Path | None, Argument(metavar="OUT", help="A new file; by default LOG-repaired.mcap.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Copy a cut-off or damaged log to a new file that any MCAP program opens."""
    from rig.log import repair as repairing
    from rig.log.arrays import open_log
    from rig.text.times import format_time
    from sim.channels import FRAME_HZ

    damaged = open_log(log)
    saved = repairing.repair(damaged, out or log.with_name(f"{log.stem}-repaired.mcap"))
    if as_json or (context.parent and context.parent.params["as_json"]):
        gaps = [gap._asdict() for gap in saved.gaps]
        facts = {"log": str(saved.path), "frames": len(saved), "gaps": gaps}
        print(json.dumps(facts | {"damage": damaged.damage}))
        return
    if damaged.complete:
        print(f"{log} was already whole.")
    for finding in damaged.damage:
        print(finding)
    print(f"Saved {len(saved)} frames ({format_time(len(saved) / FRAME_HZ)}) to {saved.path}")
    for gap in saved.gaps:
        print(f"Frames {gap.first_frame} to {gap.last_frame} are missing.")


def _as_table(drives: list[dict[str, Any]]) -> str:
    from rig.text.times import format_time

    rows = [("Started", "Track", "Car", "Time", "Laps", "Best", "File")]
    for drive in drives:
        started = datetime.fromtimestamp(min(max(drive["started_unix_ns"], 0), 1 << 63) / 1e9)
        rows.append((
            f"{started:%Y-%m-%d %H:%M}", drive["track"], drive["car"],
            format_time(drive["duration_s"]).partition(".")[0], str(drive["laps"]),
            format_time(drive["best_lap_s"]) if drive["best_lap_s"] else "-",
            Path(drive["path"]).name + ("" if drive["closed"] else " *"),
        ))  # fmt: skip
    return columns(rows)
