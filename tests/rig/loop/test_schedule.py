from hypothesis import given
from hypothesis import strategies as st

from rig.loop.schedule import Schedule

MS = 1_000_000


def test_an_hour_has_exactly_480_ticks_a_second():
    schedule, ticks = Schedule(5), 0
    for now_ns in range(5, 3600_000 * MS, 8 * MS):
        ticks += schedule.take(now_ns)
    assert ticks + schedule.take(3600_000 * MS) == 3600 * 480
    assert schedule.lost_ticks == 0


def test_a_late_loop_makes_up_three_frames_and_loses_the_rest():
    schedule = Schedule(0)
    assert schedule.take(0) == 1
    assert sum(iter(lambda: schedule.take(1000 * MS), 0)) == 24
    assert schedule.lost_ticks == 480 - 24


@given(st.lists(st.integers(0, 200 * MS)))
def test_every_tick_is_run_or_counted_as_lost_and_none_early(delays_ns):
    schedule, ticks = Schedule(0), 0
    for delay_ns in delays_ns:
        now_ns = schedule.deadline_ns + delay_ns
        assert schedule.take(schedule.deadline_ns - 1) == 0
        ticks += sum(iter(lambda now_ns=now_ns: schedule.take(now_ns), 0))
        assert ticks + schedule.lost_ticks == now_ns * 480 // 1_000_000_000 + 1
