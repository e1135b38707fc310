"""The table on the results page, for the modes that are not plain races."""

from rig.menu.results import results_table
from rig.protocol.drive_config import LapTime, Progress, Result, ScoredProgress
from rig.protocol.frame import layout_of
from rig.racing.scoreboard import Scoreboard
from sim.channels import INCIDENTS, STATUSES
from sim.race.mode import load_mode
from tests.sim.race.games.contests import shipped


def test_a_pursuit_says_who_escaped_in_place_of_lap_times():
    spec = shipped("pursuit", rivals=1)
    frame = layout_of(spec).blank()
    frame.rows["position"], frame.rows["race_status"] = (1, 2), STATUSES.index("finished")
    message = b"".join(each.tobytes() for each in (frame.rigs, frame.rows, frame.objects))
    progress = Progress(message, incidents=[[0] * len(INCIDENTS)] * 2)
    rows, _ = results_table(Scoreboard(spec, frame.layout, None).score(progress))
    assert [row[3:] for row in rows] == [("Outcome", ""), ("escaped", ""), ("chase over", "")]


def test_one_run_shows_its_time_with_penalties_or_that_it_has_none():
    def row(*laps):
        result = Result(
            1, bool(laps), "You", score=62.0 * len(laps), best_lap_s=59.0, penalty_s=2.0
        )
        progress = ScoredProgress(laps=laps, results=(result,), mode=load_mode("rally-stage"))
        return results_table(progress)[0][1][2:]

    assert row(LapTime(59.0, True)) == ("1:02.000", "", "2 s")
    assert row()[0] == "no time"
