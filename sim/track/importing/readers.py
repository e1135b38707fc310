"""Choosing the reader for a file, or naming its format as one that has none."""

import re
from pathlib import Path
from xml.etree import ElementTree

from sim.formats.text import FileError
from sim.track.importing.centre_csv import read_centre_line
from sim.track.importing.gpx import read_gpx
from sim.track.importing.opendrive import read_opendrive
from sim.track.importing.survey import Survey

# Each format's endings, and a pattern for how its text begins.
UNREAD = {
    "KML": (".kml .kmz", r"<kml"),
    "GeoJSON": (".geojson", r'\{.{0,400}"(FeatureCollection|LineString|Feature)"'),
    "JSON": (".json", r'\{\s*"|\[\s*[\[{]'),
    "YAML": (".yaml .yml", ""),
    "OpenStreetMap data": (".osm .pbf", r"<osm"),
    "Garmin TCX": (".tcx", r"<TrainingCenterDatabase"),
    "Garmin FIT": (".fit", ""),
    "NMEA": (".nmea", r"\$G[A-Z]{4},"),
    "a VBOX log": (".vbo", ""),
    "a spreadsheet's own format": (".xlsx .xls .ods", ""),
    "an SVG drawing": (".svg", r"<svg"),
    "a CAD drawing": (".dxf .dwg", ""),
    "a GIS layer": (".shp .gpkg", ""),
    "a 3D model": (".obj .fbx .gltf .glb .stl .dae", ""),
    "an Assetto Corsa track": (".kn5 .ai", ""),
    "an rFactor track": (".aiw", ""),
    "a CarMaker road": (".rd5", ""),
    "OpenCRG": (".crg", ""),
    "OpenSCENARIO": (".xosc", r"<OpenSCENARIO"),
    "MATLAB or NumPy data": (".mat .npy .npz", ""),
    "an archive": (".zip .gz .xodrz .7z .rar", ""),
}
# Not possessive: before Python 3.11.5, as in Debian 12, that matches too much.
PROLOGUE = re.compile(r"(?:\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*>)*", re.DOTALL)
REMEDY = "Convert it to a centre line in CSV, to GPX or to OpenDRIVE."


def refuse_unread_ending(path: Path) -> None:
    for name, (endings, _) in UNREAD.items():
        if path.suffix.lower() in endings.split():
            raise FileError(f"{path}: this is {name}, which rig does not read. {REMEDY}")


def read_survey(text: str, wanted: str | None) -> Survey:
    """`wanted` picks one of several roads in a file."""
    prologue = PROLOGUE.match(text)
    start = prologue.end() if prologue else 0
    body = text[start:]
    for name, (_, pattern) in UNREAD.items():
        if pattern and re.match(pattern, body, re.DOTALL):
            raise FileError(f"this is {name}, which rig does not read. {REMEDY}")
    if body.startswith("<!DOCTYPE"):
        raise FileError("it declares XML entities, which rig does not read. Remove its DOCTYPE.")
    # The text is decoded already, so its declaration would mislead. Errors keep their lines.
    xml = "\n" * text.count("\n", 0, start) + body
    if body.startswith("<gpx"):
        return read_gpx(xml, wanted)
    if body.startswith("<OpenDRIVE"):
        return read_opendrive(_parsed(xml), wanted)
    if tag := re.match(r"<[\w:]{1,40}", body):
        raise FileError(f"this is XML that begins {tag[0]}>, which rig does not read. {REMEDY}")
    if wanted is not None:
        raise FileError(f"a centre line holds one road, so #{wanted} picks nothing. Leave it out.")
    return read_centre_line(text)


def _parsed(xml: str) -> ElementTree.Element:
    try:
        root = ElementTree.fromstring(xml)
    except ElementTree.ParseError as error:
        raise FileError(f"it is not valid XML ({error}). Export it again.") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]  # Version 1.8 may name a namespace.
    return root
