"""`rig drive` with all its processes on the real clock, at a terminal, with faults from outside."""

import fcntl
import gc
import json
import os
import re
import signal
import subprocess
import sys
import termios
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from pathlib import Path

from drivers.priority import ask_for_real_time, give_up_real_time
from rig.racing.drive_request import DriveRequest, world_for
from rig.racing.options import RaceOptions
from tests.command import RIG, ROOT, Running, environment, is_gone
from tests.soak import board
from tests.soak.devices import Base, Pedals
from tests.soak.driver import DASH_LINE, Driver
from tests.soak.figures import figures_of
from tests.soak.script import ARMED, CAP_NM, FAULTED, FEEL, MODE, PATIENCE_S, Script, corrupt
from tests.soak.witness import Witness, vitals

STEP_S = 0.002
START_S = 300.0  # The first drive compiles the solver.
WARM_UP_S = 60.0
KEYS = {"arm": b"\n", "disarm": b" ", "reset": b"r", "quit": b"q"}
MODULES = {
    "loop": "rig.loop.main",
    "guardian": "drivers.safety.guardian",
    "recorder": "rig.log.recorder",
    "audio": "rig.audio.player",
    "view": "rig.view.window",
    "outputs": "rig.telemetry.sender",
}
ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
BURN = "import time\nend = time.monotonic() + {}\nwhile time.monotonic() < end: pass"


class Real(Script):
    def __init__(self, folder, sysfs, disk, seconds, seed):
        """With `seconds` of 0, each fault comes once and is brief."""
        super().__init__(seed, Witness())
        self.motor, self.now_s = "", 0.0
        self._folder, self._sysfs, self._disk, self._seconds = folder, sysfs, disk, seconds
        (folder / "mode.toml").write_text(MODE)
        (folder / "profile.toml").write_text(f"version = 1\n{FEEL}{board.profile(board.FIELDS)}")
        spec = world_for(
            DriveRequest(race=RaceOptions(mode=str(folder / "mode.toml"))), by_keys=False
        )
        self._base, self._pedals = Base(sysfs, self.witness), Pedals(sysfs, self.dice)
        self._driver = Driver(spec, self._base.rim.hands, self._pedals.board.travel)
        self._unfinished, self._figures = b"", None
        self._pids, self._samples = {}, defaultdict(list)
        self._after_freeze_s, self._loads = defaultdict(list), []
        self._spoilt_replies, self._warm_s = 0, 0.0

    frame = property(lambda self: self._driver.frame)

    def run(self, **variables):
        with ExitStack() as stack:
            stack.callback(self._driver.dash.close)
            for device in (self._base, self._pedals):
                device.plug()
                stack.callback(device.unplug)
            self._start(stack, variables)
            gc.freeze()  # A collection here would silence the pedals.
            stack.callback(gc.unfreeze)
            ask_for_real_time(5)  # Hardware does not slow down with the computer.
            stack.callback(give_up_real_time)
            self._began_s = time.monotonic()
            for _ in self._play():
                time.sleep(STEP_S)
                self._step()
                code = self._process.poll()
                assert code is None or self._figures, f"exit code {code}: {self.said[-12:]}"
            summary = json.loads(self._process.stdout.read())
        assert self._process.returncode == 0, self.said[-12:]
        return self._figures | {
            "frames": summary["frames"],
            "frames_lost": summary["log_frames_lost"],
            "laps": len(summary["laps"]),
            "resets": summary["resets"],
            "peak_nm": self.witness.peak_nm,
            "unrenewed_s": self.witness.unrenewed_s,
        }

    def press(self, command):
        os.write(self._terminal, KEYS[command])

    def note_vitals(self):
        readings = defaultdict(list)
        for _ in range(3):  # The least of each, since a look at /sys holds a descriptor briefly.
            for name, pid in self._pids.items():
                assert not is_gone(pid), f"the {name} died unbidden: {self.said[-12:]}"
                readings[name, pid].append(vitals(pid))
                yield
        for key, values in readings.items():
            self._samples[key].append((round(self.now_s, 1), *map(min, zip(*values, strict=True))))
        self._loads.append(os.getloadavg()[0])

    def _play(self):
        lasting = [
            self.wheel_replug, self.pedals_replug, self.corrupt_pedal_lines,
            self.corrupt_pedal_stream, self.corrupt_base_replies, self.disk_stalled, self.disk_full,
            self.loop_and_guardian_frozen, self.loop_frozen_with_endless_effects,
            self.loop_frozen_for_long, self.cpu_load,
        ]  # fmt: skip
        yield from self.until(lambda: self.motor and self.frame, "drive", START_S)
        self._began_s = time.monotonic()
        self._pids = {"supervisor": self._process.pid} | {
            name: self._find(name) for name in MODULES
        }
        assert all(self._pids.values()), (self._pids, self.said)
        yield
        yield from self._swerve()
        yield from self.note_vitals()
        if self._seconds:
            restarts = [
                self.recorder_killed, self.audio_killed, self.view_killed, self.outputs_killed,
                self.audio_hung, self.view_hung,
            ]  # fmt: skip
            yield from self.inject(self.disk_stalled_past_the_backlog)
            yield from self.rounds(lasting + restarts, 0.0, (1.0, 4.0))
            self._warm_s = self.now_s
            yield from self.rounds(lasting + restarts, 0.45 * self._seconds, (2.0, 6.0))
            # A restart would hide a leak, so from here on every process has to last.
            yield from self.rounds(lasting, self._seconds, (4.0, 12.0))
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
        self._figures = figures_of(self, self.frame) | self._measurements()
        self.press("disarm")
        yield from self.until(lambda: not self.motor.startswith(FAULTED), "cleared fault")
        self.press("quit")
        yield from self.until(lambda: self._process.poll() is not None, "exit", START_S)
        assert all(map(is_gone, self._pids.values()))
        assert self._base.firmware.registers[0x01] == 540, "the range was not put back"

    def wheel_replug(self):
        yield from self._replug(self._base)
        assert self._base.firmware.registers[0x01] == 450, "the range was not set again"

    def pedals_replug(self):
        yield from self._replug(self._pedals)

    def corrupt_pedal_lines(self):
        firmware = self._pedals.board
        wanted, firmware.spoil_every = firmware.spoilt + self._length(15, 150), 3
        yield from self.until(lambda: firmware.spoilt >= wanted, "spoilt lines")
        firmware.spoil_every = 0

    def corrupt_pedal_stream(self):
        with self.listening() as hear:
            self._pedals.board.spoil_every = 1
            yield from hear("was refused")
            self._pedals.board.spoil_every = 0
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

        firmware = self._base.firmware
        sound, firmware.damage = firmware.damage, damage
        yield from self.drive_on(self._length(0.0, 5.0))
        yield from self.until(lambda: replies[-3:] == replies[-1:] * 3 != [], "third question")
        firmware.damage = sound

    def disk_stalled(self):
        yield from self._stall(self._length(2.0, 20.0))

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
            self._disk.full(self._pids["recorder"]),
        ):
            yield from self.drive_on(self._length(0.0, 6.0))
            yield from hear("Cannot write the log")

    def loop_and_guardian_frozen(self):
        """Only the lease is left to end the force."""
        yield from self._freeze("lease alone", ["guardian", "loop"], self._length(0.3, 0.8))

    def loop_frozen_with_endless_effects(self):
        """Only the guardian is."""
        self._base.keeps_lengths = False
        yield from self.wait(0.2)
        yield from self.until_force()
        yield from self._freeze("guardian alone", ["loop"], self._length(0.3, 0.8))
        self._base.keeps_lengths = True

    def loop_frozen_for_long(self):
        with self.listening() as hear:
            yield from self._freeze("both", ["loop"], self._length(1.1, 4.0))
            yield from self.stays_slack()
            yield from hear(FAULTED)

    def cpu_load(self):
        command = [sys.executable, "-S", "-c", BURN.format(self._length(0.7, 3.0))]
        burners = []
        for _ in range(2 * len(os.sched_getaffinity(0))):
            burners.append(os.posix_spawn(command[0], command, {}))
            yield
        while not all(map(is_gone, burners)):
            yield from self.drive_on(0.1)
        usages = [os.wait4(pid, 0)[2] for pid in burners]
        assert all(usage.ru_nivcsw for usage in usages), "there was a processor to spare"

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

    def _swerve(self):
        usual_deg, self._driver.weave_deg = self._driver.weave_deg, 90.0
        yield from self.drive_until(lambda: self.witness.peak_nm > 0.99 * CAP_NM, "full force")
        yield from self.drive_on(1.0)
        self._driver.weave_deg = usual_deg

    def _kill_the_guardian(self):
        """Last, since only a new command brings the force back."""
        yield from self.until_force()
        with self.listening() as hear:
            os.kill(self._pids["guardian"], signal.SIGKILL)
            yield from hear("the guardian died")
        yield from self.stays_slack()
        self.injected["guardian_killed"] += 1

    def _replug(self, device):
        with self.listening() as hear:
            device.unplug()
            yield from hear("was unplugged")
            yield from self.wait(self._length(0.0, 2.0))
            device.plug()
            yield from hear("is back")
        yield from self.stays_slack()

    def _stall(self, seconds):
        with self._disk.stalled(self._pids["recorder"]) as has_begun:
            yield from self.until(has_begun, "stall")
            size, frame = self._disk.log.stat().st_size, self.frame
            yield from self.drive_on(seconds)
            assert self.frame > frame
            assert self._disk.log.stat().st_size == size
        yield from self.drive_on(seconds / 3)  # for the backlog to drain

    def _until_the_log_grows(self):
        size = self._disk.log.stat().st_size
        return self.drive_until(lambda: self._disk.log.stat().st_size > size + 1000, "recording")

    def _freeze(self, what, names, seconds):
        from_s = time.monotonic()
        for name in names:
            os.kill(self._pids[name], signal.SIGSTOP)
        yield from self.wait(seconds)
        yield from self.until(lambda: not self.witness.torque_nm, "end to the force", 2.0)
        self._after_freeze_s[what].append(round(self.witness.slack_since_s - from_s, 4))
        for name in names:
            os.kill(self._pids[name], signal.SIGCONT)

    def _end(self, number, *names):
        with self.listening() as hear:
            for name in names:
                os.kill(self._pids[name], number)
            for name in names:
                yield from hear(f"The {name} stopped")
                yield from self._find_again(name)

    def _find_again(self, name):
        """It is at work again once it has opened as much as the last one had."""
        old, end_s = self._pids[name], self.now_s + PATIENCE_S
        wanted = self._samples[name, old][0][2]
        while (pid := self._find(name)) in (old, None) or vitals(pid)[1] < wanted:
            assert self.now_s < end_s, f"the {name} did not come back: {self.said[-12:]}"
            yield from self.drive_on(0.2)
        self._pids[name] = pid

    def _find(self, name):
        return Running(self._process, None).children().get(MODULES[name])

    def _length(self, least, most):
        return self.dice.uniform(least, most) if self._seconds else least

    def _measurements(self):
        samples = {}
        for name, pid in self._pids.items():
            life = self._samples[name, pid]
            if self._seconds:
                warm_s = max(self._warm_s, life[0][0] + WARM_UP_S)
                samples[name] = [sample for sample in life if sample[0] >= warm_s]
            elif name in ("supervisor", "loop", "guardian"):  # The others are still warming up.
                samples[name] = life
        return {
            "disk": self._disk.kind,
            "after_freeze_s": dict(self._after_freeze_s),
            "spoilt_lines": self._pedals.board.spoilt,
            "spoilt_replies": self._spoilt_replies,
            "boards_lost": sum("stopped sending" in line for line in self.said),
            "load_average": [round(sum(self._loads) / len(self._loads), 1), max(self._loads)],
            "loop_is_real_time": os.sched_getparam(self._pids["loop"]).sched_priority > 0,
            "vitals": samples,
        }

    def _start(self, stack, variables):
        folder, (self._terminal, theirs) = self._folder, os.openpty()
        stack.callback(os.close, self._terminal)
        stack.callback(os.close, theirs)
        os.set_blocking(self._terminal, False)
        options = {
            "--mode": folder / "mode.toml", "--profile": folder / "profile.toml",
            "--log": self._disk.log, "--range-deg": 900, "--window": "320x180", "--detail": "low",
            "--dash": self._driver.dash.node, "--dash-line": DASH_LINE, "--dash-hz": 60,
        }  # fmt: skip
        path = os.pathsep.join([str(Path(__file__).with_name("boot")), str(ROOT)])
        self._process = subprocess.Popen(
            [*RIG, "drive", "--json", *(str(word) for pair in options.items() for word in pair)],
            env=environment(
                PYTHONPATH=path,
                RIG_SOAK_DEVICES=str(self._sysfs.root.parent),
                TERM="xterm",
                COLUMNS="400",
                **variables,
            ),
            stdin=theirs,
            stdout=subprocess.PIPE,
            stderr=theirs,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        stack.enter_context(self._process)
        stack.callback(self._clear_up)

    def _clear_up(self):
        (self._folder / "said.txt").write_text("\n".join(self.said))
        if self._process.poll() is None:
            for pid in Running(self._process, None).children().values():
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            self._process.kill()

    def _step(self):
        now_s = time.monotonic()
        self.now_s = now_s - self._began_s
        self._base.step(now_s)
        self._pedals.step(now_s)
        self._driver.step(now_s, self.motor)
        if self._driver.wants_reset and self.motor.startswith(ARMED):
            self._driver.wants_reset = False
            self.press("reset")
        with suppress(BlockingIOError):
            *lines, self._unfinished = (self._unfinished + os.read(self._terminal, 1 << 16)).split(
                b"\n"
            )
            for line in lines:
                self._read(ESCAPES.sub("", line.decode()).strip().rpartition("\r")[2], now_s)

    def _read(self, line, now_s):
        if not line or line[0] in "╭│╰":  # the dashboard
            return
        assert "Traceback" not in line
        self.said.append(f"{self.now_s:.2f} {line}")
        if line.startswith(("Motor ", "Arming: ")):
            self.motor = line
        elif line.endswith("is back."):
            self._driver.lift_off(now_s)
