"""The records that all kinds of vehicle share: a body's design, and its state."""

import struct
from collections.abc import Sequence
from typing import Annotated

from sim.channels import TICK_S
from sim.compiler.kernel import dtype_of
from sim.physics.vector import Stored
from sim.track.course import PerSurface

STEPS_PER_TICK = 2
STEP_S = TICK_S / STEPS_PER_TICK
STOPPED_MPS = 0.6
HULL_POINTS = 8
MOST_BONUS = 0.40  # the share of extra power that all boosts together may give


class DamageDesign:
    cosmetic: int
    most_visible: int
    harmless_mps: float
    totalling_mps: float
    thresholds: Annotated[list[float], 4]
    power_loss: Annotated[list[float], 5]


class BodyDesign:
    """What every kind of vehicle's design begins with."""

    mass_kg: float
    inertia_kg_m2: Stored
    inverse_inertia: Stored
    height_m: float  # of the centre of mass, at rest
    hull_m: Annotated[list[Stored], HULL_POINTS]  # the floor's corners from front left; the roof's
    hull_radius_m: float
    grip: PerSurface  # the scale on its friction in this weather
    takes_tow: int  # 1 if its handling allows the arcade tow
    needs_line: int  # 1 if an assist follows the racing line
    damage: DamageDesign


BodyDesigns = Sequence[BodyDesign]


class SolverInputs:
    """`Controls`, quantised."""

    steer_rad: float
    throttle: float
    brake: float
    clutch: float
    handbrake: float
    shift_up: int
    shift_down: int
    gear_lever: int
    nitrous: int
    starter: int
    reset: int
    fire: int
    next_item: int


INPUTS = struct.Struct(
    "".join(dtype_of(SolverInputs)[name].char for name in SolverInputs.__annotations__)
)


class Ground:
    """The ground under one point."""

    sample: int  # where the next search starts, so a track may cross itself
    station_m: float
    offset_m: float
    height_m: float
    normal: Stored
    plane_m: float  # the normal times any point of the plane
    surface: int
    off_road: int
    gap_m: float  # to the nearest barrier; negative beyond it
    inward_x: float  # that barrier's normal
    inward_y: float
    slope_x: float  # of the road's shape
    slope_y: float
    texture_x: float  # the slope that kerb and roughness add
    texture_y: float


class Lap:
    progress_m: float
    station_m: float
    gates: int
    start_s: float
    sector_start_s: float
    last_sector_s: float
    done: int
    valid: int
    last_valid: int
    last_s: float
    best_s: float
    wheels_off: int


class Damage:
    amount: float
    tier: int
    retired: int
    impacts: int
    impact_mps: float
    impact_age_s: float
    jolt_nm: float
    rammed_mps: float  # how hard another body has driven into it since a race last looked
    rammed_by: int  # that body's number
    pit_elapsed_s: float
    pit_left_s: float
    pit_served: int
    pit_stops: int


class PitCrew:
    task: int  # the one whose cue is next, from 1; 0 without one
    cue_in_s: float
    pressed: int  # the last task that the driver has had a go at
    presses: int
    last_press: int
    saved: float  # the share of this stop that the presses have gained


class Pose:
    station_m: float
    offset_m: float
    heading_rad: float  # from the track's direction
    height_m: float  # above where the car would rest
    roll_rad: float
    speed_mps: float
    side_speed_mps: float
    yaw_rate_rad_s: float


class Recovery:
    placing: int  # 1 asks the solver to move the car to `target`
    target: Pose
    safe: Pose
    safe_position_m: Stored
    safe_age_s: float
    frozen_ticks: int
    cooldown_s: float
    resets: int


class Body:
    """What every kind of vehicle's state begins with, and all of it that a race sees."""

    number: int  # of its entry
    ticks: int
    inputs: SolverInputs
    last_inputs: SolverInputs
    throttle: float  # the pedals as the vehicle takes them
    brake: float
    distance_m: float
    tunes: int
    lighter_kg: float  # than its design, for the fuel that it does not carry
    fuel_used: float  # the share of what it sets out with, which a pit stop puts back
    tyre_wear: float  # of the worst tyre, up to 1
    grip_lost: float  # the share that heat and wear take from the worst tyre
    slick: float  # the share of grip that oil or a puncture takes from every tyre
    position_m: Stored
    velocity_mps: Stored  # in world axes
    spin_rad_s: Stored  # in body axes, as is all below the attitude
    attitude: Annotated[list[float], 4]
    forward: Stored
    left: Stored
    up: Stored
    local_mps: Stored
    speed_mps: float
    wake: float  # the share of drag that a car ahead takes away
    tick_force_n: Stored  # from air, hull and helpers; held through a tick
    tick_torque_nm: Stored
    force_n: Stored
    torque_nm: Stored
    frame_change_mps: Stored  # in velocity, since the frame began
    yaw_acceleration_rad_s2: float
    ground: Ground
    probe: Ground
    hull_shear_n: Annotated[list[Stored], HULL_POINTS]
    tow_offered: float  # the share of extra power that a vehicle ahead grants
    tow_bonus: float  # the part of it that other boosts leave room for
    bonus_s: float  # of extra power, for a perfect launch or shift
    lap: Lap
    damage: Damage
    crew: PitCrew
    recovery: Recovery
    direction: int  # the way that its drive pushes: 1 forwards, -1 backwards, 0 neither
    off_track: int  # 1 when all of it is beyond the edge
    renewing: int  # 1 asks its kind to replace all that wears or runs out, at the next placing


Bodies = Sequence[Body]
