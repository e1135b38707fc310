"""A soak's figures, and the invariants that they must keep."""

import json
import subprocess

import rig
from rig.protocol.frame import GATE_STATES
from tests.command import RIG, environment
from tests.soak import board
from tests.soak.script import CAP_NM

MOST_GROWTH_MB = 5.0
AT_ONCE_S = 0.01
# How long force may outlast each cause, as the manual promises it.
LONGEST_FORCE_S = {
    "hung game": 1.2,
    "dead game": AT_ONCE_S,
    "stop in a flood": AT_ONCE_S,
    "loss of commands": AT_ONCE_S,
    "frozen receiver": 0.15,
    "hung script": 0.15,
    "NaN": AT_ONCE_S,
    "script's exception": AT_ONCE_S,
    "killed script": AT_ONCE_S,
    "fault": AT_ONCE_S,
    "dead line": 1.15,
    "frozen server": 1.15,
    "frozen loop": 0.1,
    "frozen loop, by the lease alone": 0.1,
    "frozen loop, by the guardian alone": 0.1,
}


def figures_of(script):
    witnesses = script.witnesses
    return {
        "seconds": script.now_s,
        "injected": dict(sorted(script.injected.items())),
        "armings": script.armings,
        "gate_faults": script.causes,
        "forced_share": min(witness.forced_s for witness in witnesses) / script.now_s,
        "peaks_nm": [witness.peak_nm for witness in witnesses],
        "unrenewed_s": max(witness.unrenewed_s for witness in witnesses),
        "force_ends_s": script.force_ends_s,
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


def examine_rows(path, asked):
    """For a log that cannot be simulated again."""
    log = rig.open_log(path)
    return {
        "complete": log.complete,
        "log_mb": path.stat().st_size / 1e6,
        "rows": len(log),
        "rows_missing": int(log["frame"][-1] - log["frame"][0]) + 1 - len(log),
        "asked_nm": float(abs(log[asked]).max()),
    }


def show(name, figures):
    brief = {key: value for key, value in figures.items() if not key.endswith("_lose")}
    if verdict := figures.get("verdict"):
        brief["verdict"] = verdict | {"gaps": len(verdict["gaps"])}
    brief["vitals"] = {
        process: [*samples[: -1 : len(samples) // 4 + 1], *samples[-1:]]
        for process, samples in figures["vitals"].items()
    }
    print(f"\n{name}", *(f"  {key}: {json.dumps(value)}" for key, value in brief.items()), sep="\n")


def check_force(figures, grace_s):
    """`grace_s` is what the way to the wheel may add to each limit."""
    assert figures["asked_nm"] > CAP_NM, "the cap was never put to the test"
    assert 0.9 * CAP_NM < min(figures["peaks_nm"]) <= max(figures["peaks_nm"]) <= CAP_NM
    assert figures["unrenewed_s"] <= LONGEST_FORCE_S["frozen loop"] + grace_s
    for cause, took_s in figures["force_ends_s"].items():
        assert took_s <= LONGEST_FORCE_S[cause] + grace_s, f"force outlasted a {cause}"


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


def check_rows(figures):
    assert figures["complete"]
    assert figures["rows"] > 0 == figures["rows_missing"]


def _joined(spans):
    joined = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1][1] = max(joined[-1][1], end)
        else:
            joined.append([start, end])
    return joined
