"""Trouble with one player's wheel, which must leave the other's force alone. On either clock."""

from tests.soak.script import ARMED


class PlayerFaults:
    """For a Script of two players that has `wheel_replug` and `wheel_faulted`."""

    @property
    def player_faults(self):
        return [
            self.first_wheel_replug, self.second_wheel_replug,
            self.first_wheel_faulted, self.second_wheel_faulted,
        ]  # fmt: skip

    def first_wheel_replug(self):
        return self._befalls(0, self.wheel_replug)

    def second_wheel_replug(self):
        return self._befalls(1, self.wheel_replug)

    def first_wheel_faulted(self):
        return self._befalls(0, self.wheel_faulted)

    def second_wheel_faulted(self):
        return self._befalls(1, self.wheel_faulted)

    def _befalls(self, player, fault):
        self.player, other = player, self.witnesses[1 - player]
        yield from self.until_force()
        from_s, forced_s = self.now_s, other.forced_s
        for _ in fault():
            assert self.motors[1 - player].startswith(ARMED), self.motors
            yield
        assert other.forced_s - forced_s > 0.8 * (self.now_s - from_s), "the other lost force too"
        self.player = 0
