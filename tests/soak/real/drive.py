"""`rig drive` with all its processes, and a log on a disk that fills and stalls."""

import json
import os
import signal

from tests.soak.real.course import GUARDIAN
from tests.soak.real.seat import Seat
from tests.soak.script import FAULTED, PATIENCE_S, corrupt
from tests.soak.witness import vitals

MODULES = {
    "loop": "rig.loop.main",
    "guardian": GUARDIAN,
    "recorder": "rig.log.recorder",
    "audio": "rig.audio.player",
    "view": "rig.view.window",
    "outputs": "rig.telemetry.sender",
}
WINDOW = ("--window", "320x180", "--detail", "low")


class Drive(Seat):
    modules = MODULES

    def __init__(self, folder, sysfs, disk, seconds, seed):
        super().__init__(folder, sysfs, seconds, seed)
        self._disk, self._spoilt_replies = disk, 0

    def command(self, stack):
        return self.drive_command(stack, "--mode", self.mode, "--log", self._disk.log, *WINDOW)

    def run(self, **variables):
        figures, summary = super().run(**variables), json.loads(self.output)
        return figures | {
            "frames": summary["frames"],
            "frames_lost": summary["log_frames_lost"],
            "laps": len(summary["laps"]),
            "resets": summary["resets"],
            "disk": self._disk.kind,
            "spoilt_lines": self.pedals.board.spoilt,
            "spoilt_replies": self._spoilt_replies,
            "boards_lost": sum("stopped sending" in line for line in self.said),
        }

    def play(self):
        lasting = [
            self.wheel_replug, self.pedals_replug, self.corrupt_pedal_lines,
            self.corrupt_pedal_stream, self.corrupt_base_replies, self.disk_stalled, self.disk_full,
            self.loop_and_guardian_frozen, self.loop_frozen_with_endless_effects,
            self.loop_frozen_for_long, self.cpu_load,
        ]  # fmt: skip
        yield from self.begin(lambda: self.frame)
        yield from self.until_full_force()
        yield from self.note_vitals()
        if self.seconds:
            restarts = [
                self.recorder_killed, self.audio_killed, self.view_killed, self.outputs_killed,
                self.audio_hung, self.view_hung,
            ]  # fmt: skip
            yield from self.inject(self.disk_stalled_past_the_backlog)
            yield from self.rounds(lasting + restarts, 0.0, (1.0, 4.0))
            self.warm_s = self.now_s
            yield from self.rounds(lasting + restarts, 0.45 * self.seconds, (2.0, 6.0))
            # A restart would hide a leak, so from here on every process has to last.
            yield from self.rounds(lasting, self.seconds, (4.0, 12.0))
        else:  # Few of these disarm, since each arming takes seconds.
            for fault in (
                self.disk_stalled, self.corrupt_pedal_lines, self.corrupt_base_replies,
                self.loop_and_guardian_frozen, self.loop_frozen_with_endless_effects, self.cpu_load,
                self.disk_full, self.children_killed, self.wheel_replug,
            ):  # fmt: skip
                yield from self.inject(fault)
        yield from self._until_the_log_grows()
        yield from self.note_vitals()
        yield from self._kill_the_guardian()
        self.take_figures()
        yield from self.quit()

    def pedals_replug(self):
        yield from self.replug(self.pedals)

    def corrupt_pedal_lines(self):
        firmware = self.pedals.board
        wanted, firmware.spoil_every = firmware.spoilt + self.length(15, 150), 3
        yield from self.until(lambda: firmware.spoilt >= wanted, "spoilt lines")
        firmware.spoil_every = 0

    def corrupt_pedal_stream(self):
        with self.listening() as hear:
            self.pedals.board.spoil_every = 1
            yield from hear("was refused")
            self.pedals.board.spoil_every = 0
            yield from hear("is back")
        yield from self.stays_slack()

    def corrupt_base_replies(self):
        """A sound reading takes two answers, so a third shows that one was refused."""
        replies = []

        def damage(reply):
            if not reply:
                return reply
            replies.append(reply)
            self._spoilt_replies += 1
            return corrupt(reply, self.dice)

        firmware = self.base.firmware
        sound, firmware.damage = firmware.damage, damage
        yield from self.drive_on(self.length(0.0, 5.0))
        yield from self.until(lambda: replies[-3:] == replies[-1:] * 3 != [], "third question")
        firmware.damage = sound

    def disk_stalled(self):
        yield from self._stall(self.length(2.0, 20.0))

    def disk_stalled_past_the_backlog(self):
        with self.listening() as hear, self.losing_frames(surely=True):
            yield from self._stall(45.0)
            yield from hear("The recorder stopped (it hung)")
            yield from self._find_again("recorder")

    def disk_full(self):
        yield from self._until_the_log_grows()
        with (
            self.listening() as hear,
            self.losing_frames(surely=True),
            self._disk.full(self.pids["recorder"]),
        ):
            yield from self.drive_on(self.length(0.0, 6.0))
            yield from hear("Cannot write the log")

    def recorder_killed(self):
        with self.losing_frames(surely=False):
            yield from self._end(signal.SIGKILL, "recorder")

    def audio_killed(self):
        return self._end(signal.SIGKILL, "audio")

    def view_killed(self):
        return self._end(signal.SIGKILL, "view")

    def outputs_killed(self):
        return self._end(signal.SIGKILL, "outputs")

    def children_killed(self):
        with self.losing_frames(surely=False):
            yield from self._end(signal.SIGKILL, "recorder", "audio", "view")

    def audio_hung(self):
        return self._end(signal.SIGSTOP, "audio")

    def view_hung(self):
        with self.listening() as hear:
            yield from self._end(signal.SIGSTOP, "view")
            yield from hear(FAULTED)

    def _kill_the_guardian(self):
        """Last, since only a new command brings the force back."""
        yield from self.until_force()
        with self.listening() as hear:
            os.kill(self.pids["guardian"], signal.SIGKILL)
            yield from hear("the guardian died")
        yield from self.stays_slack()
        self.injected["guardian_killed"] += 1

    def _stall(self, seconds):
        with self._disk.stalled(self.pids["recorder"]) as has_begun:
            yield from self.until(has_begun, "stall")
            size, frame = self._disk.log.stat().st_size, self.frame
            yield from self.drive_on(seconds)
            assert self.frame > frame
            assert self._disk.log.stat().st_size == size
        yield from self.drive_on(seconds / 3)  # for the backlog to drain

    def _until_the_log_grows(self):
        size = self._disk.log.stat().st_size
        return self.drive_until(lambda: self._disk.log.stat().st_size > size + 1000, "recording")

    def _end(self, number, *names):
        with self.listening() as hear:
            for name in names:
                os.kill(self.pids[name], number)
            for name in names:
                yield from hear(f"The {name} stopped")
                yield from self._find_again(name)

    def _find_again(self, name):
        """It is at work again once it has opened as much as the last one had."""
        old, end_s = self.pids[name], self.now_s + PATIENCE_S
        wanted = self.samples[name, old][0][2]
        while (pid := self.children().get(name)) in (old, None) or vitals(pid)[1] < wanted:
            assert self.now_s < end_s, f"the {name} did not come back: {self.said[-12:]}"
            yield from self.drive_on(0.2)
        self.pids[name] = pid
