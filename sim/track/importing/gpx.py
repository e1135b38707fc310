"""A track or a route of a GPX file."""

import re

import numpy as np

from sim.formats.text import FileError, choices
from sim.track.importing.gps import projected
from sim.track.importing.survey import Survey, require_few_enough


def read_gpx(text: str, wanted: str | None) -> Survey:
    """`wanted` is a line's number, from 1. Without it, the one with most points is read."""
    import gpxpy
    from gpxpy.gpx import GPXException, GPXRoutePoint, GPXTrackPoint

    require_few_enough(len(re.findall("<(?:trkpt|rtept|wpt)", text)))
    try:
        gpx = gpxpy.parse(text)
    except (GPXException, ValueError) as error:
        raise FileError(f"it is not valid GPX ({str(error)[:100]}). Export it again.") from None
    lines: list[list[GPXTrackPoint] | list[GPXRoutePoint]] = [
        *([point for part in track.segments for point in part.points] for track in gpx.tracks),
        *(route.points for route in gpx.routes),
    ]
    numbers = [str(number) for number, line in enumerate(lines, 1) if len(line) >= 3]
    if not numbers:
        raise FileError("it has no track or route of 3 points or more. Waypoints make no road.")
    if wanted is not None and wanted not in numbers:
        raise FileError(f"it has no track or route {wanted!r}. {choices(wanted, numbers[:20])}")
    index = int(wanted or max(numbers, key=lambda number: len(lines[int(number) - 1]))) - 1
    points, notes = lines[index], []
    if len(lines) > 1:
        notes.append(
            f"Of its {len(lines)} tracks and routes, only number {index + 1} is read. "
            "Add # and a number to the file's name for another."
        )
    if index < len(gpx.tracks) and (parts := len(gpx.tracks[index].segments)) > 1:
        notes.append(f"Its {parts} segments are joined in their order.")
    if gpx.waypoints:
        notes.append(f"Waypoints left unused: {len(gpx.waypoints)}.")
    if any(point.time or point.extensions for point in points):
        notes.append("Times and extensions are left unused.")
    lon, lat, z_m = np.array([(p.longitude, p.latitude, p.elevation) for p in points], float).T
    for at in np.flatnonzero(~((abs(lat) <= 90) & (abs(lon) <= 180)) | (abs(z_m) > 1e4))[:1]:
        raise FileError(
            f"point {at + 1} has latitude {lat[at]:g}, longitude {lon[at]:g} and elevation "
            f"{points[at].elevation}, which is no place on Earth. Correct or remove it."
        )
    known = np.flatnonzero(~np.isnan(z_m))
    if 0 < len(known) < len(points):
        z_m = np.interp(np.arange(len(points)), known, z_m[known])
        notes.append(f"Points that take their neighbours' height: {len(points) - len(known)}.")
    return projected(Survey(lon, lat, z_m if len(known) else None, notes=notes))
