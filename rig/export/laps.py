"""Finding the lap that the user named."""

from rig.errors import UsageError
from rig.log.arrays import Lap, Log


def find_lap(log: Log, number: int) -> Lap:
    for lap in log.laps[::-1]:
        if lap.number == number and lap.rows.stop > lap.rows.start:
            return lap
    finished = f"its last is lap {log.laps[-1].number}" if log.laps else "it has no finished lap"
    raise UsageError(f"{log.path} holds no lap {number}: {finished}.")
