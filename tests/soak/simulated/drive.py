"""The plain drive: its loop, gate, serial parser, recorder and log."""

import os
import time
from unittest.mock import patch

import msgspec

from calibration.hardware.connected import OpenDevice
from calibration.hardware.hotplug_thread import Attached
from drivers.device import DeviceGone, Identity
from drivers.input import serial_pedals as pedals
from rig.log.recorder import Recorder
from rig.loop import main as process
from rig.protocol.drive_config import FromLoop, LoopCommand, Progress, Start
from rig.protocol.frame import layout_of
from rig.protocol.messages import Notice, Setup, Tally
from rig.protocol.sockets import drain, socket_pair
from rig.racing.drive_request import DriveRequest
from rig.racing.options import RaceOptions
from rig.supervisor.launch import make_plan
from sim.spec import PHYSICS_VERSION
from tests.full_disk import disk_full_at
from tests.soak import board
from tests.soak.script import FEEL, MODE
from tests.soak.simulated.course import Simulated

HEARTBEAT_EVERY_STEPS = 10
BOARD = Identity("Board", *(int(part, 16) for part in board.USB_ID.split(":")), "serial")


class Wire:
    """A serial port. A pseudo-terminal would deliver on the real clock."""

    def __init__(self):
        self.waiting, self.plugged = b"", True

    def read(self):
        if not self.plugged:
            raise DeviceGone("The board was unplugged.")
        data, self.waiting = self.waiting, b""
        return data

    def close(self):
        pass


class Drive(Simulated):
    def __init__(self, folder, model, seconds, seed, players=1):
        super().__init__(folder, model, seconds, seed, FEEL + board.profile(["handbrake"]), players)
        (folder / "mode.toml").write_text(MODE)
        request = DriveRequest(
            emulate=model,
            autopilot=True,
            profile=str(self.profile),
            second_player=str(self.profile) if players == 2 else None,
            race=RaceOptions(mode=str(folder / "mode.toml")),
        )
        self._plan, self._log = make_plan(request)[0], folder / "drive.mcap"
        self._log.touch()
        self._layout = layout_of(self._plan.world, self._plan.players)
        metadata = {"physics_version": str(PHYSICS_VERSION)}
        self._setup = Setup(
            self._plan.world, str(self._log), time.time_ns(), metadata, players=self._plan.players
        )
        self._recorder, self._is_stalled = Recorder(self._setup, self._hear), False
        self._board = board.Board(self.dice, ["handbrake"])
        self._reports = msgspec.msgpack.Decoder(FromLoop)
        self._progress, self._tally = Progress(), {}

    frame = property(lambda self: self._progress.frames)

    @property
    def faults(self):
        return [
            self.wheel_replug, self.board_replug, self.corrupt_lines, self.corrupt_stream,
            self.recorder_killed, self.disk_stalled, self.disk_stalled_past_the_backlog,
            self.disk_full, self.loop_frozen, self.loop_frozen_with_endless_effects,
            self.loop_frozen_for_long, self.cpu_load, self.pause, self.flashback,
        ]  # fmt: skip

    @property
    def motors(self):
        first, second = self._progress, self._progress.second
        return [first.motor, second.motor] if second else [first.motor]

    @property
    def distance_m(self):
        return self._layout.decode(self._progress.frame).bodies["distance_m"][0]

    def run(self):
        (self._line, supervisor), (self._frames, recorder) = socket_pair(), socket_pair()
        self._line.send(msgspec.msgpack.encode(Start("autopilot", None, second_driver="autopilot")))
        with self.clock_of(process):
            process.Loop(self._plan, process.Lines(supervisor, None, {"recorder": recorder})).run()
        self._take_messages()
        self._recorder.close()
        return self.figures() | {
            "frames": self.frame,
            "frames_lost": self.frame - self._tally["frames_written"],
            "spoilt_lines": self._board.spoilt,
        }

    def serve(self):
        if self.steps == 1:
            self._plug_board()
        if self.steps % HEARTBEAT_EVERY_STEPS == 0:
            self.press(None)
        self._take_messages()
        self._wire.waiting += self._board.line()

    def press(self, command):
        self._line.send(msgspec.msgpack.encode(LoopCommand(command)))

    def wind_up(self):
        yield from self.until(
            lambda: all(self.frame > last for _, last in self.may_lose), "keyframe"
        )
        yield from super().wind_up()

    def board_replug(self):
        with self.listening() as hear:
            self._wire.plugged = False
            yield from hear("was unplugged")
            yield from self.wait(self.dice.uniform(0.1, 3.0))
            self._plug_board()
            yield from hear("is back")
        yield from self.stays_slack()

    def corrupt_lines(self):
        before, self._board.spoil_every = self._pedals.bad_lines, 2
        yield from self.wait(self.dice.uniform(1.0, 5.0))
        self._board.spoil_every = 0
        assert self._pedals.bad_lines > before
        assert not self.rigs[0].missing

    def corrupt_stream(self):
        with self.listening() as hear:
            self._board.spoil_every = 1
            yield from hear("stopped sending")
            self._board.spoil_every = 0
            self._plug_board()
            yield from hear("is back")
        yield from self.stays_slack()

    def recorder_killed(self):
        yield from self.until(lambda: self._recorder.first_pending, "frame at the recorder")
        with self.losing_frames(surely=False):
            unwritten = int(self._recorder.first_pending.rig["frame"])
            self.must_lose.append((unwritten, unwritten))
            os.close(self._recorder._writer._descriptor)
            self._is_stalled = True
            yield from self.wait(self.dice.uniform(0.2, 1.0))
            self._recorder, self._is_stalled = Recorder(self._setup, self._hear), False
            self.press("keyframe")

    def disk_stalled(self):
        yield from self._stall(self.dice.uniform(2.0, 25.0 if self.now_s > 600 else 4.0))

    def disk_stalled_past_the_backlog(self):
        with self.losing_frames(surely=True):
            yield from self._stall(36.0)

    def disk_full(self):
        size = self._log.stat().st_size
        with self.losing_frames(surely=True), disk_full_at(size + self.dice.randrange(2000)):
            yield from self.drive_on(self.dice.uniform(3.0, 8.0))
        assert self._log.stat().st_size == size

    def cpu_load(self):
        """Every wake-up comes late, some by more than a stall."""
        before_s, self.most_late_ns = self._progress.lost_time_s, 60_000_000
        yield from self.wait(self.dice.uniform(1.0, 5.0))
        self.most_late_ns = 0
        yield from self.until(lambda: self._progress.lost_time_s > before_s, "lost time")

    def pause(self):
        self.press("pause")
        yield from self.wait(0.2)
        yield from self.stays_slack()
        self.press("pause")

    def flashback(self):
        before_m = self.distance_m
        self.press("flashback")
        yield from self.until(lambda: self.distance_m < before_m, "flashback")

    def _stall(self, seconds):
        size, first, self._is_stalled = self._log.stat().st_size, self.frame, True
        yield from self.drive_on(seconds)
        assert self._log.stat().st_size == size
        assert self.frame > first
        self._is_stalled = False
        yield from self.drive_on(seconds / 3 + 1.0)  # for the backlog to drain

    def _plug_board(self):
        self._wire = Wire()
        with patch.object(pedals, "Port", lambda node: self._wire):
            self._pedals = pedals.SerialPedals(BOARD)
        self.rigs[0]._heed(Attached("board", OpenDevice(self._pedals)))

    def _take_messages(self):
        for message in drain(self._line, 1 << 16):
            self._hear(self._reports.decode(message))
        for message in () if self._is_stalled else drain(self._frames, 1 << 16):
            self._recorder.add(self._layout.decode(message))

    def _hear(self, report):
        if isinstance(report, Progress):
            self._progress = report
        elif isinstance(report, Notice):
            self.said.append(report.text)
        elif isinstance(report, Tally):
            self._tally = report.counts
