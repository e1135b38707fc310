from rig.protocol.frame import FrameLayout
from rig.text.standings import announcements, tower
from sim.channels import PHASES
from sim.frame_tables import ALL_TABLES
from sim.race.mode import Driver, RaceSpec, load_mode

DRIVERS = tuple(Driver(name=name, slot=slot, skill=0) for slot, name in enumerate("ABC"))
RACE = RaceSpec(mode=load_mode("circuit"), laps=3, drivers=DRIVERS)


def standing(phase, race_time_s):
    frame = FrameLayout(ALL_TABLES, 3).blank()
    frame.rule["phase"], frame.rule["race_time_s"] = PHASES.index(phase), race_time_s
    return frame.own_standing()


def test_go_is_said_at_the_start_and_not_after_a_flashback_into_the_race():
    assert [*announcements(RACE, standing("countdown", 0), standing("racing", 0.1))] == ["Go!"]
    for undone in ("final-lap", "finished"):
        assert not [*announcements(RACE, standing(undone, 45), standing("racing", 40))]


def test_a_car_that_has_not_been_timed_shows_no_gap():
    frame = FrameLayout(ALL_TABLES, 3).blank()
    frame.rule["position"], frame.rule["gap_leader_s"] = (1, 2, 3), (0, 1.26, 0)
    assert [line.split()[2:] for line in tower(RACE, frame)] == [["leader"], ["+1.3"], []]
