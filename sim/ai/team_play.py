"""The AI at the ball game: one of a team attacks, one keeps goal, and the rest support."""

from sim.ai.skill import level_of
from sim.channels import TICK_HZ
from sim.compiler.kernel import kernel
from sim.maths import blend, clamp, sign
from sim.objects.ball import RADIUS_M
from sim.objects.state import Site, Thing, draw
from sim.physics.ground import sample_at
from sim.physics.state import Body
from sim.physics.vector import Vec, add, dot, length, unit
from sim.vehicles.driving import Skill

TOP_MPS = (8.0, 22.0)  # Each pair is for the least skill and for the most.
MISJUDGES_M = (3.0, 0.0)
FORESEES = (0.2, 1.0)  # the share of the ball's travel that it allows for
WRONG_SIDE_COSTS_M, FACING_SAVES_M = 22.0, 8.0
KEEPS_OUT_M, SUPPORTS_FROM_M = 10.0, 24.0
WALL_ROOM_M = 2.2


@kernel
def _flat(x_m: float, y_m: float, body: Body) -> Vec:
    return x_m - body.position_m.x, y_m - body.position_m.y, 0.0


@kernel
def cost_to_attack(body: Body, ball: Thing, way: float) -> float:
    """`way` is 1 for the team that attacks along x, and -1 for the other."""
    to_ball_m = _flat(ball.position_m.x, ball.position_m.y, body)
    facing = dot(unit(to_ball_m), (body.forward.x, body.forward.y, 0.0))
    wrong_side = 0.5 - 0.5 * way * unit(to_ball_m)[0]
    return length(to_ball_m) + WRONG_SIDE_COSTS_M * wrong_side - FACING_SAVES_M * facing


@kernel
def _within_walls(site: Site, x_m: float, y_m: float, speed_mps: float) -> Vec:
    end_m = site.pitch.end_m - WALL_ROOM_M
    x_m = clamp(x_m, -end_m, end_m)
    side_m = site.road[sample_at(site.course, site.road, x_m)].left_m - WALL_ROOM_M
    return x_m, clamp(y_m, -side_m, side_m), speed_mps


@kernel
def attack(site: Site, number: int, skill: Skill, ball: Thing, way: float) -> Vec:
    """Return where to drive, and how fast: behind the ball, and then through it at the goal."""
    body, level = site.bodies[number], level_of(skill)
    away_m = length(_flat(ball.position_m.x, ball.position_m.y, body))
    lead_s = blend(FORESEES[0], FORESEES[1], level) * min(away_m / (body.speed_mps + 6.0), 1.6)
    x_m, y_m, _ = _within_walls(
        site,
        ball.position_m.x + lead_s * ball.velocity_mps.x,
        ball.position_m.y + lead_s * ball.velocity_mps.y,
        0.0,
    )
    spell = body.ticks // (2 * TICK_HZ)
    y_m += blend(MISJUDGES_M[0], MISJUDGES_M[1], level) * (
        2.0 * draw(site.course, spell, number) - 1.0
    )
    run = unit(_flat(x_m, y_m, body))
    # Aim at the part of the goal that takes the least turning. In its own half, any way up will do.
    to_line_m = site.pitch.end_m + RADIUS_M - way * x_m
    mouth_m = 0.6 * site.pitch.goal_half_width_m + max(to_line_m - 0.8 * site.pitch.end_m, 0.0)
    goal_y_m = clamp(y_m + to_line_m * run[1] / max(way * run[0], 0.2), -mouth_m, mouth_m)
    shot = unit((way * to_line_m, goal_y_m - y_m, 0.0))
    across, lined_up = (-shot[1], shot[0], 0.0), dot(run, shot)
    back_m = RADIUS_M + clamp(1.3 * (1.0 - lined_up), 0.0, 0.65) * min(away_m, 16.0)
    aim_m = add((x_m, y_m, 0.0), shot, -back_m)
    speed_mps = blend(TOP_MPS[0], TOP_MPS[1], level)
    if lined_up < 0.1:  # It is on the wrong side, and must go round without touching.
        aim_m = add(add(aim_m, shot, -4.0), across, -6.0 * sign(dot(run, across)))
    if lined_up < 0.85:
        speed_mps = min(speed_mps, 8.0 + 0.35 * away_m + 0.5 * abs(ball.velocity_mps.x))
    return _within_walls(site, aim_m[0], aim_m[1], speed_mps)


@kernel
def _take_post(site: Site, number: int, skill: Skill, x_m: float, y_m: float) -> Vec:
    x_m, y_m, _ = _within_walls(site, x_m, y_m, 0.0)
    away_m = length(_flat(x_m, y_m, site.bodies[number]))
    top_mps = blend(TOP_MPS[0], TOP_MPS[1], level_of(skill))
    return x_m, y_m, min(top_mps, 3.0 + 0.6 * away_m) * (away_m > 6.0)


@kernel
def keep_goal(site: Site, number: int, skill: Skill, ball: Thing, way: float) -> Vec:
    """Stay between the ball and the goal, further out as the ball is further away."""
    line_m, mouth_m = -way * site.pitch.end_m, 0.6 * site.pitch.goal_half_width_m
    out_m = KEEPS_OUT_M + 0.25 * max(way * (ball.position_m.x - line_m) - 40.0, 0.0)
    y_m = clamp(0.4 * ball.position_m.y, -mouth_m, mouth_m)
    return _take_post(site, number, skill, line_m + way * out_m, y_m)


@kernel
def support(site: Site, number: int, skill: Skill, ball: Thing, way: float) -> Vec:
    """Wait behind the ball and towards the middle, for a rebound."""
    y_m = 0.4 * ball.position_m.y + 7.0 * (number // 2 % 3 - 1)
    return _take_post(site, number, skill, ball.position_m.x - way * SUPPORTS_FROM_M, y_m)
