"""Every mode through the loop and its log, and the commands as a user types them."""

import json

import numpy as np
import pytest
from msgspec.structs import replace
from rich.console import Console

from rig.export.analysis.figures import lap_rows
from rig.log.arrays import open_log
from rig.log.verify import verify
from rig.racing import records
from rig.terminal.dashboard import dashboard, status_line
from rig.text.standings import results_table
from sim.channels import PHASES
from sim.formats import text as files
from sim.race.mode import catalogue, load_mode
from tests.command import run_rig
from tests.rig.log.logged import LoggedDrive
from tests.sim.driving import some, straight
from tests.sim.race.fields import RING, STRIP, race_spec

SHORT_STAGE = straight(400.0, lead_in_m=40.0, run_out_m=160.0)


@pytest.mark.parametrize("name", [mode.id for mode in catalogue() if not (mode.games or mode.car)])
def test_a_mode_runs_from_lobby_to_results_and_its_replay_verifies(name, tmp_path):
    mode = load_mode(name)
    track = some(mode.track or "larkhill", SHORT_STAGE if mode.track else RING)
    spec = race_spec(mode, track, laps=1, rivals=some(None, min(mode.drivers.usual - 1, 1)))
    run = LoggedDrive(tmp_path / "a.mcap", emulate=None, world=spec)
    assert run.world.race.phase == "lobby"
    run.run(900)
    assert [PHASES[phase] for phase in dict.fromkeys(run.channel("phase"))][-7:] == list(
        PHASES[1:8]
    )
    results = run.score.results
    assert sorted(result.position for result in results) == list(range(1, len(results) + 1))
    assert any(result.finished for result in results)
    assert len(results_table(mode.scoring, results)) == len(results)
    assert verify(run.close()).ok
    assert "cannot do it" not in records.submit(run.path).reason
    console = Console(record=True, width=80)
    console.print(dashboard(spec, run.frames[-1], ""))
    assert f"P{results[0].position}/{len(results)}" in console.export_text()
    assert status_line(spec, run.frames[-1]).startswith("lap " if spec.track.closed else "run ")


def test_each_round_of_a_tournament_can_be_analysed(tmp_path):
    spec = race_spec(replace(load_mode("tournament"), rounds=2), laps=1, rivals=1)
    log = open_log(LoggedDrive(tmp_path / "a.mcap", emulate=None, world=spec).run(99).close())
    first, second = lap_rows(log)
    for row in (first, second):
        assert row.sectors_s[-1] == pytest.approx(log["last_sector_s"][row.lap.rows.stop], abs=2e-3)


def test_a_pause_ends_the_tow_in_the_drive_and_in_its_replay(tmp_path):
    spec = race_spec("canyon-duel", STRIP, skill=100, entry={"handling": "arcade"})
    run = LoggedDrive(tmp_path / "a.mcap", emulate=None, world=spec).run(9)
    assert run.channel("tow_bonus")[-1] > 0.0
    for seconds in (0.2, 0.5):
        run.drive.obey("pause")
        run.run(seconds)
    after = run.channel("tow_bonus")[np.flatnonzero(run.channel("paused"))[-1] + 1 :]
    assert not after[:11].any()
    assert after[-1] > 0.0
    assert verify(run.close()).ok


def test_a_race_from_the_command_line_and_its_record():
    race = ["drive", "--mode", "drag", "--rivals", 2, "--emulate", "direct", "--arm", "--fast"]
    done = run_rig(*race, "--json")
    assert done.returncode == 0, done.stderr
    summary = json.loads(done.stdout)
    assert sorted(each["position"] for each in summary["results"]) == [1, 2, 3]
    assert all(each["finished"] for each in summary["results"])
    assert (summary["phase"], summary["record"]["written"]) == ("results", True)
    (listed,) = json.loads(run_rig("records", "--json").stdout)["records"]
    assert listed["replay_hash"] == summary["record"]["replay_hash"]
    assert listed["driver"] == "autopilot"
    assert listed["time_s"] == summary["results"][0]["score"]
    again = run_rig("records", "--add", summary["log"])
    assert (again.returncode, again.stdout[:31]) == (1, "No record: the autopilot's best")


def test_the_list_of_modes():
    listed = json.loads(run_rig("modes", "--json").stdout)
    assert [mode["id"] for mode in listed["modes"]] == files.shipped_names("mode")
    assert listed["signature"] in run_rig("modes").stdout


def test_an_unknown_mode():
    done = run_rig("drive", "--fast", "--mode", "circut")
    assert (done.returncode, "Did you mean circuit" in done.stderr) == (2, True)
