"""What a log costs: its size, the time to open it, and the recorder's memory."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import cycle
from pathlib import Path

from rig.bench.figure import Figure
from rig.cli.errors import UsageError
from rig.loop.child import cause_of_death, spawn
from rig.loop.link import setup_file, socket_pair
from rig.loop.messages import Setup
from rig.loop.supervisor import MODULES
from rig.telemetry.log import Log, open_log
from sim.channels import FRAME_HZ

MINUTE_FRAMES, HOUR_FRAMES = 60 * FRAME_HZ, 3600 * FRAME_HZ
MB = 1e6


def measure(hours: float, tell: Callable[[str], None]) -> list[Figure]:
    with tempfile.TemporaryDirectory(prefix="rig-bench-") as folder:
        tell("Driving a lap.")
        lap = _drive(Path(folder) / "lap.mcap")
        frame_bytes, count = lap.path.stat().st_size / len(lap), round(hours * HOUR_FRAMES)
        if shutil.disk_usage(folder).free < 1.2 * count * frame_bytes:
            raise UsageError(
                f"{hours:g} hours need {1.2 * count * frame_bytes / MB:.0f} MB free in {folder}. "
                "Give fewer --hours, or set TMPDIR to a folder with room."
            )
        tell(f"Recording {hours:g} hours.")
        path = Path(folder) / "long.mcap"
        first_mb, last_mb = _record(lap, path, count)
        if count > HOUR_FRAMES:
            _record(lap, path, HOUR_FRAMES)
        began_s = time.perf_counter()
        log = open_log(path)
        laps, rows = log.laps, len(log["speed_mps"])
        open_s = time.perf_counter() - began_s
    if rows != min(count, HOUR_FRAMES):
        raise OSError(f"The recorder wrote {rows} frames of {min(count, HOUR_FRAMES)}.")
    return [
        Figure(
            "size", frame_bytes * MINUTE_FRAMES / MB, "MB/min", 5.0,
            "The whole log of one autopilot lap in the default car on the default track, with an "
            "emulated direct-drive wheel armed, over its duration.",
        ),
        Figure(
            "open_time", open_s, "s", 5.0,
            f"Wall time for open_log, its {len(laps)} laps and one channel, on "
            f"{rows / MINUTE_FRAMES:g} minutes of that lap repeated, from the page cache.",
        ),
        Figure(
            "recorder_memory", last_mb, "MB", None,
            f"Resident size of the real recorder process after {hours:g} hours of that lap "
            "repeated, sent unpaced over its socket.",
        ),
        Figure(
            "recorder_memory_growth", last_mb - first_mb, "MB", 1.0,
            "The same, less its size after the first minute. The limit allows for the allocator.",
        ),
    ]  # fmt: skip


def _drive(path: Path) -> Log:
    words = ["drive", "--emulate", "direct", "--arm", "--fast", "--laps", "1", "--log", str(path)]
    done = subprocess.run(
        [sys.executable, "-P", "-m", "rig", *words],
        env=os.environ | {"XDG_CONFIG_HOME": str(path.parent)},  # The user's profile plays no part.
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise OSError(f"The benchmark's drive failed: {done.stderr.strip()}")
    return open_log(path)


def _record(lap: Log, path: Path, count: int) -> tuple[float, float]:
    """Return the recorder's size after a minute and at the end.

    Each second is packed on its own, so a repeated lap takes as much room as a new one.
    """
    frames = [
        (frame.rig.copy(), frame.cars.tobytes() + lap.keyframes.get(int(frame.rig["frame"]), b""))
        for frame in lap.frames()
    ]
    path.write_bytes(b"")
    setup = setup_file(Setup(lap.world, str(path), time.time_ns(), dict(lap.metadata)))
    (loop, their_loop), (supervisor, their_supervisor) = socket_pair(), socket_pair()
    with tempfile.TemporaryFile() as errors, supervisor:
        with their_loop, their_supervisor:
            lines = (setup, their_loop.fileno(), their_supervisor.fileno())
            recorder = spawn(MODULES["recorder"], lines, [0], errors)
        os.close(setup)
        sizes_mb = []
        try:
            loop.setblocking(True)
            for number, (rig, rest) in zip(range(1, count + 1), cycle(frames)):
                rig["frame"], rig["time_s"] = number, number / FRAME_HZ
                loop.send(rig.tobytes() + rest)
                if number in (MINUTE_FRAMES, count):
                    sizes_mb.append(_resident_mb(recorder.pid))
        except ConnectionError:
            cause = cause_of_death(recorder.wait(), errors)
            raise OSError(f"The recorder stopped ({cause}).") from None
        finally:
            loop.close()
            recorder.wait()
    return sizes_mb[0], sizes_mb[-1]


def _resident_mb(process_id: int) -> float:
    pages = int(Path(f"/proc/{process_id}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / MB
