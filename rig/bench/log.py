"""What a log costs: its size, the time to open it, and the recorder's memory."""

import os
import shutil
import tempfile
import time
from itertools import cycle
from pathlib import Path

from rig.bench.command import UNPRESENTED, driving, resident_mb, tell
from rig.bench.figure import MB, Figure, Lengths
from rig.errors import UsageError
from rig.log.arrays import Log, open_log
from rig.log.compact_log import encode
from rig.log.recording import read_log
from rig.protocol.consumers import CONSUMERS
from rig.protocol.messages import Setup
from rig.protocol.sockets import setup_file, socket_pair
from rig.supervisor.child import cause_of_death, spawn
from sim.channels import FRAME_HZ

MINUTE_FRAMES, HOUR_FRAMES = 60 * FRAME_HZ, 3600 * FRAME_HZ


def measure(lengths: Lengths) -> list[Figure]:
    hours, lap_s = lengths.hours, lengths.seconds
    tell(f"Driving for {lap_s:g} s.")
    with driving("--seconds", lap_s, *UNPRESENTED) as drive:
        lap = open_log(drive.finish()["log"])
        folder = lap.path.parent
        copy_bytes = len(encode(read_log(lap.path))) / len(lap)
        frame_bytes, count = lap.path.stat().st_size / len(lap), round(hours * HOUR_FRAMES)
        if shutil.disk_usage(folder).free < 1.2 * count * frame_bytes:
            raise UsageError(
                f"{hours:g} hours need {1.2 * count * frame_bytes / MB:.0f} MB free in {folder}. "
                "Give fewer --hours, or set TMPDIR to a folder with room."
            )
        tell(f"Recording {hours:g} hours.")
        path = folder / "long.mcap"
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
            "log_size", frame_bytes * MINUTE_FRAMES / MB, "MB/min", 5.0,
            f"The whole log of {lap_s:g} s on the real clock, over its duration: the autopilot in "
            "the default car on the default circuit, with an emulated direct-drive wheel armed.",
        ),
        Figure(
            "replay_size", copy_bytes * 5 * MINUTE_FRAMES / MB, "MB/5 min", 1.0,
            "The replay-only copy of that drive, over its duration.",
        ),
        Figure(
            "log_open_time", open_s, "s", 5.0,
            f"Wall time for open_log, its {len(laps)} laps and one channel, on "
            f"{rows / MINUTE_FRAMES:g} minutes of that drive repeated, from the page cache.",
        ),
        Figure(
            "recorder_memory", last_mb, "MB", None,
            f"Resident size of the real recorder process after {hours:g} hours of that drive "
            "repeated, sent unpaced over its socket.",
        ),
        Figure(
            "recorder_memory_growth", last_mb - first_mb, "MB", 1.0,
            "The same, less its size after the first minute. The limit allows for the allocator.",
        ),
    ]  # fmt: skip


def _record(lap: Log, path: Path, count: int) -> tuple[float, float]:
    """Return the recorder's size after a minute and at the end.

    Each second is packed on its own, so a repeated lap takes as much room as a new one.
    """
    frames = [
        (frame.rig.copy(), frame.rows.tobytes() + lap.keyframes.get(int(frame.rig["frame"]), b""))
        for frame in lap.frames()
    ]
    path.write_bytes(b"")
    setup = setup_file(Setup(lap.world, str(path), time.time_ns(), {**lap.metadata, "meta": "{}"}))
    (loop, their_loop), (supervisor, their_supervisor) = socket_pair(), socket_pair()
    with tempfile.TemporaryFile() as errors, supervisor:
        with their_loop, their_supervisor:
            lines = (setup, their_loop.fileno(), their_supervisor.fileno())
            module = next(each.module for each in CONSUMERS if each.name == "recorder")
            recorder = spawn(module, lines, [0, 0], errors)
        os.close(setup)
        sizes_mb = []
        try:
            loop.setblocking(True)
            for number, (rig, rest) in zip(range(1, count + 1), cycle(frames)):
                rig["frame"], rig["time_s"] = number, number / FRAME_HZ
                loop.send(rig.tobytes() + rest)
                if number in (MINUTE_FRAMES, count):
                    sizes_mb.append(resident_mb(recorder.pid))
        except ConnectionError:
            cause = cause_of_death(recorder.wait(), errors)
            raise OSError(f"The recorder stopped ({cause}).") from None
        finally:
            loop.close()
            recorder.wait()
    return sizes_mb[0], sizes_mb[-1]
