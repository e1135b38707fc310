"""What the real-time parts share: a command at a terminal, its wheels, and faults from outside."""

import fcntl
import gc
import math
import os
import re
import signal
import subprocess
import sys
import termios
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from drivers.priority import ask_for_real_time, give_up_real_time
from tests.command import ROOT, environment, is_gone
from tests.soak.figures import figures_of
from tests.soak.real.devices import Base
from tests.soak.script import DISARMED, FAULTED, Script
from tests.soak.witness import vitals

STEP_S = 0.002
START_S = 300.0  # The first drive compiles the solver.
KEYS = {"arm": b"\n", "arm-second": b"]", "disarm": b" ", "reset": b"r", "quit": b"q"}
GUARDIAN = "drivers.safety.guardian"
ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
BURN = "import time\nend = time.monotonic() + {}\nwhile time.monotonic() < end: pass"


class Real(Script):
    """A subclass supplies `command` and `play`, and `modules`: those of its children, by name."""

    def __init__(self, folder, sysfs, seconds, seed, feel, players=1):
        super().__init__(seconds, seed, players)
        self.folder, self.profile = folder, folder / "profile.toml"
        self.profile.write_text(f"version = 1\n{feel}")
        self.motors, self.now_s = [""] * players, 0.0
        self.bases = [Base(sysfs, witness) for witness in self.witnesses]
        self.devices = list(self.bases)
        self.pids, self.samples = {}, defaultdict(list)
        self.warm_s = 0.0  # by when every path had been taken once
        self.handed_over = []  # descriptors for the command
        self._sysfs, self._unfinished, self._figures, self._loads = sysfs, b"", None, []

    base = property(lambda self: self.bases[self.player])
    wheel_time_s = property(lambda self: time.monotonic())

    def run(self, **variables):
        with ExitStack() as stack:
            for device in self.devices:
                device.plug()
                stack.callback(device.unplug)
            self._start(stack, self.command(stack), variables)
            gc.freeze()  # A collection here would silence the pedals.
            stack.callback(gc.unfreeze)
            ask_for_real_time(5)  # Hardware does not slow down with the computer.
            stack.callback(give_up_real_time)
            self._began_s = time.monotonic()
            for _ in self.play():
                time.sleep(STEP_S)
                self._step()
                code = self.process.poll()
                assert code is None or self._figures, f"exit code {code}: {self.said[-12:]}"
            self.output = self.process.stdout.read()
        return self._figures | {
            "peaks_nm": [witness.peak_nm for witness in self.witnesses],
            "unrenewed_s": max(witness.unrenewed_s for witness in self.witnesses),
            "force_ends_s": self.force_ends_s,
        }

    def begin(self, is_running=lambda: True):
        yield from self.until(lambda: all(self.motors) and is_running(), "start", START_S)
        self._began_s = time.monotonic()
        self.pids |= {"supervisor": self.process.pid} | self.children()
        assert set(self.modules) <= set(self.pids), (self.pids, self.said)
        yield

    def soak(self, faults, calm_s=(1.0, 4.0)):
        yield from self.until_full_force()
        yield from self.note_vitals()
        yield from self.rounds(faults, 0.0, (0.0, 0.5))
        if self.seconds:
            self.warm_s = self.now_s
            yield from self.note_vitals()
            yield from self.rounds(faults, self.seconds, calm_s)
        yield from self.note_vitals()

    def take_figures(self):
        """From here on, the command may end."""
        self._figures = figures_of(self) | {
            "load_average": [round(sum(self._loads) / len(self._loads), 1), max(self._loads)],
            "loop_is_real_time": os.sched_getparam(self.pids["loop"]).sched_priority > 0,
            "vitals": self.lasting_samples(),
        }

    def lasting_samples(self):
        return {
            name: [sample for sample in self.samples[name, pid] if sample[0] >= self.warm_s]
            for name, pid in self.pids.items()
        }

    def quit(self):
        self.press("disarm")
        yield from self.until(lambda: all(DISARMED in motor for motor in self.motors), "disarming")
        self.press("quit")
        yield from self.until(lambda: self.process.poll() is not None, "exit")
        assert self.process.returncode == 0, self.said[-12:]
        yield from self.until_all_is_put_back()

    def until_all_is_put_back(self):
        children = [self.pids[name] for name in self.modules]
        yield from self.until(lambda: all(map(is_gone, children)), "end to the children", 10.0)
        for base in self.bases:
            assert base.firmware.registers[0x01] == 540, "the range was not put back"

    def press(self, command):
        self.type(KEYS[command])

    def type(self, key):
        os.write(self._terminal, key)

    def children(self):
        """Of two that run one module, the one that was started first has the first name."""
        found, parent = {}, self.process.pid
        for pid in Path(f"/proc/{parent}/task/{parent}/children").read_text().split():
            with suppress(OSError):
                words = Path(f"/proc/{pid}/cmdline").read_text().split("\0")
                for name, module in self.modules.items():
                    if module in words and name not in found:
                        found[name] = int(pid)
                        break
        return found

    def note_vitals(self):
        readings = defaultdict(list)
        for _ in range(3):  # The least of each, since a look at /sys holds a descriptor briefly.
            for name, pid in self.pids.items():
                assert not is_gone(pid), f"the {name} died unbidden: {self.said[-12:]}"
                readings[name, pid].append(vitals(pid))
                yield
        for key, values in readings.items():
            self.samples[key].append((self.now_s, *map(min, zip(*values, strict=True))))
        self._loads.append(os.getloadavg()[0])

    def move(self, now_s):
        """Play whoever is outside the command. Here, hands that swing each rim."""
        for player in range(len(self.bases)):
            self.swing(player, now_s)

    def swing(self, player, now_s):
        if not self.motors[player].startswith("Arming: finding"):
            self.bases[player].rim.hands.target_rad = 0.8 * math.sin(3.0 * now_s)

    def hear(self, line, now_s):
        assert "Traceback" not in line
        self.said.append(f"{self.now_s:.2f} {line}")
        if state := re.fullmatch(r"(?:Player (\d): )?((?:Motor |Arming: ).*)", line):
            self.motors[int(state[1] or 1) - 1] = state[2]

    @contextmanager
    def stopped(self, *names):
        pids = [self.pids[name] for name in names]
        for pid in pids:
            os.kill(pid, signal.SIGSTOP)
        try:
            yield
        finally:
            for pid in pids:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGCONT)

    def replug(self, device):
        with self.listening() as hear:
            device.unplug()
            yield from hear("was unplugged")
            yield from self.wait(self.length(0.0, 2.0))
            device.plug()
            yield from hear("is back")
        yield from self.stays_slack()

    def wheel_replug(self):
        yield from self.replug(self.base)
        assert self.base.firmware.registers[0x01] == 450, "the range was not set again"

    def loop_and_guardian_frozen(self):
        with self.stopped("guardian", "loop"):
            yield from self.lets_go("frozen loop, by the lease alone", self.length(0.3, 0.8))

    def loop_frozen_with_endless_effects(self):
        self.base.keeps_lengths = False
        yield from self.wait(0.2)
        yield from self.until_force()
        with self.stopped("loop"):
            yield from self.lets_go("frozen loop, by the guardian alone", self.length(0.3, 0.8))
        self.base.keeps_lengths = True

    def loop_frozen_for_long(self):
        with self.listening() as hear:
            with self.stopped("loop"):
                yield from self.lets_go("frozen loop", self.length(1.1, 4.0))
            yield from self.stays_slack()
            yield from hear(FAULTED)

    def cpu_load(self):
        command = [sys.executable, "-S", "-c", BURN.format(self.length(0.7, 3.0))]
        burners = []
        for _ in range(2 * len(os.sched_getaffinity(0))):
            burners.append(os.posix_spawn(command[0], command, {}))
            yield
        while not all(map(is_gone, burners)):
            yield from self.drive_on(0.1)
        usages = [os.wait4(pid, 0)[2] for pid in burners]
        assert all(usage.ru_nivcsw for usage in usages), "there was a processor to spare"

    def _start(self, stack, command, variables):
        self._terminal, theirs = os.openpty()
        stack.callback(os.close, self._terminal)
        stack.callback(os.close, theirs)
        os.set_blocking(self._terminal, False)
        path = os.pathsep.join([str(Path(__file__).with_name("boot")), str(ROOT)])
        self.process = subprocess.Popen(
            list(map(str, command)),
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
            pass_fds=self.handed_over,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        stack.enter_context(self.process)
        stack.callback(self._clear_up)

    def _clear_up(self):
        (self.folder / "said.txt").write_text("\n".join(self.said))
        if self.process.poll() is None:
            for pid in self.children().values():
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            self.process.kill()

    def _step(self):
        now_s = time.monotonic()
        self.now_s = round(now_s - self._began_s, 3)
        for device in self.devices:
            device.step(now_s)
        self.move(now_s)
        with suppress(BlockingIOError):
            self._unfinished += os.read(self._terminal, 1 << 16)
        *lines, self._unfinished = self._unfinished.split(b"\n")
        for line in lines:
            text = ESCAPES.sub("", line.decode()).strip().rpartition("\r")[2]
            if text and text[0] not in "╭│╰":  # not the dashboard
                self.hear(text, now_s)
