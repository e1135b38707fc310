"""The loop on the real clock: its response, lateness and work, from the logs of real drives."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rig.bench import cyclictest, echo
from rig.bench.command import RACE, UNPRESENTED, driving, tell
from rig.bench.figure import Figure, Lengths, spread
from rig.log.arrays import Log, open_log
from sim.channels import TICK_HZ
from sim.race.mode import HOST_TOGGLES

TICK_S = 1 / TICK_HZ
WORK_TARGETS = {1: 10.0, 12: 15.0, 32: 25.0}  # by cars, in percent of a tick
EVERY_TOGGLE_TARGET = 50.0
ENDING_S = 0.3  # cyclictest stops this much sooner, before the drive's processes exit

Seconds = NDArray[np.float64]


class Run(NamedTuple):
    log: Log
    floor_s: Seconds | str  # cyclictest's lateness in the same seconds, or why there is none
    conditions: str
    absence: str  # of the view or the sound

    @property
    def late_s(self) -> Seconds:
        """A tick that was given up counts as a second late."""
        lost = round(float(self.log["lost_time_s"][-1]) * TICK_HZ)
        return np.concatenate([self.log["tick_late_s"].ravel(), np.ones(lost)])


def measure(lengths: Lengths) -> list[Figure]:
    seconds = lengths.seconds
    tell(f"Driving alone for {seconds:g} s, beside cyclictest.")
    alone = _run(seconds, *UNPRESENTED)
    tell(f"Echoing an emulated wheel's reports for {seconds:g} s.")
    response = _response(alone)
    figures = [
        response,
        *_against_echo(response, echo.response_s(seconds)),
        *_lateness(alone),
        _work(alone, 1),
    ]
    for cars in (12, 32):
        tell(f"Racing {cars} cars for {seconds:g} s.")
        figures.append(_work(_run(seconds, *RACE, cars - 1, *UNPRESENTED, paired=False), cars))
    tell(f"Racing 32 cars with every toggle on for {seconds:g} s.")
    run = _run(seconds, *RACE, 31, "--with", ",".join(HOST_TOGGLES), *UNPRESENTED, paired=False)
    figures.append(
        _work(run, 32)._replace(
            name="tick_work_p99_32_cars_every_toggle", limit=EVERY_TOGGLE_TARGET
        )
    )
    tell(f"Driving for {seconds:g} s with view and sound. Leave its window in front.")
    return figures + _overruns(_run(seconds))


def _run(seconds: float, *options: object, paired: bool = True) -> Run:
    with driving("--seconds", seconds, *options) as drive:
        priority = "at real-time priority" if drive.has_priority else "WITHOUT real-time priority"
        floor_s = _floor_s(seconds - ENDING_S) if paired else ""
        log = open_log(drive.finish()["log"])
        return Run(log, floor_s, f"{seconds:g} s {priority}", drive.absence)


def _floor_s(seconds: float) -> Seconds | str:
    try:
        return cyclictest.lateness_s(seconds)
    except cyclictest.CyclictestMissing as error:
        return str(error)


def _response(run: Run) -> Figure:
    waited_s = run.log["tick_response_s"]
    waited_s = waited_s[waited_s > 0]
    figure = Figure("report_to_torque_p99", None, "ms", 0.6, "")
    if not len(waited_s):
        return figure.unmeasured("The force had not ramped in yet. Give more --seconds.")
    return figure._replace(
        value=1e3 * _p99(waited_s),
        method="From the oldest unanswered report of an angle, by an emulated direct-drive wheel "
        "(1000 a second), to the moment that the motor is handed a torque worked out at that "
        f"angle, over {len(waited_s)} ticks in {run.conditions}. The wheel's own delay is left "
        "out, and the tyres' part of the torque is from the world's last tick. "
        f"{spread(waited_s)}",
    )


def _against_echo(response: Figure, echo_s: Seconds) -> list[Figure]:
    floor_ms = 1e3 * _p99(echo_s)
    floor = Figure(
        "echo_p99", floor_ms, "ms", None,
        "The same for a bare loop at the same priority, with no gate and no world, that only "
        f"answers each of {len(echo_s)} reports with a level. {spread(echo_s)}",
    )  # fmt: skip
    ratio = Figure("response_against_echo", None, "times", 3.0, "report_to_torque_p99 over that.")
    if response.value is None:
        return [floor, ratio.unmeasured(response.method)]
    return [floor, ratio._replace(value=response.value / floor_ms)]


def _lateness(run: Run) -> list[Figure]:
    own = Figure(
        "tick_lateness_p99", 1e6 * _p99(run.late_s), "us", None,
        f"How long after its deadline each tick began, in {run.conditions}, with one car and the "
        f"log. {spread(run.late_s)}",
    )  # fmt: skip
    ratio = Figure("lateness_against_cyclictest", None, "times", 2.0, "")
    if isinstance(run.floor_s, str):
        return [own, ratio.unmeasured(run.floor_s)]
    floor_s = max(_p99(run.floor_s), 1e-6)
    return [
        own,
        ratio._replace(
            value=_p99(run.late_s) / floor_s,
            method=f"That over cyclictest's 99th percentile of {1e6 * floor_s:.0f} us, at the same "
            f"period and priority in the same seconds. {spread(run.floor_s)}",
        ),
    ]


def _work(run: Run, cars: int) -> Figure:
    work_s = run.log["tick_work_s"].ravel()
    return Figure(
        f"tick_work_p99_{cars}_car{'s' * (cars > 1)}", 100 * _p99(work_s) / TICK_S, "% of a tick",
        WORK_TARGETS[cars],
        f"Wall time from waking to sleeping again, in {run.conditions}. It includes the autopilot, "
        f"and leaves out the emulated wheel's own mechanics. {spread(work_s)}",
    )  # fmt: skip


def _overruns(run: Run) -> list[Figure]:
    own = Figure(
        "late_ticks", _overrun_percent(run.late_s), "%", None,
        f"Ticks that began over one period late or were given up, in {run.conditions}, with view, "
        "sound and log running.",
    )  # fmt: skip
    excess = Figure("late_ticks_over_cyclictest", None, "percentage points", 0.1, "")
    if run.absence:
        return [own.unmeasured(run.absence), excess.unmeasured(run.absence)]
    if isinstance(run.floor_s, str):
        return [own, excess.unmeasured(run.floor_s)]
    floor = _overrun_percent(run.floor_s)
    return [
        own,
        excess._replace(
            value=_overrun_percent(run.late_s) - floor,
            method=f"That less cyclictest's {floor:.3g} % in the same seconds, with each period "
            "that it skipped counted as late.",
        ),
    ]


def _overrun_percent(late_s: Seconds) -> float:
    return 100 * float(np.mean(late_s > TICK_S))


def _p99(values: Seconds) -> float:
    return float(np.percentile(values, 99))
