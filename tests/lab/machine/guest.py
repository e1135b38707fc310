"""A running guest: QEMU in software emulation, without a network, on top of the host's files."""

import functools
import os
import pickle
import shlex
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tests.lab.machine import agent, inside
from tests.lab.machine.image import PATH, LabUnavailable
from tests.lab.machine.usb_port import UsbPort

PROJECT = Path(__file__).parents[3]
PORTS = 4
PATIENCE_S = 400
MODULES = "xhci-pci evdev hid-logitech hid-logitech-hidpp hid-universal-pidff usbhid hid-generic"
MODULES += " cdc-acm"
# All but the first line spare the emulator work. With fixed addresses it can reuse translated code.
KERNEL_OPTIONS = """
    console=ttyS0 quiet panic=-1 tsc=reliable no_timer_check usbcore.autosuspend=-1
    mitigations=off nokaslr norandmaps init_on_alloc=0 cryptomgr.notests lsm=capability audit=0
""".split()  # noqa: SIM905


class HostLoad(NamedTuple):
    stolen_s: float  # from beneath the host's own scheduler, if it is virtual too
    waited_s: float  # by QEMU's threads and ours, for one of the host's cores
    others_s: float  # of processor time, used by anything but the lab

    def stalled_s_since(self, before):
        """The lab's threads also wait for each other, and that is no stall of the host."""
        stolen_s, waited_s, others_s = (now - then for now, then in zip(self, before, strict=True))
        return stolen_s + max(min(waited_s, others_s), 0.0)


class Remote:
    """An object that lives in the guest. Attributes are read by calling them too."""

    def __init__(self, guest, handle):
        self._invoke = functools.partial(guest.call, agent.invoke, handle)

    def __getattr__(self, name):
        return functools.partial(self._invoke, name)


class Guest:
    def __init__(self, image, folder, environment):
        self._console = folder / "console"
        (folder / "start").write_text(_start_script(image, environment))
        pairs = [socket.socketpair() for _ in range(1 + PORTS)]
        handles = [theirs.fileno() for _, theirs in pairs]
        with self._console.open("w") as console:
            self._qemu = subprocess.Popen(
                _qemu_command(image, folder, handles),
                stdin=subprocess.DEVNULL,
                stdout=console,
                stderr=console,
                pass_fds=handles,
            )
        for _, theirs in pairs:
            theirs.close()
        self._line = pairs[0][0]
        self._line.settimeout(PATIENCE_S)
        self._replies = self._line.makefile("rb")
        try:
            self.ports = [UsbPort(f"1-{n}", pairs[n][0]) for n in range(1, 1 + PORTS)]
            self.release = self.call(os.uname).release
        except (OSError, GuestLost) as error:
            self.close()
            raise LabUnavailable(f"the guest did not boot: {self._last_words()}") from error

    def call(self, function, *arguments, **options):
        """Run an importable function in the guest, as root. Its exceptions are raised here."""
        try:
            self._line.sendall(pickle.dumps(pickle.dumps((function, arguments, options))))
            result, error = pickle.load(self._replies)
        except (OSError, EOFError) as cause:
            raise GuestLost(self._last_words()) from cause
        if error:
            raise error
        return result

    def create(self, factory, *arguments, **options):
        return Remote(self, self.call(agent.create, factory, *arguments, **options))

    def shell(self, script):
        done = self.call(subprocess.run, ["sh", "-ec", script], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def read(self, path):
        return self.call(Path.read_text, Path(path))

    def write(self, path, text):
        self.call(inside.write, path, text)

    def host_load(self):
        """Return running totals of what the host has done to the lab, and for other programs."""
        ticks = [int(word) for word in Path("/proc/stat").read_text().split()[1:9]]
        busy_s, stolen_s = (each / os.sysconf("SC_CLK_TCK") for each in (sum(ticks[:3]), ticks[7]))
        ran_ns = waited_ns = 0
        for pid in (self._qemu.pid, os.getpid()):
            for path in Path(f"/proc/{pid}/task").glob("*/schedstat"):
                with suppress(OSError):
                    ran, waited = map(int, path.read_text().split()[:2])
                    ran_ns, waited_ns = ran_ns + ran, waited_ns + waited
        return HostLoad(stolen_s, waited_ns / 1e9, busy_s - ran_ns / 1e9)

    def close(self):
        self._qemu.kill()
        self._qemu.wait()
        self._replies.close()
        self._line.close()

    def _last_words(self):
        return self._console.read_text(errors="replace")[-2000:]


def boot(image, folder, environment):
    """QEMU now and then runs stale code while the other processor patches it, early in a boot."""
    for _ in range(2):
        with suppress(LabUnavailable):
            return Guest(image, folder, environment)
    return Guest(image, folder, environment)


class GuestLost(Exception):
    pass


def _start_script(image, environment):
    environment = {"PATH": PATH, "HOME": str(Path.home()), "LANG": "C.UTF-8", **environment}
    settings = [f"{name}={value}" for name, value in environment.items()]
    serve = [sys.executable, "-c", f"import {agent.__name__} as agent; agent.serve()"]
    return f"""
        /run/busybox mkdir -p /lib/modules
        /run/busybox mount -o bind {shlex.quote(str(image))}/lib/modules /lib/modules
        /sbin/modprobe -qa {MODULES}
        cd {shlex.quote(str(PROJECT))}
        /usr/bin/env -i {shlex.join([*settings, f"PYTHONPATH={PROJECT}", *serve])}
        /run/busybox poweroff -f
    """


def _qemu_command(image, folder, handles):
    # QEMU dies with the tests. numpy needs more than QEMU's default processor has.
    command = f"""
        setpriv --pdeathsig KILL qemu-system-x86_64 -accel tcg -cpu Nehalem -smp 2 -m 2048
        -nodefaults -display none -nic none -no-reboot -serial stdio
        -virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap
        -device virtio-rng-pci -device virtio-serial-pci
        -chardev socket,id=agent,fd={handles[0]} -device virtserialport,chardev=agent
        -device qemu-xhci,p2={PORTS},p3=0
    """.split()
    for port, handle in enumerate(handles[1:], 1):
        command += ["-chardev", f"socket,id=usb{port},fd={handle}"]
        command += ["-device", f"usb-redir,chardev=usb{port},port={port}"]
    command += ["-fw_cfg", f"name=opt/rig/start,file={str(folder).replace(',', ',,')}/start"]
    command += ["-kernel", image / "vmlinuz", "-initrd", image / "initrd"]
    return [*command, "-append", " ".join(KERNEL_OPTIONS)]
