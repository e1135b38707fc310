"""Things that tests do in the guest, through `Guest.call`. Import nothing slow here."""

import fcntl
import os
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

MARK = "RIG_LAB_PROGRAM"
EVIOCGRAB = 0x40044590


class Program:
    """A command in a process group of its own, as a shell would start it."""

    def __init__(self, command, environment, user):
        self._folder = Path(tempfile.mkdtemp(dir="/run"))
        self._mark = f"{MARK}={self._folder}".encode()
        identity = {}
        if user:
            identity = {"user": user[0], "group": user[0], "extra_groups": user[1:]}
        with (self._folder / "out").open("w") as out, (self._folder / "err").open("w") as err:
            self._process = subprocess.Popen(
                command,
                env=os.environ | environment | {MARK: str(self._folder)},
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                start_new_session=True,
                **identity,
            )
        self.pid = self._process.pid

    def poll(self):
        return self._process.poll()

    def stdout(self):
        return (self._folder / "out").read_text()

    def stderr(self):
        return (self._folder / "err").read_text()

    def family(self):
        """Map the pid of each living process that stems from this one to its command line."""
        found = {}
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if self._mark in (folder / "environ").read_bytes().split(b"\0"):
                    found[int(folder.name)] = (folder / "cmdline").read_text().replace("\0", " ")
        return found

    def kill_family(self):
        for pid in self.family():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self._process.wait()


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def nodes_on_port(port):
    """Return what the kernel made of the device on a USB port, once its driver has finished."""
    usb = Path("/sys/bus/usb/devices") / port
    with suppress(OSError, StopIteration):
        event = next(usb.glob("*:1.0/0003:*/input/input*/event*"))
        (usb / "product").read_text()  # blocks until the probe has ended
        hid = event.parents[2].resolve()
        nodes = {
            "evdev": f"/dev/input/{event.name}",
            "hidraw": f"/dev/{next(hid.glob('hidraw/*')).name}",
            "sysfs": str(hid),
            "driver": (hid / "driver").resolve(strict=True).name,
        }
        tty = next(usb.glob("*/tty/*"), None)
        return nodes | ({"serial": f"/dev/{tty.name}"} if tty else {})
    return None


class Grab:
    """Takes a node's events from every other reader, as Oversteer and Boxflat do."""

    def __init__(self, node):
        self._file = Path(node).open("rb", buffering=0)  # noqa: SIM115
        fcntl.ioctl(self._file, EVIOCGRAB, 1)

    def close(self):
        self._file.close()
