"""Opening a track, whichever kind of file holds it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sim.formats.schema import convert
from sim.formats.text import FileError, find, read_text, read_toml
from sim.track.arena import ArenaFile
from sim.track.importing.readers import read_survey, refuse_unread_ending
from sim.track.importing.track_table import track_table
from sim.track.road import build_road, building_notes
from sim.track.spec import DEFAULT_TRACK, TrackSpec


def load_track(name_or_path: str | Path = DEFAULT_TRACK) -> TrackSpec:
    """Load a shipped track by name, a track file, or a road in a CSV, GPX or OpenDRIVE file."""
    return _load(name_or_path)[0]


def load_track_with_notes(name_or_path: str | Path) -> tuple[TrackSpec, list[str]]:
    """Also return every assumption made, and all that was left unused, as sentences."""
    spec, notes = _load(name_or_path)
    return spec, notes + building_notes(spec)


def _load(name_or_path: str | Path) -> tuple[TrackSpec, list[str]]:
    path, wanted = _file_and_road(find("track", name_or_path))
    notes: list[str] = []
    if path.suffix.lower() == ".toml":
        table = read_toml(path)
    else:
        refuse_unread_ending(path)
        text = read_text(path)
        with _naming(path):
            survey = read_survey(text, wanted)
            name = path.stem if wanted is None else f"{path.stem} {wanted}"
            table, notes = track_table(survey, name), survey.notes
    is_arena = "arena" in map(str.lower, table)
    spec = convert(table, ArenaFile, path).track() if is_arena else convert(table, TrackSpec, path)
    with _naming(path):
        build_road(spec)
    return spec, notes


def _file_and_road(path: Path) -> tuple[Path, str | None]:
    """Split `town.xodr#12`, unless a file has that very name."""
    name, _, wanted = path.name.rpartition("#")
    is_split = Path(name).suffix.lower() not in ("", ".toml") and not os.path.lexists(path)
    return (path.with_name(name), wanted) if is_split else (path, None)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except FileError as error:
        raise FileError(f"{path}: {error}") from None
