"""`rig serve`, `rig receipt` and `rig ladder`: their options, and what they print."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from rig.cli.completion import handlings, shipped, weathers
from rig.cli.options import Json, between
from rig.errors import FAILED

if TYPE_CHECKING:
    from rig.net.server import Server

DataFolder = Annotated[
    Path | None, Option(metavar="FOLDER", help="Where the server keeps its key and its ladder.")
]
Minutes = Annotated[float | None, Option(metavar="MINUTES", help="As for a drive.")]


def serve(
    mode: Annotated[
        str | None,
        Option(
            metavar="NAME|FILE",
            help="circuit by default; see `rig modes`.",
            autocompletion=shipped("mode"),
        ),
    ] = None,
    track: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="See `rig car list`.", autocompletion=shipped("track")),
    ] = None,
    car: Annotated[
        list[str] | None,
        Option(
            metavar="NAME|FILE",
            help="Offer this one; may be repeated.",
            autocompletion=shipped("car"),
        ),
    ] = None,
    laps: Annotated[int | None, Option(min=1, max=9999, help="Of each race.")] = None,
    players: Annotated[
        int | None, Option(min=1, max=32, help="Seats for people; 2 if not given.")
    ] = None,
    rivals: Annotated[int | None, Option(min=0, max=31, help="Cars for the AI to drive.")] = None,
    skill: Annotated[float | None, Option(help="Of the best rival, 0 to 100.")] = None,
    handling: Annotated[
        str | None, Option(metavar="NAME", help="Everyone's.", autocompletion=handlings)
    ] = None,
    weather: Annotated[
        str | None,
        Option(metavar="NAME[:MINUTES],...", help="As for a drive.", autocompletion=weathers),
    ] = None,
    time_of_day: Annotated[str | None, Option(metavar="HH:MM", help="At the start.")] = None,
    reverse: Annotated[bool, Option("--reverse", help="Drive the track backwards.")] = False,
    practice: Minutes = None,
    qualifying: Minutes = None,
    start: Annotated[str | None, Option(metavar="standing|rolling", help="As for a drive.")] = None,
    toggles: Annotated[
        list[str] | None,
        Option("--with", metavar="combat|power-plays|pursuit", help="As for a drive."),
    ] = None,
    stock: Annotated[bool, Option("--stock", help="Allow no tunes.")] = False,
    minutes: Annotated[
        float | None, Option(callback=between(0.05, 1440), help="End a race after this long.")
    ] = None,
    seed: Annotated[int, Option(help="Varies the rivals and the ground's texture.")] = 1337,
    rotation: Annotated[
        Path | None, Option(metavar="FILE", help="A list of races, to run in turn.")
    ] = None,
    races: Annotated[
        int | None, Option(min=0, help="Stop after this many; 0 never. By default, each race once.")
    ] = None,
    listen: Annotated[
        str, Option(metavar="HOST:PORT", help="0.0.0.0:47800 lets in other computers.")
    ] = "127.0.0.1:47800",
    address: Annotated[
        str | None, Option(metavar="HOST[:PORT]", help="For the invite, if others see another.")
    ] = None,
    invite: Annotated[Path | None, Option(metavar="FILE", help="Write the invite here.")] = None,
    new_secret: Annotated[
        bool, Option("--new-secret", help="Make every earlier invite worthless.")
    ] = False,
    data: DataFolder = None,
    log: Annotated[
        Path | None, Option(metavar="FILE", help="The first race's log; later ones are numbered.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Host races for other people, who drive with `rig drive --join`."""
    from rig.net.hosting import HostOptions, hosting, serve_until_closed
    from rig.net.rotation import RaceChoice, plan_races
    from rig.net.server import Programme
    from rig.protocol.messages import STOP_SIGNALS
    from rig.terminal.console import handling as on_signals
    from sim.formats.schema import convert

    given = {
        "mode": mode, "track": track, "cars": car, "laps": laps, "rivals": rivals, "skill": skill,
        "handling": handling, "weather": weather, "time_of_day": time_of_day, "reverse": reverse,
        "practice": practice, "qualifying": qualifying, "start": start, "stock": stock,
        "minutes": minutes, "toggles": " ".join(toggles or ()).replace(",", " ").split(),
    }  # fmt: skip
    table = {key: value for key, value in given.items() if value is not None and value != []}
    planned = plan_races(convert(table, RaceChoice, "The options"), rotation, players, seed)
    programme = Programme(planned, len(planned) if races is None else races, log)
    options = HostOptions(listen, address, invite, new_secret, data)
    with (
        hosting(programme, options, _say) as (server, udp),
        on_signals(lambda *_: server.stop(), *STOP_SIGNALS),
    ):
        serve_until_closed(server, udp)
    if server.failure:
        _say(f"rig: {server.failure}.")
    if as_json:
        print(json.dumps(_as_object(server)))
    if server.failure:
        raise typer.Exit(FAILED)


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def _as_object(server: "Server") -> dict[str, object]:
    import msgspec

    races = [msgspec.to_builtins(each._asdict(), enc_hook=str) for each in server.reports]
    last = races[-1] if races else {"results": [], "log": None, "receipt": None}
    refused = dict(server.door.refusals)
    return {**last, "races": races, "refused": refused, "failure": server.failure or None}


def receipt(
    file: Annotated[Path, Argument(metavar="RECEIPT", help="A file named *.receipt.json.")],
    log: Annotated[
        Path | None, Argument(metavar="LOG", help="The server's log, if not beside it.")
    ] = None,
    invite: Annotated[
        str | None, Option(metavar="INVITE|FILE", help="It must be signed by this server.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Check a race's receipt against the server's log, by simulating the race again."""
    import msgspec

    from rig.net.invite import load_invite
    from rig.net.receipt import SUFFIX, read_receipt, receipt_trouble
    from rig.text.table import columns

    claimed = read_receipt(file)
    log = log or file.with_name(f"{file.name.removesuffix(SUFFIX)}.mcap")
    trouble = receipt_trouble(claimed, log, load_invite(invite).fingerprint if invite else None)
    if as_json:
        results = msgspec.to_builtins(claimed.results)
        facts = {"server": claimed.fingerprint.hex(), "replay_hash": claimed.hashes.replay}
        print(
            json.dumps({"ok": not trouble, "reason": trouble or None, "results": results, **facts})
        )
    elif trouble:
        print(f"Not genuine: {trouble}.")
    else:
        print(
            f"Genuine: {claimed.mode} at {claimed.track} comes out as it says ({claimed.ending})."
        )
        ranked = sorted(claimed.results, key=lambda result: result.position)
        print(columns((each.position, each.driver, each.car, each.status) for each in ranked))
        whose = "the invite's server" if invite else "this server; --invite checks that it is yours"
        print(f"It is signed by {whose}: {claimed.fingerprint.hex()}")
    if trouble:
        raise typer.Exit(FAILED)


def ladder(data: DataFolder = None, as_json: Json = False) -> None:
    """List the ratings and the best laps that a server on this computer keeps."""
    from rig.net.ladder import Ladder, usual_server_folder
    from rig.net.messages import printable
    from rig.text.table import columns
    from rig.text.times import format_time

    kept = Ladder(data or usual_server_folder(), create=False)
    drivers, laps = kept.drivers(), kept.laps()
    if as_json:
        listed = [
            each._asdict()
            | {"rating": each.rating, "tier": each.tier.name, "assists": each.tier.allowed_assists}
            for each in drivers
        ]
        names = ("course", "driver", "time_s", "replay_hash")
        print(
            json.dumps(
                {"drivers": listed, "laps": [dict(zip(names, lap, strict=True)) for lap in laps]}
            )
        )
        return
    rows = [
        (
            place,
            printable(each.name),
            each.rating,
            each.tier.name,
            each.races,
            each.wins,
            each.key[:8],
        )
        for place, each in enumerate(drivers, 1)
    ]
    heading = ("", "driver", "rating", "tier", "races", "wins", "key")
    print(columns([heading, *rows]) if rows else "Nobody has raced on this server yet.")
    if laps:
        times = [
            (printable(course), printable(name), format_time(time_s))
            for course, name, time_s, _ in laps
        ]
        print(f"\n{columns([('best laps', 'driver', 'time'), *times])}")
