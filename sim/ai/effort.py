"""How hard the AI drives now: its form, its tyres, the weather, and the odd misjudged bend."""

import math

from sim.ai.orders import Orders
from sim.channels import FRAME_HZ, FRAME_S, SURFACES, TICKS_PER_FRAME
from sim.compiler.kernel import kernel
from sim.maths import blend, clamp, random_at
from sim.physics.state import Body, BodyDesign
from sim.track.course import Course
from sim.vehicles.driving import Lanes, Mind, Skill

FORM_LASTS_S = 90
USUAL_FORM = 0.35  # at which it drives to its skill
FORM_CHANGES_PER_S = 0.15
MOST_EFFORT = 0.98
# The shares of the grip that it keeps in hand which the most aggressive then use.
CHASING, ATTACKING = 0.3, 0.65
YELLOW_EASING, YIELDING_EASING = 0.85, 0.88
JUDGES_BEND_S = 3.5  # before the turn-in
UNPRESSED_MISTAKES = 0.25  # of those that it makes in a fight
LATE_BRAKING = (1.08, 1.25)  # the efforts that a mistake would need
GATHERING_EASING = 0.7  # through the bend that it has misjudged
FORM, MISTAKE, SEVERITY, DEFENCE, START = range(5)  # Each has its own random draws.


@kernel
def chance(course: Course, number: int, what: int, count: int) -> float:
    """Return a driver's `count`th draw for one purpose, from 0 to 1."""
    return 0.5 + 0.5 * random_at(count, 8 * number + what, course.seed)


@kernel
def _judge_bend(
    course: Course, here: Lanes, body: Body, skill: Skill, mind: Mind, number: int
) -> None:
    if here.bend == mind.judged_bend:
        return
    mind.misjudged = 0.0
    if here.turn_in_m < JUDGES_BEND_S * body.speed_mps:
        mind.judged_bend, mind.bends = here.bend, mind.bends + 1
        risk = skill.mistakes_per_bend * (1.0 if mind.pressed else UNPRESSED_MISTAKES)
        has_to_brake = here.turn_in_m > 30.0 and not mind.pit_step
        if has_to_brake and chance(course, number, MISTAKE, mind.bends) < 2.0 * risk:
            severity = chance(course, number, SEVERITY, mind.bends)
            mind.misjudged = blend(LATE_BRAKING[0], LATE_BRAKING[1], severity)
            mind.mistakes += 1


@kernel
def set_effort(
    course: Course,
    here: Lanes,
    design: BodyDesign,
    body: Body,
    skill: Skill,
    mind: Mind,
    orders: Orders,
    number: int,
) -> None:
    spell = (body.ticks // TICKS_PER_FRAME + 499 * number) // (FORM_LASTS_S * FRAME_HZ)
    step = FORM_CHANGES_PER_S * FRAME_S
    mind.form += clamp(chance(course, number, FORM, spell) - mind.form, -step, step)
    effort = skill.effort * (1.0 + skill.unevenness * (USUAL_FORM - mind.form))
    effort = min(effort, MOST_EFFORT) * orders.easing
    _judge_bend(course, here, body, skill, mind, number)

    left = 1.0  # of the grip that its lanes were worked out for
    for surface in range(len(SURFACES)):
        left = min(left, design.grip[surface] / skill.grip[surface])
    left *= 1.0 - body.grip_lost
    # About two thirds of a lap is limited by grip, and there speed goes by its root.
    mind.lap_s = skill.lap_s * blend(1.0, math.sqrt(skill.effort / (effort * left)), 0.65)

    pushing = ATTACKING if mind.attacking_s > 0.0 else CHASING * (mind.chasing_s > 0.0)
    effort += pushing * blend(0.5, 1.0, skill.aggression) * min(MOST_EFFORT - effort, 0.2)
    if orders.yellow:
        effort *= YELLOW_EASING
    elif orders.yields_to >= 0:
        effort *= YIELDING_EASING
    if mind.misjudged > 0.0:
        effort = mind.misjudged if here.turn_in_m > 0.0 else GATHERING_EASING * effort
    mind.effort = effort * left
