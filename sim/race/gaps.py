"""The time by which each racer trails the first on the road."""

from sim.compiler.kernel import kernel
from sim.maths import blend
from sim.race.state import RUNNING, TIMING_MARKS, Race, Racers
from sim.track.course import Course

MARKS_PER_LAP = 128


@kernel
def time_gaps(race: Race, course: Course, racers: Racers) -> None:
    """Set how long ago the first car passed the place where each one is now."""
    mark_m = course.length_m / MARKS_PER_LAP
    for index in range(len(racers)):
        if racers[index].last_progress_m >= race.marks * mark_m:
            race.mark_s[race.marks % TIMING_MARKS] = race.time_s
            race.marks += 1
    for index in range(len(racers)):
        racer = racers[index]
        at = racer.last_progress_m / mark_m
        if racer.status != RUNNING:
            continue
        if at < 0.0 and race.marks:  # It has yet to reach the line, which the first has crossed.
            racer.gap_s = race.time_s - race.mark_s[0] * (race.marks <= TIMING_MARKS)
        elif not 0.0 <= at < race.marks:
            racer.gap_s = 0.0
        elif at < race.marks - TIMING_MARKS + 1:
            racer.gap_s = race.time_s * (1.0 - at / race.marks)
        elif int(at) + 1 < race.marks:
            before_s = race.mark_s[int(at) % TIMING_MARKS]
            after_s = race.mark_s[(int(at) + 1) % TIMING_MARKS]
            racer.gap_s = race.time_s - blend(before_s, after_s, at - int(at))
        else:
            since_s = race.time_s - race.mark_s[int(at) % TIMING_MARKS]
            racer.gap_s = min(racer.gap_s, since_s) * (racer.place > 1)
