"""Opening a track, whichever kind of file holds it."""

from pathlib import Path

from sim.formats.schema import convert
from sim.formats.text import FileError, find, read_toml
from sim.track.centre_csv import read_centre_line
from sim.track.road import build_road
from sim.track.spec import DEFAULT_TRACK, TrackSpec


def load_track(name_or_path: str | Path = DEFAULT_TRACK) -> TrackSpec:
    """Load a shipped track by name, a track file, or a centre line in a CSV file."""
    path = find("track", name_or_path)
    read = read_toml if path.suffix.lower() == ".toml" else read_centre_line
    spec = convert(read(path), TrackSpec, path)
    try:
        build_road(spec)
    except FileError as error:
        raise FileError(f"{path}: {error}") from None
    return spec
