"""How fast the solver and a replay's check run against their peer, and the loop's memory."""

import time
from contextlib import suppress
from pathlib import Path
from statistics import median

from rig.bench import commonroad
from rig.bench.command import driving, resident_mb, tell
from rig.bench.figure import Figure, Lengths
from rig.log.recording import Recording, read_log
from rig.log.verify import verify
from sim.autopilot import Autopilot
from sim.channels import FRAME_HZ
from sim.controls import Controls
from sim.options import world_spec
from sim.world import World

ROUNDS = 3
SOLVER_TARGET, VERIFY_TARGET = 80.0, 50.0  # times the peer's speed
SPEED = "times real time"


def measure(lengths: Lengths) -> list[Figure]:
    minutes = lengths.minutes
    tell(f"Driving {minutes:g} minutes, unpaced.")
    World(world_spec(saved_tune=False))  # so that the drive finds the solver compiled
    with driving("--fast", "--seconds", 60 * minutes) as drive:
        sizes_mb = _follow_memory(drive.loop_id)
        log = Path(drive.finish()["log"])
        tell("Timing the solver, the replay's check and CommonRoad, in turn.")
        recording = read_log(log)
        controls = _autopilot_controls(recording)
        rounds = [
            (
                _solver_speed(recording, controls),
                _verify_speed(log),
                commonroad.times_real_time(minutes) if commonroad.is_installed() else 0.0,
            )
            for _ in range(ROUNDS)
        ]
    solver, checker, peer = (median(column) for column in zip(*rounds, strict=True))
    timed = f"Simulated seconds per CPU second, the median of {ROUNDS} interleaved rounds"
    return [
        Figure(
            "solver_speed", solver, SPEED, None,
            f"{timed}: the complete default car on the default circuit, {minutes:g} minutes of the "
            "autopilot's controls set from Python at every frame.",
        ),
        Figure(
            "verify_speed", checker, SPEED, None,
            f"{timed}: what `rig replay --verify` does with a log of {minutes:g} minutes, reading "
            "the file included and imports left out.",
        ),
        *_against_peer(solver, checker, peer),
        *_memory(sizes_mb, minutes),
    ]  # fmt: skip


def _against_peer(solver: float, checker: float, peer: float) -> list[Figure]:
    figures = [
        Figure("commonroad_speed", peer, SPEED, None, commonroad.describe() if peer else ""),
        Figure(
            "solver_against_commonroad", solver / (peer or 1), "times", SOLVER_TARGET,
            "solver_speed over commonroad_speed.", at_least=True,
        ),
        Figure(
            "verify_against_commonroad", checker / (peer or 1), "times", VERIFY_TARGET,
            "verify_speed over commonroad_speed.", at_least=True,
        ),
    ]  # fmt: skip
    return figures if peer else [figure.unmeasured(commonroad.MISSING) for figure in figures]


def _memory(sizes_mb: list[float], minutes: float) -> list[Figure]:
    later_mb = sizes_mb[len(sizes_mb) // 3 :] or [0.0]
    figures = [
        Figure(
            "loop_memory", max(later_mb), "MB", 200.0,
            f"Largest resident size of the loop's process in an unpaced drive of {minutes:g} "
            "minutes, with the solver already compiled.",
        ),
        Figure(
            "loop_memory_growth", max(later_mb) - later_mb[0], "MB", 1.0,
            "The same, less its size a third of the way in. The limit allows for the allocator.",
        ),
    ]  # fmt: skip
    if len(later_mb) < 2:
        return [
            figure.unmeasured("The drive was too short. Give more --minutes.") for figure in figures
        ]
    return figures


def _follow_memory(loop_id: int) -> list[float]:
    """Return the loop's size at intervals, until it begins to exit."""
    sizes_mb = []
    with suppress(OSError):
        while size_mb := resident_mb(loop_id):
            sizes_mb.append(size_mb)
            time.sleep(0.1)
    return sizes_mb


def _autopilot_controls(recording: Recording) -> list[Controls]:
    world, controls = World(recording.world), []
    autopilot = Autopilot(world, 0)
    for _ in range(len(recording)):
        controls.append(autopilot.controls())
        world.set_controls(0, controls[-1])
        world.step()
    return controls


def _solver_speed(recording: Recording, controls: list[Controls]) -> float:
    world, began_s = World(recording.world), time.process_time()
    for each in controls:
        world.set_controls(0, each)
        world.step()
    return len(controls) / FRAME_HZ / (time.process_time() - began_s)


def _verify_speed(log: Path) -> float:
    began_s = time.process_time()
    verdict = verify(log)
    cpu_s = time.process_time() - began_s
    if not verdict.ok:
        raise OSError(f"The benchmark's own log does not verify: {verdict.reason}.")
    return verdict.frames / FRAME_HZ / cpu_s
