"""The host's side of a station that ticks in the guest."""

import time

import pytest

from calibration.hardware.selection import HardwareOptions
from tests.lab.bench import wait_for
from tests.lab.machine.live_station import LiveStation, UsersStation


class Station:
    def __init__(self, bench, profile, uid=None, **hardware):
        bench.write_profile(profile)
        options = HardwareOptions(**hardware)
        kind = (LiveStation,) if uid is None else (UsersStation, uid)
        self.live = bench.guest.create(*kind, str(bench.home / "config"), hardware=options)

    def expect(self, told="", **wanted):
        """Wait until it has said `told` and its state has these values."""

        def matches():
            state = self.live.state()
            alike = all(state[key] == value for key, value in wanted.items())
            return alike and told in state["told"] and state

        return wait_for(matches, lambda: f"{told!r}, {wanted}: {self.live.state()}", timeout_s=180)

    def arm(self, wheel):
        wheel.rim.hold(5.0)
        self.live.tell_gate("arm")
        self.expect(gate="live")
        wait_for(lambda: wheel.force, "force")


def near(value, within=0.01):
    return pytest.approx(value, abs=within)


def press(station, pedals, role="throttle", travel=0.8):
    """A pedal counts once it has been seen near rest."""
    pedals.throttle = 0.02
    wait_for(lambda: station.live.has_heard(role), "first reading", timeout_s=60)
    time.sleep(0.1)
    pedals.throttle = 0.3
    station.expect(**{role: near(0.3, 0.03)})
    pedals.throttle = travel
    station.expect(**{role: near(travel)})
