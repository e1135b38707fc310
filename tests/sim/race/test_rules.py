"""Officiating, and each scoring rule against the channels that it is worked out from."""

import numpy as np
import pytest
from msgspec.structs import replace

from sim.channels import INCIDENTS, STATUSES
from sim.race.mode import load_mode
from sim.world import World
from tests.sim.driving import car
from tests.sim.race.fields import RING, autopilot, by_hand, hold, race_spec


def incidents(world):
    return {kind: n for kind, n in zip(INCIDENTS, world.race.incidents[0], strict=True) if n}


def statuses(world):
    return [STATUSES[world.cars["race_status"][car]] for car in world.cars["position"].argsort()]


def raced(mode, track=RING, **options):
    world, rows = World(race_spec(mode, track, **options)), []
    autopilot(world, watch=lambda: rows.append(world.cars.tobytes()))
    return world, np.frombuffer(b"".join(rows), world.cars.dtype).reshape(len(rows), -1)


def test_the_grid_holds_until_the_countdown_and_a_red_light_costs_the_race():
    world = World(race_spec("drag", "drag-strip", rivals=1, skill=40))
    hold(world, 4.5, throttle=1.0)
    assert (world.race.phase, world.cars["distance_m"][0] < 0.05) == ("staging", True)
    hold(world, 2.0, throttle=1.0)
    assert (world.cars["start_lights"][0], incidents(world)) == (2, {"jump-start": 1})
    autopilot(world)
    assert world.cars["race_time_s"][0] < world.cars["race_time_s"][1]
    assert world.cars["position"].tolist() == [2, 1]
    assert world.cars["score"][0] == world.cars["race_time_s"][0] + 10.0
    assert not world.cars["perfect_launch"][0]


@pytest.mark.parametrize(("wait_s", "is_perfect"), [(0.22, True), (0.27, False)])
def test_a_perfect_launch(wait_s, is_perfect):
    world = by_hand(car(), mode="drag")
    hold(world, wait_s)
    hold(world, 0.1, throttle=1.0)
    assert world.cars["reaction_s"][0] == pytest.approx(wait_s + 1 / 60, abs=0.01)
    assert world.cars["perfect_launch"][0] == is_perfect == (world.states[0].engine.power_scale > 1)


def test_where_a_penalty_would_cost_nothing_the_start_cannot_be_jumped():
    world = World(race_spec("derby", "bowl", rivals=1))
    while world.race.phase not in ("racing", "final-lap"):
        hold(world, 0, throttle=1.0)
    assert world.cars["speed_mps"][0] < 0.1 and not world.race.incidents.any()
    hold(world, 2.0, throttle=1.0)
    assert world.cars["speed_mps"][0] > 3.0


def test_track_limits_give_two_warnings_and_then_penalties():
    world, penalties = by_hand(car()), []
    for _ in range(3):
        world.place(0, world.cars["station_m"][0], 23.0, speed_mps=5.0)
        hold(world, 0.5)
        world.place(0, world.cars["station_m"][0], 0.0)
        hold(world, 1.1)
        penalties.append(world.cars["penalty_s"][0])
    assert (penalties, incidents(world)) == ([0.0, 0.0, 2.0], {"track-limits": 3})


def test_cutting_a_corner_is_penalised_at_once():
    world = by_hand(car(), track=RING)
    world.place(0, 38.0, 5.0, speed_mps=12.0, heading_rad=0.8)
    hold(world, 3.0, throttle=0.2)
    assert (incidents(world), world.cars["penalty_s"][0]) == ({"track-limits": 1, "cut": 1}, 5.0)


def test_the_wrong_way_is_an_incident_and_passes_no_checkpoint():
    world = by_hand(car())
    world.place(0, -4.0, speed_mps=15.0, heading_rad=np.pi)
    hold(world, 2.8)
    assert (world.cars["wrong_way"][0], incidents(world)) == (1, {})
    hold(world, 1.0)
    assert (incidents(world), world.cars["checkpoints"][0]) == ({"wrong-way": 1}, 0)


def test_a_mode_can_forbid_nitrous_and_damage():
    world = by_hand(car(), mode="drift")
    hold(world, 1.0, throttle=1.0, nitrous=True)
    assert (world.cars["nitrous_left"][0], world.entries[0].damage) == (1.0, "cosmetic")


def test_speed_traps_add_up_the_speed_at_each_sector_end():
    world, rows = raced("speed-trap", rivals=1, laps=1)
    for index, own in enumerate(rows.T):
        ends = [np.argmax(own["progress_m"] >= n * world.road.length_m / 3) for n in (1, 2, 3)]
        assert world.cars["score"][index] == pytest.approx(own["speed_mps"][ends].sum())
    assert world.cars["position"][world.cars["score"].argmax()] == 1


def test_an_eliminator_drops_the_last_car_of_each_lap():
    world, rows = raced("eliminator", rivals=3)
    assert statuses(world) == ["finished", "eliminated", "eliminated", "eliminated"]
    for lap, index in enumerate(world.cars["position"].argsort()[:0:-1], 1):
        frame = rows[np.argmax(rows["race_status"][:, index] > 0) - 1]
        assert frame["at_risk"][index]
        assert frame["laps_done"].max() in (lap - 1, lap)


def test_a_tournament_adds_points_and_reverses_the_grid():
    world, rows = raced(replace(load_mode("tournament"), rounds=2), rivals=2, laps=1)
    points = np.zeros(3)
    for number in (1, 2):
        own = rows[rows["race_round"][:, 0] == number]
        if number == 2:
            assert own[0]["progress_m"].argsort().tolist() == (-points).argsort().tolist()
        points[(own[-1]["race_time_s"] + own[-1]["penalty_s"]).argsort()] += (10, 8, 6)
    assert world.cars["score"].tolist() == points.tolist()
    assert world.cars["score"][world.cars["position"].argmin()] == points.max()


def test_a_duel_ends_at_the_winning_lead():
    world = World(race_spec("canyon-duel", "canyon"))
    autopilot(world, "countdown")
    while world.race.phase != "finished":
        hold(world, 0, handbrake=1.0)
    assert world.cars["progress_m"][1] - world.cars["progress_m"][0] == pytest.approx(170, abs=1)
    assert world.cars["score"] == pytest.approx([-150, 150], abs=1)
    assert world.cars["position"].tolist() == [2, 1]


def test_a_drift_scores_when_it_ends_and_is_lost_in_a_reset():
    world = World(race_spec("drift", rivals=0, laps=3))
    row = world.cars[0]
    autopilot(world, lambda: row["drift_chain"] > 10.0, most_s=60)
    assert abs(np.arctan2(*row["velocity_mps"][1::-1])) > 0.15
    sliding, banked = world.snapshot(), row["score"]
    hold(world, 0, reset=True)
    assert (row["drift_chain"], row["score"]) == (0.0, banked)
    world.restore(sliding)
    autopilot(world, lambda: row["drift_chain"] == 0.0)
    assert row["score"] > banked + 10.0


def test_gaps_are_the_time_since_the_leader_was_there():
    _, rows = raced("circuit", rivals=1, laps=1, skill=100)
    now = rows[rows["race_status"].sum(axis=1) == 0][-1]
    then = rows[np.argmax(rows["progress_m"][:, 1] >= now["progress_m"][0])]
    expected_s = now["race_time_s"][0] - then["race_time_s"][1]
    assert now["gap_leader_s"][0] == now["gap_ahead_s"][0] == pytest.approx(expected_s, abs=0.05)
