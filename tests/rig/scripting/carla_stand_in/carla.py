"""Stands in for CARLA's client: a car that goes where its wheels point, on left-handed axes.

Every public class and member here is also the real client's, which a test checks.
"""

import math
from dataclasses import dataclass, replace


@dataclass(kw_only=True, slots=True)
class VehicleControl:
    throttle: float = 0.0
    steer: float = 0.0
    brake: float = 0.0
    hand_brake: bool = False


@dataclass(slots=True)
class WorldSettings:
    synchronous_mode: bool = False
    fixed_delta_seconds: float | None = None


@dataclass
class Vector3D:
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0


@dataclass
class Rotation:
    yaw: float = 0.0


@dataclass
class Transform:
    location: Vector3D
    rotation: Rotation


@dataclass
class WheelTelemetryData:
    lat_force: float


@dataclass
class VehicleTelemetryData:
    engine_rpm: float
    gear: int
    wheels: list


class Vehicle:
    def __init__(self, transform):
        self._pose, self._control = transform, VehicleControl()
        self._speed = self._turning = 0.0

    def apply_control(self, control):
        assert -1.0 <= control.steer <= 1.0
        self._control = control

    def get_transform(self):
        return self._pose

    def get_velocity(self):
        yaw = math.radians(self._pose.rotation.yaw)
        return Vector3D(self._speed * math.cos(yaw), self._speed * math.sin(yaw))

    def get_angular_velocity(self):
        return Vector3D(z=math.degrees(self._turning))

    def get_telemetry_data(self):
        wheel = WheelTelemetryData(370.0 * self._speed * self._turning)
        return VehicleTelemetryData(900.0 + 80.0 * self._speed, 1, [wheel] * 4)

    def destroy(self):
        print("destroyed")

    def _advance(self, dt_s):
        control, velocity = self._control, self.get_velocity()
        self._speed = max(self._speed + (4.0 * control.throttle - 12.0 * control.brake) * dt_s, 0.0)
        steady = self._speed * math.tan(0.56 * control.steer) / (2.7 + self._speed**2 / 600)
        self._turning += (steady - self._turning) * dt_s / 0.15
        self._pose.rotation.yaw += math.degrees(self._turning * dt_s)
        self._pose.location.x += velocity.x * dt_s
        self._pose.location.y += velocity.y * dt_s


class Map:
    def get_spawn_points(self):
        return [Transform(Vector3D(-64.0, 24.0), Rotation(70.0))]


class BlueprintLibrary:
    def find(self, id):
        return id


class World:
    _settings = WorldSettings()

    def get_map(self):
        return Map()

    def get_blueprint_library(self):
        return BlueprintLibrary()

    def spawn_actor(self, blueprint, transform):
        self._vehicle = Vehicle(transform)
        return self._vehicle

    def get_settings(self):
        return replace(self._settings)

    def apply_settings(self, settings):
        self._settings = settings

    def tick(self):
        assert self._settings.synchronous_mode
        self._vehicle._advance(self._settings.fixed_delta_seconds)


class Client:
    def __init__(self, host, port):
        pass

    def set_timeout(self, seconds):
        pass

    def get_world(self):
        return World()
