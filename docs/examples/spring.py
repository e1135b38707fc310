"""A spring that pulls the rim to 0.3 rad. Run it as `python spring.py direct`.

With no argument it drives your own wheel: hold the rim lightly, and Ctrl-C lets it go.
"""

import sys

import rig

emulate = sys.argv[1] if len(sys.argv) > 1 else None

with rig.open_wheel(emulate=emulate, max_torque_nm=2.0) as wheel:
    wheel.arm()
    state = wheel.read()
    end_s = state.time_s + 3.0
    while state.time_s < end_s:
        wheel.set_torque(0.0, centre_rad=0.3, stiffness_nm_per_rad=4.0, damping_nm_s_per_rad=0.1)
        state = wheel.read()

print(f"The rim is at {state.steer_rad:.2f} rad, and the motor was {state.motor}.")
