"""Laps, as the supervisor derives them from the frames that the loop picks out for it."""

import json

import rig
from rig.protocol.drive_config import LapTime, Progress
from rig.protocol.frame import TAKEN_OVER, layout_of
from rig.racing.scoreboard import Scoreboard
from sim.channels import INCIDENTS, STATUSES
from tests.command import ROOT, run_rig
from tests.rig.log.drives import make_world
from tests.sim.race.fields import race_spec


def test_a_take_over_starts_the_count_and_a_flashback_undoes_laps():
    layout = layout_of(make_world(2), players=(1,))
    board = Scoreboard(make_world(2), layout, laps_to_drive=2)

    def after(done, lap_s, restored_from=0):
        frame = layout.blank()
        frame.rig["restored_from"], own = restored_from, frame.bodies[1]
        own["laps_done"], own["last_lap_s"], own["distance_m"] = done, lap_s, 1000 * done
        message = frame.rigs.tobytes() + frame.rows.tobytes()
        board.count_laps(message)
        return board.score(Progress(message))

    assert after(3, 50, TAKEN_OVER).laps == ()
    assert not after(4, 61).results[1].finished
    assert after(5, 62).results[1].finished
    assert after(4, 61, restored_from=900).laps == (LapTime(61, False),)
    last = after(5, 63)
    assert [lap.time_s for lap in last.laps] == [61, 63]
    assert (last.first_lap, last.distance_m, last.results[last.own].position) == (4, 2000, 1)


def test_a_races_results_name_each_drivers_incidents_by_kind():
    world = race_spec("circuit", rivals=1)
    frame = layout_of(world).blank()
    frame.rule["position"], frame.rule["penalty_s"] = (2, 1), (5, 0)
    frame.rule["race_status"][1] = STATUSES.index("finished")
    counts = [[0, 2, 0, 0, 1] + [0] * (len(INCIDENTS) - 5), [0] * len(INCIDENTS)]

    board = Scoreboard(world, frame.layout, laps_to_drive=None)
    own, rival = board.score(
        Progress(frame.rigs.tobytes() + frame.rows.tobytes(), 1, counts)
    ).results

    assert (own.position, own.status, own.penalty_s) == (2, "running", 5)
    assert own.incidents == {"track-limits": 2, "collision": 1}
    assert (rival.finished, rival.incidents) == (True, {})


def test_an_unpaced_drive_loses_no_lap_though_progress_is_rarer_than_laps(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import sys\n"
        "if 'rig.loop.main' in sys.orig_argv:\n"
        "    from rig.protocol.outbox import Outbox\n"
        "    Outbox.__bool__ = lambda outbox: True  # as behind a supervisor that is late\n"
    )
    log = tmp_path / "drive.mcap"
    options = "--autopilot --fast --laps 2 --no-view --no-audio --json"
    done = run_rig("drive", *options.split(), "--log", str(log), PYTHONPATH=f"{tmp_path}:{ROOT}")

    laps = [lap["time_s"] for lap in json.loads(done.stdout)["laps"]]
    assert len(laps) == 2 and laps == [lap.time_s for lap in rig.open_log(log).laps]
