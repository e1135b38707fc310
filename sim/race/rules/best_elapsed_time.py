"""The best valid lap wins; from point to point, the best time with its penalties."""

from sim.compiler.kernel import kernel
from sim.physics.state import Body
from sim.race.scoring import Merit, Rule, by_road, time_the_finish
from sim.race.state import Racer
from sim.track.course import Course


@kernel
def keep_score(course: Course, body: Body, racer: Racer) -> None:
    if course.closed:
        racer.score = body.lap.best_s
    else:
        time_the_finish(course, body, racer)


@kernel
def merit(course: Course, racer: Racer, score: float) -> Merit:
    first, tier, run = by_road(course, racer, score)
    if course.closed:
        first = -score if score > 0.0 else -1e9
    return first, tier, run


RULE = Rule("s", ("best-time",), merit, keep_score=keep_score, is_best_lap=True)
