"""What becomes a record, and what is told of a drive that does not."""

import json
import math
import shutil
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from rig.log.arrays import open_log
from rig.log.reader import LogError
from rig.log.verify import verify
from rig.racing import records
from rig.racing.drive_request import DriveRequest
from rig.racing.options import RaceOptions
from rig.racing.record_class import class_of
from rig.supervisor.launch import make_plan
from sim.controls import Controls
from sim.options import world_spec
from sim.race.control import RaceControl
from sim.vehicles.parts.tuning import retuned
from tests.command import run_rig
from tests.full_disk import disk_full_at
from tests.rig.log.logged import LoggedDrive, frames_of, write_log
from tests.sim.driving import car, straight
from tests.sim.race.fields import RING, race_spec, with_drivers


def drive(path, skill=75.0, mode="time-trial", seconds=60, each_tick=None, **options):
    spec = with_drivers(race_spec(mode, laps=1, **options), skill=skill)
    run = LoggedDrive(path, emulate=None, world=spec)
    return run.run(seconds, each_tick and (lambda: each_tick(run))).close()


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return drive(tmp_path_factory.mktemp("logs") / "clean.mcap")


def refusal(log):
    ruling = records.submit(log)
    assert not ruling.written
    assert not list(records.folder().glob("*.*"))
    return ruling.reason


def test_only_a_better_lap_replaces_the_record_and_becomes_the_ghost(clean, tmp_path):
    slow = drive(tmp_path / "slow.mcap", skill=20.0)
    assert [records.submit(log).written for log in (slow, clean, slow, clean)] == [1, 1, 0, 0]
    (path,) = records.folder().glob("*.json")
    record, (world, frames) = records.read_record(path), frames_of(clean)
    assert record.time_s == frames[-1].cars[0]["best_lap_s"]
    kept = verify(path.with_suffix(".replay"))
    assert kept.ok
    assert record.replay_hash == kept.replay_hash == verify(clean).replay_hash

    plan, _ = make_plan(DriveRequest(autopilot=True, take_over=(world, b"")))
    assert plan.ghost.time_s == pytest.approx(record.time_s, abs=1e-5)
    assert (
        make_plan(DriveRequest(autopilot=True, race=RaceOptions(mode="time-trial")))[0].ghost
        is None
    )
    assert (
        records.ghost_for(replace(world, track=replace(RING, reverse=True)), by_autopilot=True)
        is None
    )


def test_the_autopilot_never_displaces_a_persons_record_or_ghost(clean, tmp_path):
    world, frames = frames_of(drive(tmp_path / "slow.mcap", skill=20.0))
    for frame in frames:
        frame.rig["autopilot"] = 0
    by_hand = write_log(tmp_path / "by-hand.mcap", world, frames)
    assert records.submit(by_hand).written
    assert "for the autopilot" in records.submit(clean).reason
    kept = {
        each.driver: each.time_s
        for each in map(records.read_record, records.folder().glob("*.json"))
    }
    assert kept["you"] == frames[-1].cars[0]["best_lap_s"] > kept["autopilot"]
    plan, _ = make_plan(DriveRequest(emulate="belt", take_over=(world, b"")))
    assert plan.ghost.time_s == pytest.approx(kept["you"], abs=1e-5)


def steer_round(world, way, inside_m):
    """Follow the road slowly, either way round, and go `inside_m` to the left in one corner."""
    car, road = world.cars[0], world.road
    station_m = car["station_m"] + 10.0 * way
    x_m, y_m, _ = road.ground_point(road.sample_at(station_m), inside_m * (40 < station_m < 90))
    off_rad = math.atan2(y_m - car["y_m"], x_m - car["x_m"]) - car["yaw_rad"]
    off_rad = math.remainder(off_rad, math.tau)
    return Controls(8.0 * off_rad, 0.4 * (car["speed_mps"] < (12.0 if abs(off_rad) < 1 else 4.0)))


@pytest.mark.parametrize(("way", "inside_m", "words"), [(1, 12.0, "cut"), (-1, 0.0, "wrong way")])
def test_a_cut_or_reversed_lap(tmp_path, monkeypatch, way, inside_m, words):
    worlds = []
    monkeypatch.setattr(RaceControl, "autopilot", lambda *_: steer_round(worlds[0], way, inside_m))
    log = drive(tmp_path / "a.mcap", seconds=45, each_tick=lambda run: worlds.append(run.world))
    assert abs(worlds[0].cars["progress_m"][0]) > worlds[0].road.length_m
    assert words in refusal(log)


@pytest.mark.parametrize(
    ("channel", "scale", "words"),
    [
        ("throttle", 0.5, "does not verify"),
        ("last_lap_s", 0.99, "last_lap_s of car 0 differs"),
        ("last_sector_s", 0.4, "sector 1 took"),
    ],
)
def test_an_edited_log(clean, tmp_path, channel, scale, words):
    world, frames = frames_of(clean)
    for frame in frames[200:]:
        frame.rows[channel] *= scale
    assert words in refusal(write_log(tmp_path / "edited.mcap", world, frames))


def test_a_tune_out_of_range(clean, tmp_path):
    world, frames = frames_of(clean)
    car = world.entries[0].car
    entry = replace(world.entries[0], car=replace(car, tune=replace(car.tune, engine_level=9)))
    log = write_log(tmp_path / "tuned.mcap", replace(world, entries=(entry,)), frames)
    assert "the tune is out of range" in (reason := refusal(log))
    assert "engine_level" in reason


@pytest.mark.parametrize(
    ("mode", "words"), [("practice", "flashback"), ("time-trial", "New record")]
)
def test_a_flashback_spoils_a_lap_where_the_mode_allows_one(tmp_path, mode, words):
    def rewind_once(run):
        if len(run.frames) == 500:
            run.drive.obey("flashback")

    assert (
        words in records.submit(drive(tmp_path / "a.mcap", mode=mode, each_tick=rewind_once)).reason
    )


def test_a_clean_lap_counts_beside_a_quicker_one_with_a_flashback(tmp_path):
    run = LoggedDrive(tmp_path / "a.mcap", emulate=None, world=race_spec("practice", laps=2))
    run.run(30).drive.obey("flashback")
    log = run.run(30).close()
    standing, flying = run.score.laps
    assert flying.time_s < standing.time_s
    assert records.submit(log).reason.endswith(f"{standing.time_s:.3f}.")


def test_a_drift_without_points_is_no_record(tmp_path):
    spec = race_spec("drift", straight(400.0, lead_in_m=40.0, run_out_m=160.0), rivals=0)
    log = LoggedDrive(tmp_path / "a.mcap", emulate=None, world=spec).run(60).close()
    assert "nothing was scored" in refusal(log)


def test_the_first_format_still_reads():
    record = records.read_record(Path(__file__).with_name("format-1.json"))
    assert (record.describe(), msgspec.to_builtins(record)["mode"]) == ("1:23.456", "time-trial")


def test_a_record_of_the_first_release_is_listed_and_is_the_ghost_until_a_new_one_is_set():
    shutil.copytree(Path(__file__).with_name("records-1"), records.folder())
    (old,) = records.folder().glob("*.replay")
    before = old.read_bytes()
    words = ("--mode", "time-trial", "--track", "drag-strip", "--autopilot", "--fast", "--json")

    assert "simulation, stock, clear, earlier physics" in run_rig("records").stdout
    log = open_log(json.loads(run_rig("drive", *words).stdout)["log"])

    assert log["ghost"].any()
    assert records.ghost_for(log.world, by_autopilot=True) not in (old, None)
    assert records.ghost_for(log.world, by_autopilot=False) is None
    listed = json.loads(run_rig("records", "--json").stdout)["records"]
    assert sorted(each["physics_version"] for each in listed) == [1, 2]
    assert old.read_bytes() == before


def test_upgrades_handling_and_weather_each_have_a_record_and_a_set_up_does_not(clean, tmp_path):
    classes = [
        {"own": retuned(car(), ["stage-4", "compound=slick-soft"])},
        {"entry": {"handling": "arcade"}},
        {"weather": "rain"},
        {"own": retuned(car(), ["front_anti_roll=1.1", "fuel_kg=5"]), "skill": 90.0},
    ]
    logs = [drive(tmp_path / f"{n}.mcap", **options) for n, options in enumerate(classes)]
    assert all(records.submit(log).written for log in (clean, *logs))

    listed = json.loads(run_rig("records", "--json").stdout)["records"]
    assert sorted((each["handling"], each["tune"], each["weather"]) for each in listed) == [
        ("arcade", "stock", "clear"),
        ("simulation", "engine 4, brakes 4, slick-soft tyres", "clear"),
        ("simulation", "stock", "clear"),
        ("simulation", "stock", "rain"),
    ]
    assert run_rig("records", "--delete", listed[0]["id"]).stdout.startswith("Deleted")
    assert len([*records.folder().glob("*.json")]) == len([*records.folder().glob("*.replay")]) == 3
    again = run_rig("records", "--delete", listed[0]["id"])
    assert again.returncode == 2 and "no record with the id" in again.stderr


def test_a_lap_in_changing_weather_is_in_a_class_of_its_own():
    world = world_spec(weather="clear:2,rain")
    laps_s = [(30, 110), (110, 190), (190, 270), (270, 350)]
    weathers = [class_of(world, None, *lap).weather for lap in laps_s]
    assert weathers == ["clear", "changing", "changing", "rain"]


def test_a_jump_start_earns_no_record(tmp_path, monkeypatch):
    def eager(race, index):
        return Controls(throttle=float(race.phase != "staging"))

    monkeypatch.setattr(RaceControl, "autopilot", eager)
    log = drive(tmp_path / "jumped.mcap", mode="drag", track="drag-strip", rivals=1)
    assert "the start was jumped" in refusal(log)


def test_the_second_format_reads():
    assert records.read_record(Path(__file__).with_name("format-2.json")).physics_version == 2


def test_a_folder_that_cannot_hold_records_is_named_with_a_remedy(clean):
    records.folder().parent.mkdir(parents=True)
    records.folder().touch()
    done = run_rig("records", "--add", clean)
    assert done.returncode == 1 and "Errno" not in done.stdout + done.stderr
    assert f"cannot be kept in {records.folder()}" in done.stdout and "--add" in done.stdout


def test_a_full_disk_leaves_a_record_and_its_replay_as_they_were(clean, tmp_path):
    records.submit(drive(tmp_path / "slow.mcap", skill=20.0))
    before = {path: path.read_bytes() for path in records.folder().iterdir()}
    with disk_full_at(2000), pytest.raises(LogError, match="Nothing was changed"):
        records.submit(clean)
    assert {path: path.read_bytes() for path in records.folder().iterdir()} == before


def test_a_cut_off_log_is_not_said_to_show_an_unfinished_lap(clean, tmp_path):
    (tmp_path / "cut.mcap").write_bytes(clean.read_bytes()[: clean.stat().st_size // 2])
    assert "cut off" in refusal(tmp_path / "cut.mcap")


def test_cars_with_similar_names_keep_a_record_each(clean):
    world, _ = frames_of(clean)
    (entry,) = world.entries
    entries = [replace(entry, car=replace(entry.car, name=name)) for name in ("GT", "GT+", "gt")]
    assert len({records.record_path(replace(world, entries=(one,)), False) for one in entries}) == 3
