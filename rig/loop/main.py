"""The loop's process: the one place where a drive sleeps, and where it talks to the others."""

import gc
import select
import signal
import socket
import sys
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import NamedTuple

import msgspec

from calibration.hardware.live_rig import LiveRig
from drivers.clock import Clock, RealClock, VirtualClock
from drivers.device import DeviceError
from drivers.priority import OWNER_PRIORITY, ask_for_real_time, give_up_real_time
from drivers.safety.guardian_link import GuardianLink
from rig.loop.controller_link import ControllerLink
from rig.loop.drive import Drive
from rig.loop.joined_drive import JoinedDrive
from rig.loop.parent_exit import end_with_parent
from rig.loop.player import named_tellers
from rig.loop.progress import report_progress
from rig.loop.remote_world import RemoteWorld
from rig.loop.second_compiler import SecondCompiler
from rig.loop.vehicle_link import VehicleLink
from rig.protocol.consumers import CONSUMERS
from rig.protocol.drive_config import (
    Compiling,
    DriveConfig,
    Failed,
    FromLoop,
    FromSupervisor,
    LapFrame,
    Start,
)
from rig.protocol.frame import RIG_DTYPE
from rig.protocol.menu_page import MenuPress
from rig.protocol.messages import STOP_SIGNALS, Finished, Keys, Notice, Ready
from rig.protocol.outbox import Outbox
from rig.protocol.sockets import drain, offer, read_setup_file
from sim.autopilot import Autopilot
from sim.channels import FRAME_HZ
from sim.compiler import progress as compile_progress
from sim.outside_world import OutsideWorld
from sim.world import World

START_UP_GC_THRESHOLD = 100_000  # Loading numba makes many objects and little garbage.
LOSSLESS_BACKLOG_FRAMES = 30 * FRAME_HZ
PROGRESS_EVERY_FRAMES = 6
SMALL_MESSAGE_BYTES = 4096
SUPERVISOR_HUNG_STALLS = 100


class Lines(NamedTuple):
    """The loop's sockets."""

    supervisor: socket.socket
    guardian: socket.socket | None
    consumers: dict[str, socket.socket]  # those that run, by name
    second_guardian: socket.socket | None = None
    client: socket.socket | None = None  # the process that talks to a server

    @property
    def view(self) -> socket.socket | None:
        """It answers with its keys."""
        return self.consumers.get("view")


class Loop:
    def __init__(self, plan: DriveConfig, lines: Lines) -> None:
        self._plan, self._lines = plan, lines
        self._clock: Clock = VirtualClock() if plan.fast else RealClock()
        self._supervisor = Outbox(lines.supervisor, 256)
        running = [(each, line) for each in CONSUMERS if (line := lines.consumers.get(each.name))]
        self._lossy = [line for each, line in running if each.takes_frames and not each.lossless]
        line = lines.consumers.get("controller")
        self._controller = ControllerLink(line, plan.fast) if line else None
        line = lines.consumers.get("vehicle")
        self._vehicle = VehicleLink(line, plan.fast) if line else None
        self._lossless = [
            Outbox(line, LOSSLESS_BACKLOG_FRAMES) for each, line in running if each.lossless
        ]
        self._orders: msgspec.msgpack.Decoder[FromSupervisor] = msgspec.msgpack.Decoder(
            FromSupervisor
        )
        self._keys = msgspec.msgpack.Decoder(Keys)
        self._stopping = False
        self._deserted = ""
        self._keyframe_wanted = True
        self._message = bytes(RIG_DTYPE.itemsize * len(plan.rigs))
        self._published = self._heard_at = 0
        self._keys_heard_at: int | None = None  # None while there is no window
        self._chores: deque[Callable[[], object]] = deque()
        self._each_frames_chores: list[Callable[[], object]] = [
            *(outbox.flush for outbox in self._lossless),
            self._report,
            self._supervisor.flush,
            self._take_orders,
            self._take_keys,
        ]
        self._remote: RemoteWorld | None = None
        self._drive: Drive

    def run(self) -> None:
        compile_progress.watchers.append(self._tell_of_compiling)
        if not (self._plan.seat or self._vehicle):
            compile_progress.watchers.append(SecondCompiler(self._plan.world).watch)
        world = self._build_world()
        gc.collect()
        gc.freeze()
        for number in STOP_SIGNALS:  # Until here no device was open, and dying at once was right.
            signal.signal(number, self._stop)
        rigs = self._make_rigs()
        try:
            self._send(Ready())
            self._supervisor.flush()
            if start := self._wait_for_start():
                with ExitStack() as opened:
                    for rig in rigs:
                        opened.enter_context(closing(rig)).open(self._clock)
                    self._run_drive(start, world, rigs)
        except DeviceError as error:
            self._send(Failed(str(error)))
        self._send(Finished())
        self._supervisor.wait_until_sent(1.0)
        self._wait_for_consumers(5.0)
        if self._deserted:  # Its socket is full, but it will read why this process ended.
            sys.exit(self._deserted)

    def _build_world(self) -> World:
        plan = self._plan
        may_need_autopilot = not all(rig.has_wheel for rig in plan.rigs)
        if plan.seat and self._lines.client:
            self._remote = RemoteWorld(plan.world, plan.seat, self._lines.client)
            if may_need_autopilot:
                self._remote.autopilot.load()
            return self._remote.world
        world = OutsideWorld(plan.world, self._vehicle) if self._vehicle else World(plan.world)
        if may_need_autopilot and not world.race:
            Autopilot(world, 0)  # It may be asked to drive, and keeps its plan.
        return world

    def _make_rigs(self) -> list[LiveRig]:
        configs, rigs = self._plan.rigs, []
        lines = (self._lines.guardian, self._lines.second_guardian)
        tellers = named_tellers(self._tell, len(configs))
        for config, line, tell in zip(configs, lines, tellers, strict=False):
            timeout_ns = config.profile.safety.heartbeat_ms * 1_000_000
            rigs.append(LiveRig(config, GuardianLink(line, timeout_ns) if line else None, tell))
        return rigs

    def _wait_for_start(self) -> Start | None:
        while not self._stopping:
            select.select([self._lines.supervisor], [], [], 0.1)
            for message in drain(self._lines.supervisor, SMALL_MESSAGE_BYTES):
                order = self._orders.decode(message) if message else None
                if isinstance(order, Start):
                    return order
                self._stopping |= order is None or order.command == "quit"
        return None

    def _run_drive(self, start: Start, world: World, rigs: list[LiveRig]) -> None:
        plan, clock = self._plan, self._clock
        gc.disable()  # A collection can take 77 ms, and a tick makes no cycles.
        drive = self._drive = (
            JoinedDrive(plan, start, self._remote, rigs, self._publish, clock)
            if self._remote
            else Drive(plan, start, world, rigs, self._publish, clock, self._controller)
        )
        self._forget_early_keys()
        self._keys_heard_at = 0 if start.window else None
        for player in drive.players if plan.arm else ():
            drive.obey("arm", player)
        if not plan.fast:
            ask_for_real_time(OWNER_PRIORITY)
        while not (drive.over or self._stopping or (self._vehicle and self._vehicle.failure)):
            woke_ns = clock.now_ns()
            if clock.was_suspended():
                for player in drive.players:
                    player.arming.note_sleep()
            drive.tick(woke_ns)
            if self._chores and drive.is_in_mid_frame:
                self._chores.popleft()()
            if plan.fast:
                self._wait_for_consumers(1.0)
            done_ns = clock.now_ns()
            drive.note_work(done_ns - woke_ns)
            if drive.schedule.deadline_ns < done_ns:
                # Even when behind it rests a little, or real-time priority would starve the others.
                clock.sleep_until(done_ns + (done_ns - woke_ns) // 4)
            clock.sleep_until(drive.wake_ns, [fd for rig in rigs for fd in rig.descriptors])
        drive.obey("quit")
        give_up_real_time()
        if drive.stuck and drive.stuck.verdict:
            self._send(Failed(drive.stuck.verdict), even_if_full=True)
        for link in (self._vehicle, self._remote):
            if link and link.failure:
                self._send(Failed(link.failure), even_if_full=True)
        if world.race:
            world.race.abort()
        self._report()
        # With the rows as they are now, since ending a race changes them.
        rig_rows = self._message[: RIG_DTYPE.itemsize * len(plan.rigs)]
        self._send(report_progress(drive, rig_rows + drive.authority.newest()), even_if_full=True)

    def _wait_for_consumers(self, patience_s: float) -> None:
        for outbox in self._lossless:
            outbox.wait_until_sent(patience_s)

    def _publish(self, message: bytes) -> None:
        drive = self._drive
        self._message = message
        self._published += 1
        for line in self._lossy:
            offer(line, message)
        if drive.score.has_changed:
            self._send(LapFrame(message), even_if_full=True)
        if not drive.paused:
            if self._keyframe_wanted or drive.timeline.needs_keyframe:
                message += drive.timeline.state
            self._keyframe_wanted = False
            for outbox in self._lossless:
                self._keyframe_wanted |= not outbox.put(message)
        # The rest is spread over the next frame's lighter ticks. A late loop does it here instead.
        while self._chores:
            self._chores.popleft()()
        self._chores.extend(self._each_frames_chores)

    def _report(self) -> None:
        drive = self._drive
        for player in drive.players:
            for warning in player.rig.mapper.take_warnings():
                player.tell(warning)
        while drive.notices:
            self._tell(drive.notices.pop(0))
        while drive.menu.events:
            self._send(MenuPress(drive.menu.events.pop(0)))
        every = FRAME_HZ if self._plan.fast else PROGRESS_EVERY_FRAMES
        if self._published % every == 1 and not self._supervisor:
            self._send(report_progress(drive, self._message))

    def _take_keys(self) -> None:
        for message in drain(self._lines.view, SMALL_MESSAGE_BYTES) if self._lines.view else ():
            if message:
                self._keys_heard_at = self._published
                self._drive.press(self._keys.decode(message))
        self._mind_the_window()

    def _mind_the_window(self) -> None:
        heard_at = self._keys_heard_at
        for player in self._drive.players:
            player.arming.note_window(0 if heard_at is None else self._published - heard_at)

    def _forget_early_keys(self) -> None:
        """A key pressed while the solver was loading must not arm the motor now."""
        for message in drain(self._lines.view, SMALL_MESSAGE_BYTES) if self._lines.view else ():
            self._stopping |= bool(message) and "quit" in self._keys.decode(message).commands

    def _take_orders(self) -> None:
        for message in drain(self._lines.supervisor, SMALL_MESSAGE_BYTES):
            self._heard_at = self._published
            order = self._orders.decode(message) if message else None
            if order is None or isinstance(order, Start):
                self._stopping = True
            elif order.command == "keyframe":
                self._keyframe_wanted = True
            elif order.command == "no-window":
                self._keys_heard_at = None
            elif order.command == "resume" or order.command == "no-menus":
                self._drive.leave_menu(for_good=order.command == "no-menus")
            elif order.tune:
                self._drive.tunes.want(order.tune)
            elif order.command:
                if order.feel_setting:
                    self._drive.host.feedback.tuner.choose(order.feel_setting)
                self._drive.obey(order.command)
        # Counted in frames, so that a freeze of the whole command is not blamed on the supervisor.
        silent_ms = 0 if self._plan.fast else (self._published - self._heard_at) * 1000 / FRAME_HZ
        for player in self._drive.players:
            player.arming.note_terminal(silent_ms)
        stall_ms = self._drive.host.rig.config.profile.safety.stall_ms
        if silent_ms > SUPERVISOR_HUNG_STALLS * stall_ms and not self._stopping:
            self._stopping = True
            self._deserted = f"the command's terminal did not answer for {silent_ms / 1000:.0f} s"

    def _stop(self, number: int, frame: object) -> None:
        self._stopping = True

    def _tell(self, text: str) -> None:
        self._send(Notice(text))

    def _tell_of_compiling(self, what: str, share: float) -> None:
        self._send(Compiling(what, share))
        self._supervisor.flush()

    def _send(self, message: FromLoop, even_if_full: bool = False) -> None:
        self._supervisor.put(msgspec.msgpack.encode(message), even_if_full)


def main() -> None:
    end_with_parent()  # It may be busy compiling.
    gc.set_threshold(START_UP_GC_THRESHOLD)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    plan_file, supervisor, *optional = map(int, sys.argv[1:])
    plan = msgspec.msgpack.decode(read_setup_file(plan_file), type=DriveConfig)
    lines = [socket.socket(fileno=number) if number >= 0 else None for number in optional]
    guardian, second_guardian, client, *ends = lines
    consumers = {each.name: end for each, end in zip(CONSUMERS, ends, strict=True) if end}
    Loop(
        plan, Lines(socket.socket(fileno=supervisor), guardian, consumers, second_guardian, client)
    ).run()


if __name__ == "__main__":
    main()
