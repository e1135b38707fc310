"""One drive after another, as the menus choose them."""

from dataclasses import replace

from rig.loop.launch import Request, make_plan, run_plan
from rig.loop.plan import MenuStart
from rig.loop.summary import print_summary
from rig.menu.menus import Menus


def wants_menus(request: Request) -> bool:
    """A command that says what to drive, or for how long, may be a script's, and must not wait."""
    given = (request.car, request.track, request.race.mode, request.laps, request.seconds)
    scripted = request.autopilot or request.arm or any(each is not None for each in given)
    return request.presentation.view is not None and not scripted


def drive_from_menus(request: Request) -> int:
    """Return the exit code, which is a failure if that of any drive was."""
    start: MenuStart = "open"
    code = 0
    while True:
        plan, notes = make_plan(request)
        menus = Menus(request, plan, start)
        outcome, log = run_plan(request, plan, notes, menus)
        code = max(code, print_summary(outcome, log, as_json=False))
        if menus.chosen is None or outcome.failure or outcome.interrupted:
            return code
        # A log that was asked for by name goes to the first drive that has a frame.
        request, start = replace(menus.chosen, log=None if log else request.log), "closed"
