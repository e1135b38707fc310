"""A single-track ("bicycle") model as the vehicle: `rig drive --vehicle bicycle.py`."""

import math

import rig

MASS_KG, YAW_INERTIA_KG_M2, FRONT_M, REAR_M = 1480.0, 2300.0, 1.32, 1.38
STEERING_RATIO, POWER_W, GRIP = 14.0, 250e3, 1.25


def side_force_n(slip_rad, stiffness_per_rad):
    """Half of the car's weight is on each axle, whose force levels off at its grip."""
    return 0.5 * MASS_KG * 9.81 * GRIP * math.tanh(stiffness_per_rad * slip_rad / GRIP)


class Bicycle(rig.Vehicle):
    def __init__(self):
        self.x = self.y = self.yaw = self.forward = self.left = self.yaw_rate = 0.0

    def step(self, controls, dt_s):
        steer = controls.steer_rad / STEERING_RATIO
        pace = max(self.forward, 3.0)  # Slip angles mean nothing at rest.
        front_slip = (steer * self.forward - self.left - FRONT_M * self.yaw_rate) / pace
        front_n = side_force_n(front_slip, 20.0)
        rear_n = side_force_n((REAR_M * self.yaw_rate - self.left) / pace, 28.0)
        push_n = controls.throttle * min(POWER_W / pace, 9000.0) - 0.42 * self.forward**2
        push_n -= 19000.0 * controls.brake + 6000.0 * controls.handbrake + front_n * math.sin(steer)

        self.forward = max(self.forward + (push_n / MASS_KG + self.left * self.yaw_rate) * dt_s, 0)
        self.left += ((front_n + rear_n) / MASS_KG - self.forward * self.yaw_rate) * dt_s
        self.yaw_rate += (FRONT_M * front_n - REAR_M * rear_n) / YAW_INERTIA_KG_M2 * dt_s
        self.yaw += self.yaw_rate * dt_s
        self.x += (self.forward * math.cos(self.yaw) - self.left * math.sin(self.yaw)) * dt_s
        self.y += (self.forward * math.sin(self.yaw) + self.left * math.cos(self.yaw)) * dt_s
        return rig.VehicleState(
            x_m=self.x,
            y_m=self.y,
            yaw_rad=self.yaw,
            forward_mps=self.forward,
            left_mps=self.left,
            yaw_rate_rad_s=self.yaw_rate,
            engine_rpm=900.0 + 80.0 * self.forward,
            front_side_force_n=front_n,
        )
