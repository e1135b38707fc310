from rig.text.standings import CALLS, start_call_in
from rig.view.notices import badge_for


def test_a_paused_motor_is_called_armed_and_a_live_one_is_never_played_down():
    assert badge_for("ramping", paused=False, in_menu=False).title == "MOTOR ARMING"
    assert badge_for("ramping", paused=True, in_menu=False).title == "MOTOR ARMED"
    assert badge_for("live", paused=True, in_menu=True).title == "MOTOR LIVE"


def test_a_second_player_is_told_of_the_start_but_not_of_the_first_one_s_penalty():
    assert start_call_in(f"Last drive: no record. {CALLS['staging']}") == CALLS["staging"]
    assert not start_call_in("Jump start: 5 s penalty.")
