"""Where each car stands for the start."""

from sim.formats.text import FileError
from sim.maths import PI, cos, sin
from sim.race.mode import Mode
from sim.track.features import Arena
from sim.track.road import build_road
from sim.track.spec import TrackSpec
from sim.vehicles.kinds import Entry

LINE_GAP_M = 1.0
PITCH_M = 4.5  # from one car to the next, which stands on the other side
ROOMY_PITCH_M = 6.0  # where the field fits: it leaves room to drive round a car that stalls
ROLL_UP_M = 200.0  # further back for a rolling start, as far as there is room
LEAST_ROLL_UP_M = 80.0
OFFSET_M = 2.5
CHASE_GAP_M = 20.0
LANE_MARGIN_M = 1.0
RING_SHARE = 0.34  # of an arena's shorter side, from its middle
# For the first team, as shares of an arena's length and width. The second has them turned round.
KICK_OFF = ((-0.24, 0.06), (-0.42, 0.0), (-0.3, -0.22), (-0.3, 0.22), (-0.36, -0.1), (-0.36, 0.1))


def arena_slots(mode: Mode, arena: Arena, count: int) -> list[tuple[float, float, float]]:
    """Return each slot's station, offset and heading, or say why the field does not fit."""
    if mode.grid == "teams":
        if count > 2 * len(KICK_OFF):
            raise FileError(f"A team has at most {len(KICK_OFF)} vehicles. Enter fewer.")
        spots = [(KICK_OFF[slot // 2], 1 - 2 * (slot % 2)) for slot in range(count)]
        return [
            (way * x * arena.length_m, way * y * arena.width_m, PI * (way < 0))
            for (x, y), way in spots
        ]
    radius_m = RING_SHARE * min(arena.length_m, arena.width_m)
    if count > (fitting := int(2.0 * PI * radius_m / ROOMY_PITCH_M)):
        raise FileError(f"The arena has room for {fitting} vehicles, not {count}. Enter fewer.")
    angles = [2.0 * PI * slot / count for slot in range(count)]
    return [(-radius_m * cos(angle), -radius_m * sin(angle), angle) for angle in angles]


def grid_slots(
    mode: Mode, track: TrackSpec, entries: tuple[Entry, ...], rolling: bool = False
) -> list[tuple[float, float]]:
    """Return each slot's station and offset, or say why the field does not fit."""
    road, count = build_road(track), len(entries)
    if track.arena:
        return [slot[:2] for slot in arena_slots(mode, track.arena, count)]
    bodies = [entry.car.body for entry in entries]
    length_m, width_m = max(b.length_m for b in bodies), max(b.width_m for b in bodies)
    front_m, at = -LINE_GAP_M - 0.5 * length_m, road.sample_at(0.0)
    half_m = float(min(road.left_m[at], road.right_m[at]))
    if mode.grid == "abreast":
        lane_m = min(2.0 * half_m / count, 5.0)
        if lane_m < width_m + LANE_MARGIN_M:
            lanes = int(2.0 * half_m / (width_m + LANE_MARGIN_M))
            raise FileError(
                f"{track.name} is wide enough for {lanes} such cars abreast. Enter fewer."
            )
        return [(front_m, lane_m * (0.5 * (count - 1) - slot)) for slot in range(count)]
    offset_m = min(OFFSET_M, 0.5 * half_m) if mode.grid == "staggered" and count > 1 else 0.0
    in_file = 2.0 * offset_m < width_m + 0.5
    pitch_m = max(PITCH_M, 1.3 * length_m if in_file else 0.6 * length_m)
    pitch_m = CHASE_GAP_M if mode.grid == "chase" else pitch_m
    room_m = 0.5 * road.length_m if road.closed else -float(road.station_m[0])
    fitting = int((room_m + front_m - 0.5 * length_m) // pitch_m) + 1
    if count > fitting:
        raise FileError(
            f"{track.name} has room on its grid for {fitting} such cars, not {count}. "
            "Enter fewer, or raise the track's lead_in_m."
        )
    spare_m = room_m + front_m - 0.5 * length_m - LEAST_ROLL_UP_M * rolling
    if spare_m >= (count - 1) * ROOMY_PITCH_M:
        pitch_m = max(pitch_m, ROOMY_PITCH_M)
    if rolling:
        if spare_m < (count - 1) * pitch_m:
            raise FileError(f"{track.name} is too short for {count} cars to roll up to the start.")
        front_m -= min(ROLL_UP_M, LEAST_ROLL_UP_M + spare_m - (count - 1) * pitch_m)
    return [
        (front_m - slot * pitch_m, -offset_m if slot % 2 else offset_m) for slot in range(count)
    ]
