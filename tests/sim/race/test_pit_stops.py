"""The pit lane, its speed limit, and when the AI stops."""

import numpy as np
import pytest
from msgspec.structs import replace

from sim.autopilot import Autopilot
from sim.channels import INCIDENTS
from sim.race import state as layout
from sim.track import pit_lane
from sim.track.road import build_road
from sim.vehicles.parts.tuning import retuned
from sim.world import World
from tests.sim.driving import car, run, shipped_track, some, world
from tests.sim.race.fields import RING, autopilot, by_hand, hold, race_spec

SPEEDING = INCIDENTS.index("pit-speeding")


def long_race(track, tune, laps, rivals):
    own = retuned(car(), tune)
    race = World(race_spec("circuit", track, own, rival_cars=[own], laps=laps, rivals=rivals))
    cars, fuel_kg, wear, lane_mps = race.cars, [], [], [0.0]
    crashed_off, resets = np.zeros(len(cars), bool), cars["resets"].copy()

    def watch():
        # A mistake may end in the barrier and a reset. Nothing about a stop may need one.
        assert crashed_off[cars["resets"] > resets].all()
        resets[:] = cars["resets"]
        crashed_off[:] = (
            (race.states.off_track > 0) & (cars["impacts"] > 0) & (cars["in_pit_lane"] == 0)
        )
        running = cars["race_status"] == layout.RUNNING
        if race.frame % 6 == 0 and running.any():
            fuel_kg.append(cars["fuel_kg"][running].min())
            wear.append(cars["tyre_wear"][running].max())
            lane_mps.extend(cars["speed_mps"][cars["in_pit_lane"] == 1])

    autopilot(race, most_s=130 * laps, watch=watch)
    print(
        track,
        tune,
        cars["pit_stops"],
        min(fuel_kg),
        max(wear),
        cars["impacts"].sum(),
        cars["resets"],
        cars["race_status"],
    )
    assert (cars["race_status"] == layout.HOME).all() and resets.sum() <= 1
    assert min(fuel_kg) > 0.0 and max(wear) < 0.95
    assert max(lane_mps) < pit_lane.LIMIT_MPS + 1.0 and not race.race.incidents[:, SPEEDING].any()
    return cars["pit_stops"]


@pytest.mark.parametrize(
    ("track", "tune", "laps", "rivals", "stops"),
    some(
        [
            ("larkhill", [], 30, 11, (0, 0)),
            ("larkhill", ["fuel_kg=16"], 30, 11, (1, 2)),
            ("larkhill", ["compound=slick-soft"], 30, 11, (1, 3)),
            ("oval", ["fuel_kg=8"], 30, 23, (1, 4)),
        ],
        [("larkhill", ["fuel_kg=2.6"], 4, 5, (1, 1))],
    ),
)
def test_every_rival_stops_when_fuel_or_tyres_need_it_and_none_runs_dry(
    track, tune, laps, rivals, stops
):
    made = long_race(track, tune, laps, rivals)
    assert stops[0] <= made.min() and made.max() <= stops[1]


def test_it_lifts_to_save_a_little_fuel_and_does_not_stop():
    def trial(tune):
        race = World(race_spec("practice", "larkhill", retuned(car(), tune), laps=4))
        first_kg = race.cars["fuel_kg"][0]
        autopilot(race)
        return race.cars[0], first_kg - race.cars["fuel_kg"][0]

    _, needed_kg = trial(["fuel_kg=10"])
    row, used_kg = trial([f"fuel_kg={1.02 * needed_kg:.3f}"])
    assert row["pit_stops"] == 0 and row["fuel_kg"] > 0.0 and used_kg < 0.995 * needed_kg


def test_the_autopilot_refuels_without_a_race():
    road = world(retuned(car(), ["fuel_kg=2"]), shipped_track("larkhill"), fuel_use=True)
    rows = run(road, 300, Autopilot(road, 0).controls)

    assert rows["pit_stops"][-1] >= 1 and rows["fuel_kg"].min() > 0.0 and rows["laps_done"][-1] >= 3


@pytest.mark.parametrize(("entry_mps", "penalty_s"), [(22.5, 0.0), (25.0, 5.0)])
def test_entering_too_fast_is_penalised_once_and_the_limiter_then_holds(entry_mps, penalty_s):
    race = by_hand(car(), track=shipped_track("larkhill"))
    lane, row = race.road.pit_lane, race.cars[0]
    offset_m = lane.side * (lane.edge_m + pit_lane.DRIVEN_M)
    race.place(0, lane.entry_m - 1.0, offset_m, speed_mps=entry_mps)
    hold(race, 8.0, throttle=1.0)

    assert row["in_pit_lane"] and row["wheels_off"] == 0 and row["penalty_s"] == penalty_s
    assert row["speed_mps"] == pytest.approx(row["pit_limit_mps"], abs=1.0)


@pytest.mark.parametrize("name", ["larkhill", "oval", "proving-ground"])
def test_the_lane_is_the_same_ground_whichever_way_the_track_runs(name):
    def boxes_m(track):
        road = build_road(track)
        places = map(road.pit_lane.box, range(road.pit_lane.boxes))
        return np.array([road.ground_point(road.sample_at(s), offset_m) for s, offset_m in places])

    track = shipped_track(name)
    assert boxes_m(track) == pytest.approx(boxes_m(replace(track, reverse=True))[::-1], abs=2.0)


def test_a_track_with_no_straight_or_no_room_has_no_lane():
    walled = replace(shipped_track("larkhill"), pit=None, run_off_m=3.0, zones=())
    assert build_road(RING).pit_lane is None and build_road(walled).pit_lane is None
    assert build_road(replace(walled, run_off_m=10.0)).pit_lane.boxes == 16
