"""The catalogue, the start plan and the life cycle."""

import itertools
import math

import pytest
from msgspec.structs import replace

from sim.channels import PHASES
from sim.formats import text as files
from sim.formats.text import FileError
from sim.race.control import IllegalStep
from sim.race.mode import catalogue, load_mode, signature
from sim.race.rules.table import RULES
from sim.world import World
from tests.sim.driving import ALL_TRACKS, car, shipped_track, straight
from tests.sim.race.fields import autopilot, race_spec

CIRCUIT = files.find("mode", "circuit").read_text()
LIVE = PHASES[:7]
LEGAL = {
    *itertools.pairwise([*LIVE, "results"]),
    ("racing", "finished"),
    *((phase, "aborted") for phase in LIVE),
}


def test_the_catalogue():
    modes = {mode.id: mode for mode in catalogue()}
    assert list(modes) == files.shipped_names("mode")
    assert (len(modes), len(RULES)) == (25, 12)
    assert {mode.scoring for mode in modes.values()} == set(RULES)
    usual = {"circuit": 12, "drag": 4, "drift": 8, "canyon-duel": 2}
    assert {name: modes[name].drivers.usual for name in usual} == usual
    assert (modes["circuit"].laps, modes["custom"].drivers.most) == (3, 32)
    assert modes["time-trial"].network == modes["rally-stage"].network == "ghost"
    assert {mode.hud_items[:3] for mode in modes.values()} == {
        ("timer", "position-tower", "objective")
    }
    assert "drift-meter" in modes["drift"].hud_items


def test_the_signature_follows_content_alone(tmp_path):
    modes = catalogue()
    assert (
        signature(modes[::-1])
        == signature(modes)
        != signature([replace(modes[0], laps=9), *modes[1:]])
    )
    path = tmp_path / "again.toml"
    path.write_text("# mine\r\n" + "\r\n".join(CIRCUIT.splitlines()[::-1]), encoding="utf-16")
    assert signature([load_mode(path)]) == signature([load_mode("circuit")])


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("laps = 3", "laps = 0", "needs laps of 1 or more"),
        ("laps = 3", 'laps = "3"', "without quotes"),
        ("laps = 3", "lap = 3", "Did you mean laps"),
        ("most = 24", "most = 33", "1 to 32"),
        ("most = 24", "most = 4", "must not fall"),
        ("finish-order", "baskets", "one of"),
        ("finish-order", "tournament-points", "needs points"),
        ("finish-order", "canyon-lead-distance", "exactly 2"),
        ('"circuit"', '"../x"', "hyphens"),
        ("version = 1", "version = 3", "newer"),
    ],
)
def test_a_bad_mode_file_is_refused(tmp_path, old, new, words):
    (tmp_path / "bad.toml").write_text(CIRCUIT.replace(old, new))
    with pytest.raises(FileError, match=f"bad.toml.*{words}"):
        load_mode(tmp_path / "bad.toml")


@pytest.mark.parametrize(
    ("mode", "options", "words"),
    [
        (replace(load_mode("circuit"), network="client-server"), {}, "needs a server"),
        (replace(load_mode("circuit"), network="split-screen"), {}, "second seat"),
        ("circuit", {"track": "canyon"}, "closed track"),
        ("drag", {"track": "canyon"}, "straight track"),
        ("drag", {"track": straight(width_m=8.0, run_out_m=99.0)}, "wide enough for 2"),
        ("time-trial", {"rivals": 1}, "takes 0 rivals, not 1"),
        ("circuit", {"grid": 13}, "no place 13"),
        ("custom", {"track": straight(lead_in_m=40.0), "rivals": 31}, "room on its grid"),
        ("sprint", {"track": straight()}, "run_out_m"),
    ],
)
def test_a_start_fails_whole_with_the_reason(mode, options, words):
    with pytest.raises(FileError, match=f"cannot start.*{words}"):
        race_spec(mode, **options)


@pytest.mark.parametrize("name", [*ALL_TRACKS, "docklands", "stunt-park"])
@pytest.mark.parametrize("reverse", [False, True])
def test_every_shipped_track_holds_a_full_field_either_way(name, reverse):
    spec = race_spec("custom", replace(shipped_track(name), reverse=reverse), rivals=31)
    assert len(spec.entries) == 32


def test_no_rival_has_the_paint_of_the_driver():
    own = replace(car(), look=replace(car().look, paint=(200, 40, 30)))
    rivals = race_spec("custom", own=own, rivals=31).entries[1:]
    assert min(math.dist(own.look.paint, each.car.look.paint) for each in rivals) > 60


def test_every_illegal_step_is_refused_and_changes_nothing():
    world = World(race_spec("custom", rivals=0))
    states = {"lobby": world.snapshot()}
    for phase in PHASES[1:]:
        if phase == "aborted":
            world.restore(states["lobby"])
        world.race.enter(phase)
        states[phase] = world.snapshot()
    for step in itertools.product(PHASES, PHASES):
        world.restore(states[step[0]])
        if step in LEGAL:
            world.race.enter(step[1])
            assert PHASES[world.cars["phase"][0]] == step[1]
        else:
            with pytest.raises(IllegalStep):
                world.race.enter(step[1])
            assert world.snapshot() == states[step[0]]


def test_a_race_passes_through_every_phase_and_can_be_taken_over_anywhere():
    spec = race_spec("circuit", rivals=2, laps=2)
    world, kept = World(spec), {}

    def keep():
        if world.frame % 250 in (0, 30):
            kept[world.frame] = world.snapshot(), world.cars.tobytes()

    assert autopilot(world, watch=keep) == list(PHASES[:8])
    other = World(spec)
    for frame in [frame for frame in kept if frame + 30 in kept][::-1]:
        other.restore(kept[frame][0])
        assert other.cars.tobytes() == kept[frame][1]
        autopilot(other, lambda end=frame + 30: other.frame == end)
        assert (other.snapshot(), other.cars.tobytes()) == kept[frame + 30]


def test_a_damaged_snapshot_is_refused():
    world = World(race_spec("circuit", rivals=1))
    world.race.racers[0].slot = 99
    with pytest.raises(FileError, match="out of range"):
        World(world.spec).restore(world.snapshot())
