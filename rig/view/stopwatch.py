"""Times something from the frames that are drawn, for what no channel counts."""

_LONGEST_STEP_S = 1.0  # A longer one is a replay's jump, not a slow frame.


class Stopwatch:
    def __init__(self) -> None:
        self._seen: tuple[int, float, bool] | None = None
        self._began_s: float | None = None

    def read(self, vehicle: int, time_s: float, is_running: bool) -> float | None:
        """Return how long it has run, or None if it is stopped or its start was not seen."""
        before, self._seen = self._seen, (vehicle, time_s, is_running)
        if (
            not (is_running and before and before[0] == vehicle)
            or not 0.0 <= time_s - before[1] <= _LONGEST_STEP_S
        ):
            self._began_s = None
        elif not before[2]:
            self._began_s = (before[1] + time_s) / 2
        return None if self._began_s is None else time_s - self._began_s
