"""The command's own process: starts the others, relays keys and signals, and ends them in order."""

import os
import select
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import msgspec

from drivers.safety.guardian_link import start_guardian
from rig.protocol.consumers import CONSUMERS, Consumer
from rig.protocol.drive_config import (
    Compiling,
    DriveConfig,
    DriverName,
    Failed,
    FromLoop,
    FromSupervisor,
    LapFrame,
    LoopCommand,
    Outcome,
    Progress,
    ScoredProgress,
    SecondPlayer,
    Start,
)
from rig.protocol.frame import layout_of
from rig.protocol.menu_page import MenuEvent, MenuPress
from rig.protocol.messages import (
    ARMING,
    STOP_SIGNALS,
    Banner,
    Finished,
    Notice,
    Preferences,
    Ready,
    Setup,
)
from rig.protocol.outbox import Joiner
from rig.protocol.sockets import drain, offer, setup_file, socket_pair
from rig.racing.scoreboard import Scoreboard
from rig.supervisor.child import (
    LOSSLESS_HUNG_AFTER_S,
    Child,
    Keeper,
    cause_of_death,
    spawn,
    wait_or_kill,
)
from rig.terminal.console import handling
from rig.terminal.terminal import Terminal
from rig.text.standings import start_call_in

if TYPE_CHECKING:
    from rig.menu.menus import Menus

Result = TypeVar("Result")

LOOK_EVERY_S = 0.05
SLOW_CHILD_S = 30.0  # The drive then starts, and that child joins it when it can.
IN_TOUCH_S = 0.5
LOOP_SILENT_S = 2.0
LOOP_EXIT_S = 8.0


class Supervisor:
    def __init__(
        self,
        plan: DriveConfig,
        setup: Setup,
        terminal: Terminal,
        menus: "Menus | None" = None,
        client: socket.socket | None = None,
    ) -> None:
        """`client` is the line to the process that talks to a server. The loop gets a copy."""
        self._client = client
        self._plan, self._setup, self._terminal = plan, setup, terminal
        self._menus, self._outcome = menus, Outcome()
        self._children: dict[str, Child] = {}
        self._line, self._loop_end = socket_pair()
        self._joiner = Joiner()
        self._worker = ThreadPoolExecutor(1)
        self._guardians: list[subprocess.Popen[bytes]] = []
        self._loop_ready = self._loop_finished = False
        self._loop_silent_s = 0.0
        self._quit_at_s: float | None = None
        self._quits = 0
        self._scoreboard: Scoreboard  # from the start of the drive
        self._loop: subprocess.Popen[bytes]

    def run(self, consumers: list[Consumer], window: Keeper | None = None) -> Outcome:
        with ExitStack() as stack:
            stack.enter_context(handling(lambda *_: self._quit(), *STOP_SIGNALS))
            errors = stack.enter_context(tempfile.TemporaryFile())
            setup, plan = setup_file(self._setup), setup_file(self._plan)
            stack.enter_context(self._worker)
            stack.callback(os.close, setup)
            stack.callback(os.close, plan)
            stack.callback(self._end_children)
            for consumer in consumers:
                keeper = window if consumer.name == "view" else None
                self._children[consumer.name] = Child(
                    consumer, consumer.player, setup, self._terminal.say, keeper
                )
            with ExitStack() as handed_over:
                self._loop = spawn("rig.loop.main", [plan, *self._lines(handed_over)], [], errors)
            stack.callback(self._end_loop)
            self._watch()
            if self._loop.returncode and not (self._quit_at_s and self._outcome.driver is None):
                cause = cause_of_death(self._loop.returncode, errors)
                self._outcome.failure = f"the loop stopped ({cause})"
        self._outcome.interrupted = self._quit_at_s is not None
        return self._outcome

    def _lines(self, handed_over: ExitStack) -> list[int]:
        """Return the loop's sockets. Only the loop keeps them, so its death closes them all."""
        plan = self._plan
        guardians: list[socket.socket | None] = [None, None]
        for player, rig in enumerate(plan.rigs):
            if rig.motor or (rig.emulate and not plan.fast):
                guardian, guardians[player] = start_guardian()
                self._guardians.append(guardian)
        ends = {name: child.loop_end for name, child in self._children.items()}
        client = self._client and self._client.dup()
        lines = (
            self._loop_end,
            *guardians,
            client,
            *(ends.get(consumer.name) for consumer in CONSUMERS),
        )
        return [handed_over.enter_context(line).fileno() if line else -1 for line in lines]

    def _watch(self) -> None:
        looked_s = time.monotonic()
        while self._loop.poll() is None:
            select.select([self._line.fileno(), *self._terminal.descriptors], [], [], LOOK_EVERY_S)
            self._relay_keys()
            # Time that this process itself spent frozen is no evidence against the others.
            now_s = time.monotonic()
            waited_s, looked_s = min(now_s - looked_s, 4 * LOOK_EVERY_S), now_s
            self._hear_loop(waited_s)
            if self._quit_at_s:
                self._hasten_exit(now_s - self._quit_at_s)
                continue
            for child in self._children.values():
                if child.look(waited_s) and child.lossless:
                    self._order(LoopCommand("keyframe"))
                while child.menu_events:
                    self._press_in_menu(child.menu_events.pop(0))
            if self._outcome.driver:
                self._order(LoopCommand())
            else:
                self._start_when_ready()
        self._hear_loop(0.0)

    def _relay_keys(self) -> None:
        for command in self._terminal.commands():
            if command == "quit":
                self._quit()
            elif self._outcome.driver and (command not in ARMING or self._is_in_touch()):
                self._order(LoopCommand(command))

    def _is_in_touch(self) -> bool:
        """An Enter that lay waiting for the loop would start the motor by surprise."""
        return bool(self._outcome.progress.frame) and self._loop_silent_s < IN_TOUCH_S

    def _start_when_ready(self) -> None:
        settled = all(one.ready or one.given_up for one in self._children.values())
        if self._loop_ready and (settled or self._loop_silent_s > SLOW_CHILD_S):
            view = self._children.get("view")
            start, line = choose_driver(self._plan, has_window=bool(view and view.ready))
            second, second_line = choose_second_driver(self._plan, start, bool(view and view.ready))
            start = msgspec.structs.replace(
                start, window=bool(view and view.ready), second_driver=second
            )
            if self._menus and view and view.ready:
                start = msgspec.structs.replace(start, menu=self._menus.start)
            self._outcome.driver = start.driver
            layout = layout_of(self._plan.world, self._setup.players)
            self._scoreboard = Scoreboard(self._plan.world, layout, start.laps)
            self._terminal.begin_drive(second_line or line)
            self._order(start)

    def _hear_loop(self, waited_s: float) -> None:
        before_s, self._loop_silent_s = self._loop_silent_s, self._loop_silent_s + waited_s
        for report in waiting_reports(self._line, self._joiner):
            self._loop_silent_s = 0.0
            match report:
                case Compiling(what, share):
                    self._terminal.show_compiling(what, share)
                case Ready():
                    self._loop_ready = True
                case Finished():
                    self._loop_finished = True
                    self._resume_recorder()
                case Notice(text):
                    self._terminal.say(text)
                case Failed(text):
                    self._outcome.failure = text
                case LapFrame(frame):
                    self._scoreboard.count_laps(frame)
                case Progress():
                    self._follow(self._scoreboard.score(report))
                case MenuPress(event):
                    self._press_in_menu(event)
        if self._outcome.progress.frames and before_s < LOOP_SILENT_S <= self._loop_silent_s:
            self._explain_silence()

    def _explain_silence(self) -> None:
        """A paced loop waits for the recorder only at its end, and an unpaced one at any time."""
        if self._plan.fast and any(child.is_users for child in self._children.values()):
            return  # It waits for the user's code, whose own silence is told if it lasts.
        if not (self._loop_finished or (self._plan.fast and self._children["recorder"].is_quiet)):
            self._terminal.say("The loop is not running, and its force has lapsed. Ctrl-C ends it.")
        elif not self._resume_recorder():
            self._say_recorder_is_slow()

    def _resume_recorder(self) -> bool:
        if was_stopped := self._children["recorder"].resume():
            self._terminal.say("A signal had stopped the recorder. It is resumed, to save the log.")
        return was_stopped

    def _say_recorder_is_slow(self) -> None:
        self._terminal.say("Waiting for the recorder, whose disk may be slow. Ctrl-C gives up.")

    def _follow(self, progress: ScoredProgress) -> None:
        self._terminal.follow(self._outcome.progress, progress)
        self._outcome.progress = progress
        if view := self._children.get("view"):
            view.send(self._banner(progress))
            if view.given_up:
                self._order(LoopCommand("no-window"))
            if audio := self._children.get("audio"):
                audio.send(view.listener)
        if self._menus:
            self._menus.progress = progress
            self._show_menu(self._menus)

    def _banner(self, progress: ScoredProgress) -> Banner:
        news = f"{self._menus.news if self._menus else ''} {self._terminal.fresh_notice}".strip()
        if self._menus and self._menus.shows_results:  # Nothing else may cover those.
            news = ""
        first, second = ("", news) if news.startswith("Player 2: ") else (news, "")
        second = second or start_call_in(news)
        return Banner(_urgent(progress) or first, _urgent(progress.second) or second)

    def _press_in_menu(self, event: MenuEvent) -> None:
        if self._menus:
            for order in self._patiently(partial(self._menus.take, event)):
                self._order(order)
            self._show_menu(self._menus)

    def _show_menu(self, menus: "Menus") -> None:
        view = self._children["view"]
        if view.given_up:
            self._order(LoopCommand("no-menus"))
        else:
            view.send(self._patiently(menus.page))
            for child in filter(None, map(self._children.get, ("view", "audio", "second audio"))):
                child.send(Preferences(*menus.seat.presentation[:2]))

    def _patiently(self, work: Callable[[], Result]) -> Result:
        """A menu may take seconds over a file. Meanwhile the loop must hear from us, and Space."""
        future = self._worker.submit(work)
        while not wait([future], LOOK_EVERY_S).done:
            self._relay_keys()
            self._order(LoopCommand())
        return future.result()

    def _quit(self) -> None:
        self._quits += 1
        self._quit_at_s = self._quit_at_s or time.monotonic()
        self._order(LoopCommand("quit"))

    def _hasten_exit(self, waited_s: float) -> None:
        frozen = waited_s > 0.5 and self._loop_silent_s > LOOP_SILENT_S
        if not self._loop_ready or waited_s > LOOP_EXIT_S:
            self._loop.kill()
        elif frozen:  # It still has to put the devices' settings back.
            self._loop.terminate()
            self._loop.send_signal(signal.SIGCONT)

    def _order(self, order: FromSupervisor) -> None:
        offer(self._line, msgspec.msgpack.encode(order))

    def _end_loop(self) -> None:
        self._line.close()
        wait_or_kill(self._loop, LOOP_EXIT_S)

    def _end_children(self) -> None:
        for guardian in self._guardians:
            wait_or_kill(guardian, 5.0)
        for child in self._children.values():
            child.ask_to_finish()
        if recorder := self._children.get("recorder"):
            self._wait_for_the_log(recorder)
        for child in self._children.values():
            child.finish(0.0 if child is recorder else 3.0)
            self._outcome.tally |= child.tally
        if controller := self._children.get("controller"):
            self._outcome.controller_error = controller.trouble

    def _wait_for_the_log(self, recorder: Child) -> None:
        self._resume_recorder()
        began_s, quits = time.monotonic(), self._quits
        if not recorder.wait(LOOP_SILENT_S):
            self._say_recorder_is_slow()
        while not recorder.wait(LOOK_EVERY_S):
            if self._quits > quits or time.monotonic() - began_s > LOSSLESS_HUNG_AFTER_S:
                self._outcome.failure = self._outcome.failure or (
                    "the recorder did not answer, so the log was not closed. "
                    "`rig logs repair` makes a whole copy of what it holds"
                )
                break
        self._outcome.log_trouble = recorder.trouble


def _urgent(player: Progress | SecondPlayer | None) -> str:
    """Return what a motor has to say that must stay on the screen."""
    return player.motor if player and (player.fault or player.motor.startswith("Arming")) else ""


def _motors(progress: Progress) -> tuple[str, str]:
    return progress.motor, progress.second.motor if progress.second else ""


def waiting_reports(line: socket.socket, joiner: Joiner | None = None) -> list[FromLoop]:
    """Return what has arrived, less any progress that the next report only brings up to date.

    On a busy machine, drawing each would take longer than the next takes to come, and this
    process would never get back to its keys and its heartbeat.
    """
    reports: list[FromLoop] = []
    for message in filter(None, (joiner or Joiner()).messages(drain(line))):
        report: FromLoop = msgspec.msgpack.decode(message, type=FromLoop)
        match reports[-1:], report:
            case [Progress() as before], Progress() if _motors(before) == _motors(report):
                reports.pop()
        reports.append(report)
    return reports


def choose_driver(plan: DriveConfig, has_window: bool) -> tuple[Start, str]:
    """Return who drives, and the line that says so."""
    if plan.autopilot:
        return Start("autopilot", plan.laps), "The autopilot drives."
    if plan.rigs[0].has_wheel:
        return Start("wheel", plan.laps), ""
    if has_window:
        reason = (
            "The keys turn the emulated wheel" if plan.rigs[0].emulate else "No wheel was found"
        )
        line = f"{reason}: drive with the arrow keys in the window."
        return Start("keyboard", plan.laps), line
    laps = plan.laps or (None if plan.seconds else 1)
    lack = "no window for the keys" if plan.rigs[0].emulate else "no wheel and no window"
    return Start("autopilot", laps), f"With {lack}, the autopilot drives."


def choose_second_driver(
    plan: DriveConfig, first: Start, has_window: bool
) -> tuple[DriverName | None, str]:
    """Return who drives the second car, and a line in place of the first's if keys are used."""
    if plan.second_driver != "keyboard":
        return plan.second_driver, ""
    if not has_window:
        return "autopilot", "There is no window for the keys, so the autopilot is player 2."
    if first.driver == "keyboard":
        return "keyboard", "Player 1 drives with W, A, S and D, and player 2 with the arrow keys."
    return "keyboard", "Player 2 drives with the arrow keys in the window."
