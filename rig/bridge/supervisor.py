"""The command's own process: starts the others and the game, shows the meters, and relays keys."""

import os
import select
import signal
import subprocess
import tempfile
import time
from collections import deque
from contextlib import ExitStack, suppress
from typing import IO

import msgspec

from drivers.safety.guardian_link import start_guardian
from drivers.virtual.wheel import VirtualWheel
from rig.bridge.game import GameProcess
from rig.bridge.messages import BridgeConfig, BridgeStatus, FromBridge
from rig.bridge.outcome import BridgeOutcome
from rig.bridge.screen import LastSecond, bridge_panel
from rig.bridge.tuning import value_text
from rig.log.carless_recorder import CarlessRecorder
from rig.protocol.drive_config import Failed, LoopCommand
from rig.protocol.messages import STOP_SIGNALS, Notice
from rig.protocol.sockets import drain, offer, setup_file, socket_pair
from rig.supervisor.child import cause_of_death, spawn, wait_or_kill
from rig.terminal.console import TerminalDisplay, TerminalKeys, handling
from rig.terminal.terminal import PLAIN_STATUS_EVERY_S, REDRAW_EVERY_S, typed_commands
from sim.channels import FRAME_HZ

LOOK_EVERY_S = 0.05
IN_TOUCH_S, LOOP_SILENT_S, LOOP_EXIT_S = 0.5, 2.0, 8.0
REPORT_BYTES = 16384


class BridgeSupervisor:
    def __init__(
        self,
        config: BridgeConfig,
        outcome: BridgeOutcome,
        display: TerminalDisplay,
        recorder: CarlessRecorder,
        game: GameProcess | None,
    ) -> None:
        self._config, self._outcome, self._display = config, outcome, display
        self._recorder, self._game = recorder, game
        self._keys = TerminalKeys()
        self._line, self._loop_end = socket_pair()
        self._reports: msgspec.msgpack.Decoder[FromBridge] = msgspec.msgpack.Decoder(FromBridge)
        self._status: BridgeStatus | None = None
        self._rows: deque[bytes] = deque(maxlen=FRAME_HZ)
        self._quit_at_s: float | None = None
        self._silent_s, self._drawn_s = 0.0, time.monotonic()
        self._told_of_log = False
        self._loop: subprocess.Popen[bytes]

    def run(self, wheel: VirtualWheel) -> None:
        """Return once the motor is let go and the devices are put back. The game may still run."""
        with ExitStack() as stack:
            stack.enter_context(handling(self._interrupt, *STOP_SIGNALS))
            errors = stack.enter_context(tempfile.TemporaryFile())
            self._start_processes(stack, wheel, errors)
            while self._status is None and self._loop.poll() is None:
                self._look()
            if self._status and not self._quit_at_s:
                stack.enter_context(self._keys)
                if self._game:
                    self._game.start(wheel.node, self._config.settings.usb_id)
            while self._loop.poll() is None:
                self._look()
            self._hear_loop()
            if self._loop.returncode and not (self._quit_at_s and self._status is None):
                cause = cause_of_death(self._loop.returncode, errors)
                self._outcome.failure = f"the loop stopped ({cause})"
            elif self._outcome.failure and errors.seek(0, os.SEEK_END):
                self._outcome.failure += f" ({cause_of_death(1, errors)})"

    def _start_processes(self, stack: ExitStack, wheel: VirtualWheel, errors: IO[bytes]) -> None:
        """Only the loop keeps its sockets, so its death ends the guardian and the receiver."""
        with ExitStack() as handed_over:
            handed_over.enter_context(self._loop_end)
            config_file = setup_file(self._config)
            handed_over.callback(os.close, config_file)
            loop_end, receiver_end = (handed_over.enter_context(end) for end in socket_pair())
            descriptors = [wheel.descriptor, receiver_end.fileno()]
            receiver = spawn("drivers.virtual.receiver", descriptors, [wheel.node], errors)
            stack.callback(_end_receiver, receiver)
            descriptors = [
                config_file,
                self._loop_end.fileno(),
                wheel.descriptor,
                loop_end.fileno(),
            ]
            if self._config.rig.motor or self._config.rig.emulate:
                guardian, line = start_guardian()
                stack.callback(wait_or_kill, guardian, 5.0)
                descriptors.append(handed_over.enter_context(line).fileno())
            else:
                descriptors.append(-1)
            self._loop = spawn("rig.bridge.loop", descriptors, [], errors)
            stack.callback(wait_or_kill, self._loop, LOOP_EXIT_S)
            stack.enter_context(self._line)

    def _look(self) -> None:
        began_s = time.monotonic()
        select.select(self._keys.descriptors, [], [], LOOK_EVERY_S)
        for command in typed_commands(self._keys):
            if command == "quit":
                self._quit()
            elif command != "arm" or self._silent_s < IN_TOUCH_S:  # A late Enter would surprise.
                self._order(LoopCommand(command))
        self._order(LoopCommand())
        # Time that this process itself spent frozen is no evidence against the loop.
        before_s = self._silent_s
        self._silent_s += min(time.monotonic() - began_s, 4 * LOOK_EVERY_S)
        self._hear_loop()
        if self._status and not self._quit_at_s and before_s < LOOP_SILENT_S <= self._silent_s:
            self._display.say("The loop is not running, and its force has lapsed. Ctrl-C ends it.")
        if self._quit_at_s:
            self._hasten_exit(time.monotonic() - self._quit_at_s)
        elif self._game and self._game.exit_code is not None:
            self._quit()
        self._draw()

    def _hear_loop(self) -> None:
        for message in filter(None, drain(self._line, REPORT_BYTES)):
            self._silent_s = 0.0
            match self._reports.decode(message):
                case BridgeStatus() as status:
                    self._follow(status)
                case Notice(text):
                    self._display.say(text)
                case Failed(text):
                    self._outcome.failure = text.rstrip(".")
        if self._recorder.trouble and not self._told_of_log:
            self._told_of_log = True
            cause = f"Cannot write the log {self._outcome.log}: {self._recorder.trouble}."
            self._display.say(f"{cause} The bridge goes on without it.")

    def _follow(self, status: BridgeStatus) -> None:
        before, missing = self._status, self._outcome.devices_missing
        self._status = status
        self._rows.append(status.row)
        self._recorder.add(status.row)
        self._outcome.follow(status)
        if status.motor and status.motor != (before and before.motor):
            self._display.say(status.motor)
        was_tuned = before and (status.settings, status.chosen) != (before.settings, before.chosen)
        if was_tuned and not self._display.is_live:
            self._display.say(f"{status.chosen}: {value_text(status.settings, status.chosen)}")
        has_returned = self._outcome.devices_missing < missing
        if has_returned and self._game and self._game.can_reach_the_rig():
            self._display.say(
                "NOT PROTECTED: a device came back under a number that the game can open, round "
                "the torque cap. End the game and start it again."
            )

    def _draw(self) -> None:
        every_s = REDRAW_EVERY_S if self._display.is_live else PLAIN_STATUS_EVERY_S
        if self._status and time.monotonic() - self._drawn_s >= 0.9 * every_s:
            self._drawn_s, last = time.monotonic(), LastSecond(self._rows)
            if self._display.is_live:
                self._display.draw(bridge_panel(self._outcome.game, self._status, last))
            else:
                self._display.say(last.as_line())

    def _interrupt(self, number: int, frame: object) -> None:
        if self._game:
            self._game.was_ended = True  # Ctrl-C reaches it too, and is no failure of the game's.
        self._quit()

    def _quit(self) -> None:
        self._quit_at_s = self._quit_at_s or time.monotonic()
        self._order(LoopCommand("quit"))

    def _hasten_exit(self, waited_s: float) -> None:
        if waited_s > LOOP_EXIT_S:
            self._loop.kill()
        elif waited_s > IN_TOUCH_S:  # If it is frozen, it still has to put the devices back.
            self._loop.send_signal(signal.SIGCONT)

    def _order(self, order: LoopCommand) -> None:
        offer(self._line, msgspec.msgpack.encode(order))


def _end_receiver(receiver: "subprocess.Popen[bytes]") -> None:
    """It has nothing to put back. Its death can wait on a game, until the virtual wheel is gone."""
    receiver.kill()
    with suppress(subprocess.TimeoutExpired):
        receiver.wait(IN_TOUCH_S)
