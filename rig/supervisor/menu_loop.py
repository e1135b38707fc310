"""One drive after another, as the menus choose them."""

import sys
from dataclasses import replace

from calibration.profile.schema import ProfileError
from rig.log.reader import LogError
from rig.menu.memory import memory_path, recalled, remember
from rig.menu.menus import Menus
from rig.protocol.drive_config import DriveConfig, MenuStart
from rig.protocol.settings import screen_name
from rig.racing.drive_request import DriveRequest
from rig.supervisor.launch import make_plan, run_plan
from rig.terminal.summary import print_summary
from sim.formats.text import FileError


def wants_menus(request: DriveRequest) -> bool:
    """A command that says what to drive, or for how long, may be a script's, and must not wait."""
    given = [request.car, request.track, request.race.mode, request.laps, request.seconds]
    given += [str(own) for own in (request.controller, request.vehicle) if own]
    scripted = request.autopilot or request.arm or any(each is not None for each in given)
    return request.presentation.view is not None and not scripted


def drive_from_menus(request: DriveRequest) -> int:
    """Return the exit code, which is a failure if that of any drive was."""
    start: MenuStart = "open"
    code, news = 0, ""
    request, plan, notes = first_drive(request)
    while True:
        menus = Menus(request, plan, start, news)
        outcome, log = run_plan(request, plan, notes, menus)
        exit_code, ruling = print_summary(outcome, log, as_json=False)
        code = max(code, exit_code)
        news = f"Last drive: {ruling.reason}" if ruling and outcome.progress.laps else ""
        if menus.chosen is None or outcome.failure or outcome.interrupted:
            return code
        try:
            remember(menus.chosen)
        except ProfileError as error:
            print(f"These choices will not be remembered. {error}", file=sys.stderr)
        # A log that was asked for by name goes to the first drive that has a frame.
        request, start = replace(menus.chosen, log=None if log else request.log), "closed"
        plan, notes = make_plan(request)


def first_drive(asked: DriveRequest) -> tuple[DriveRequest, DriveConfig, list[str]]:
    """Begin from the last choices, if there is a screen to show them on and they still start."""
    try:
        request = recalled(asked) if screen_name() else asked
        return request, *make_plan(request)
    except (FileError, LogError) as error:
        plan, notes = make_plan(asked)  # If the options themselves are at fault, this says so.
        return asked, plan, [*notes, f"The choices in {memory_path()} are left out. {error}"]
