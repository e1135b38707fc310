"""Two ways to fill and to stall the disk under a log. Neither touches the machine's own.

`stalled` yields a function that tells whether the stall has begun.
"""

import os
import resource
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

SIZE_BYTES = 256 << 20


class LimitedRecorder:
    """Needs no privilege: the recorder gets a limit on its files' size, or is stopped."""

    kind = "a file size limit, and SIGSTOP"

    def __init__(self, folder):
        self.log = folder / "drive.mcap"

    @contextmanager
    def full(self, recorder):
        before = resource.prlimit(recorder, resource.RLIMIT_FSIZE)
        size = self.log.stat().st_size + 1000
        resource.prlimit(recorder, resource.RLIMIT_FSIZE, (size, before[1]))
        yield
        resource.prlimit(recorder, resource.RLIMIT_FSIZE, before)

    @contextmanager
    def stalled(self, recorder):
        os.kill(recorder, signal.SIGSTOP)
        yield lambda: "\nState:\tT" in Path(f"/proc/{recorder}/status").read_text()
        with suppress(ProcessLookupError):
            os.kill(recorder, signal.SIGCONT)


class OwnFileSystem:
    """A write to a frozen file system cannot be interrupted, not even by SIGKILL."""

    kind = "a small ext4 file system, filled and frozen"

    def __init__(self, folder):
        assert folder.is_mount()
        self.log, self._folder = folder / "drive.mcap", folder

    @contextmanager
    def full(self, recorder):
        ballast = self._folder / "ballast"
        with ballast.open("wb") as file:
            for size in (1 << 24, 1 << 18, 1 << 12):
                with suppress(OSError):
                    while (end := ballast.stat().st_size) < SIZE_BYTES:
                        os.posix_fallocate(file.fileno(), end, size)
        yield
        ballast.unlink()

    @contextmanager
    def stalled(self, recorder):
        # Not waited for, since the wheel and the pedals run in this process.
        with subprocess.Popen(["fsfreeze", "--freeze", self._folder]) as freezing:
            yield lambda: freezing.poll() == 0
        self.thaw()

    def thaw(self):
        subprocess.run(["fsfreeze", "--unfreeze", self._folder], stderr=subprocess.DEVNULL)


@contextmanager
def disk_in(folder, may_mount):
    image, mounted = folder / "disk.img", folder / "disk"
    mounted.mkdir()
    if not (may_mount and os.geteuid() == 0 and _mount(image, mounted)):
        yield LimitedRecorder(mounted)
        return
    disk = OwnFileSystem(mounted)
    try:
        yield disk
    finally:
        disk.thaw()
        subprocess.run(["umount", "--lazy", mounted], check=True)
        image.unlink()


def _mount(image, folder):
    with image.open("wb") as file:
        file.truncate(SIZE_BYTES)
    try:
        subprocess.run(["mkfs.ext4", "-q", "-b", "4096", "-m", "0", image], check=True)
        subprocess.run(["mount", "-o", "loop", image, folder], check=True)
    except (OSError, subprocess.CalledProcessError):
        return False
    return True
