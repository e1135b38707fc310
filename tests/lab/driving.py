"""`rig drive --arm` in the guest, watched from the firmware's side."""

import json
import os
import signal
import time
from pathlib import Path

from rig import open_log
from tests.lab.bench import wait_for
from tests.lab.machine.guest import PROJECT

LIMIT_S = 0.2
STEADY_FOR_S = 0.3
WATCH_FOR_S = 0.45
LOCK_DEG = 140.0
# A lock well inside the wheel's range, so that the soft lock can be leant on.
CAR = (
    PROJECT / "sim/data/cars/marlin.toml"
).read_text() + "[steering]\nlock_deg = 10\nratio = 14\n"


class Driving:
    def __init__(self, bench, wheel, *options, user=None):
        self._bench, self.wheel = bench, wheel
        self.log = bench.home / f"drive-{time.monotonic_ns()}.mcap"
        bench.guest.write(bench.home / "car.toml", CAR)
        options = ("--arm", "--no-view", "--no-audio", "--json", "--log", self.log, *options)
        self.program = bench.start_rig(
            "drive", "--car", bench.home / "car.toml", *options, user=user
        )
        wheel.rim.sway(3.0)  # A wheel tells nothing of its angle until it moves.
        self.expect("Arming: finding", "Motor armed")
        self.wait_until_armed()

    def expect(self, *lines, count=1):
        """Wait until the drive has said one of these lines so many times."""

        def has_said():
            ended, said = self.program.poll() is not None, self.program.stderr()
            found = any(said.count(line) >= count for line in lines)
            assert found or not (ended or "Motor fault" in said), said
            return found

        wait_for(has_said, lambda: f"{lines}:\n{self.program.stderr()}", every_s=0.3)

    def wait_until_armed(self, count=1):
        self.wheel.rim.release()  # for the polarity probe
        self.expect("Motor armed", count=count)

    def read_log(self, folder):
        (folder / "drive.mcap").write_bytes(self._bench.guest.call(Path.read_bytes, self.log))
        return open_log(folder / "drive.mcap")

    def mean_torque_nm(self, duration_s=0.5):
        samples = []
        for _ in range(25):
            samples.append(self.wheel.torque_nm)
            time.sleep(duration_s / 25)
        return sum(samples) / len(samples)

    def show_that_force_opposes_steering(self, pedals):
        pedals.throttle = 0.02  # A pedal counts once it has been seen near rest.
        time.sleep(0.2)
        pedals.throttle = 0.6
        for side in (1, -1):
            self.wheel.rim.hold(side * 40.0)
            wait_for(lambda s=side: s * self.wheel.rim.angle_deg > 25.0, "turn")
            time.sleep(0.7)
            wait_for(
                lambda s=side: s * self.mean_torque_nm() < -0.15,
                lambda: f"opposing force: {self.wheel.torque_nm} Nm\n{self.program.stderr()}",
                timeout_s=30,
            )
        pedals.throttle = 0.0

    def lean_on_the_soft_lock(self):
        """That gives a steady force, whatever the car is doing."""
        self.wheel.rim.hold(-LOCK_DEG - 20.0)
        wait_for(lambda: self.wheel.rim.angle_deg < -LOCK_DEG, "turn")

    def time_to_slack(self, number, target):
        """Signal the "loop", the "command" or its "group" in a steady force. Return the timing."""
        call, pid = self._bench.guest.call, self._pid(target)
        watch = wait_for(self._start_if_steady, lambda: f"steadiness:\n{self.program.stderr()}", 60)
        call(os.kill, pid, number)
        time.sleep(WATCH_FOR_S)
        slack_s = wait_for(self.wheel.slack_since_s, "end to the force", timeout_s=5)
        timing = watch.timing(LIMIT_S, slack_s)
        if number == signal.SIGSTOP:
            call(os.kill, pid, signal.SIGCONT)
        assert timing.took_s > 0.0
        return [timing]

    def finish(self):
        """Wait for every process to end, and return the summary if there is one."""
        self._bench.finish(self.program)
        wait_for(
            lambda: not self.program.family(), lambda: f"end: {self.program.family()}", 60, 0.2
        )
        assert self.wheel.force == 0.0
        assert "Traceback" not in self.program.stderr()
        return json.loads(self.program.stdout() or "null")

    def end(self):
        self._bench.guest.call(os.kill, self._pid("command"), signal.SIGTERM)
        return self.finish()

    def _pid(self, target):
        if target == "loop":
            family = self.program.family()
            return next(pid for pid, command in family.items() if "rig.loop.main" in command)
        return self.program.pid() * (-1 if target == "group" else 1)

    def _start_if_steady(self):
        watch = self._bench.stopwatch()
        return self._is_steady() and watch

    def _is_steady(self):
        since_s = time.monotonic() - STEADY_FOR_S
        for record in reversed(self.wheel.records):
            if abs(record.force) < 0.05:
                return False
            if record.time_s < since_s:
                return True
        return False
