"""`rig drive`: its options."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from rig.cli.completion import gearboxes, handlings, second_players, shipped, tunes, weathers
from rig.cli.driving import Driving
from rig.cli.errors import error_object
from rig.cli.groups import option_group
from rig.cli.options import Json, between
from rig.cli.presentation import choose_presentation
from rig.errors import UsageError
from rig.protocol.settings import Presentation


@option_group("driving", Driving)
@option_group("presentation", choose_presentation)
def drive(
    *,
    car: Annotated[
        str | None,
        Option(
            metavar="NAME|FILE", help="The car; see `rig car list`.", autocompletion=shipped("car")
        ),
    ] = None,
    track: Annotated[
        str | None,
        Option(
            metavar="NAME|FILE",
            help="The track; see `rig car list`.",
            autocompletion=shipped("track"),
        ),
    ] = None,
    mode: Annotated[
        str | None,
        Option(
            metavar="NAME|FILE",
            help="Race by these rules; see `rig modes`.",
            autocompletion=shipped("mode"),
        ),
    ] = None,
    rivals: Annotated[int | None, Option(min=0, max=31, help="Cars for the AI to drive.")] = None,
    rival_car: Annotated[
        list[str] | None,
        Option(
            metavar="NAME|FILE",
            help="Their car, if not yours; may be repeated.",
            autocompletion=shipped("car"),
        ),
    ] = None,
    skill: Annotated[
        float | None,
        Option(callback=between(0, 100), help="Of the best rival, 0 to 100; 70 if not given."),
    ] = None,
    grid: Annotated[int | None, Option(help="Your place on the grid; last if not given.")] = None,
    practice: Annotated[
        float | None,
        Option(metavar="MINUTES", callback=between(0, 1440), help="Practise before the race."),
    ] = None,
    qualifying: Annotated[
        float | None,
        Option(metavar="MINUTES", callback=between(0, 1440), help="Best laps set the grid."),
    ] = None,
    start: Annotated[
        str | None, Option(metavar="standing|rolling", help="Standing if not given.")
    ] = None,
    toggles: Annotated[
        list[str] | None,
        Option(
            "--with",
            metavar="combat|power-plays|pursuit",
            help="For a custom race; may be repeated.",
        ),
    ] = None,
    seed: Annotated[int, Option(help="Varies the rivals and the ground's texture.")] = 1337,
    handling: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Usually simulation with a wheel, simcade with keys, or a bike's or craft's own.",
            autocompletion=handlings,
        ),
    ] = None,
    weather: Annotated[
        str | None,
        Option(
            metavar="NAME[:MINUTES],...",
            help="clear by default; damp, rain, storm, snow or ice. A list changes as you drive.",
            autocompletion=weathers,
        ),
    ] = None,
    time_of_day: Annotated[
        str | None, Option(metavar="HH:MM", help="At the start; 13:00 if not given.")
    ] = None,
    time_scale: Annotated[
        float | None,
        Option(callback=between(0, 600), help="How many times faster the day passes; 0 stops it."),
    ] = None,
    assists: Annotated[
        str | None,
        Option(
            metavar="LIST",
            help="Such as abs,traction, or none. With a +, as in +abs, they add to the handling's.",
        ),
    ] = None,
    tune: Annotated[
        list[str] | None,
        Option(
            metavar="PRESET|FILE|KEY=VALUE",
            help="Change the car; may be repeated.",
            autocompletion=tunes,
        ),
    ] = None,
    gearbox: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="automatic by default; sequential or h-pattern.",
            autocompletion=gearboxes,
        ),
    ] = None,
    manual_clutch: Annotated[
        bool, Option("--manual-clutch", help="Leave the clutch to its pedal; the engine can stall.")
    ] = False,
    reverse: Annotated[bool, Option("--reverse", help="Drive the track backwards.")] = False,
    ghost: Annotated[
        Path | None, Option(metavar="LOG", help="Race the best lap of this log or replay.")
    ] = None,
    controller: Annotated[
        Path | None, Option(metavar="FILE.py", help="Your own code, run each frame.")
    ] = None,
    vehicle: Annotated[
        Path | None, Option(metavar="FILE", help="Your own vehicle: a .py, an .fmu or its map.")
    ] = None,
    hands_off: Annotated[
        bool, Option("--hands-off", help="With --emulate: nobody holds the rim.")
    ] = False,
    second_player: Annotated[
        str | None,
        Option(
            metavar="PROFILE|keys|autopilot",
            help="Split the screen with a second driver.",
            autocompletion=second_players,
        ),
    ] = None,
    second_car: Annotated[
        str | None,
        Option(
            metavar="NAME|FILE",
            help="That driver's car, if not the same.",
            autocompletion=shipped("car"),
        ),
    ] = None,
    join: Annotated[
        str | None, Option(metavar="INVITE|FILE", help="Race on the server of this invite.")
    ] = None,
    name: Annotated[
        str | None, Option(metavar="TEXT", help="Yours, on servers. It is remembered.")
    ] = None,
    spectate: Annotated[bool, Option("--spectate", help="With --join: only watch.")] = False,
    driving: Driving,
    as_json: Json = False,
    presentation: Presentation,
) -> None:
    """Drive, with force feedback, sound, a cockpit view and a log."""
    from rig.racing.options import RaceOptions
    from rig.supervisor.launch import launch
    from rig.supervisor.menu_loop import drive_from_menus, wants_menus
    from rig.terminal.summary import print_summary

    request = replace(
        driving.request(presentation),
        car=car,
        track=track,
        handling=handling,
        weather=weather,
        time_of_day=time_of_day,
        time_scale=time_scale,
        assists=assists,
        tune=tuple(tune or ()),
        gearbox=gearbox,
        manual_clutch=manual_clutch,
        reverse=reverse,
        race=RaceOptions(
            mode=mode,
            rivals=rivals,
            rival_cars=tuple(rival_car or ()),
            skill=skill,
            grid=grid,
            practice_minutes=practice,
            qualifying_minutes=qualifying,
            start=start,
            toggles=tuple(toggles or ()),
        ),
        seed=seed,
        ghost=ghost,
        hands_off=hands_off,
        second_player=second_player,
        second_car=second_car,
        join=join,
        name=name,
        spectate=spectate,
    )
    if second_car and not second_player:
        raise UsageError("--second-car is the second player's. Add --second-player.")
    if second_player and vehicle:
        raise UsageError("An outside vehicle drives alone. Leave out --second-player.")
    if hands_off and not request.emulate:
        raise UsageError("--hands-off takes the emulated hands off the rim. Add --emulate direct.")
    if controller or vehicle:
        from rig.scripting.options import with_user_code

        request = with_user_code(request, controller, vehicle)
    if join is not None:
        from rig.supervisor.joining import join_server

        with error_object(as_json):
            code = join_server(request, as_json=as_json)
        raise typer.Exit(code)
    if spectate:
        raise UsageError("--spectate watches a race on a server. Add --join.")
    if wants_menus(request) and not as_json:
        raise typer.Exit(drive_from_menus(request))
    raise typer.Exit(print_summary(*launch(request), as_json=as_json).exit_code)
