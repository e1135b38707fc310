"""The AI's thinking for one frame, from its orders to the `Room` that its hands and feet get."""

from collections.abc import Sequence
from typing import Any

from sim.ai import effort, pit_stops, racecraft, traffic
from sim.ai.orders import Orders, room_of, set_free
from sim.channels import FRAME_S
from sim.compiler.kernel import kernel
from sim.physics.state import Bodies, Body, BodyDesigns
from sim.track.course import Course, Samples
from sim.vehicles.driving import Mind, Skill

STANDING_MPS = 1.0


@kernel
def _conclude(body: Body, mind: Mind, orders: Orders, room: Any) -> None:
    room[0], room[1], room[2], room[3] = room_of(orders)
    if orders.waits:
        mind.stuck_s = mind.blocked_s = mind.backing_s = 0.0
    is_slow = body.speed_mps < (STANDING_MPS if mind.stuck_s < 1.5 else 5.0)
    mind.standing_s = mind.standing_s + FRAME_S if is_slow else 0.0


def among_others(
    courses: Sequence[Course],
    road: Samples,
    lane_sets: Any,
    designs: BodyDesigns,
    bodies: Bodies,
    skills: Sequence[Skill],
    minds: Sequence[Mind],
    all_orders: Sequence[Orders],
    rooms: Any,
    unused: int,
) -> None:
    course = courses[0]
    for number in range(len(bodies)):
        body, design, skill, mind = bodies[number], designs[number], skills[number], minds[number]
        orders, lanes = all_orders[number], lane_sets[skill.lane_set]
        here = lanes[body.ground.sample]
        pit_stops.plan_stop(course, body, skill, mind, orders)
        effort.set_effort(course, here, design, body, skill, mind, orders, number)
        pit_side = pit_stops.follow_lane(course, design, bodies, skill, minds, orders, number)
        near = traffic.keep_clear(
            course, road, lanes, designs, bodies, skill, minds, orders, number
        )
        side = racecraft.choose_side(course, here, bodies, skill, minds, orders, near, number)
        racecraft.change_lane(here, mind, pit_side if pit_side != 0.0 else side)
        _conclude(body, mind, orders, rooms[number])


def alone(
    courses: Sequence[Course],
    road: Samples,
    lane_sets: Any,
    designs: BodyDesigns,
    bodies: Bodies,
    skills: Sequence[Skill],
    minds: Sequence[Mind],
    all_orders: Sequence[Orders],
    rooms: Any,
    unused: int,
) -> None:
    """The same for one vehicle with the road to itself, which spares compiling the rest."""
    course, body, design, skill, mind = courses[0], bodies[0], designs[0], skills[0], minds[0]
    orders, here = all_orders[0], lane_sets[0][body.ground.sample]
    set_free(orders)
    pit_stops.plan_stop(course, body, skill, mind, orders)
    effort.set_effort(course, here, design, body, skill, mind, orders, 0)
    pit_side = pit_stops.follow_lane(course, design, bodies, skill, minds, orders, 0)
    racecraft.change_lane(here, mind, pit_side)
    _conclude(body, mind, orders, rooms[0])
