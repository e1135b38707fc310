"""The numbers on the page of a bridge's log."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rig.log.arrays import Log
from rig.protocol.bridge_frame import EFFECT_GROUPS
from rig.protocol.frame import GATE_STATES

Floats = NDArray[np.float64]
MOST_BINS = 600
PAUSE_S = 1.0  # A longer wait for an update is a menu or a loading screen, and no stutter.
DELAYS = {
    "input": "Wheel to game",
    "force": "Game to gate",
    "motor": "Game to motor, with the wait for its driver",
}


class Clipping(NamedTuple):
    """Over the frames in which the motor was live and the game gave force."""

    seconds: float
    in_game: float
    at_cap: float
    cap_nm: float
    asked_nm: Floats  # sizes, at each tick


class UpdateRate(NamedTuple):
    total: int
    per_s: float  # leaving out pauses
    usual_gap_s: float
    long_gap_s: float  # the 99th percentile
    longest_gap_s: float
    pauses: int


class EffectUse(NamedTuple):
    name: str
    time_share: float
    torque_share: float
    peak_nm: float


class BinnedFrames(NamedTuple):
    edges_s: Floats
    peak_nm: Floats
    mean_nm: Floats
    in_game: Floats
    at_cap: Floats
    game_per_s: Floats
    motor_per_s: Floats


def frame_lengths_s(log: Log) -> Floats:
    return np.diff(log["time_s"], prepend=0.0)


def clipping(log: Log) -> Clipping | None:
    has_force = np.any([log[f"torque_{group}_nm"] != 0 for group in EFFECT_GROUPS], axis=0)
    counted = has_force & (log["gate"] == GATE_STATES.index("live"))
    if not counted.any():
        return None
    return Clipping(
        float(frame_lengths_s(log)[counted].sum()),
        float(log["game_clipped"][counted].mean()),
        float(log["rig_clipped"][counted].mean()),
        float(log["cap_nm"][counted].max()),
        np.abs(log["tick_torque_asked_nm"][counted]).ravel(),
    )


def update_rate(log: Log) -> UpdateRate | None:
    gaps_s, counts = log["game_update_gap_s"], log["game_updates"]
    steady = (gaps_s > 0) & (gaps_s < PAUSE_S)
    if not steady.any():
        return None
    # A frame with no update counts if the update that ended the wait came within a pause.
    updated = np.flatnonzero(counts)
    spans_s = np.diff(log["time_s"][updated])
    is_steady = spans_s < PAUSE_S
    if not is_steady.any():
        return None
    per_s = counts[updated[1:]][is_steady].sum() / spans_s[is_steady].sum()
    usual_s, long_s, longest_s = np.percentile(gaps_s[steady], (50, 99, 100))
    return UpdateRate(int(counts.sum()), per_s, usual_s, long_s, longest_s, int((~is_steady).sum()))


def effect_uses(log: Log) -> list[EffectUse]:
    sizes_nm = {group: np.abs(log[f"torque_{group}_nm"]) for group in EFFECT_GROUPS}
    total_nm = sum(float(each.sum()) for each in sizes_nm.values())
    uses = [
        EffectUse(name, float(np.mean(each > 0)), float(each.sum()) / total_nm, float(each.max()))
        for name, each in sizes_nm.items()
        if each.any()
    ]
    return sorted(uses, key=lambda use: -use.torque_share)


def delays_ms(log: Log) -> dict[str, Floats]:
    """Return the median, the 99th percentile and the worst of each delay that was measured."""
    measured = {title: log[f"tick_{name}_delay_s"] for name, title in DELAYS.items()}
    return {
        title: 1e3 * np.percentile(each[each > 0], (50, 99, 100))
        for title, each in measured.items()
        if each.any()
    }


def count_starts(is_so: NDArray[np.bool_]) -> int:
    return int((np.diff(is_so.astype(int), prepend=0) > 0).sum())


def timeline(log: Log) -> BinnedFrames:
    """Gather the frames into seconds, or into longer bins if the log is long."""
    times_s = log["time_s"]
    bins = times_s // max(np.ceil(times_s[-1] / MOST_BINS), 1.0)
    starts = np.flatnonzero(np.diff(bins, prepend=-1))
    if len(starts) > 1 and len(log) - starts[-1] < starts[1] // 2:
        starts = starts[:-1]  # A rate over the last few frames would be noise.
    frames = np.diff(starts, append=len(log))
    spans_s = np.add.reduceat(frame_lengths_s(log), starts)
    sizes_nm = np.abs(log["tick_torque_sent_nm"])

    def total(values: Floats) -> Floats:
        return np.add.reduceat(values.astype(float), starts)

    return BinnedFrames(
        np.concatenate([[0.0], np.cumsum(spans_s)]),
        np.maximum.reduceat(sizes_nm.max(axis=1), starts),
        total(sizes_nm.mean(axis=1)) / frames,
        total(log["game_clipped"]) / frames,
        total(log["rig_clipped"]) / frames,
        total(log["game_updates"]) / spans_s,
        total(log["motor_updates"]) / spans_s,
    )
