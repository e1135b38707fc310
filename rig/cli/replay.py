"""`rig replay`: its options."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from rig.cli.driving import Driving
from rig.cli.groups import option_group
from rig.cli.options import Json, between
from rig.cli.presentation import choose_presentation
from rig.errors import UsageError
from rig.protocol.settings import Presentation


@option_group("driving", Driving)
@option_group("presentation", choose_presentation)
def replay(
    *,
    source: Annotated[Path, Argument(metavar="LOG", help="A log, or a replay-only copy.")],
    from_s: Annotated[
        float,
        Option("--from", metavar="SECONDS", callback=between(0, 1e7), help="Begin here."),
    ] = 0.0,
    speed: Annotated[float, Option(callback=between(0.125, 8), help="Watch at this speed.")] = 1.0,
    car_index: Annotated[
        int | None, Option(min=0, metavar="N", help="Follow this one of the cars, from 0.")
    ] = None,
    verify: Annotated[
        bool, Option("--verify", help="Simulate it again, and name the first frame that differs.")
    ] = False,
    copy: Annotated[
        Path | None, Option(metavar="FILE", help="Write a small replay-only copy, for sharing.")
    ] = None,
    take_over: Annotated[
        bool, Option("--take-over", help="Drive on from there, in a new log, with these options:")
    ] = False,
    driving: Driving,
    as_json: Json = False,
    presentation: Presentation,
) -> None:
    """Watch, verify, copy or take over a logged drive."""
    if verify + take_over + (copy is not None) > 1:
        raise UsageError("Choose one of --verify, --copy and --take-over.")
    if from_s and (verify or copy):
        raise UsageError("--verify and --copy take the whole drive. Leave out --from.")
    if car_index and (verify or copy or take_over):
        raise UsageError("--car-index chooses a car to watch. Leave it out here.")
    if driving != Driving() and not take_over:
        raise UsageError(
            "A replay alone drives nothing and moves no motor. "
            "Add --take-over, or leave out the driving options."
        )

    from rig.cli import replay_reports as actions
    from rig.log.compact_log import open_recording
    from rig.supervisor.launch import launch
    from rig.terminal.summary import print_summary

    recording = open_recording(source)
    if verify:
        raise typer.Exit(actions.report_verification(recording, as_json=as_json))
    if copy:
        actions.write_copy(recording, copy, as_json=as_json)
    elif not take_over:
        actions.show(recording, from_s, speed, car_index, presentation, as_json=as_json)
    else:
        state = actions.state_at(recording, from_s)
        request = replace(driving.request(presentation), take_over=state)
        raise typer.Exit(print_summary(*launch(request), as_json=as_json).exit_code)
