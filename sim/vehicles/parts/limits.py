"""What an engine can do in steady state, worked out without driving it."""

import math
from bisect import bisect

from sim.channels import SURFACES
from sim.maths import blend
from sim.vehicles.driving import FASTEST_MPS
from sim.vehicles.parts import gearbox
from sim.vehicles.parts.design import full_torque_nm
from sim.vehicles.parts.settings import WheeledDesign

ASPHALT = SURFACES.index("asphalt")


def drive_mps2(design: WheeledDesign) -> list[float]:
    """Return the engine's push in the best gear at each whole m/s, before grip and drag."""
    engine = design.engine
    speeds = [engine.redline_rad_s * step / 40 for step in range(41)]
    torques = [float(full_torque_nm(engine, speed) * engine.efficiency) for speed in speeds]
    gearings = [
        float(gearbox.rolling_rad_s(design, 1.0, gear))
        for gear in range(1, design.driveline.top_gear + 1)
    ]
    mass_kg, launch_rad_s = float(design.mass_kg), float(0.6 * engine.peak_rad_s)
    fastest_mps = float(engine.governor_mps) or math.inf

    def push_mps2(speed_mps: float, gearing: float) -> float:
        speed_rad_s = max(speed_mps * gearing, launch_rad_s)
        point = bisect(speeds, speed_rad_s)
        if point >= len(speeds) or speed_mps > fastest_mps:
            return 0.0
        share = (speed_rad_s - speeds[point - 1]) / speeds[1]
        return blend(torques[point - 1], torques[point], share) * gearing / mass_kg

    return [max(push_mps2(speed, each) for each in gearings) for speed in range(FASTEST_MPS + 1)]


def top_speed_mps(pushes_mps2: list[float], drag_per_m: float) -> float:
    """Return the highest whole speed at which the push from `drive_mps2` overcomes the air."""
    held = [speed for speed, push in enumerate(pushes_mps2) if push > drag_per_m * speed * speed]
    return float(max([1, *held]))
