"""A reader's computer: a home folder of its own, a shell, and none of this machine's devices."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from random import Random

from platformdirs import user_cache_path

from tests.command import PATIENCE_S, ROOT, Running, environment
from tests.drivers.base.serial.firmware import Cable
from tests.pulse import null_sink
from tests.soak.real import boot
from tests.soak.real.devices import Base, Pedals
from tests.soak.witness import Witness
from tests.waiting import wait_until
from tests.xvfb import private_screen

STAYS_UP_S = 2.0
CRASH = re.compile(r"Traceback|The \w+ stopped \(")
HOST = re.compile(r"\b(?!127\.0\.0\.1\b)\d+(\.\d+){3}\b|\w\.(org|com|net|io)\b|://")


class Reader(ExitStack):
    def __init__(self, home, sysfs):
        super().__init__()
        self.home, self._sysfs, self._waiting = home, sysfs, ExitStack()
        self.push(self._waiting)
        (home / "docs").symlink_to(ROOT / "docs")
        (home / ".venv").symlink_to(sys.prefix)
        self._variables = {
            "HOME": str(home),
            "XDG_CONFIG_HOME": str(home / ".config"),
            "XDG_DATA_HOME": str(home / ".local/share"),
            "XDG_STATE_HOME": str(home / ".local/state"),
            "XDG_CACHE_HOME": str(user_cache_path()),  # for the compiled solver
            "PATH": f"{sys.prefix}/bin:{os.environ['PATH']}",
            "PYTHONPATH": f"{boot.__path__[0]}:{ROOT}",
            "RIG_SOAK_DEVICES": str(sysfs.root.parent),
            "CHECKOUT": str(ROOT),
        }

    def run(self, line, codes=(0,), needs=()):
        """Return all that it printed."""
        with self._started(line, needs) as (process, said):
            process.wait(PATIENCE_S)
        assert process.returncode in codes, f"{line}\nexit code {process.returncode}\n{said()}"
        return said()

    def leave_running(self, line, until, codes=(0,), needs=()):
        """Start what waits for ever. It is interrupted by `interrupt`, or at the end."""
        self._waiting.enter_context(self._until_interrupted(line, until, codes, needs))

    def interrupt(self):
        self._waiting.close()

    @contextmanager
    def _until_interrupted(self, line, until, codes, needs):
        with self._started(f"exec {line}", needs) as (process, said):
            children = Running(process, None).children
            wait_until(
                lambda: until in said() or until in children() or process.poll() is not None,
                PATIENCE_S,
            )
            time.sleep(STAYS_UP_S)
            assert process.poll() is None, f"{line}\n{said()}"
            yield
            process.send_signal(signal.SIGINT)
            assert process.wait(PATIENCE_S) in codes, f"{line}\n{said()}"

    @contextmanager
    def _started(self, line, needs):
        assert not HOST.search(line), f"It needs a stand-in on loopback: {line}"
        assert not re.search(r"\b(sudo|apt(-get)?)\b|--install|/dev/(?!null)", line), line
        output = self.home / f".said-{time.monotonic_ns()}"
        with ExitStack() as stack:
            variables = {}
            for need in needs:
                variables |= stack.enter_context(getattr(self, need)())
            process = subprocess.Popen(
                ["bash", "-e", "-o", "pipefail", "-c", line],
                cwd=self.home,
                env=environment(**variables | self._variables),
                stdin=stack.enter_context(self._keyboard(needs)),
                stdout=stack.enter_context(output.open("w")),
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
            try:
                yield process, output.read_text
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        assert not CRASH.search(output.read_text()), f"{line}\n{output.read_text()}"

    @contextmanager
    def _keyboard(self, needs):
        """Only someone at a rig has a terminal."""
        with self.serial_port() as port, Path(port["PORT"]).open("rb") as terminal:
            yield terminal if "rig" in needs else subprocess.DEVNULL

    @contextmanager
    def screen(self):
        with private_screen(320, 180) as screen, null_sink() as sink:
            yield screen.environment | sink.environment

    @contextmanager
    def serial_port(self):
        cable = Cable()
        try:
            yield {"PORT": cable.node}
        finally:
            cable.close()

    @contextmanager
    def rig(self):
        """The soak's base and serial pedals, plugged in."""
        if not hasattr(self, "_devices"):
            self._devices = [Base(self._sysfs, Witness()), Pedals(self._sysfs, Random(1))]
        done = threading.Event()

        def keep_time():
            while not done.wait(0.004):
                for device in self._devices:
                    device.step(time.monotonic())

        with ExitStack() as stack:
            for device in self._devices:
                device.plug()
                stack.callback(device.unplug)
            (thread := threading.Thread(target=keep_time)).start()
            stack.callback(thread.join)
            stack.callback(done.set)
            yield {"PEDALS": self._devices[1].cable.node}
