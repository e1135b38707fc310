"""The rule for running a late trial again. It needs no guest."""

import pytest

from tests.lab import bench
from tests.lab.bench import Timing, within_limits
from tests.lab.machine.guest import HostLoad


@pytest.fixture(autouse=True)
def own_count(monkeypatch):
    monkeypatch.setattr(bench, "repeats", [])


def test_a_trial_is_repeated_and_counted_where_the_host_stalled_for_the_excess():
    within_limits(iter([[Timing(0.3, 0.2, 0.11)], [Timing(0.1, 0.2, 0.0)]]).__next__)
    assert len(bench.repeats) == 1


@pytest.mark.parametrize("first", [[Timing(0.3, 0.2, 0.09)], None])
def test_any_other_trial_that_is_late_or_measures_nothing_fails(first):
    with pytest.raises(AssertionError):
        within_limits(iter([first, [Timing(0.1, 0.2, 0.0)]]).__next__)
    assert not bench.repeats


@pytest.mark.parametrize(
    ("load", "stalled_s"), [((0.0, 0.5, 0.0), 0.0), ((0.0, 0.5, 0.2), 0.2), ((0.1, 0.0, 0.9), 0.1)]
)
def test_waiting_for_the_labs_own_threads_is_no_stall_of_the_host(load, stalled_s):
    assert HostLoad(*load).stalled_s_since(HostLoad(0.0, 0.0, 0.0)) == stalled_s
