"""Running the `rig` command as a user would, and finding its processes."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.waiting import wait_until

ROOT = Path(__file__).parent.parent
RIG = [sys.executable, "-m", "rig"]
PATIENCE_S = 300  # The first drive compiles the solver.


def environment(**extra):
    """No test reaches the user's own screen or sound card."""
    names = ("DISPLAY", "WAYLAND_DISPLAY", "PULSE_SERVER")
    inherited = {name: value for name, value in os.environ.items() if name not in names}
    return inherited | {"PYTHONPATH": str(ROOT)} | extra


def run_rig(*arguments, **extra):
    return subprocess.run(
        [*RIG, *map(str, arguments)],
        env=environment(**extra),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
    )


class Running:
    def __init__(self, process, errors):
        self.process, self._errors = process, errors

    @property
    def said(self):
        return self._errors.read_text()

    def wait_for(self, text, times=1):
        wait_until(
            lambda: self.said.count(text) >= times or self.process.poll() is not None, PATIENCE_S
        )
        assert self.said.count(text) >= times, self.said

    def children(self):
        """Return the live children's process ids by module."""
        found = {}
        pid = self.process.pid
        for status in Path("/proc").glob("[0-9]*/status"):
            with suppress(OSError, ValueError):
                if f"\nPPid:\t{pid}\n" in status.read_text():
                    words = status.with_name("cmdline").read_text().split("\0")
                    found[words[words.index("-m") + 1]] = int(status.parent.name)
        return found

    def finish(self, code=0):
        output = self.process.communicate(timeout=PATIENCE_S)[0]
        assert code in (None, self.process.returncode), self.said
        assert "Traceback" not in self.said
        return json.loads(output)


@contextmanager
def running_rig(folder, *arguments, **extra):
    errors = folder / "errors.txt"
    with errors.open("w") as file:
        process = subprocess.Popen(
            [*RIG, *map(str, arguments), "--json"],
            env=environment(**extra),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=file,
            start_new_session=True,
        )
    with process:
        try:
            yield Running(process, errors)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def is_gone(pid):
    try:
        return "\nState:\tZ" in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return True
