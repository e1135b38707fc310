"""Runs the real `rig` command for a benchmark, away from the user's profiles, logs and records."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from rig.bench.figure import MB

RIG = (sys.executable, "-P", "-m", "rig")
# No benchmark opens a real device.
EMULATED_DRIVE = ("drive", "--emulate", "direct", "--autopilot", "--arm", "--json")
UNPRESENTED = ("--no-view", "--no-audio")
RACE = ("--mode", "custom", "--laps", "99", "--rivals")  # and their number
FIRST_FRAME_LINES = ("Arming", "Motor")  # The loop sends the motor's state with its first frame.


def tell(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def resident_mb(process_id: int) -> float:
    pages = int(Path(f"/proc/{process_id}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / MB


class RunningDrive:
    """An autopilot's drive with an emulated direct-drive wheel, armed."""

    def __init__(self, process: "subprocess.Popen[str]", errors: Path, began_s: float) -> None:
        self._process, self._errors = process, errors
        while not any(line.startswith(FIRST_FRAME_LINES) for line in self.said):
            if process.poll() is not None:
                raise self._failure()
            time.sleep(0.01)
        self.first_frame_s = time.monotonic() - began_s
        self.loop_id = _find_loop(process.pid)

    @property
    def said(self) -> list[str]:
        return self._errors.read_text(errors="replace").splitlines()

    @property
    def absence(self) -> str:
        """What the drive said if it could not have its view or its sound."""
        return " ".join(line for line in self.said if line.startswith(("No view:", "No sound:")))

    @property
    def has_priority(self) -> bool:
        with suppress(OSError):
            return os.sched_getparam(self.loop_id).sched_priority > 0
        return False

    def finish(self) -> dict[str, Any]:
        """Wait for the end, and return the summary."""
        output = self._process.communicate()[0]
        if self._process.returncode:
            raise self._failure(output)
        summary: dict[str, Any] = json.loads(output)
        return summary

    def _failure(self, output: str = "") -> OSError:
        fault = json.loads(output)["fault"] if output else None
        return OSError(f"The benchmark's drive failed: {fault or ' '.join(self.said[-1:])}")


@contextmanager
def driving(*options: object, cold: bool = False) -> Iterator[RunningDrive]:
    """Yield a drive from its first frame on. Its log lasts as long as the block.

    A cold one starts with an empty cache, and so compiles the solver.
    """
    with tempfile.TemporaryDirectory(prefix="rig-bench-") as folder:
        homes = ("CONFIG", "DATA", "CACHE") if cold else ("CONFIG", "DATA")
        for home in homes:
            _mirror_others(home, Path(folder) / home)
        errors, began_s = Path(folder) / "errors.txt", time.monotonic()
        with errors.open("w") as file:
            process = subprocess.Popen(
                [*RIG, *EMULATED_DRIVE, *map(str, options)],
                env=os.environ | {f"XDG_{home}_HOME": f"{folder}/{home}" for home in homes},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=file,
                text=True,
            )
        with process:
            try:
                yield RunningDrive(process, errors, began_s)
            finally:
                process.terminate()


def _mirror_others(home: str, mirror: Path) -> None:
    """Hide only rig's own folder: the sound server and the graphics driver need theirs."""
    usual = {"CONFIG": ".config", "DATA": ".local/share", "CACHE": ".cache"}[home]
    mirror.mkdir()
    with suppress(OSError, RuntimeError):
        for path in Path(os.environ.get(f"XDG_{home}_HOME") or Path.home() / usual).iterdir():
            if path.name != "rig":
                (mirror / path.name).symlink_to(path.absolute())


def _find_loop(supervisor_id: int) -> int:
    """Return -1 if a very short drive is over already."""
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):
            is_child = f"\nPPid:\t{supervisor_id}\n".encode() in status.read_bytes()
            if is_child and b"rig.loop.main" in status.with_name("cmdline").read_bytes():
                return int(status.parent.name)
    return -1
