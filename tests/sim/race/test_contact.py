"""Car against car."""

import numpy as np
import pytest

from sim.controls import Controls
from sim.physics import contact
from sim.physics.body import mass_kg, to_world
from sim.physics.vector import each, get
from tests.sim.driving import car
from tests.sim.race.fields import by_hand, hold


def totals(world):
    """Return momentum, angular momentum about the origin, and kinetic energy."""
    momentum, angular, energy = np.zeros(3), np.zeros(3), 0.0
    for design, state in zip(world.designs, world.states, strict=True):
        body, spin = state, get(state.spin_rad_s)
        own, turning = (
            mass_kg(design, body) * np.array(get(body.velocity_mps)),
            each(get(design.inertia_kg_m2), spin),
        )
        momentum += own
        angular += np.cross(get(body.position_m), own) + to_world(body, turning)
        energy += 0.5 * (own @ own / mass_kg(design, body) + np.dot(turning, spin))
    return momentum, angular, energy


def test_any_blow_conserves_momentum_and_makes_no_energy():
    world, random, blows = by_hand(car(), car("mule")), np.random.default_rng(1), 0
    for _ in range(40):
        world.place(0, 0.0, speed_mps=random.uniform(15, 40))
        place, turn = random.uniform((2.5, -1.8), (4.2, 1.8)), random.uniform(-3, 3)
        world.place(1, *place, speed_mps=random.uniform(0, 10), heading_rad=turn)
        before, places = totals(world), world.states.position_m.copy()
        contact.collide(world.designs[0], world.states[0], world.designs[1], world.states[1])
        world.states.position_m[:] = places
        after = totals(world)
        assert after[0] == pytest.approx(before[0], abs=1e-6)
        assert after[1] == pytest.approx(before[1], abs=1e-5)
        assert after[2] <= before[2] * (1 + 1e-12)
        blows += after[2] < 0.999 * before[2]
    assert blows > 20


def test_a_shunt_agrees_with_the_closed_form_damages_both_and_is_penalised():
    world = by_hand(car(), car(body={"mass_kg": 1000}))
    world.place(0, 100.0, speed_mps=30.0)
    world.place(1, 104.8, speed_mps=10.0)
    hold(world, 0.05, clutch=1.0)
    shared_mps, parting_mps = (1480 * 30 + 1000 * 10) / 2480, 0.2 * 20
    expected = [shared_mps - parting_mps * 1000 / 2480, shared_mps + parting_mps * 1480 / 2480]
    assert world.cars["speed_mps"] == pytest.approx(expected, abs=0.7)
    assert 0.0 < world.states[0].damage.amount < world.states[1].damage.amount
    assert world.cars["penalty_s"].tolist() == [3.0, 0.0]


@pytest.mark.parametrize("side", [1, -1])
def test_a_blow_from_the_side_reaches_the_wheel(side):
    world = by_hand(car(), car())
    world.place(0, 100.0, speed_mps=20.0)
    world.place(1, 100.0, side * 2.8, speed_mps=20.0, heading_rad=-side * 0.25)
    jolts_nm = []
    for _ in range(240):
        world.tick()
        jolts_nm.append(world.feel(0).impact_nm)
    assert max(-side * jolt for jolt in jolts_nm) > 1.0


def test_cars_cannot_pass_through_each_other_head_on():
    world = by_hand(car(), car())
    world.place(0, 100.0, speed_mps=80.0)
    world.place(1, 120.0, speed_mps=80.0, heading_rad=np.pi)
    for _ in range(30):
        world.step()
        assert world.cars["x_m"][1] - world.cars["x_m"][0] > 4.0
    assert world.cars["retired"].all()


def test_a_reset_never_lands_on_another_car():
    world = by_hand(car(), car())
    world.place(0, 100.0, 22.0)
    world.place(1, 100.0)
    hold(world, 0, handbrake=1.0)
    world.set_controls(0, Controls(reset=True))
    for _ in range(60):
        world.step()
    assert world.cars["resets"].tolist() == [1, 0]
    assert 3.0 < abs(world.cars["offset_m"][0]) < 20.0
    assert not world.cars["impacts"].any()
