"""The loop, gate, recorder and log on the virtual clock, in a process that does nothing else.

python -m tests.soak.simulated FOLDER SECONDS SEED

The clock's sleep stands in for everything around the loop: the supervisor, the recorder's process
and the hotplug's thread.
"""

import ctypes
import json
import os
import sys
import time
from pathlib import Path
from unittest.mock import patch

import msgspec
from msgspec.structs import replace

from calibration.hardware.base_thread import BaseThread
from calibration.hardware.connected import OpenDevice
from calibration.hardware.hotplug_thread import Attached
from calibration.hardware.live_rig import LiveRig
from calibration.hardware.open_motor import open_emulated_gate
from calibration.profile.schema import WHEEL_KEY
from drivers.clock import VirtualClock
from drivers.device import DeviceGone, Identity
from drivers.emulated.rim import Hands
from drivers.emulated.wheel import EmulatedWheel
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
from tests.soak.figures import figures_of
from tests.soak.script import ARMED, FEEL, MODE, Script
from tests.soak.witness import Witness, vitals

STEP_NS = 20_000_000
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


class Simulated(Script, VirtualClock):
    def __init__(self, folder, seconds, seed):
        Script.__init__(self, seed, Witness())
        VirtualClock.__init__(self)
        (folder / "mode.toml").write_text(MODE)
        (folder / "profile.toml").write_text(f"version = 1\n{FEEL}{board.profile(['handbrake'])}")
        request = DriveRequest(
            emulate="direct",
            autopilot=True,
            profile=str(folder / "profile.toml"),
            race=RaceOptions(mode=str(folder / "mode.toml")),
        )
        self._plan, self._log = make_plan(request)[0], folder / "drive.mcap"
        self._log.touch()
        self._layout = layout_of(self._plan.world)
        metadata = {"physics_version": str(PHYSICS_VERSION)}
        self._setup = Setup(self._plan.world, str(self._log), time.time_ns(), metadata)
        self._recorder, self._is_stalled = Recorder(self._setup, self._hear), False
        self._board = board.Board(self.dice, ["handbrake"])
        self._reports = msgspec.msgpack.Decoder(FromLoop)
        self._progress, self._tally = Progress(), {}
        self._course = self._play(seconds)
        self._next_step_ns = self._steps = self._most_late_ns = 0
        self._vitals, self._after_freeze_s = [], {}

    now_s = property(lambda self: self.now_ns() / 1e9)
    frame = property(lambda self: self._progress.frames)
    motor = property(lambda self: self._progress.motor)

    @property
    def distance_m(self):
        return self._layout.decode(self._progress.frame).bodies["distance_m"][0]

    def run(self):
        (self._line, supervisor), (self._frames, recorder) = socket_pair(), socket_pair()
        self._line.send(msgspec.msgpack.encode(Start("autopilot", None)))
        with (
            patch.object(process, "RealClock", lambda: self),
            patch.object(process, "LiveRig", self._make_station),
            patch.object(process, "ask_for_real_time", lambda priority: False),
        ):
            process.Loop(self._plan, process.Lines(supervisor, None, {"recorder": recorder})).run()
        assert self._course.gi_frame is None, f"the drive ended by itself: {self.said[-12:]}"
        self._serve()
        self._recorder.close()
        return figures_of(self, self.frame) | {
            "frames_lost": self.frame - self._tally["frames_written"],
            "after_freeze_s": self._after_freeze_s,
            "spoilt_lines": self._board.spoilt,
            "vitals": self._vitals,
        }

    def sleep_until(self, deadline_ns, readable=()):
        if self._most_late_ns:
            deadline_ns = max(deadline_ns, self.now_ns() + self.dice.randrange(self._most_late_ns))
        self.witness.renewed_s = self.now_ns() / 1e9
        super().sleep_until(deadline_ns)
        if deadline_ns >= self._next_step_ns:
            self._next_step_ns = deadline_ns + STEP_NS
            self._steps += 1
            if self._steps == 1:
                self._watch_wheel()
                self._plug_board()
            if self._steps % HEARTBEAT_EVERY_STEPS == 0:
                self.press(None)
            self._serve()
            next(self._course, None)
            self._wire.waiting += self._board.line()

    def press(self, command):
        self._line.send(msgspec.msgpack.encode(LoopCommand(command)))

    def note_vitals(self):
        ctypes.CDLL(None).malloc_trim(0)  # A backlog that has been freed is no leak.
        self._vitals.append((round(self.now_s), *vitals(os.getpid())))
        yield

    def _play(self, seconds):
        faults = [
            self.wheel_replug, self.board_replug, self.corrupt_lines, self.corrupt_stream,
            self.recorder_killed, self.disk_stalled, self.disk_stalled_past_the_backlog,
            self.disk_full, self.loop_frozen, self.loop_frozen_with_endless_effects,
            self.loop_frozen_for_long, self.cpu_load, self.pause, self.flashback,
        ]  # fmt: skip
        yield from self.rounds(faults, 0.0, (0.0, 1.0))
        if seconds:
            del self._vitals[:-1]  # Every path has now been taken once.
            yield from self.rounds(faults, seconds, (10.0, 60.0))
        yield from self.until(lambda: self.frame > self.may_lose[-1][1], "keyframe")
        yield from self.note_vitals()
        self.press("quit")

    def wheel_replug(self):
        old = self._station.emulated
        with self.listening() as hear:
            old.unplug()
            yield from hear("was unplugged")
            old.timers.clear()
            self.witness.note(self.now_s, 0.0)
            yield from self.wait(self.dice.uniform(0.1, 3.0))
            wheel = self._station.emulated = EmulatedWheel(old.model, self)
            wheel.rim.angle_rad, wheel.rim.hands = old.rim.angle_rad, Hands()
            gate = open_emulated_gate(
                wheel, self._plan.rigs[0].profile, self._plan.rigs[0].torque, None
            )
            self._watch_wheel()
            device = OpenDevice(wheel, gate)
            self._station._heed(Attached(WHEEL_KEY, device, BaseThread(device, print)))
            yield from hear("is back")
        yield from self.stays_slack()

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
        assert not self._station.missing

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

    def loop_frozen(self):
        self._freeze("lengths kept", self.dice.uniform(0.15, 0.9))
        yield from self.wait(0.2)
        assert self.motor.startswith(ARMED)

    def loop_frozen_with_endless_effects(self):
        wheel = self._station.emulated
        model, wheel.model = wheel.model, replace(wheel.model, honours_length=False)
        yield from self.wait(0.2)
        yield from self.until_force()
        self._freeze("lengths ignored", self.dice.uniform(0.15, 0.9))
        wheel.model = model

    def loop_frozen_for_long(self):
        self._freeze("lengths kept", self.dice.uniform(1.1, 8.0))
        yield from self.stays_slack()
        assert "stood still" in self.motor

    def cpu_load(self):
        """Every wake-up comes late, some by more than a stall."""
        before_s, self._most_late_ns = self._progress.lost_time_s, 60_000_000
        yield from self.wait(self.dice.uniform(1.0, 5.0))
        self._most_late_ns = 0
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

    def _freeze(self, firmware, seconds):
        from_s, wheel = self.now_s, self._station.emulated
        assert wheel.torque_nm
        self.advance(round(seconds * 1e9))
        wheel.advance()
        took_s = round(self.witness.slack_since_s - from_s, 4)
        self._after_freeze_s[firmware] = max(took_s, self._after_freeze_s.get(firmware, 0.0))

    def _make_station(self, *arguments):
        self._station = LiveRig(*arguments)
        return self._station

    def _watch_wheel(self):
        wheel, note = self._station.emulated, self.witness.note
        wheel.timers.append(lambda time_ns: note(time_ns / 1e9, wheel.torque_nm))

    def _plug_board(self):
        self._wire = Wire()
        with patch.object(pedals, "Port", lambda node: self._wire):
            self._pedals = pedals.SerialPedals(BOARD)
        self._station._heed(Attached("board", OpenDevice(self._pedals)))

    def _serve(self):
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


if __name__ == "__main__":
    print(json.dumps(Simulated(Path(sys.argv[1]), float(sys.argv[2]), int(sys.argv[3])).run()))
