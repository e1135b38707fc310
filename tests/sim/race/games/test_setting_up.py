"""The files that describe games, what a start refuses, and what a plain mode is spared."""

import subprocess
import sys
from pathlib import Path

import msgspec
import numpy as np
import pytest

from rig.racing.options import checked_mode
from sim.formats.text import DATA_FOLDER, FileError
from sim.race.mode import load_mode
from sim.spec import WorldSpec
from sim.track.load import load_track
from sim.track.road import build_road
from sim.world import World
from tests.sim.race.fields import autopilot
from tests.sim.race.games.contests import shipped

SAMPLES = Path(__file__).parents[2] / "samples"


def test_version_2_of_modes_and_tracks_plays_with_every_game_and_restores_exactly():
    spec = shipped(str(SAMPLES / "mode-2.toml"), toggles=("power-plays",))
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(spec), type=WorldSpec) == spec
    assert spec.race.mode.games == ("objects", "combat", "power_play", "pursuit", "stunts")
    world, again = World(spec), World(spec)
    autopilot(world, lambda: world.frame == 20 * 60)
    again.restore(world.snapshot())
    for each in (world, again):
        autopilot(each, lambda each=each: each.frame == 45 * 60)
    assert (again.snapshot(), again.frame_bytes) == (world.snapshot(), world.frame_bytes)
    assert world.cars["shots"].any() and world.cars["events"].any()


def test_a_snapshot_whose_object_points_nowhere_is_refused():
    world = World(shipped("combat", rivals=1))
    world.race.referee.site.things.owner[-1] = 2
    with pytest.raises(FileError, match="out of range"):
        World(world.spec).restore(world.snapshot())


def test_an_arena_file_gives_level_ground_with_cut_corners():
    spec = shipped("soccer", track=str(SAMPLES / "arena-2.toml"))
    road = build_road(spec.track)
    assert (road.x_m[0], road.x_m[-1], np.ptp(road.z_m)) == pytest.approx((-50, 50, 0))
    assert road.barrier_left_m[[0, 50, -1]] == pytest.approx([18, 30, 18])


@pytest.mark.parametrize("reverse", [False, True])
def test_a_ramp_faces_the_traffic_either_way(reverse):
    track = msgspec.structs.replace(load_track(SAMPLES / "track-2.toml"), reverse=reverse)
    road = build_road(track)
    lip = int(road.z_m.argmax())
    assert (road.x_m[lip], road.z_m[lip]) == pytest.approx((150, 2.5), abs=1.1)
    assert road.z_m[lip] - road.z_m[lip - 1] == pytest.approx(2 * 2.5 / 18, rel=0.05)
    assert road.z_m[lip + 6] < -1


@pytest.mark.parametrize(
    ("sample", "old", "new", "words"),
    [
        ("track-2", "height_m = 2.5", "height_m = 5", r"ramps\[1\].*length_m of 20"),
        ("track-2", "station_m = 300", "station_m = 3000", r"hazards\[1\].station_m.*past the end"),
        ("track-2", "every_s = 20", "every_s = 2", "0, or 10 or more"),
        ("track-2", "offset_m = -3", "every_s = 20", "oil always works"),
        ("track-2", '"oil"', '"lava"', "one of barrels"),
        ("arena-2", "goal_width_m = 20", "goal_width_m = 50", "end wall's 36 m"),
        ("arena-2", "corner_m = 12", "corner_m = 30", "30 % of the shorter side"),
        ("arena-2", 'surface = "dirt"', "width_m = 9", "unknown key width_m"),
    ],
)
def test_a_bad_track_is_refused(tmp_path, sample, old, new, words):
    (tmp_path / "bad.toml").write_text((SAMPLES / f"{sample}.toml").read_text().replace(old, new))
    with pytest.raises(FileError, match=f"bad.toml.*{words}"):
        load_track(tmp_path / "bad.toml")


@pytest.mark.parametrize(
    ("mode", "old", "new", "words"),
    [
        ("soccer", "time_limit_s = 180", "", "needs laps = 0 and a time_limit_s"),
        ("soccer", 'grid = "teams"', 'grid = "ring"', 'needs grid = "teams"'),
        ("derby", 'vehicles = ["car"]', "", r'vehicles = \["car"\]'),
        ("derby", "tow = false", "pursuit = true", "no road for a pursuit"),
        ("derby", "tow = false", "damage = false", "combat needs toggles.damage"),
        ("crash", 'course = "junction"', "", "goes with scoring a crash"),
        ("power-play", "damage = false", "respawn = true", "respawn needs combat"),
        ("moto", '"shrike"', '"shriek"', "shrike"),
        ("moto", '"shrike"', '"marlin"', "permits only a bike"),
    ],
)
def test_a_bad_mode_is_refused(tmp_path, mode, old, new, words):
    text = (DATA_FOLDER / "modes" / f"{mode}.toml").read_text()
    (tmp_path / "bad.toml").write_text(text.replace(old, new))
    with pytest.raises(FileError, match=f"bad.toml.*{words}"):
        checked_mode(str(tmp_path / "bad.toml"))


@pytest.mark.parametrize(
    ("mode", "options", "words"),
    [
        ("moto", {"car": "marlin"}, "permits only a bike.*such as shrike"),
        ("pod-race", {"rival_cars": ("wraith",)}, "permits only a pod"),
        ("soccer", {"track": "bowl"}, "an arena with goals"),
        ("derby", {"track": "oval"}, "needs an arena"),
        ("circuit", {"track": "stadium"}, "needs a road"),
        ("stunt", {"track": "oval"}, "with ramps"),
        ("crash", {"track": "canyon"}, "with a junction"),
        ("combat", {"qualifying_minutes": 2}, "a plain race"),
        ("circuit", {"toggles": ("combat",)}, "no toggle named 'combat'. Use --mode custom"),
        ("custom", {"toggles": ("combat,persuit",)}, "Did you mean pursuit"),
    ],
)
def test_a_start_that_cannot_work_says_why(mode, options, words):
    with pytest.raises(FileError, match=words):
        shipped(mode, **options)


def test_a_mode_without_objects_loads_none_of_their_code():
    code = """
import sys
import rig.loop.main, rig.audio.synthesizer
from sim.world import World
from tests.sim.race.games.contests import shipped
world = World(shipped("custom", rivals=1))
world.step()
print(len(world.objects), *sys.modules)
"""
    root = Path(__file__).parents[4]
    count, *loaded = subprocess.check_output(
        [sys.executable, "-c", code], cwd=root, text=True
    ).split()
    assert count == "0" and not load_mode("custom").games
    assert [name for name in loaded if name.startswith(("sim.objects", "sim.race.games"))] == []
