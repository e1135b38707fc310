"""From what the user asked for to a running drive: finds the devices and reads every file."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from calibration.profile.store import profile_path
from drivers.emulated.model import wheel_models
from drivers.emulated.wheel import emulated_identity
from rig.errors import UsageError
from rig.ffb.tuning import keep_deadband, keep_feel
from rig.log.catalogue import reserve_log
from rig.log.ghost_lap import load_ghost
from rig.log.layout import JOINED_KEY
from rig.log.meta import meta_text
from rig.log.reader import LogError
from rig.protocol.consumers import CONSUMERS
from rig.protocol.drive_config import DriveConfig, Outcome
from rig.protocol.messages import Setup
from rig.racing.drive_request import DriveRequest, world_for
from rig.racing.records import ghost_for
from rig.supervisor.kept_window import KeptWindow
from rig.supervisor.main import Supervisor
from rig.supervisor.rigs import choose_rigs, second_driver, steers_by_keys
from rig.terminal.dashboard import KEY_HELP, ONLINE_KEY_HELP
from rig.terminal.terminal import Terminal
from rig.text.briefing import button_advice
from rig.version import version
from sim.formats.text import shipped_names
from sim.spec import PHYSICS_VERSION, WorldSpec
from sim.track.load import load_track_with_notes
from sim.vehicles.parts.spec import Tune
from sim.vehicles.parts.tuning import find_saved_tune

if TYPE_CHECKING:
    from rig.menu.menus import Menus
    from rig.supervisor.server_link import ServerLink


def launch(request: DriveRequest) -> tuple[Outcome, Path | None]:
    """Run a drive to its end. Return how it went, and its log if it got as far as a frame."""
    return run_plan(request, *make_plan(request))


def run_plan(
    request: DriveRequest,
    plan: DriveConfig,
    notes: list[str],
    menus: "Menus | None" = None,
    window: KeptWindow | None = None,
    server: "ServerLink | None" = None,
) -> tuple[Outcome, Path | None]:
    players = plan.players
    car = plan.world.entries[players[0]].car
    log = reserve_log(request.log, f"{plan.world.track.name} {car.name}")
    plan = msgspec.structs.replace(plan, started_unix_ns=time.time_ns())
    own_files = {
        "controller": request.controller,
        "vehicle": request.vehicle and request.vehicle.path,
    }
    metadata = _metadata(plan) | {name: path.name for name, path in own_files.items() if path}
    if server:
        metadata[JOINED_KEY] = server.invite.fingerprint.hex()
    setup = Setup(
        plan.world,
        str(log),
        plan.started_unix_ns,
        metadata | {"meta": meta_text(request.meta)},
        players=players,
        menus=menus is not None,
        controller=str(own_files["controller"] or ""),
        vehicle=str(own_files["vehicle"] or ""),
        button_advice=_button_advice(plan),
    )
    consumers = request.presentation.consumers
    consumers += [each for each in CONSUMERS if own_files.get(each.name)]
    if request.presentation.audio:
        consumers += [each for each in CONSUMERS if 0 < each.player < len(players)]
    setup = setup.presented(request.presentation, plan.rigs[0].profile.devices)
    with Terminal(plan.world, ONLINE_KEY_HELP if server else KEY_HELP, players) as terminal:
        for note in notes:
            terminal.say(note)
        supervisor = Supervisor(plan, setup, terminal, menus, server.loop_end if server else None)
        outcome = supervisor.run(consumers, window)
        for line in _keep_feels(request, plan, outcome, menus):
            terminal.say(line)
    if not (outcome.progress.frames or outcome.tally.get("frames_written")):
        log.unlink(missing_ok=True)
        return outcome, None
    return outcome, log


def _button_advice(plan: DriveConfig) -> tuple[str, ...]:
    """The keys reach only the first wheel's driver, and only if nobody else drives with them."""
    race, are_keys_free = plan.world.race, plan.second_driver != "keyboard"
    return tuple(
        button_advice(race.mode, rig.profile.buttons, are_keys_free and not player)
        if race and rig.has_wheel
        else ""
        for player, rig in enumerate(plan.rigs)
    )


def _keep_feels(
    request: DriveRequest, plan: DriveConfig, outcome: Outcome, menus: "Menus | None"
) -> Iterator[str]:
    """Save what was adjusted in the profile, and say so."""
    rig = plan.rigs[0]
    wheels = [emulated_identity(wheel_models()[rig.emulate])] if rig.emulate else []
    feels = [(plan.world.entries[plan.players[0]].car.name, outcome.progress.feel_changed)]
    feels += menus.feel.changes_by_car().items() if menus else ()
    for car, changed in feels:
        if changed:
            yield keep_feel(profile_path(request.profile, wheels), rig.profile.feel, car, changed)
    second = outcome.progress.second
    if second and second.feel_changed and plan.second_driver == "wheel":
        path, car = profile_path(request.second_player), plan.world.entries[1].car.name
        yield keep_feel(path, plan.rigs[1].profile.feel, car, second.feel_changed)
    if menus and menus.feel.needs_a_new_drive:
        yield keep_deadband(profile_path(request.profile, wheels), menus.feel.deadband_compensation)


def make_plan(request: DriveRequest) -> tuple[DriveConfig, list[str]]:
    """Return the plan, and what the user should know about it."""
    rigs, notes = choose_rigs(request)
    second = second_driver(request)
    by_keys = not request.autopilot and steers_by_keys(rigs[0])
    second_by_keys = second not in (None, "autopilot") and steers_by_keys(rigs[1])
    open_ended = request.laps is None and request.seconds is None
    world, taken_over = request.take_over or (world_for(request, by_keys, second_by_keys), b"")
    if request.take_over and world.humans[1:]:
        raise UsageError("A drive of several people cannot be taken over by one. Watch it instead.")
    notes += _about_the_world(request, world)
    ghost = request.ghost or ghost_for(world, by_autopilot=request.autopilot)
    try:
        ghost_lap = load_ghost(ghost, world.track) if ghost else None
    except LogError as error:
        if request.ghost:
            raise
        ghost_lap = None
        notes.append(f"The record's ghost is left out. {error}")
    plan = DriveConfig(
        world=world,
        taken_over=taken_over,
        ghost=ghost_lap,
        rigs=rigs,
        second_driver=second,
        autopilot=request.autopilot,
        arm=request.arm,
        fast=request.fast,
        hands_off=request.hands_off,
        laps=1 if request.fast and open_ended else request.laps,
        seconds=request.seconds,
    )
    return plan, list(dict.fromkeys(notes))


def _about_the_world(request: DriveRequest, world: WorldSpec) -> Iterator[str]:
    """Say where it is not what the options alone would suggest."""
    race, car = world.race, world.entries[0].car
    if not request.take_over:
        if request.track and request.track.lower() not in shipped_names("track"):
            notes = load_track_with_notes(request.track)[1]
            yield from (f"{world.track.name}: {note}" for note in notes)
        if car.tune != Tune() and (saved := find_saved_tune(car)):
            yield f"{car.name} starts from the tune saved in {saved}."
        most_laps = (race and race.laps) or (None if world.track.closed else 1)
        if request.laps and most_laps and most_laps < request.laps:
            yield f"This drive ends after lap {most_laps}, whatever --laps says."
        if len(world.entries) == 1 and request.race.rival_cars:
            yield "There is no rival to drive the --rival-car. Add --rivals."
    if world.outside_vehicle:
        yield (
            f"{world.outside_vehicle} moves the car, with the body and voice of the {car.name}. "
            "Its log will play, but cannot be verified."
        )
    if race:
        yield f"{race.mode.id}: {race.mode.objective.rstrip('.')}."


def _metadata(plan: DriveConfig) -> dict[str, str]:
    identities = (each.identity for each in plan.rigs[0].devices.values())
    devices = [f"{identity.name} ({identity.usb_id})" for identity in identities]
    return {
        "rig_version": version(),
        "physics_version": str(PHYSICS_VERSION),
        "mode": plan.world.race.mode.id if plan.world.race else "",
        "devices": wheel_models()[plan.rigs[0].emulate].name
        if plan.rigs[0].emulate
        else ", ".join(devices),
        "profile": msgspec.json.encode(plan.rigs[0].profile).decode(),
    }
