"""What a lab test works with: it plugs firmware into the guest and runs `rig` there."""

import json
import os
import sys
import time
from pathlib import Path
from typing import NamedTuple

from drivers.discovery import scan as discovery
from tests.lab.machine import inside
from tests.lab.machine.guest import PATIENCE_S

MOST_TRIALS = 6
repeats = []  # a line for each trial that was run again


def wait_for(probe, what, timeout_s=PATIENCE_S, every_s=0.02):
    """Return the probe's first true result. `what` may be a function, called only on failure."""
    began_s = time.monotonic()
    while not (result := probe()):
        waited_s = time.monotonic() - began_s
        assert waited_s < timeout_s, f"no {what() if callable(what) else what}"
        # Probes run at real-time priority in the guest, and would starve what they wait for.
        time.sleep(max(every_s, min(waited_s / 5, 1.0)))
    return result


class Timing(NamedTuple):
    took_s: float
    limit_s: float
    stalled_s: float  # how long the host kept the guest and the firmware waiting meanwhile


class Stopwatch:
    def __init__(self, guest):
        self._guest, self._load = guest, guest.host_load()
        self.start_s = time.monotonic()

    def timing(self, limit_s, end_s=None):
        took_s = (end_s or time.monotonic()) - self.start_s
        return Timing(took_s, limit_s, self._guest.host_load().stalled_s_since(self._load))


def note_repeat(stalled_s):
    repeats.append(f"{os.environ.get('PYTEST_CURRENT_TEST')}: the host stalled {stalled_s:.3f} s")


def within_limits(trial):
    """Run a trial that returns timings, and require one run that keeps every limit.

    A busy host can stop the guest for longer than any limit. A run in which it was seen to stall
    for at least the excess proves nothing, and only such a run is repeated.
    """
    for _ in range(MOST_TRIALS):
        timings = trial()
        assert timings, "the trial measured nothing"
        late = [one for one in timings if one.took_s > one.limit_s]
        if not late:
            print(*timings)
            return
        assert all(one.stalled_s >= one.took_s - one.limit_s for one in late), f"too slow: {late}"
        note_repeat(max(one.stalled_s for one in late))
    raise AssertionError(f"the host was too busy for {MOST_TRIALS} trials in a row: {timings}")


class Bench:
    def __init__(self, guest, home):
        self.guest, self.home = guest, Path(home)
        self._programs = []
        guest.shell(f"mkdir -m 777 {home}")

    def plug(self, device, port=None, wait=True):
        """Plug into a port, from 1, or the first free one. Sets `device.nodes`."""
        ports = self.guest.ports
        chosen = ports[port - 1] if port else next(each for each in ports if not each.device)
        chosen.plug(device)
        device.nodes = {"port": chosen.name}
        if wait:
            device.nodes |= wait_for(
                lambda: self.guest.call(inside.nodes_on_port, chosen.name),
                lambda: f"event node:\n{self.guest.shell('dmesg | tail -n 20')}",
                timeout_s=120,
                every_s=0.05,
            )
        return device

    def unplug(self, device, wait=True):
        port = next(each for each in self.guest.ports if each.device is device)
        port.unplug()
        if wait:
            self.wait_until_gone(device)

    def wait_until_gone(self, device):
        folder = Path("/sys/bus/usb/devices") / device.nodes["port"]
        wait_for(lambda: not self.guest.call(Path.exists, folder), "disconnection")

    def found(self, device):
        """Return what the product's discovery makes of a plugged device."""
        scan = self.guest.call(discovery.scan)
        return next(each for each in scan if each.identity.node == device.nodes["evdev"])

    def write_profile(self, text=""):
        """The default profile. Its stall time suits the slow guest; no other time is changed."""
        path = self.home / "config/rig/profiles/default.toml"
        self.guest.write(path, f"version = 1\n[safety]\nstall_ms = 1000\n{text}")

    def stopwatch(self):
        return Stopwatch(self.guest)

    def start(self, *command, user=None, **environment):
        """Start a program, and return its `inside.Program`. `user` is a uid, then its groups."""
        kinds = ("CONFIG", "DATA", "STATE")
        folders = {f"XDG_{kind}_HOME": str(self.home / kind.lower()) for kind in kinds}
        words = [str(word) for word in command]
        self._programs.append(self.guest.create(inside.Program, words, folders | environment, user))
        return self._programs[-1]

    def start_rig(self, *arguments, **options):
        return self.start(sys.executable, "-m", "rig", *arguments, **options)

    def finish(self, program):
        wait_for(lambda: program.poll() is not None, "exit", every_s=0.1)
        return program.poll()

    def rig_json(self, *arguments, **options):
        """Run a reporting command, and return its exit code and its object."""
        program = self.start_rig(*arguments, "--json", **options)
        code = self.finish(program)
        assert program.stdout().startswith("{"), program.stderr()
        return code, json.loads(program.stdout())

    def clear(self):
        for program in self._programs:
            program.kill_family()
        for port in self.guest.ports:
            if port.device:
                self.unplug(port.device)
        for port in self.guest.ports:
            failure, port.failure = port.failure, None
            if failure:
                raise failure
