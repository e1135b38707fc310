"""Each hazard and each solid, and what they send to the wheel."""

import math

import numpy as np
import pytest

from sim.objects import hazard
from sim.physics.vector import get
from tests.sim.driving import G, car
from tests.sim.race.fields import by_hand, hold
from tests.sim.race.games.staging import rows_of, run, site, staged, things


@pytest.fixture
def docks():
    return staged("power-play")


def first(world, kind):
    row = rows_of(world, kind)[0]
    return site(world).things[row], site(world).homes[row]


def test_a_load_falls_freely_lies_in_the_way_and_is_hoisted_again(docks):
    load, home = first(docks, "load")
    hung_m = load.position_m.z
    hazard.set_off(load, 1)
    run(docks, 1)
    assert hung_m - load.position_m.z == pytest.approx(G / 2, rel=0.01)
    docks.place(0, home.station_m - 20, home.offset_m, speed_mps=25.0)
    run(docks, 2)
    assert docks.cars["impacts"][0] and docks.cars["speed_mps"][0] < 15
    run(docks, hazard.CYCLE_S)
    assert load.position_m.z == pytest.approx(hung_m) and hazard.can_be_set_off(load)


@pytest.mark.parametrize("is_set_off", [False, True])
def test_a_barrier_stops_a_car_at_top_speed_only_once_it_is_set_off(docks, is_set_off):
    barrier, home = first(docks, "barrier")
    if is_set_off:
        hazard.set_off(barrier, 1)
    run(docks, 1.5)
    docks.place(0, home.station_m - 12, home.offset_m, speed_mps=110.0)
    run(docks, 0.2)
    assert (docks.cars["station_m"][0] < home.station_m) == is_set_off


def test_barrels_harm_what_is_near_and_not_what_is_beyond_their_reach(docks):
    barrels, home = first(docks, "barrels")
    docks.place(0, home.station_m - 6, home.offset_m + 2)
    docks.place(1, home.station_m - hazard.BARRELS_BLAST[0] - 3, home.offset_m)
    hazard.set_off(barrels, 1)
    assert run(docks, hazard.FUSE_S - 0.05) == [[], []]
    assert run(docks, 0.1) == [["hit"], []]
    assert docks.cars["health"][0] < 0.8 and docks.cars["health"][1] == 1
    assert abs(docks.feel(0).impact_nm) > 2 and docks.feel(1).impact_nm == 0


def test_a_hazard_with_a_clock_sets_itself_off(docks):
    barrels, home = first(docks, "barrels")
    home.every_s, bursts = 12.0, []
    for second in range(30):
        was_there = barrels.present
        run(docks, 1)
        bursts += [second] * bool(was_there and not barrels.present)
    assert np.diff(bursts).tolist() == [12, 12]


@pytest.mark.parametrize(("kind", "event"), [("oil", "oil"), ("boost-pad", "boost")])
def test_oil_lengthens_braking_and_a_pad_adds_speed(docks, kind, event):
    _, home = first(docks, kind)
    speeds_mps = []
    for offset_m in (home.offset_m, -home.offset_m):
        run(docks, 2)
        docks.place(0, home.station_m - 9, offset_m, speed_mps=25.0)
        told = run(docks, 0.9, brake=float(kind == "oil"))[0]
        assert (event in told) == (offset_m == home.offset_m)
        speeds_mps.append(docks.cars["speed_mps"][0])
    assert speeds_mps[0] > speeds_mps[1] + 3


def test_hitting_traffic_at_top_speed_conserves_momentum_and_does_not_pass_through():
    world = staged("crash", rivals=0)
    row = next(n for n in rows_of(world, "traffic") if abs(site(world).things[n].offset_m) < 30)
    solid, mass_kg = site(world).solids[row], site(world).solid_designs[row].mass_kg
    world.place(0, solid.ground.station_m - 4.0, solid.ground.offset_m, speed_mps=110.0)
    own_kg = world.designs[0].mass_kg - world.states[0].lighter_kg
    run(world, 1 / 60)
    moved = mass_kg * solid.velocity_mps.x + own_kg * world.states[0].velocity_mps.x
    assert moved == pytest.approx(own_kg * 110.0, rel=0.01)
    assert solid.velocity_mps.x > 20 and solid.position_m.x > world.cars["x_m"][0]


def test_traffic_never_wrecks_itself():
    world = staged("crash", rivals=0)
    run(world, 15)
    assert not any(each.active for each in things(world, "traffic"))
    assert {round(math.hypot(*get(e.velocity_mps))) for e in things(world, "traffic")} == {11, 14}


def test_a_car_that_is_dropped_on_another_comes_to_rest_on_its_roof():
    world = by_hand(car(), car("ibex"))
    world.place(1, 100.0)
    world.place(0, 100.0, height_m=3.0)
    hold(world, 1.0, handbrake=1.0)
    assert world.cars["z_m"][0] > car("ibex").body.height_m
    assert world.cars["x_m"][0] == pytest.approx(world.cars["x_m"][1], abs=0.5)
    assert world.cars["impacts"].all() and not world.cars["resets"].any()


def test_a_landing_jolts_the_wheel_more_the_further_the_fall(docks):
    jolts_nm = []
    for height_m in (0.0, 1.5, 4.0):
        docks.place(0, 50.0, height_m=height_m, speed_mps=15.0)
        jolts_nm.append(max(run(docks, 0) and abs(docks.feel(0).impact_nm) for _ in range(70)))
    assert jolts_nm[0] == 0 and 3 < jolts_nm[1] < jolts_nm[2]
