"""A soak's figures, and the invariants that they must keep."""

import json
import subprocess

import rig
from rig.protocol.frame import GATE_STATES
from tests.command import RIG, environment
from tests.soak import board
from tests.soak.script import CAP_NM

MOST_GROWTH_MB = 5.0


def figures_of(script, frames):
    witness = script.witness
    return {
        "seconds": script.now_s,
        "frames": frames,
        "injected": dict(sorted(script.injected.items())),
        "armings": script.armings,
        "gate_faults": script.causes,
        "forced_share": witness.forced_s / script.now_s,
        "peak_nm": witness.peak_nm,
        "unrenewed_s": witness.unrenewed_s,
        "may_lose": script.may_lose,
        "must_lose": script.must_lose,
    }


def examine_log(path):
    command = [*RIG, "replay", "--verify", "--json", path]
    result = subprocess.run(command, env=environment(), capture_output=True, text=True)
    assert result.stdout, result.stderr
    log = rig.open_log(path)
    is_live, is_ramping = (log["gate"] == GATE_STATES.index(name) for name in ("live", "ramping"))
    return {
        "verdict": json.loads(result.stdout),
        "complete": log.complete,
        "log_mb": path.stat().st_size / 1e6,
        "live_share": float(is_live.mean()),
        "armed_share": float((is_live | is_ramping).mean()),
        "asked_nm": float(abs(log["tick_torque_asked_nm"][is_live]).max()),
        "distance_km": float(log["distance_m"][-1]) / 1000,
        "lost_time_s": float(log["lost_time_s"][-1]),
        "false_readings": {
            name: int((log[f"raw_{name}"] % board.STEP != 0).sum()) for name in board.FIELDS
        },
    }


def show(figures):
    brief = {name: value for name, value in figures.items() if not name.endswith("_lose")}
    gaps = figures["verdict"]["gaps"]
    brief["verdict"] = figures["verdict"] | {"gaps": len(gaps)}
    for name, value in brief.items():
        print(f"{name}: {json.dumps(value)}")


def check_cap(figures):
    assert figures["asked_nm"] > CAP_NM, "the cap was never put to the test"
    assert 0.9 * CAP_NM < figures["peak_nm"] <= CAP_NM


def check_flat(name, samples):
    """Samples are (seconds, MB, descriptors)."""
    (_, first_mb, first_count), (_, last_mb, last_count) = samples[0], samples[-1]
    assert samples[-1][0] > samples[0][0]
    assert last_mb - first_mb <= MOST_GROWTH_MB, f"{name} grew from {first_mb} to {last_mb} MB"
    assert last_count <= first_count, f"{name} went from {first_count} to {last_count} descriptors"


def check_log(figures):
    verdict = figures["verdict"]
    assert verdict["verified"], verdict["reason"]
    assert figures["complete"]
    gaps = [(gap["first_frame"], gap["last_frame"]) for gap in verdict["gaps"]]
    missing = sum(last - first + 1 for first, last in gaps)
    assert verdict["frames"] + missing == figures["frames"]
    assert figures["frames_lost"] == missing
    excused = _joined(figures["may_lose"])
    for first, last in gaps:
        assert any(start <= first and last <= end for start, end in excused), (first, last)
    for start, end in figures["must_lose"]:
        assert any(first <= end and start <= last for first, last in gaps), (start, end)


def _joined(spans):
    joined = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1][1] = max(joined[-1][1], end)
        else:
            joined.append([start, end])
    return joined
