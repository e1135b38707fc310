"""udevd and an ordinary user in the guest. Other tests run without either."""

import shlex
import sys
from pathlib import Path

from tests.lab.machine.guest import PROJECT
from tests.lab.machine.image import CACHE

NAME, UID = "driver", 4242


class Udev:
    def __init__(self, bench):
        self._bench, self._shell = bench, bench.guest.shell
        # These changes stay in the guest's own layer over the host's files.
        needed = (PROJECT, CACHE, Path(sys.executable).resolve().parent, Path(sys.prefix))
        folders = {str(folder) for path in needed for folder in (path, *path.parents)}
        self._shell(f"""
            chmod go+rx {shlex.join(folders)}
            rm -f /etc/udev/rules.d/70-rig* /etc/udev/hwdb.d/70-rig* /etc/udev/hwdb.bin
            sed -i '/^rig:/d; /^{NAME}:/d' /etc/group /etc/gshadow /etc/passwd
            echo '{NAME}:x:{UID}:{UID}::{bench.home}:/bin/sh' >>/etc/passwd
            /lib/systemd/systemd-udevd --daemon >/dev/null 2>&1
            udevadm control --ping
        """)

    def install(self, *options):
        program = self._bench.start_rig("udev", "--install", *options, SUDO_USER=NAME)
        assert self._bench.finish(program) == 0, program.stderr()

    def plug(self, device):
        self._bench.plug(device)
        self._shell("udevadm settle")
        return device

    def user(self):
        """Return the user's ids as a fresh login would give them."""
        return [int(number) for number in self._shell(f"id -G {NAME}").split()]

    def stop(self):
        self._shell("udevadm control --exit; rm -rf /run/udev")
