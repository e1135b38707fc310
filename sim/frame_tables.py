"""The tables that a world gives each frame: `bodies`, each vehicle kind's, and the rule's.

A vehicle's channels lie together in one row, which the kernels write and a log keeps as it is.
A table is a view of those rows that shows only its own channels, so it costs no copy. The rows of
`objects` follow the last vehicle's.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from sim.channels import (
    BODY_CHANNELS,
    MAX_OBJECTS,
    OBJECT_CHANNELS,
    RACE_CHANNELS,
    Channel,
    record_dtype,
)
from sim.race.game_channels import GAME_CHANNELS
from sim.race.rules.table import RULES
from sim.race.scoring import Rule
from sim.spec import WorldSpec
from sim.vehicles.kinds import KIND_CHANNELS

TableChannels = dict[str, tuple[Channel, ...]]  # by the table's name

# Logs and exports have always had this order. Channels that are not named follow.
_SAVED_ORDER = """
x_m y_m z_m distance_m lap_time_s last_lap_s best_lap_s attitude yaw_rad velocity_mps
acceleration_mps2 speed_mps yaw_rate_rad_s steer_rad throttle brake clutch handbrake shift_up
shift_down gear_lever nitrous starter reset gear engine_rpm engine_load limiter boost_kpa
road_wheel_rad wheel_speed_rad_s suspension_m tyre_load_n slip_ratio slip_angle_rad slip surface
station_m offset_m laps_done lap_valid last_lap_valid impacts impact_mps resets progress_m sector
last_sector_s checkpoints wrong_way wheels_off engine_running engine_temperature_c perfect_shifts
nitrous_left power_bonus tyre_long_n tyre_side_n tyre_grip_used tyre_temperature_c tyre_wear
brake_temperature_c damage visible_damage retired pit_left_s pit_stops tunes assists_acting
line_offset_m advised_speed_mps corner_distance_m corner_speed_mps corner_gear corner_turn phase
start_lights race_round race_lap race_status race_time_s position gap_leader_s gap_ahead_s score
score_to_beat drift_chain drift_multiplier trap_speed_mps at_risk reaction_s perfect_launch
penalty_s incidents incident wake tow_bonus
"""


def _tables(kinds: Iterable[str], rules: Iterable[Rule], games: Iterable[str]) -> TableChannels:
    """A kind's table extends `bodies`, as its state extends `Body`."""
    added = (*(rule.channels for rule in rules), *(GAME_CHANNELS[game] for game in games))
    return {
        "bodies": BODY_CHANNELS,
        **{f"{kind}s": BODY_CHANNELS + KIND_CHANNELS[kind] for kind in kinds},
        "rule": RACE_CHANNELS + tuple(channel for channels in added for channel in channels),
    }


def tables_of(world: WorldSpec) -> TableChannels:
    """`cars` is always there: every kind writes those of its channels that it has a part for."""
    kinds = ["car", *(entry.car.kind for entry in world.entries)]
    mode = world.race and world.race.mode
    return _tables(kinds, [mode.rule], mode.games) if mode else _tables(kinds, [], [])


def _row_channels(tables: TableChannels) -> tuple[Channel, ...]:
    places = {name: place for place, name in enumerate(_SAVED_ORDER.split())}
    channels = dict.fromkeys(channel for table in tables.values() for channel in table)
    return tuple(sorted(channels, key=lambda channel: places.get(channel.name, len(places))))


ALL_TABLES = _tables(KIND_CHANNELS, RULES.values(), GAME_CHANNELS)
ROW_CHANNELS = _row_channels(ALL_TABLES)
ROW_DTYPE = record_dtype(ROW_CHANNELS)
OBJECT_DTYPE = record_dtype(OBJECT_CHANNELS)


def object_rows(world: WorldSpec) -> int:
    return MAX_OBJECTS if world.race and world.race.mode.games else 0


def blank_tables(
    vehicles: int, objects: int
) -> tuple[memoryview, NDArray[np.void], NDArray[np.void]]:
    """Return a world's part of a frame as bytes, and its vehicles' and objects' rows in them."""
    data = bytearray(vehicles * ROW_DTYPE.itemsize + objects * OBJECT_DTYPE.itemsize)
    rows = np.frombuffer(data, ROW_DTYPE, vehicles)
    return memoryview(data), rows, np.frombuffer(data, OBJECT_DTYPE, objects, rows.nbytes)


def view_dtype(channels: Iterable[Channel]) -> np.dtype[np.void]:
    """Return the type under which a row shows these channels alone."""
    return ROW_DTYPE[[channel.name for channel in channels]]
