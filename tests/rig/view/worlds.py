from msgspec.structs import replace

from sim.spec import Entry, WorldSpec
from sim.track.spec import Point, TrackSpec
from sim.vehicles.car.spec import load_car

MAGENTA = (255, 0, 255)


def track(*corners, **changes):
    """Make a track from (x, y, z, radius) rows."""
    points = tuple(Point(x_m=x, y_m=y, z_m=z, radius_m=radius) for x, y, z, radius in corners)
    return TrackSpec(version=1, name="Test", points=points, **changes)


# Anticlockwise. The first corner's arc begins 270 m from the start line.
BOX = track((0, 0, 0, 0), (300, 0, 0, 30), (300, 90, 0, 30), (-60, 90, 0, 30), (-60, 0, 0, 30))


def world(cars=1, paint=None, **changes):
    car = load_car()
    if paint:
        car = replace(car, look=replace(car.look, paint=paint))
    return WorldSpec(**{"entries": (Entry(car),) * cars, "track": BOX} | changes)
