"""Any kind of vehicle as the view needs it: its meshes, its wheels and its cameras' places."""

import math
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from rig.view import bike_bodies, bodies, cockpit, craft_bodies
from rig.view.bike_bodies import BikeShape
from rig.view.body_kits import kit_boxes, with_kit
from rig.view.craft_bodies import CraftShape
from rig.view.mesh import Array, Mesh, join, points
from rig.view.outline import Body, outlines
from sim.vehicles.car.spec import CarSpec
from sim.vehicles.parts.spec import VehicleSpec, WheeledSpec

if TYPE_CHECKING:
    from sim.vehicles.bike.spec import BikeSpec

AnyShape = Body | BikeShape | CraftShape
KEEL_SHARE = 0.35  # of a craft's height lies below its centre of mass


class Stance(NamedTuple):
    centre_m: Array  # of mass, from the shape's origin
    hubs_m: Array  # of four wheels from that centre, with their springs at full extension
    radii_m: Array
    widths_m: Array
    shown: Array  # 1 for each wheel that is drawn
    strut: Array  # the way that each travels
    at_rest_m: Array  # how far


class Mounts(NamedTuple):
    seat: Array
    bonnet: Array
    mirror: Array
    side_mirror: Array  # the left one
    rim_hub: Array
    rim_tilt_rad: float


class Cabin(NamedTuple):
    """What the followed vehicle shows from on board."""

    bonnet: Mesh
    interior: Mesh
    rim: Mesh


def body_of(car: VehicleSpec) -> AnyShape:
    body, look, chassis = car.body, car.look, car.look.chassis.lower()
    size = (look.length * body.length_m, look.width * body.width_m, look.height * body.height_m)
    if isinstance(car, CarSpec):
        radius_m = max(car.front.wheel_radius_m, car.rear.wheel_radius_m)
        outline = with_kit(outlines()[chassis], look.body_kit)
        return Body(outline, *size, car.body.wheelbase_m, radius_m, look.body_kit)
    if not isinstance(car, WheeledSpec):
        return CraftShape(chassis == "pod-racer", *size, look.body_kit)
    bike = cast("BikeSpec", car)
    rake_rad = math.radians(bike.fork.rake_deg)
    wheels_m = (bike.body.wheelbase_m, bike.front.radius_m)
    return BikeShape(chassis == "cruiser", *size, *wheels_m, rake_rad, look.body_kit)


def stance_of(car: VehicleSpec) -> Stance:
    centre_m, up = np.array(car.centre_of_mass_m), np.tile((0.0, 0.0, 1.0), (4, 1))
    if isinstance(car, CarSpec):
        rows = [
            (car.hub_m(n), car.axle(n).wheel_radius_m, car.axle(n).tyre_width_m, 1.0, up[n],
             car.static_compression_m(n))
            for n in range(4)
        ]  # fmt: skip
        return Stance(centre_m, *map(np.array, zip(*rows, strict=True)))
    if not isinstance(car, WheeledSpec):
        keel_m, none = points(0, 0, KEEL_SHARE * car.body.height_m), np.zeros(4)
        return Stance(keel_m, -up * centre_m, none, none, none, up, none)
    bike = cast("BikeSpec", car)
    wheels, up[:2] = (bike.front, bike.front, bike.rear, bike.rear), bike.steering_axis
    radii_m, sags_m = np.array([(wheel.radius_m, wheel.sag_m) for wheel in wheels]).T
    widths_m = np.array([max(2.4 * wheel.tyre.crown_radius_m, 0.03) for wheel in wheels])
    hubs_m = points(np.array([0.5, 0.5, -0.5, -0.5]) * bike.body.wheelbase_m, 0, radii_m) - centre_m
    shown = np.array([1.0, 0.0, 1.0, 0.0])
    return Stance(centre_m, hubs_m - up * sags_m[:, None], radii_m, widths_m, shown, up, sags_m)


def mounts_of(shape: AnyShape) -> Mounts:
    if isinstance(shape, BikeShape):
        yoke = shape.yoke
        seat = yoke + np.array([-0.86, 0, 0.33] if shape.is_cruiser else [-0.72, 0, 0.25])
        tail = points(-shape.length_m / 2, 0, 1.2)
        side = points(-0.3, shape.width_m / 2 + 0.25, 1.1)
        return Mounts(
            seat, yoke + np.array([0.25, 0, 0.28]), tail, side, yoke, math.pi / 2 - shape.rake_rad
        )
    if isinstance(shape, CraftShape):
        nose = shape.at(0.05, 0, 1.35) if shape.is_pod else shape.at(0.22, 0, 0.85)
        hub = shape.eye + np.array([0.58, 0, -0.24])
        return Mounts(shape.eye, nose, shape.at(-0.5, 0, 1.1), shape.at(-0.3, 0.56, 0.9), hub, 0.15)
    cowl = shape.outline.cabin[0]
    return Mounts(
        cockpit.eye(shape),
        points(shape.x(cowl), 0, shape.deck(cowl) + 0.33),
        points(0, 0, shape.height_m - 0.1),
        points(shape.x(cowl), shape.width_m / 2 + 0.12, shape.deck(cowl) + 0.1),
        cockpit.rim_hub(shape),
        cockpit.rim_tilt_rad(shape),
    )


def roundel_of(shape: AnyShape) -> tuple[float, float, float]:
    """Return how far ahead and how high a racing number is painted, and its radius."""
    if isinstance(shape, BikeShape):
        return (0.16, 0.8, 0.075) if shape.is_cruiser else (0.3, 0.56, 0.12)
    if isinstance(shape, CraftShape):
        ahead, up, radius = (0.34, 0.4, 0.26) if shape.is_pod else (-0.2, 0.54, 0.14)
        return ahead * shape.length_m, up * shape.height_m, radius * shape.height_m
    if shape.outline.build != "closed":
        up = 0.15 if shape.outline.build == "kart" else 0.33
        return -0.04 * shape.length_m, up * shape.height_m, 0.55 * up * shape.height_m
    low_m, high_m = shape.outline.sill * shape.height_m, float(shape.deck(0.5))
    return 0.0, 0.5 * (low_m + high_m), 0.36 * (high_m - low_m)


def exterior_of(shape: AnyShape) -> Mesh:
    if isinstance(shape, BikeShape):
        build, mesh = "bike", bike_bodies.exterior(shape)
    elif isinstance(shape, CraftShape):
        build, mesh = "craft", craft_bodies.exterior(shape)
    else:
        build, mesh = shape.outline.build, bodies.exterior(shape)
    size_m = (shape.length_m, shape.width_m, shape.height_m)
    return join([mesh, kit_boxes(build, shape.kit, size_m)])


def cabin_of(shape: AnyShape) -> Cabin:
    if isinstance(shape, CraftShape):
        return Cabin(craft_bodies.hull(shape), craft_bodies.console(shape), cockpit.racing_rim())
    if isinstance(shape, Body):
        return Cabin(cockpit.bonnet(shape), cockpit.interior(shape), cockpit.rim(shape))
    # A rim turns about its x axis, so the bar is laid with that down the steering axis.
    bar, cos, sin = bike_bodies.handlebar(shape), math.cos(shape.rake_rad), math.sin(shape.rake_rad)
    to_rim = np.array([[sin, 0, cos], [0, 1, 0], [-cos, 0, sin]], np.float32)
    bar[:, :3], bar[:, 3:6] = bar[:, :3] @ to_rim, bar[:, 3:6] @ to_rim
    return Cabin(bike_bodies.machine(shape), join([]), bar)
