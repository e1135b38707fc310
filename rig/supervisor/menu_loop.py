"""One drive after another, as the menus choose them."""

import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from calibration.profile.schema import ProfileError
from rig.errors import UsageError, plain_words
from rig.log.reader import LogError
from rig.menu.memory import memory_path, recalled, remember
from rig.menu.menus import Menus, Review
from rig.protocol.drive_config import DriveConfig, MenuStart, ScoredProgress
from rig.protocol.settings import screen_name
from rig.racing.drive_request import DriveRequest
from rig.supervisor.kept_window import KeptWindow
from rig.supervisor.launch import make_plan, run_plan
from rig.supervisor.review import open_analysis, watch_from_menu
from rig.terminal.summary import print_summary
from sim.formats.text import FileError


def wants_menus(request: DriveRequest) -> bool:
    """A command that says how long to drive, or who is to, may be a script's, and must not wait."""
    given = (request.laps, request.seconds, request.controller, request.vehicle)
    scripted = request.autopilot or request.arm or any(each is not None for each in given)
    return request.presentation.view is not None and not scripted


def drive_from_menus(request: DriveRequest) -> int:
    """Return the exit code, which is a failure if that of any drive was."""
    starts_at_once = (request.car, request.track, request.race.mode) != (None, None, None)
    start: MenuStart = "closed" if starts_at_once else "open"
    request, plan, notes = (
        (request, *make_plan(request)) if starts_at_once else first_drive(request)
    )
    code, news = 0, ""
    last: ScoredProgress | None = None
    last_log: Path | None = None
    with closing(KeptWindow()) as window:
        while True:
            menus = Menus(request, plan, start, news, last if start == "open" else None)
            outcome, log = run_plan(request, plan, notes, menus, window)
            goes_on = (menus.chosen or menus.review) and not (
                outcome.failure or outcome.interrupted
            )
            if not goes_on:
                window.close_window()
            exit_code, ruling = print_summary(outcome, log, as_json=False)
            code = max(code, exit_code)
            if not goes_on:
                return code
            news = f"Last drive: {ruling.reason}" if ruling and outcome.progress.laps else ""
            if log:  # One that was asked for by name goes to the first drive that has a frame.
                last, last_log, request = outcome.progress, log, replace(request, log=None)
            if menus.chosen and menus.chosen.join:
                request, start = replace(menus.chosen, join=None, log=request.log), "open"
                last, line = None, _race_online(menus.chosen, window)
                if line is None:
                    return code
                news = line
            elif menus.chosen:
                _remember(menus.chosen)
                request, start = replace(menus.chosen, log=request.log), "closed"
            elif menus.review:
                request, start = replace(menus.review.request, log=request.log), "open"
                line = _review(menus.review, last_log, plan, window)
                if line is None:
                    return code
                news = f"{news} {line}".strip()
            plan, notes = make_plan(request)


def _race_online(request: DriveRequest, window: KeptWindow) -> str | None:
    """Return a line for the menu that follows, or None if the driver quit instead."""
    from rig.supervisor.joining import Visit

    try:
        visit = Visit(replace(request, second_player=None, log=None), as_json=False, window=window)
        visit.run()
    except (FileError, ProfileError, UsageError, OSError) as error:
        print(f"rig: {plain_words(error)}", file=sys.stderr)
        return plain_words(error)
    return None if visit.has_quit else visit.last_word


def _remember(request: DriveRequest) -> None:
    try:
        remember(request)
    except ProfileError as error:
        print(f"These choices will not be remembered. {error}", file=sys.stderr)


def _review(review: Review, log: Path | None, plan: DriveConfig, window: KeptWindow) -> str | None:
    """Return a line for the menu that follows, or None if the driver quit instead."""
    if review.kind == "results" or (log := review.path or log) is None:
        return ""
    try:
        if review.kind == "replay":
            return (
                ""
                if watch_from_menu(log, review.request.presentation, plan.rigs[0], window)
                else None
            )
        line = open_analysis(log)
    except (FileError, LogError, UsageError, OSError) as error:
        line = f"There is no {review.kind}: {plain_words(error)}"
    print(line, file=sys.stderr)
    return line


def first_drive(asked: DriveRequest) -> tuple[DriveRequest, DriveConfig, list[str]]:
    """Begin from the last choices, if there is a screen to show them on and they still start."""
    try:
        request = recalled(asked) if screen_name() else asked
        return request, *make_plan(request)
    except (FileError, LogError) as error:
        plan, notes = make_plan(asked)  # If the options themselves are at fault, this says so.
        return asked, plan, [*notes, f"The choices in {memory_path()} are left out. {error}"]
