"""The ball against closed forms, and against walls and vehicles."""

import math

import numpy as np
import pytest

from sim.objects import ball as balls
from sim.objects.ball import FRICTION, MASS_KG, RADIUS_M, RESTITUTION, ROLLING_MPS2
from sim.physics.vector import get
from tests.sim.driving import G
from tests.sim.race.games.staging import run, staged, throw
from tests.sim.race.test_contact import totals
from tests.sweeps import seeds


@pytest.fixture
def pitch():
    world = staged("soccer")
    world.place(0, -50.0, -20.0)
    world.place(1, 50.0, -20.0)
    return world


def flight(world, ball, seconds):
    """Return its place, velocity and spin after every tick."""
    rows = []
    for _ in range(round(seconds * 480)):
        world.tick()
        rows.append((get(ball.position_m), get(ball.velocity_mps), get(ball.spin_rad_s)))
    return np.array(rows).transpose(1, 0, 2)


def test_each_bounce_rises_by_the_square_of_the_restitution(pitch):
    place, velocity, _ = flight(pitch, throw(pitch, (0, 0, RADIUS_M + 10)), 5)
    bounces = np.flatnonzero(np.diff(velocity[:, 2]) > 1)
    assert bounces[0] / 480 == pytest.approx(math.sqrt(20 / G), abs=1 / 240)
    tops = [each[:, 2].max() - RADIUS_M for each in np.split(place, bounces)[1:4]]
    assert tops == pytest.approx([10 * RESTITUTION ** (2 * n) for n in (1, 2, 3)], rel=0.02)


@pytest.mark.parametrize(
    ("along_mps", "left_mps"), [(5.0, 3.0), (30.0, 30.0 - FRICTION * (1 + RESTITUTION) * 10)]
)
def test_a_slanting_bounce_grips_to_three_fifths_or_slides_by_friction(pitch, along_mps, left_mps):
    ball = throw(pitch, (0, 0, RADIUS_M + 0.001), (along_mps, 0, -10))
    _, velocity, spin = flight(pitch, ball, 1 / 60)
    assert velocity[-1, 0] == pytest.approx(left_mps, rel=0.005)
    # Angular momentum about the point of contact is kept.
    assert velocity[-1, 0] + 2 / 3 * RADIUS_M * spin[-1, 1] == pytest.approx(along_mps, rel=0.005)


def test_it_rolls_without_slipping_as_far_as_its_resistance_allows(pitch):
    ball = throw(pitch, (-20, 0, RADIUS_M), (10, 0, 0), (0, 10 / RADIUS_M, 0))
    place, velocity, spin = flight(pitch, ball, 7)
    assert place[-1, 0] + 20 == pytest.approx(10**2 / (2 * ROLLING_MPS2), rel=0.005)
    assert velocity[:, 0] == pytest.approx(RADIUS_M * spin[:, 1], abs=1e-6)
    assert velocity[-1] == pytest.approx(0, abs=1e-9)


def test_a_kick_conserves_momentum_and_makes_no_energy(pitch):
    random, kicks = np.random.default_rng(3), 0

    def with_ball(ball):
        momentum, _, energy = totals(pitch)
        velocity, spin = np.array(get(ball.velocity_mps)), np.array(get(ball.spin_rad_s))
        own = MASS_KG * (velocity @ velocity + 2 / 3 * RADIUS_M**2 * spin @ spin) / 2
        return momentum + MASS_KG * velocity, energy + own

    for _ in range(40):
        pitch.place(0, 0.0, speed_mps=random.uniform(5, 40), roll_rad=random.uniform(-1, 1))
        place = random.uniform((1, -2, 1.5), (3.3, 2, 2.6))
        ball = throw(pitch, tuple(place), *map(tuple, random.normal(0, 6, (2, 3))))
        before = with_ball(ball)
        kicks += balls.meet(pitch.designs[0], pitch.states[0], ball) > 0
        after = with_ball(ball)
        assert after[0] == pytest.approx(before[0], abs=1e-6)
        assert after[1] <= before[1] * (1 + 1e-12)
    assert kicks > 20


@pytest.mark.parametrize("seed", seeds(20))
def test_at_150_m_s_it_leaves_the_pitch_only_through_a_goal(pitch, seed):
    random = np.random.default_rng(seed)
    for angle in random.uniform(0, math.tau, 12):
        velocity = (150 * math.cos(angle), 150 * math.sin(angle), random.uniform(0, 25))
        x, y, z = np.abs(flight(pitch, throw(pitch, (0, 0, 2), velocity), 1.5)[0].T)
        in_goal = (y < 15) & (z < 8)
        assert (y < 40).all() and (x + y < 62 + 40 - 22)[~in_goal].all()
        assert (x < np.where(in_goal, 69, 62)).all()
        pitch.race.referee.records["ball_game"][0].restarts_in_s = 0.0


def test_neither_a_fast_car_nor_a_fast_ball_passes_through_the_other(pitch):
    pitch.place(0, -45.0, speed_mps=110.0)
    ball = throw(pitch, (-30, 0, RADIUS_M))
    run(pitch, 0.3)
    assert ball.position_m.x > pitch.cars["x_m"][0] and ball.velocity_mps.x > 110
    pitch.place(0, 0.0, heading_rad=math.pi / 2)
    throw(pitch, (-20, 0, RADIUS_M), (150, 0, 0))
    run(pitch, 0.25)
    assert ball.position_m.x < 0 and pitch.cars["speed_mps"][0] > 3


@pytest.mark.parametrize("heading_rad", np.linspace(0, math.pi, 9))
def test_no_car_leaves_an_arena_at_top_speed(pitch, heading_rad):
    pitch.place(0, 0.0, heading_rad=heading_rad, speed_mps=110.0)
    for _ in range(90):
        run(pitch, 0)
        x, y = abs(pitch.cars["x_m"][0]), abs(pitch.cars["y_m"][0])
        assert x < 62 and y < 40 and x + y < 80
    assert pitch.cars["impacts"][0] > 0
