"""One sixtieth of a second of `rig bridge`, as its loop sends it and as its log keeps it."""

from rig.protocol.frame import RIG_CHANNELS
from sim.channels import TICKS_PER_FRAME, Channel, record_dtype

# Each has a gain in a game's settings, and a channel. The five waves count as `periodic`.
EFFECT_GROUPS = (
    "constant", "ramp", "periodic", "rumble", "spring", "damper", "friction", "inertia",
    "autocenter",
)  # fmt: skip
NOTABLE_CLIPPING = 0.02  # of the time; above it the meters and the page give advice
_AS_IN_A_DRIVE = (
    "gate", "devices_missing", "hands_off", "cap_nm", "torque_asked_nm", "torque_sent_nm",
    "torque_damping_nm", "torque_deadband_nm", "tick_steer_rad", "tick_torque_asked_nm",
    "tick_torque_sent_nm", "raw_steering", "raw_throttle", "raw_brake", "raw_clutch",
    "raw_handbrake",
)  # fmt: skip
_DELAYS = {
    "input": "from a report of the wheel until the game could read it",
    "force": "from a command of the game until the gate had its torque",
    "motor": "from a command of the game until the wheel's driver took its torque",
}

BRIDGE_CHANNELS = (
    Channel("time_s", "f8", "s", "since the bridge began, at the end of the frame"),
    Channel("frame", "i4", "", "from 1"),
    *(channel for channel in RIG_CHANNELS if channel.name in _AS_IN_A_DRIVE),
    Channel("steer_rad", "f4", "rad", "calibrated rim angle"),
    Channel("throttle", "f4", "", "calibrated pedal, 0 to 1"),
    Channel("brake", "f4", "", "calibrated pedal, 0 to 1"),
    Channel("clutch", "f4", "", "calibrated pedal, 0 to 1 (pressed)"),
    Channel("handbrake", "f4", "", "calibrated lever, 0 to 1"),
    Channel("gear", "i4", "", "of the H-shifter: -1 reverse, 0 neutral or no shifter"),
    Channel("buttons", "i4", "", "a bit for each virtual button: 16 a value, lowest first", 5),
    *(
        Channel(f"torque_{group}_nm", "f4", "Nm", f"the game's {group} effects, before clipping")
        for group in EFFECT_GROUPS
    ),
    Channel("torque_soft_lock_nm", "f4", "Nm", "the stop at the ends of the game's range"),
    Channel("strength", "f4", "", "the setting for this game"),
    Channel("game_gain", "f4", "", "the gain that the game has set, 0 to 1"),
    Channel("game_presence", "f4", "", "1 while the game speaks; falls to 0 after its silence"),
    Channel("game_updates", "i4", "", "effects uploaded or updated in this frame"),
    Channel("game_update_gap_s", "f4", "s", "longest wait for one of this frame's updates"),
    Channel("motor_updates", "i4", "", "changes of the motor's torque in this frame"),
    Channel("rig_clipped", "f4", "", "share of this frame in which the gate cut the torque"),
    Channel("game_clipped", "f4", "", "share of this frame in which the game was at full force"),
    *(
        Channel(f"tick_{name}_delay_s", "f4", "s", f"{meaning}; 0 if none", TICKS_PER_FRAME)
        for name, meaning in _DELAYS.items()
    ),
)
BRIDGE_DTYPE = record_dtype(BRIDGE_CHANNELS)
