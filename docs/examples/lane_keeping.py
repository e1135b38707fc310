"""Keeps a lane by torque alone, and after 40 s asks the driver to take over.

rig drive --controller lane_keeping.py --track oval --emulate direct --arm --hands-off --autopilot
"""

from dataclasses import replace

import rig

LANE_M, SPEED_MPS = 0.0, 18.0
MOST_NM = 2.0  # Any hand can overpower this.
ASKS_AT_S, FADES_OVER_S = 40.0, 6.0

last_offset_m = None
lean_nm = 0.0  # what the bend needs, learnt as it goes


def control(state):
    global last_offset_m, lean_nm
    drift_mps = 0.0 if last_offset_m is None else 60.0 * (state.offset_m - last_offset_m)
    last_offset_m = state.offset_m
    if state.motor != "live":
        return None

    error_m = state.offset_m - LANE_M
    lean_nm = clamp(lean_nm - 0.006 * error_m * (state.speed_mps > 3.0))
    torque_nm = clamp(lean_nm - 0.6 * error_m - 0.7 * drift_mps)
    late_s = state.time_s - ASKS_AT_S
    if late_s < 0.0:
        throttle = min(max(0.15 + 0.2 * (SPEED_MPS - state.speed_mps), 0.0), 0.5)
        cruising = replace(state.controls, throttle=throttle, brake=0.0)
        return rig.Assist(torque_nm, cruising, "Lane keeping is on.")
    share = max(1.0 - late_s / FADES_OVER_S, 0.0)
    return rig.Assist(share * torque_nm, message="Take over!", marker="take-over request")


def clamp(torque_nm):
    return min(max(torque_nm, -MOST_NM), MOST_NM)
