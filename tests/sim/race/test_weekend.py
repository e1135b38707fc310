"""Practice, qualifying, and both kinds of start."""

import numpy as np
import pytest

from sim.channels import INCIDENTS, SESSIONS
from sim.formats.text import FileError
from sim.frame_input import EndSession
from sim.race import state as layout
from sim.race_setup import Weekend
from sim.world import Refused, World
from tests.sim.driving import car, some
from tests.sim.race.fields import RING, STRIP, autopilot, hold, race_spec


def session(world):
    return SESSIONS[world.cars["session"][0]]


@pytest.mark.parametrize(
    ("track", "rivals", "minutes"), some([("larkhill", 19, 4)], [(RING, 3, 1)])
)
def test_the_grid_is_in_the_order_of_the_best_qualifying_laps(track, rivals, minutes):
    weekend = Weekend(practice_s=30.0, qualifying_s=60.0 * minutes)
    world = World(race_spec("circuit", track, rivals=rivals, laps=1, weekend=weekend))
    cars, best_s = world.cars, []
    assert session(world) == "practice"
    autopilot(world, lambda: session(world) == "qualifying")
    assert not cars["best_lap_s"].any()

    autopilot(
        world,
        lambda: session(world) == "race",
        watch=lambda: best_s.append(cars["best_lap_s"].copy()),
    )
    assert world.race.phase == "lobby" and best_s[-2].all()
    assert np.argsort(-cars["progress_m"]).tolist() == np.argsort(best_s[-2]).tolist()

    autopilot(world)
    assert (cars["race_status"] == layout.HOME).all() and (cars["race_lap"] == 1).all()
    assert not cars["resets"].any()


def test_practice_starts_in_the_pit_boxes_and_can_be_ended_early():
    world = World(race_spec("circuit", "larkhill", rivals=3, weekend=Weekend(600.0, 600.0)))
    hold(world, 1.0)
    assert world.cars["in_pit_lane"].all() and world.cars["session_left_s"][0] > 598.0

    autopilot(world, lambda: not world.cars["in_pit_lane"].any(), most_s=45)
    assert not world.cars["impacts"].any() and not world.cars["penalty_s"].any()
    for following in ("qualifying", "race"):
        world.obey(EndSession())
        hold(world, 1.5)
        assert session(world) == following
    with pytest.raises(Refused, match="no practice or qualifying"):
        world.obey(EndSession())


def test_a_session_ends_by_itself_for_a_driver_who_never_leaves():
    world = World(race_spec("circuit", RING, rivals=1, weekend=Weekend(qualifying_s=45.0)))
    hold(world, 100.0)
    assert session(world) == "race" and world.cars["position"].tolist() == [2, 1]


def test_a_rolling_start_crosses_the_line_in_order_and_at_speed():
    world = World(race_spec("circuit", "larkhill", grid=6, weekend=Weekend(rolling=True)))
    cars, slots = world.cars, [driver.slot for driver in world.spec.race.drivers]
    autopilot(world, "racing")

    assert np.argsort(-cars["progress_m"]).tolist() == np.argsort(slots).tolist()
    assert cars["speed_mps"].min() > 17.0 and cars["speed_mps"].max() < 25.0
    assert -70.0 < cars["progress_m"].max() < 0.0 and np.ptp(cars["progress_m"]) < 130.0
    autopilot(world, lambda: cars["race_time_s"][0] > 20.0)
    assert not world.race.incidents.any() and not cars["impacts"].any()


def test_passing_before_a_rolling_start_is_a_jump_start():
    world = World(race_spec("circuit", "larkhill", rivals=1, weekend=Weekend(rolling=True)))
    autopilot(world, "countdown")
    autopilot(world, lambda: world.cars["speed_mps"][1] > 15.0)
    while world.race.phase == "countdown":
        hold(world, 0, throttle=1.0)
    assert world.race.incidents[0, INCIDENTS.index("jump-start")] == 1


@pytest.mark.parametrize(
    ("mode", "track", "weekend", "words"),
    [
        ("sprint", STRIP, Weekend(qualifying_s=60.0), "closed track"),
        ("time-trial", RING, Weekend(rolling=True), "race from a grid"),
        ("custom", RING, Weekend(rolling=True), "too short"),
    ],
)
def test_a_weekend_that_cannot_be_run_is_refused(mode, track, weekend, words):
    with pytest.raises(FileError, match=words):
        race_spec(mode, track, weekend=weekend, rivals=31 if mode == "custom" else None)


def test_classes_line_up_quickest_first():
    spec = race_spec("circuit", "larkhill", rivals=6, rival_cars=[car("wren"), car("stiletto")])
    grid = sorted(zip(spec.race.drivers, spec.entries, strict=True), key=lambda each: each[0].slot)
    assert [entry.car.name for _, entry in grid[:6]] == [
        car(name).name for name in ["stiletto"] * 3 + ["wren"] * 3
    ]
    assert [driver.vehicle_class for driver, _ in grid] == [0, 0, 0, 2, 2, 2, 1]
