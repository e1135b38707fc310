"""From what the user asked for to a running bridge: finds the devices and reads every file."""

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from calibration.hardware.open_motor import TorqueOptions, about_rating, limits
from calibration.hardware.selection import HardwareOptions, RigConfig, choose
from calibration.profile.binding import steering_key
from calibration.profile.schema import ProfileError
from calibration.profile.store import exists, load_profile
from drivers.device import DeviceError
from drivers.emulated.model import wheel_models
from drivers.emulated.wheel import emulated_identity
from drivers.virtual.uinput_device import virtual_wheel
from drivers.virtual.wheel import BUTTON_CODES, NAME, VirtualWheel
from rig.bridge.controls import lay_out_buttons
from rig.bridge.game import GameProcess, name_of_game, require_runnable
from rig.bridge.messages import BridgeConfig
from rig.bridge.outcome import BridgeOutcome
from rig.bridge.settings import changes_between, load_settings, save_settings, settings_path
from rig.bridge.supervisor import BridgeSupervisor
from rig.log.carless_recorder import CarlessRecorder
from rig.log.catalogue import reserve_log
from rig.terminal.console import TerminalDisplay, has_keyboard, printable
from rig.version import version

UNPROTECTED = (
    "NOT PROTECTED: with no game named, the real wheel stays in sight. A game that opens it drives "
    "the motor directly, with no torque cap, no arming and no Space key. Start the game as "
    "`rig bridge -- GAME` to hide the real wheel from it."
)


class BridgeRequest(NamedTuple):
    command: tuple[str, ...]
    game: str | None
    profile: str | None
    emulate: str | None
    hardware: HardwareOptions
    torque: TorqueOptions
    arm: bool
    seconds: float | None
    log: Path | None
    usb_id: str | None
    keeps_stdout: bool  # whether the game may write there
    stand_in: int | None  # a socket in place of uinput


def run_bridge(request: BridgeRequest) -> BridgeOutcome:
    require_runnable(request.command)
    game = request.game or name_of_game(request.command, os.environ)
    path = settings_path(game)
    settings = load_settings(path)
    settings = replace(settings, usb_id=request.usb_id or settings.usb_id)
    rig = _choose_rig(request)
    buttons = {key: found.buttons for key, found in rig.devices.items()}
    layout, left_out = lay_out_buttons(rig.profile, buttons, steering_key(rig.profile) or "")
    config = BridgeConfig(rig, settings, layout, request.arm, request.seconds)
    outcome = BridgeOutcome(game, settings, path)
    # The wheel goes first at the end, since a game may be waiting on it.
    with TerminalDisplay(sys.stderr) as display, ExitStack() as ending, ExitStack() as stack:
        wheel = (
            stack.enter_context(virtual_wheel(settings.usb_id))
            if request.stand_in is None
            else VirtualWheel(request.stand_in, "")
        )
        os.set_blocking(wheel.descriptor, False)
        outcome.virtual_wheel = wheel.node
        outcome.log = log = reserve_log(request.log, f"bridge {game}")
        process = None
        if request.command:
            output = log.with_name(f"{log.name}.txt")
            process = GameProcess(request.command, rig, output, request.keeps_stdout)
            ending.callback(_end_game, process, outcome, display)
        recorder = CarlessRecorder(log, _metadata(config, game))
        ending.callback(_close_log, recorder, outcome)
        ending.callback(_keep_settings, config, outcome, display)
        for note in dict.fromkeys(_notes(request, config, outcome, left_out)):
            display.say(note)
        BridgeSupervisor(config, outcome, display, recorder, process).run(wheel)
    return outcome


def _choose_rig(request: BridgeRequest) -> RigConfig:
    if request.emulate:
        wheel = emulated_identity(wheel_models()[request.emulate])
        rig = RigConfig(load_profile(request.profile, [wheel]), emulate=request.emulate)
    else:
        rig = choose(request.profile, request.hardware)
    limits(rig.profile, request.torque, rig.motor)  # A cap that is not allowed is refused now.
    if not (rig.has_wheel or rig.emulate):
        remedy = "Plug it in, or run `rig doctor`. `--emulate direct` tries the bridge without one."
        raise DeviceError(" ".join(["No wheel was found.", *rig.complaints, remedy]))
    return replace(rig, torque=request.torque)


def _notes(
    request: BridgeRequest, config: BridgeConfig, outcome: BridgeOutcome, left_out: int
) -> Iterator[str]:
    rig, path = config.rig, outcome.settings_file
    yield from (*rig.profile.notes, *rig.complaints)
    yield from (f"Using {each.identity.name}." for each in rig.devices.values())
    if rig.motor and (line := about_rating(rig.motor, rig.profile, request.torque)):
        yield line
    place = f" at {outcome.virtual_wheel}" * bool(outcome.virtual_wheel)
    yield f'Games see "{NAME}" ({config.settings.usb_id}){place}.'
    if left_out:
        yield f"It has {len(BUTTON_CODES)} buttons, so the rig's last {left_out} are left out."
    if exists(path):
        yield f"The settings for {outcome.game} are from {path}."
    else:
        yield f"{outcome.game} has no settings yet. Any that you change are saved in {path}."
    if not (rig.motor or rig.emulate):
        yield "There is no motor, so a game gets the controls alone."
    elif not (request.arm or has_keyboard() or "arm" in rig.profile.buttons):
        yield "With no terminal and no arm button, nothing can arm the motor. Give --arm."
    if request.command:
        yield f"Starting {shlex.quote(request.command[0])} with the real devices hidden from it."
    else:
        yield UNPROTECTED


def _metadata(config: BridgeConfig, game: str) -> dict[str, str]:
    rig = config.rig
    devices = [f"{one.identity.name} ({one.identity.usb_id})" for one in rig.devices.values()]
    return {
        "rig_version": version(),
        "game": printable(game),
        "devices": wheel_models()[rig.emulate].name if rig.emulate else ", ".join(devices),
        "profile": msgspec.json.encode(rig.profile).decode(),
        "settings": msgspec.json.encode(config.settings).decode(),
    }


def _close_log(recorder: CarlessRecorder, outcome: BridgeOutcome) -> None:
    recorder.close()
    outcome.frames_written = recorder.frames_written
    if outcome.log and not outcome.frames:
        outcome.log.unlink(missing_ok=True)
        outcome.log = None


def _end_game(process: GameProcess, outcome: BridgeOutcome, display: TerminalDisplay) -> None:
    if not process.end():
        display.say("The game was asked to end, and is still running. It has no wheel now.")
    outcome.hidden, outcome.game_exit_code = sorted(map(str, process.hidden)), process.exit_code
    if failure := process.failure():
        outcome.failure = outcome.failure or failure
        for line in process.last_words():
            display.say(line)
    if process.output:
        display.say(f"The game's own output is in {process.output}.")


def _keep_settings(config: BridgeConfig, outcome: BridgeOutcome, display: TerminalDisplay) -> None:
    if changed := changes_between(config.settings, outcome.settings):
        text = ", ".join(f"{keys[-1]} = {str(value).lower()}" for keys, value in changed.items())
        try:
            save_settings(outcome.settings_file, changed)
        except ProfileError as error:
            display.say(f"The settings ({text}) were not saved: {error}")
        else:
            display.say(f"Saved {text} in {outcome.settings_file}.")
