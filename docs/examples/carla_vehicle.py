"""A vehicle in CARLA 0.9.16: `rig drive --vehicle carla_vehicle.py --track pad --no-view`.

UNTRIED ON A SERVER. It has run only against a stand-in for the `carla` client. In particular, the
sign of `lat_force` is unchecked: drive it first with the motor disarmed, and see that the log's
`column_torque_nm` opposes the steering. Watch the road in CARLA's own window.
"""

import math

import carla

import rig

HOST, PORT, MODEL = "127.0.0.1", 2000, "vehicle.lincoln.mkz_2020"
FULL_LOCK_RAD = math.radians(450.0)  # at the rim
LAT_FORCE_SIGN = -1.0  # CARLA's y points to the right.


class CarlaVehicle(rig.Vehicle):
    step_s = 1 / 60

    def __init__(self):
        client = carla.Client(HOST, PORT)
        client.set_timeout(10.0)
        self.world = client.get_world()
        blueprint = self.world.get_blueprint_library().find(MODEL)
        self.actor = self.world.spawn_actor(blueprint, self.world.get_map().get_spawn_points()[0])
        self.settings_before, settings = self.world.get_settings(), self.world.get_settings()
        settings.synchronous_mode, settings.fixed_delta_seconds = True, self.step_s
        self.world.apply_settings(settings)

    def step(self, controls, dt_s):
        self.actor.apply_control(
            carla.VehicleControl(
                throttle=controls.throttle,
                steer=min(max(-controls.steer_rad / FULL_LOCK_RAD, -1.0), 1.0),
                brake=controls.brake,
                hand_brake=controls.handbrake > 0.5,
            )
        )
        self.world.tick()
        pose, velocity = self.actor.get_transform(), self.actor.get_velocity()
        telemetry = self.actor.get_telemetry_data()
        # From CARLA's left-handed axes in degrees to ISO 8855's: y and yaw change sign.
        yaw = -math.radians(pose.rotation.yaw)
        east, north = velocity.x, -velocity.y
        return rig.VehicleState(
            x_m=pose.location.x,
            y_m=-pose.location.y,
            yaw_rad=yaw,
            forward_mps=east * math.cos(yaw) + north * math.sin(yaw),
            left_mps=north * math.cos(yaw) - east * math.sin(yaw),
            yaw_rate_rad_s=-math.radians(self.actor.get_angular_velocity().z),
            engine_rpm=telemetry.engine_rpm,
            gear=telemetry.gear,
            front_side_force_n=LAT_FORCE_SIGN
            * sum(each.lat_force for each in telemetry.wheels[:2]),
        )

    def close(self):
        self.world.apply_settings(self.settings_before)  # or the server would wait for ticks
        self.actor.destroy()
