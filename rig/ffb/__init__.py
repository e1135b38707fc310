"""From the tyres' grip and the car's yaw to a torque at the rim."""
