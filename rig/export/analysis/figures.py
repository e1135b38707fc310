"""The page's numbers: laps and sectors, the force, and the loop's health."""

from typing import NamedTuple

import numpy as np

from rig.export.analysis.traces import Floats, LapTimer
from rig.log.arrays import Lap, Log
from rig.protocol.frame import GATE_STATES
from sim.channels import FRAME_HZ, TICK_HZ

DRIVING_MPS = 3.0  # time spent parked would hide the clipping


class LapRow(NamedTuple):
    lap: Lap
    sectors_s: list[float]  # empty if part of the lap is missing from the log
    top_kmh: float
    remarks: list[str]


class Force(NamedTuple):
    asked_nm: Floats  # at every tick that counts
    cap_nm: float | None  # None if no motor was live
    clipped_share: float


def lap_rows(log: Log) -> list[LapRow]:
    timer = LapTimer(log)
    lines_m = np.linspace(0.0, timer.length_m, log.world.track.sectors + 1)
    speed_mps, counters = log["speed_mps"], {name: log[name] for name in ("impacts", "resets")}
    rows = []
    for lap in log.laps:
        whole = timer.is_whole(lap)
        remarks = ([] if lap.valid else ["not valid"]) + ([] if whole else ["partly recorded"])
        for name, counter in counters.items():
            if (count := counter[lap.rows.stop] - counter[lap.rows.start]) > 0:
                remarks.append(f"{count} {name if count > 1 else name[:-1]}")
        sectors_s = np.diff(timer.times_s(lap, lines_m)).tolist() if whole else []
        rows.append(LapRow(lap, sectors_s, 3.6 * speed_mps[lap.rows].max(initial=0.0), remarks))
    return rows


def best_sectors_s(rows: list[LapRow]) -> list[float]:
    counted = [row.sectors_s for row in rows if row.lap.valid and row.sectors_s]
    return [min(times_s) for times_s in zip(*counted, strict=True)]


def force(log: Log) -> Force:
    """Take the ticks at which the car moved and, if it ever was, the motor was live."""
    moving = log["speed_mps"] > DRIVING_MPS
    live = moving & (log["gate"] == GATE_STATES.index("live"))
    if not live.any():
        return Force(log["tick_torque_asked_nm"][moving].ravel(), None, 0.0)
    asked_nm, cap_nm = log["tick_torque_asked_nm"][live], log["cap_nm"][live]
    clipped = np.abs(asked_nm) > cap_nm[:, None]
    return Force(asked_nm.ravel(), float(cap_nm.max()), float(clipped.mean()))


def health(log: Log) -> dict[str, str]:
    late_ms = 1000 * log["worst_late_s"]
    missing = sum(gap.last_frame - gap.first_frame + 1 for gap in log.gaps)
    faulted = (log["gate"] == GATE_STATES.index("faulted")).astype(int)
    return {
        "Median lateness": f"{np.median(late_ms):.2f} ms",
        "99th percentile": f"{np.percentile(late_ms, 99):.2f} ms",
        "Worst": f"{late_ms.max():.2f} ms",
        "Frames over a tick late": f"{np.mean(late_ms > 1000 / TICK_HZ):.2%}",
        **_tick_timing(log),
        "Time given up": f"{log['lost_time_s'].max():.2f} s",
        "Not recorded": f"{missing / FRAME_HZ:.1f} s",
        "Motor faults": str(np.count_nonzero(np.diff(faulted, prepend=0) > 0)),
    }


def _tick_timing(log: Log) -> dict[str, str]:
    titles = {"tick_work_s": "Work per tick", "tick_response_s": "Report to torque"}
    times_s = {title: log[name] for name, title in titles.items() if name in log.channels}
    return {
        f"{title}, 99th percentile": f"{1000 * np.percentile(values[values > 0], 99):.2f} ms"
        for title, values in times_s.items()
        if values.any()
    }
